// The cells of a CSV file, as RFC 4180 has them.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/error.hpp"

namespace burnish {

inline constexpr std::array csv_separators{',', ';', '\t', '|'};  // Tried in this order.

class CsvReader {
 public:
  CsvReader(std::string_view text, char separator, std::string file)
      : rest_(text), separator_(separator), where_{.file = std::move(file)} {}

  // The next record that is not blank, its cells trimmed. False at the end.
  bool next(std::vector<std::string>& cells);
  const Location& where() const { return where_; }  // Of that record.

 private:
  std::string read_cell();

  std::string_view rest_;
  char separator_;
  Location where_;
  int line_ = 1;
};

// Quoted if need be. Text that a spreadsheet would take for a formula gets an apostrophe first,
// which the reader takes off again.
std::string csv_text(std::string text);

}  // namespace burnish
