#include "formats/shape_list.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/format.hpp"
#include "formats/csv_cells.hpp"

namespace burnish {
namespace {

constexpr std::size_t max_list_bytes = std::size_t{1} << 20;

// "2.000" and "1,024" are thousands in some countries and small numbers in others.
bool may_group_thousands(std::string_view text) {
  const std::size_t mark = text.find_first_of(".,");
  return mark != std::string_view::npos && text.size() == mark + 4 && !text.starts_with('0');
}

class ShapeListReader {
 public:
  ShapeListReader(std::string_view text, char separator, const Path& path, const Recipe& recipe)
      : reader_(text, separator, path.string()),
        sizes_(names_of(recipe.dimensions)),
        known_(names_of(recipe.choices)) {
    known_.insert(known_.end(), sizes_.begin(), sizes_.end());
  }

  // Skips any title above it.
  bool find_header() {
    constexpr int most_title_rows = 20;
    const auto is_known = [&](const std::string& name) { return names_a_dimension(name); };
    for (int row = 0; row <= most_title_rows && reader_.next(header_); ++row) {
      for (std::string& heading : header_) heading = spelled_as_ours(heading);
      if (std::ranges::any_of(header_, is_known)) return true;
    }
    return false;
  }

  std::vector<ListedShape> read() {
    check_header();
    std::vector<ListedShape> shapes;
    for (std::vector<std::string> cells; reader_.next(cells);) {
      while (cells.size() > header_.size() && cells.back().empty()) cells.pop_back();
      if (cells.size() != header_.size()) {
        fail(formatted("has {}, and the header has {}", counted(cells.size(), "cell"),
                       header_.size()));
      }
      if (shapes.size() == most_shapes) fail(formatted("at most {} shapes, please", most_shapes));
      shapes.push_back(shape_in(cells));
    }
    if (shapes.empty()) fail("there is no shape below the header");
    return shapes;
  }

  const std::vector<std::string>& known() const { return known_; }

 private:
  [[noreturn]] void fail(std::string_view cause) const { throw InputError(reader_.where(), cause); }

  bool names_a_dimension(const std::string& heading) const {
    return std::ranges::count(known_, heading) > 0;
  }

  // In the recipe's case, unless that is ambiguous.
  std::string spelled_as_ours(const std::string& heading) const {
    const std::string lower = lowercase(heading);
    const auto matches = std::ranges::count(known_, lower, lowercase);
    if (matches == 1) return *std::ranges::find(known_, lower, lowercase);
    return matches == 0 && lower == "weight" ? lower : heading;
  }

  void check_header() {
    while (header_.back().empty()) header_.pop_back();
    std::vector<std::string> unused = known_;
    unused.emplace_back("weight");
    for (const std::string& name : header_) {
      if (std::erase(unused, name) > 0 && std::ranges::count(header_, name) > 1) {
        fail(formatted("two columns are called '{}'", name));
      }
    }
    // A column with no name is a data frame's index, or a margin. One with another name holds
    // remarks, if there is nothing that it could be a misspelling of.
    for (std::string& name : header_) {
      if (name.empty() || names_a_dimension(name) || name == "weight") continue;
      if (!unused.empty()) fail(unknown_name("column", printable(name, 100), unused));
      name.clear();
    }
  }

  double number_in(const std::string& cell, const std::string& heading) const {
    const std::string text = replaced(cell, ",", ".");
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || *end != '\0' || std::isnan(number) || number < 0 ||
        number >= 0x1p53) {
      fail(formatted("{} is '{}', which is not a plain number from 0 up", heading,
                     printable(cell, 60)));
    }
    if (may_group_thousands(cell)) {
      fail(
          formatted("{} is '{}': write thousands with no separator, and fractions with more or "
                    "fewer than three decimals",
                    heading, cell));
    }
    return number;
  }

  ListedShape shape_in(const std::vector<std::string>& cells) const {
    ListedShape shape{.weight = 1, .where = reader_.where()};
    for (std::size_t at = 0; at < cells.size(); ++at) {
      const std::string& name = header_[at];
      if (name.empty()) continue;
      if (!names_a_dimension(name)) {
        shape.weight = number_in(cells[at], name);
      } else if (std::ranges::count(sizes_, name) > 0) {
        const double size = number_in(cells[at], name);
        if (size != std::floor(size)) fail(formatted("{} is {}, which is not whole", name, size));
        shape.dimensions.push_back({.name = name, .text = formatted("{:.0f}", size)});
      } else {
        shape.dimensions.push_back({.name = name, .text = cells[at]});
      }
    }
    return shape;
  }

  CsvReader reader_;
  std::vector<std::string> sizes_;
  std::vector<std::string> known_;  // Those, and the choices.
  std::vector<std::string> header_;
};

}  // namespace

std::vector<ListedShape> read_shape_list(const Path& path, const Recipe& recipe) {
  require_readable_file(path);
  const Location where{.file = path.string()};
  const std::string text = try_read_file(path, max_list_bytes + 1).value_or("");
  if (text.size() > max_list_bytes) {
    throw InputError(where,
                     formatted("a list of shapes may be at most {}", format_bytes(max_list_bytes)));
  }
  std::vector<std::string> known;
  for (const char separator : csv_separators) {
    ShapeListReader reader(without_mark(text), separator, path, recipe);
    if (reader.find_header()) return reader.read();
    known = reader.known();
  }
  throw InputError(where, formatted("is not CSV in UTF-8 with a header that names dimensions ({})",
                                    joined(known)));
}

}  // namespace burnish
