// Typed access to a recipe's document, where every mistake is reported with its file and line.
#pragma once

#include <initializer_list>
#include <memory>

#include "burnish/api/item.hpp"
#include "recipe/recipe.hpp"
#include "recipe/shorthands.hpp"

namespace burnish {

// A value, an array or a table, with the key that holds it. It keeps its document alive.
class Field {
 public:
  Field(api::Item root, Path folder);  // Relative paths start there.

  const std::string& key() const { return key_; }
  Location where() const { return {.file = *file_, .line = line_}; }
  [[noreturn]] void fail(std::string_view cause) const;

  // They hold for every expression that is read from the document afterwards.
  void add_shorthand(Shorthand shorthand) const;
  std::span<const Shorthand> shorthands() const;

  bool is_table() const;
  bool is_array() const;
  bool is_string() const;

  std::vector<Field> entries() const;  // A table's, in the file's order.
  std::vector<Field> items(std::size_t limit = max_recipe_items) const;
  std::optional<Field> find(std::string_view key) const;
  Field at(std::string_view key) const;
  void allow_only(const std::vector<std::string>& keys) const;

  // Of a table's member, which may be absent.
  std::vector<Field> entries_of(std::string_view key) const;
  std::vector<Field> items_of(std::string_view key) const;
  std::optional<Expression> expression_of(std::string_view key) const;

  std::string string() const;
  // Of its string. `kind` says what the words are, for the error.
  std::size_t position_among(std::string_view kind, std::span<const std::string> words) const;
  bool boolean() const;
  Value literal() const;
  Expression expression() const;  // A string is parsed; a number or boolean stands for itself.
  std::vector<Expression> expressions(std::size_t fewest, std::size_t most) const;
  TextTemplate text_template() const;
  Path path() const;  // Relative to the document.
  DataFile file() const;

 private:
  struct Document;
  Field child(const api::Item& item, std::string key) const;
  [[noreturn]] void fail_type(std::string_view wanted) const;

  std::shared_ptr<Document> document_;
  const api::Item* item_;
  const std::string* file_;  // An item that has no file or line of its own has its parent's.
  int line_;
  std::string key_;
};

}  // namespace burnish
