#include "recipe/field.hpp"

#include <algorithm>
#include <array>

#include "core/format.hpp"
#include "recipe/item.hpp"

namespace burnish {

struct Field::Document {
  Path folder;
  api::Item root;
  std::vector<Shorthand> shorthands{};
};

Field::Field(api::Item root, Path folder)
    : document_(std::make_shared<Document>(
          Document{.folder = std::move(folder), .root = std::move(root)})),
      item_(&document_->root),
      file_(&item_->where.file),
      line_(item_->where.line),
      key_("the recipe") {}

Field Field::child(const api::Item& item, std::string key) const {
  Field field = *this;
  field.item_ = &item;
  field.key_ = std::move(key);
  if (!item.where.file.empty()) field.file_ = &item.where.file;
  if (item.where.line != 0) field.line_ = item.where.line;
  return field;
}

void Field::fail(std::string_view cause) const { throw InputError(where(), cause); }

void Field::fail_type(std::string_view wanted) const {
  fail(formatted("'{}' has the wrong type: expected {}, found {}", key_, wanted, kind_of(*item_)));
}

void Field::add_shorthand(Shorthand shorthand) const {
  document_->shorthands.push_back(std::move(shorthand));
}

std::span<const Shorthand> Field::shorthands() const { return document_->shorthands; }

bool Field::is_table() const { return item_->get_if<api::Table>() != nullptr; }
bool Field::is_array() const { return item_->get_if<api::Item::List>() != nullptr; }
bool Field::is_string() const { return item_->get_if<std::string>() != nullptr; }

std::vector<Field> Field::entries() const {
  if (!is_table()) fail_type("a table");
  const api::Table& table = *item_->get_if<api::Table>();
  if (table.size() > max_recipe_items) {
    fail(formatted("'{}' may have at most {} entries", key_, max_recipe_items));
  }
  std::vector<Field> fields;
  fields.reserve(table.size());
  for (const auto& [key, item] : table) fields.push_back(child(item, key));
  return fields;
}

std::vector<Field> Field::items(std::size_t limit) const {
  if (!is_array()) fail_type("a list");
  const api::Item::List& list = *item_->get_if<api::Item::List>();
  if (list.size() > limit) {
    fail(formatted("'{}' may have at most {}", key_, counted(limit, "item")));
  }
  std::vector<Field> fields;
  fields.reserve(list.size());
  for (const api::Item& item : list) fields.push_back(child(item, key_));
  return fields;
}

std::optional<Field> Field::find(std::string_view key) const {
  if (!is_table()) fail_type("a table");
  const api::Item* item = item_->get_if<api::Table>()->find(key);
  return item == nullptr ? std::nullopt : std::optional(child(*item, std::string(key)));
}

Field Field::at(std::string_view key) const {
  if (auto field = find(key)) return *field;
  fail(formatted("'{}' needs the key '{}'", key_, key));
}

void Field::allow_only(const std::vector<std::string>& keys) const {
  for (const Field& entry : entries()) {
    if (std::ranges::find(keys, entry.key()) == keys.end()) {
      entry.fail(unknown_name("key", entry.key(), keys));
    }
  }
}

std::vector<Field> Field::entries_of(std::string_view key) const {
  const auto field = find(key);
  return field ? field->entries() : std::vector<Field>();
}

std::vector<Field> Field::items_of(std::string_view key) const {
  const auto field = find(key);
  return field ? field->items() : std::vector<Field>();
}

std::optional<Expression> Field::expression_of(std::string_view key) const {
  const auto field = find(key);
  return field ? std::optional(field->expression()) : std::nullopt;
}

std::string Field::string() const {
  if (!is_string()) fail_type("a string");
  const std::string& text = *item_->get_if<std::string>();
  if (text.find('\0') != std::string::npos) fail(formatted("'{}' holds a NUL character", key_));
  return text;
}

std::size_t Field::position_among(std::string_view kind, std::span<const std::string> words) const {
  const auto found = std::ranges::find(words, string());
  if (found == words.end()) fail(unknown_name(kind, string(), words));
  return static_cast<std::size_t>(found - words.begin());
}

bool Field::boolean() const {
  if (item_->get_if<bool>() == nullptr) fail_type("true or false");
  return *item_->get_if<bool>();
}

Value Field::literal() const {
  if (is_table() || is_array() || item_->is_empty()) fail_type("a number, a boolean or a string");
  try {
    return is_string() ? Value(string()) : value_of(*item_);
  } catch (const ValueError& error) {
    fail(error.what());
  }
}

Expression Field::expression() const {
  return is_string() ? spelled_out({string(), where()}, shorthands())
                     : Expression(literal(), where());
}

std::vector<Expression> Field::expressions(std::size_t fewest, std::size_t most) const {
  std::vector<Expression> result;
  for (const Field& item : items(most)) result.push_back(item.expression());
  if (result.size() < fewest) {
    fail(formatted("'{}' needs at least {}", key_, counted(fewest, "item")));
  }
  return result;
}

TextTemplate Field::text_template() const {
  TextTemplate text(string(), where());
  for (Expression& hole : text.expressions()) hole = spelled_out(hole, shorthands());
  return text;
}

Path Field::path() const { return document_->folder / string(); }

DataFile Field::file() const {
  if (!is_readable_file(path())) {
    fail(formatted("no such file, or it cannot be read: '{}' (paths are relative to the recipe)",
                   string()));
  }
  return {.where = where(), .path = path()};
}

}  // namespace burnish
