#include "formats/read_recording.hpp"

#include <zlib.h>

#include "core/format.hpp"
#include "formats/csv.hpp"
#include "formats/t4.hpp"

namespace burnish {
namespace {

// zlib passes a file that is not gzipped through as it is.
std::string unpacked(const Path& path) {
  const Location where{.file = path.string()};
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rbe"), gzclose);
  if (!file) throw_errno("read " + where.file);
  std::string text;
  std::vector<char> block(std::size_t{1} << 16);
  for (int count = 0; (count = gzread(file.get(), block.data(), block.size())) > 0;) {
    if (text.size() + count > max_recording_bytes) {
      throw InputError(
          where, formatted("a recording may be at most {}", format_bytes(max_recording_bytes)));
    }
    text.append(block.data(), count);
  }
  int status = Z_OK;
  gzerror(file.get(), &status);
  if (status != Z_OK) throw InputError(where, "is damaged or cut short: it cannot be unpacked");
  return text;
}

Recording read_store(Store& store, const ProblemQuery& query, const Location& where) {
  RecordingBuilder builder;
  std::size_t row = 0;
  for (const std::int64_t id : store.current_trial_ids(choose_problem(store, query).id)) {
    const Trial trial = store.load(id);
    const bool fits =
        builder.add(trial.kernel, trial.parameters,
                    {.row = row++,
                     .time = trial.is_ok() ? std::optional(trial.time()) : std::nullopt,
                     .compile_time = trial.compile_time,
                     .measure_time = trial.measure_time});
    if (!fits) {
      throw InputError(
          where, formatted("the trials of kernel '{}' have differing parameters", trial.kernel));
    }
  }
  return std::move(builder).finish(where);
}

}  // namespace

Recording read_recording(const Path& path, const ProblemQuery& query) {
  require_readable_file(path);
  const Location where{.file = path.string()};
  if (is_database_file(path)) return read_store(*Store::open_existing(path), query, where);
  std::string bytes = unpacked(path);
  if (is_database(bytes)) {
    Store store = Store::from_image(path, std::move(bytes));
    return read_store(store, query, where);
  }
  if (!query.is_empty()) {
    throw InputError(where, "is not a store, so it has no problems to choose between");
  }
  const std::string_view text = without_mark(bytes);
  return trimmed(text).starts_with('{') ? read_t4(text, where.file) : read_csv(text, where.file);
}

}  // namespace burnish
