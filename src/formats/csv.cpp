#include "formats/csv.hpp"

#include <algorithm>
#include <array>
#include <ostream>

#include "core/format.hpp"
#include "formats/csv_cells.hpp"

namespace burnish {
namespace {

// The columns that are not parameters. The first is written before those, and the rest after.
enum Column : std::uint8_t {
  kernel_column,
  time_column,
  status_column,
  compile_column,
  measure_column
};
constexpr auto own_columns =
    std::to_array<std::string_view>({"kernel", "time_ms", "status", "compile_ms", "benchmark_ms",
                                     "spread_ms", "verified", "message"});
constexpr std::string_view parameter_mark = "parameter:";  // Before one that has such a name.

std::size_t own_column(const std::string& heading) {
  return std::ranges::find(own_columns, lowercase(heading)) - own_columns.begin();
}

class TableReader {
 public:
  TableReader(std::string_view text, char separator, const std::string& file)
      : reader_(text, separator, file), has_decimal_commas_(separator != ',') {}

  // Skips any title above it.
  bool find_header() {
    constexpr int most_title_rows = 20;
    for (int row = 0; row <= most_title_rows && reader_.next(cells_); ++row) {
      if (std::ranges::count(cells_, std::size_t{time_column}, own_column) > 0) return true;
    }
    return false;
  }

  Recording read() {
    read_header();
    const std::vector<std::string> header = cells_;
    RecordingBuilder builder;
    for (std::size_t row = 0; reader_.next(cells_); ++row) {
      while (cells_.size() > header.size() && cells_.back().empty()) cells_.pop_back();
      if (cells_.size() != header.size()) {
        fail(formatted("has {}, and the header has {}", counted(cells_.size(), "cell"),
                       header.size()));
      }
      for (std::size_t at = 0; at < parameters_.size(); ++at) {
        parameters_[at].value = value_of(cells_[parameter_cells_[at]]);
      }
      builder.add(cell(kernel_column), parameters_,
                  {.row = row,
                   .time = time(),
                   .compile_time = duration(compile_column).value_or(Milliseconds(0)),
                   .measure_time = duration(measure_column).value_or(Milliseconds(0))});
    }
    return std::move(builder).finish({.file = reader_.where().file});
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const { throw InputError(reader_.where(), cause); }

  void read_header() {
    while (cells_.back().empty()) cells_.pop_back();
    for (std::size_t at = 0; at < cells_.size(); ++at) {
      std::string name = cells_[at];
      if (name.empty()) continue;  // A data frame's index, or a margin.
      const std::size_t own = own_column(name);
      if (std::ranges::count(cells_, name) > 1 ||
          (own < own_columns.size() && own_cells_.at(own))) {
        fail(formatted("two columns are called '{}'", printable(name, 100)));
      }
      if (own < own_columns.size()) {
        own_cells_.at(own) = at;
        continue;
      }
      if (own_cells_[time_column]) {
        fail(formatted("is '{}' a parameter? If so, move it before time_ms; if not, remove it",
                       printable(name, 100)));
      }
      if (name.starts_with(parameter_mark)) name.erase(0, parameter_mark.size());
      parameters_.push_back({.name = name, .value = Value()});
      parameter_cells_.push_back(at);
    }
    if (parameters_.size() > max_recipe_items) {
      fail(formatted("there may be at most {} parameters", max_recipe_items));
    }
  }

  std::string cell(Column column) const {
    return own_cells_.at(column) ? cells_[*own_cells_.at(column)] : "";
  }

  Value value_of(const std::string& text) const {
    try {
      if (!has_decimal_commas_) return value_spelled(text);
      const Value number = value_spelled(replaced(text, ",", "."));
      return number.is_number() ? number : value_spelled(text);
    } catch (const ValueError& error) {
      fail(error.what());
    }
  }

  std::optional<Milliseconds> duration(Column column) const {
    if (cell(column).empty()) return std::nullopt;
    const Value value = value_of(cell(column));
    if (!value.is_number() || value.real() < 0) {
      fail(formatted("{} is '{}', which is not a plain number of milliseconds",
                     own_columns.at(column), printable(cell(column), 60)));
    }
    return Milliseconds(value.real());
  }

  std::optional<Milliseconds> time() const {
    const std::string status = lowercase(cell(status_column));
    if (!status.empty() && status != "ok") {
      if (find_outcome(status) || status == "compile_failed" || status == "runtime_failed") {
        return std::nullopt;
      }
      fail(formatted(
          "the status '{}' is not ok, compile_failed, runtime_failed or one of our outcomes",
          printable(status, 60)));
    }
    const std::optional<Milliseconds> time = duration(time_column);
    if (time ? time->count() == 0 : status == "ok") {
      fail("a trial that did not fail needs a time_ms above zero");
    }
    return time;
  }

  CsvReader reader_;
  bool has_decimal_commas_;
  std::vector<std::string> cells_;
  std::array<std::optional<std::size_t>, own_columns.size()> own_cells_{};
  std::vector<std::size_t> parameter_cells_;
  std::vector<NamedValue> parameters_;
};

std::string cell_of(const Trial& trial, const std::string& name) {
  const auto found = std::ranges::find(trial.parameters, name, &NamedValue::name);
  if (found == trial.parameters.end()) return "";
  return found->value.is_number() ? found->value.text() : csv_text(found->value.text());
}

}  // namespace

Recording read_csv(std::string_view text, const std::string& file) {
  for (const char separator : csv_separators) {
    TableReader reader(text, separator, file);
    if (reader.find_header()) return reader.read();
  }
  throw InputError({.file = file},
                   "is not a store, T4, or CSV in UTF-8 with a column called time_ms");
}

void write_csv(std::ostream& out, const Results& results) {
  const bool names_kernels = results.kernels().size() > 1;
  if (names_kernels) out << own_columns[kernel_column] << ',';
  for (const std::string& name : results.parameters()) {
    out << (own_column(name) < own_columns.size() ? parameter_mark : "") << csv_text(name) << ',';
  }
  out << joined(std::vector<std::string>(own_columns.begin() + 1, own_columns.end()), ",") << '\n';
  results.for_each([&](const Trial& trial) {
    if (names_kernels) out << csv_text(trial.kernel) << ',';
    for (const std::string& name : results.parameters()) out << cell_of(trial, name) << ',';
    out << formatted(
        "{},{},{},{},{},{},{}\n", trial.is_ok() ? formatted("{}", trial.time().count()) : "",
        name_of(trial.verdict.outcome), trial.compile_time.count(), trial.measure_time.count(),
        trial.is_ok() ? formatted("{}", trial.best_samples().spread().count()) : "",
        results.problem().is_verified, csv_text(trial.verdict.message));
  });
}

}  // namespace burnish
