#include <iostream>
#include <sstream>

#include "cli/flags.hpp"
#include "core/format.hpp"
#include "expr/lexer.hpp"
#include "formats/csv.hpp"
#include "formats/header.hpp"
#include "formats/t4.hpp"
#include "recipe/json.hpp"

namespace burnish::cli {
namespace {

enum class Format : std::uint8_t { t4, csv, header };

void write(std::ostream& out, Format format, const Results& results, const ExportFlags& flags) {
  if (format == Format::t4) write_t4(out, results);
  if (format == Format::csv) write_csv(out, results);
  if (format == Format::header) {
    write_header(out, results.problem(), *results.winner(), flags.prefix);
  }
}

}  // namespace

int run_export(const ExportFlags& flags, Output output) {
  const auto format =
      static_cast<Format>(parse_word("--format", flags.format, {"t4", "csv", "header"}));
  if (!is_identifier(flags.prefix + "X")) {
    throw InputError({.file = "--prefix"}, "use letters, digits and '_'");
  }
  if (flags.file) require_expendable("-o", *flags.file, flags.recipe);
  ProblemQuery query = query_of(flags.problem);
  query.recipe = flags.recipe;
  if (flags.recipe && is_readable_file(*flags.recipe)) {
    query.recipe = read_recipe(*flags.recipe, Purpose::count).id;
  }
  const std::unique_ptr<Store> store = Store::open_existing(flags.store);
  const Results results(*store, choose_problem(*store, query), flags.kernels);
  if (format == Format::header && !results.winner()) {
    report_error("there is no winner to export: every candidate failed", output);
    return exit_measured_failure;
  }
  if (format == Format::header && !results.problem().is_verified && !flags.unverified) {
    throw InputError(
        "the winner was checked only against the default configuration; give the recipe a "
        "reference, or pass --unverified");
  }

  Json json{
      {"format", flags.format}, {"problem", results.problem().id}, {"trials", results.size()}};
  if (flags.file) {
    replace_file(*flags.file, [&](std::ostream& out) { write(out, format, results, flags); });
    json["file"] = *flags.file;
    std::cerr << formatted(
        "Wrote {}: {} of {}\n", *flags.file,
        format == Format::header ? "the winner" : counted(results.size(), "trial"),
        printable(results.problem().describe(), 300));
  } else if (output == Output::json) {
    std::ostringstream text;
    write(text, format, results, flags);
    json["text"] = text.str();
  } else {
    write(std::cout, format, results, flags);
  }
  if (output == Output::json) std::cout << dump(json) << '\n';
  return exit_success;
}

}  // namespace burnish::cli
