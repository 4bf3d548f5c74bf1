// A thin owner of SQLite's handles. Every failure is a SystemError that names the file.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/files.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace burnish {

using Cell = std::variant<std::monostate, std::int64_t, double, std::string>;

template <class Item>
Cell cell_of(const std::optional<Item>& item) {
  return item ? Cell(*item) : Cell();
}

class ResultRow {
 public:
  explicit ResultRow(sqlite3_stmt* statement) : statement_(statement) {}

  // Each reads the next column.
  std::optional<std::int64_t> integer();
  std::optional<double> real();
  std::string text();

 private:
  sqlite3_stmt* statement_;
  int column_ = 0;
};

bool is_database(std::string_view first_bytes);
bool is_database_file(const Path& path);

class Database {
 public:
  explicit Database(Path path);
  Database(Path name, std::string image);  // Read-only, from a file's contents.
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  const Path& path() const { return path_; }

  // One statement, prepared once. `sql` must be a literal.
  void run(const char* sql, const std::vector<Cell>& parameters = {},
           const std::function<void(ResultRow&)>& on_row = {});
  std::int64_t integer(const char* sql, const std::vector<Cell>& parameters = {});
  void run_script(const std::string& sql);
  void transaction(const std::function<void()>& work);
  std::int64_t last_row_id() const;

 private:
  [[noreturn]] void fail() const;

  Path path_;
  std::string image_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::vector<std::pair<const char*, sqlite3_stmt*>> statements_;
};

}  // namespace burnish
