#include "recipe/field.hpp"

#define TOML_HEADER_ONLY 1
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "core/format.hpp"

namespace burnish {
namespace {

const toml::node& node_at(const void* node) { return *static_cast<const toml::node*>(node); }

int line_of(const toml::source_region& region) { return static_cast<int>(region.begin.line); }

// The parser limits how deep arrays nest, but would recurse without end over a.a.a.a...
void refuse_deep_keys(std::string_view text, const std::string& file) {
  constexpr int max_key_parts = 1000;
  int line = 1;
  int dots = 0;
  for (const char c : text) {
    line += c == '\n' ? 1 : 0;
    if (c == '\n' || c == ',') dots = 0;
    if (c == '.' && ++dots > max_key_parts) {
      throw InputError({.file = file, .line = line},
                       formatted("a key may have at most {} parts", max_key_parts));
    }
  }
}

}  // namespace

struct Field::Document {
  Path path;
  toml::table root;
};

Field Field::read_document(const Path& path) {
  const Location file{.file = path.string()};
  const std::string text = read_recipe_text(path);
  refuse_deep_keys(text, file.file);
  try {
    auto document = std::make_shared<Document>(Document{.path = path, .root = toml::parse(text)});
    const toml::node* root = &document->root;
    return {std::move(document), root, "the recipe"};
  } catch (const toml::parse_error& error) {
    throw InputError({.file = file.file, .line = std::max(line_of(error.source()), 1)},
                     error.description());
  }
}

Location Field::where() const {
  return {.file = document_->path.string(), .line = std::max(line_of(node_at(node_).source()), 1)};
}

void Field::fail(std::string_view cause) const { throw InputError(where(), cause); }

void Field::fail_type(std::string_view wanted) const {
  std::ostringstream found;
  found << node_at(node_).type();
  fail(formatted("'{}' has the wrong type: expected {}, found {}", key_, wanted, found.str()));
}

bool Field::is_table() const { return node_at(node_).is_table(); }
bool Field::is_array() const { return node_at(node_).is_array(); }
bool Field::is_string() const { return node_at(node_).is_string(); }

std::vector<Field> Field::entries() const {
  if (!is_table()) fail_type("a table");
  const toml::table& table = *node_at(node_).as_table();
  if (table.size() > max_recipe_items) {
    fail(formatted("'{}' may have at most {} entries", key_, max_recipe_items));
  }
  std::vector<Field> fields;
  for (const auto& [key, node] : table) {
    fields.push_back({document_, &node, std::string(key.str())});
  }
  std::ranges::sort(fields, [](const Field& a, const Field& b) {
    return node_at(a.node_).source().begin < node_at(b.node_).source().begin;
  });
  return fields;
}

std::vector<Field> Field::items(std::size_t limit) const {
  if (!is_array()) fail_type("a list");
  const toml::array& array = *node_at(node_).as_array();
  if (array.size() > limit) {
    fail(formatted("'{}' may have at most {}", key_, counted(limit, "item")));
  }
  std::vector<Field> fields;
  for (const toml::node& node : array) fields.push_back({document_, &node, key_});
  return fields;
}

std::optional<Field> Field::find(std::string_view key) const {
  if (!is_table()) fail_type("a table");
  const toml::node* node = node_at(node_).as_table()->get(key);
  if (node == nullptr) return std::nullopt;
  return Field(document_, node, std::string(key));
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
  const std::string& text = node_at(node_).as_string()->get();
  if (text.find('\0') != std::string::npos) fail(formatted("'{}' holds a NUL character", key_));
  return text;
}

std::size_t Field::position_among(std::string_view kind, std::span<const std::string> words) const {
  const auto found = std::ranges::find(words, string());
  if (found == words.end()) fail(unknown_name(kind, string(), words));
  return static_cast<std::size_t>(found - words.begin());
}

bool Field::boolean() const {
  if (!node_at(node_).is_boolean()) fail_type("true or false");
  return node_at(node_).as_boolean()->get();
}

Value Field::literal() const {
  const toml::node& node = node_at(node_);
  if (node.is_integer()) return Value(node.as_integer()->get());
  if (node.is_floating_point()) return Value(node.as_floating_point()->get());
  if (node.is_boolean()) return Value(boolean());
  if (!is_string()) fail_type("a number, a boolean or a string");
  try {
    return Value(string());
  } catch (const ValueError& error) {
    fail(error.what());
  }
}

Expression Field::expression() const {
  return is_string() ? Expression(string(), where()) : Expression(literal(), where());
}

std::vector<Expression> Field::expressions(std::size_t fewest, std::size_t most) const {
  std::vector<Expression> result;
  for (const Field& item : items(most)) result.push_back(item.expression());
  if (result.size() < fewest) {
    fail(formatted("'{}' needs at least {}", key_, counted(fewest, "item")));
  }
  return result;
}

Path Field::path() const {
  return std::filesystem::absolute(document_->path).parent_path() / string();
}

DataFile Field::file() const {
  if (!is_readable_file(path())) {
    fail(formatted("no such file, or it cannot be read: '{}' (paths are relative to the recipe)",
                   string()));
  }
  return {.where = where(), .path = path()};
}

}  // namespace burnish
