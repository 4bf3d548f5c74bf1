#include "recipe/json_field.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "recipe/json.hpp"

namespace burnish {
namespace {

using Event = Json::parse_event_t;

const Json& json_in(const std::shared_ptr<const void>& node) {
  return *static_cast<const Json*>(node.get());
}

// `keeps` hears of each thing as it is parsed.
std::shared_ptr<const Json> parse_keeping(std::string_view text, const std::string& file,
                                          const std::function<bool(int, Event, Json&)>& keeps) {
  constexpr int max_depth = 64;
  constexpr int max_members = 4096;  // An object that keeps its order is searched from the start.
  std::array<int, max_depth + 2> members{};
  const auto watch = [&](int depth, Event event, Json& parsed) {
    if (depth > max_depth) {
      throw InputError({.file = file}, formatted("JSON may nest at most {} deep", max_depth));
    }
    if (!keeps(depth, event, parsed)) return false;
    if (event == Event::object_start) members.at(depth + 1) = 0;
    if (event == Event::key && ++members.at(depth) > max_members) {
      throw InputError({.file = file},
                       formatted("an object may have at most {} members", max_members));
    }
    return true;
  };
  try {
    return std::make_shared<Json>(Json::parse(text, watch, true, true));
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    throw InputError({.file = file},
                     "is not JSON in UTF-8:" + printable(cause.substr(cause.find(']') + 1), 300));
  }
}

std::string canonical_of(const Json& json) {
  const auto whole =
      json.is_number_float() ? encode(ElementType::i64, json.get<double>()) : std::nullopt;
  if (whole) return std::to_string(static_cast<std::int64_t>(whole->bits));
  if (!json.is_structured()) return dump(json);
  std::vector<std::string> parts;
  for (const auto& [key, value] : json.items()) {
    parts.push_back((json.is_object() ? dump(key) + ":" : "") + canonical_of(value));
  }
  if (json.is_array()) return formatted("[{}]", joined(parts, ","));
  std::ranges::sort(parts);
  return formatted("{{{}}}", joined(parts, ","));
}

}  // namespace

JsonField JsonField::read(const Path& file) {
  constexpr std::size_t most_bytes = std::size_t{256} << 20;
  require_readable_file(file);
  const MappedFile mapped(file);
  if (mapped.contents().size() > most_bytes) {
    throw InputError({.file = file.string()},
                     formatted("may be at most {}", format_bytes(most_bytes)));
  }
  return parse(mapped.contents(), file.string());
}

std::string JsonField::canonical() const { return canonical_of(json_in(node_)); }

JsonField JsonField::parse(std::string_view text, const std::string& file) {
  return {parse_keeping(text, file, [](int, Event, Json&) { return true; }), file, ""};
}

JsonField JsonField::stream(std::string_view text, const std::string& file,
                            const std::string& streamed, const std::vector<std::string>& kept,
                            const std::function<void(const JsonField&)>& visit) {
  bool is_streaming = false;
  bool is_wanted = true;
  std::size_t visited = 0;
  const auto keeps = [&](int depth, Event event, Json& parsed) {
    if (depth == 1 && event == Event::key) {
      is_streaming = parsed == streamed;
      is_wanted = is_streaming || std::ranges::count(kept, parsed.get<std::string>()) > 0;
    }
    const bool ends_value =
        event == Event::object_end || event == Event::array_end || event == Event::value;
    if (is_streaming && depth == 2 && ends_value) {
      visit({std::make_shared<Json>(std::move(parsed)), file,
             formatted("{}[{}]", streamed, visited++)});
      return false;
    }
    return is_wanted || depth == 0;
  };
  return {parse_keeping(text, file, keeps), file, ""};
}

Location JsonField::where() const {
  return {.file = path_.empty() ? file_ : formatted("{}: {}", file_, path_)};
}

void JsonField::fail(std::string_view cause) const { throw InputError(where(), cause); }

void JsonField::fail_type(std::string_view wanted) const {
  fail(formatted("expected {}, found {}", wanted, json_in(node_).type_name()));
}

bool JsonField::is_array() const { return json_in(node_).is_array(); }
bool JsonField::is_string() const { return json_in(node_).is_string(); }
bool JsonField::is_number() const { return json_in(node_).is_number(); }

JsonField JsonField::member(const std::string& key, const void* node) const {
  return {{node_, node}, file_, (path_.empty() ? "" : path_ + ".") + printable(key, 100)};
}

std::optional<JsonField> JsonField::find(const std::string& key) const {
  const Json& json = json_in(node_);
  if (!json.is_object()) fail_type("an object");
  const auto found = json.find(key);
  if (found == json.end() || found->is_null()) return std::nullopt;
  return member(key, &*found);
}

JsonField JsonField::at(const std::string& key) const {
  if (auto field = find(key)) return *field;
  fail(formatted("needs the key '{}'", key));
}

std::vector<std::pair<std::string, JsonField>> JsonField::entries(std::size_t limit) const {
  const Json& json = json_in(node_);
  if (!json.is_object()) fail_type("an object");
  if (json.size() > limit) fail(formatted("may have at most {}", counted(limit, "member")));
  std::vector<std::pair<std::string, JsonField>> fields;
  for (const auto& [key, value] : json.items()) fields.emplace_back(key, member(key, &value));
  return fields;
}

std::vector<JsonField> JsonField::items(std::size_t limit) const {
  if (!is_array()) fail_type("a list");
  if (json_in(node_).size() > limit) fail(formatted("may have at most {}", counted(limit, "item")));
  std::vector<JsonField> fields;
  for (const Json& item : json_in(node_)) {
    fields.push_back({{node_, &item}, file_, formatted("{}[{}]", path_, fields.size())});
  }
  return fields;
}

std::vector<JsonField> JsonField::one_or_more(std::size_t limit) const {
  return is_array() ? items(limit) : std::vector{*this};
}

std::vector<JsonField> JsonField::items_of(const std::string& key, std::size_t limit) const {
  const auto field = find(key);
  return field ? field->items(limit) : std::vector<JsonField>();
}

std::string JsonField::string_of(const std::string& key, const std::string& otherwise) const {
  const auto field = find(key);
  return field ? field->string() : otherwise;
}

std::string JsonField::string() const {
  if (!is_string()) fail_type("a string");
  const auto& text = json_in(node_).get_ref<const std::string&>();
  if (text.find('\0') != std::string::npos) fail("holds a NUL character");
  return text;
}

double JsonField::number() const {
  if (!is_number()) fail_type("a number");
  return json_in(node_).get<double>();
}

Value JsonField::literal() const {
  const Json& json = json_in(node_);
  if (json.is_structured() || json.is_null()) fail_type("a number, a boolean or a string");
  if (json.is_number_unsigned() && json.get<std::int64_t>() < 0) fail("does not fit in 63 bits");
  try {
    return is_string() ? Value(string()) : value_in(json);
  } catch (const ValueError& error) {
    fail(error.what());
  }
}

}  // namespace burnish
