// Typed access to a JSON document, where every mistake is reported with its file and its path.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/error.hpp"
#include "core/files.hpp"
#include "expr/value.hpp"

namespace burnish {

// A value, an array or an object. It keeps its document alive. A null member counts as absent.
class JsonField {
 public:
  static JsonField parse(std::string_view text, const std::string& file);
  static JsonField read(const Path& file);  // Of up to 256 MiB.

  // For a document too large to hold: each item of the top-level array `streamed` is visited and
  // dropped. Of the other top-level members, only those in `kept` are in the result.
  static JsonField stream(std::string_view text, const std::string& file,
                          const std::string& streamed, const std::vector<std::string>& kept,
                          const std::function<void(const JsonField&)>& visit);

  Location where() const;
  [[noreturn]] void fail(std::string_view cause) const;

  bool is_array() const;
  bool is_string() const;
  bool is_number() const;

  std::optional<JsonField> find(const std::string& key) const;
  JsonField at(const std::string& key) const;
  std::vector<std::pair<std::string, JsonField>> entries(std::size_t limit) const;
  std::vector<JsonField> items(std::size_t limit) const;
  std::vector<JsonField> one_or_more(std::size_t limit) const;  // Its items, or else itself.
  std::vector<JsonField> items_of(const std::string& key, std::size_t limit) const;  // Or none.
  std::string string_of(const std::string& key, const std::string& otherwise) const;

  std::string string() const;
  double number() const;
  Value literal() const;
  // With no blanks, keys in order, and whole numbers as integers: the same for the same data.
  std::string canonical() const;

 private:
  // `node` is a Json, hidden so that the library is compiled once.
  JsonField(std::shared_ptr<const void> node, std::string file, std::string path)
      : node_(std::move(node)), file_(std::move(file)), path_(std::move(path)) {}
  JsonField member(const std::string& key, const void* node) const;
  [[noreturn]] void fail_type(std::string_view wanted) const;

  std::shared_ptr<const void> node_;
  std::string file_;
  std::string path_;
};

}  // namespace burnish
