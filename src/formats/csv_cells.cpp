#include "formats/csv_cells.hpp"

#include <algorithm>

#include "core/format.hpp"

namespace burnish {
namespace {

bool needs_apostrophe(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" '");
  return first != std::string_view::npos &&
         std::string_view("=+-@\t\r\n").find(text[first]) != std::string_view::npos;
}

}  // namespace

std::string CsvReader::read_cell() {
  std::string cell;
  rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
  for (bool is_first = true; rest_.starts_with('"'); is_first = false) {
    const std::size_t close = rest_.find('"', 1);
    if (close == std::string_view::npos) {
      throw InputError(where_, "a quote is opened and never closed");
    }
    cell.append(is_first ? "" : "\"").append(rest_.substr(1, close - 1));
    rest_.remove_prefix(close + 1);
  }
  line_ += static_cast<int>(std::ranges::count(cell, '\n'));
  const std::size_t length =
      std::ranges::find_if(rest_,
                           [&](char c) { return c == separator_ || c == '\r' || c == '\n'; }) -
      rest_.begin();
  cell += trimmed(rest_.substr(0, length));
  rest_.remove_prefix(length);
  return cell.starts_with('\'') && needs_apostrophe(cell) ? cell.substr(1) : cell;
}

bool CsvReader::next(std::vector<std::string>& cells) {
  constexpr std::size_t most_cells = 16384;
  while (!rest_.empty()) {
    where_.line = line_;
    cells.assign(1, read_cell());
    while (rest_.starts_with(separator_)) {
      if (cells.size() == most_cells) {
        throw InputError(where_, formatted("a row may have at most {} cells", most_cells));
      }
      rest_.remove_prefix(1);
      cells.push_back(read_cell());
    }
    if (rest_.starts_with('\r')) rest_.remove_prefix(1);
    if (rest_.starts_with('\n')) rest_.remove_prefix(1);
    ++line_;
    if (!std::ranges::all_of(cells, &std::string::empty)) return true;
  }
  return false;
}

std::string csv_text(std::string text) {
  if (needs_apostrophe(text)) text = formatted("'{}", text);
  const bool is_plain =
      text.find_first_of(",;\t\"\r\n") == std::string::npos && trimmed(text) == text;
  return is_plain ? text : formatted("\"{}\"", replaced(text, "\"", "\"\""));
}

}  // namespace burnish
