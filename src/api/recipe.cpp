
#include "burnish/api/recipe.hpp"

#include <ranges>

#include "api/ready_recipe.hpp"
#include "api/recipe_state.hpp"
#include "builtin/builtin.hpp"
#include "core/format.hpp"
#include "recipe/toml.hpp"

namespace burnish::api {
namespace {

// Tables merge, and empty items go. Whatever is put gets the place that it was said at.
void put(Item& target, Item item, const Location& where, int depth = 0) {
  constexpr int most_depth = 64;
  if (depth > most_depth) {
    throw InputError(where, formatted("a recipe may be nested {} deep", most_depth));
  }
  auto* given = std::get_if<Table>(&item.data);
  if (given == nullptr) {
    target = std::move(item);
    target.where = where;
    return;
  }
  if (target.get_if<Table>() == nullptr) {
    target = Table();
    target.where = where;
  }
  auto& table = std::get<Table>(target.data);
  for (auto& [key, value] : *given) {
    if (value.is_empty()) {
      table.remove(key);
    } else {
      put(table.slot(key), std::move(value), where, depth + 1);
    }
  }
}

Table without_blanks(Table table) {
  std::erase_if(table, [](const auto& entry) {
    const auto* inner = entry.second.template get_if<Table>();
    return entry.second.is_empty() || (inner != nullptr && inner->empty());
  });
  return table;
}

Table table_from(const KernelKeys& keys) {
  return without_blanks({{"source", keys.source},
                         {"code", keys.code},
                         {"language", keys.language},
                         {"entry", keys.entry},
                         {"arguments", keys.arguments},
                         {"specialize", keys.specialize},
                         {"grid", keys.grid},
                         {"block", keys.block},
                         {"shared_memory", keys.shared_memory},
                         {"threads", keys.threads},
                         {"symbols", keys.symbols},
                         {"options", keys.options},
                         {"includes", keys.includes},
                         {"parameters", keys.parameters},
                         {"constraints", keys.constraints},
                         {"when", keys.when},
                         {"once", keys.once}});
}

const Item* item_at(const Item& root, std::initializer_list<std::string_view> path) {
  const Item* item = &root;
  for (const std::string_view key : path) {
    const Table* table = item == nullptr ? nullptr : item->get_if<Table>();
    item = table == nullptr ? nullptr : table->find(key);
  }
  return item;
}

// What is said later wins over an array or a callback that was given for the same thing.
void drop_what_is_replaced(const Item& change, Recipe::State& state) {
  if (item_at(change, {"reference"}) != nullptr) state.reference.reset();
  const auto drop = [&](GivenArrays& arrays, std::initializer_list<std::string_view> keys) {
    std::erase_if(arrays, [&](const auto& given) {
      const Item* buffer = item_at(change, {"buffers", given.first});
      const auto is_set = [&](std::string_view key) { return item_at(*buffer, {key}) != nullptr; };
      return buffer != nullptr && (buffer->is_empty() || std::ranges::any_of(keys, is_set));
    });
  };
  drop(state.inputs, {"file", "fill", "range"});
  drop(state.answers, {"expected"});
}

// Gives a buffer that the document lacks the array's type and shape.
void declare_like(Recipe& recipe, const PlannedBuffer& form, const char* access,
                  const Location& where) {
  const Recipe::State& state = recipe.state();
  if (state.is_t1()) return;
  const auto lacks = [&](const char* key) {
    return item_at(state.document, {"buffers", form.name, key}) == nullptr;
  };
  BufferKeys keys;
  if (lacks("type") && lacks("access")) keys.access = access;
  const bool has_both = std::string_view(access) == "read" ? state.answers.contains(form.name)
                                                           : state.inputs.contains(form.name);
  if (has_both) keys.access = "readwrite";
  if (lacks("type")) keys.type = name_of(form.type);
  if (lacks("shape")) keys.shape = form.layout.shape;
  recipe.buffer(form.name, keys, where);
}

template <class Function>
void require_callable(const Function& function, const Location& where) {
  if (!function) throw InputError(where, "the callback is empty");
}

}  // namespace

Recipe::Recipe(const std::string& id, const Location& where)
    : state_(std::make_shared<State>(State{.folder = std::filesystem::current_path()})) {
  put(state_->document, Table{{"id", id}}, where);
}

Recipe Recipe::load(const Path& file) {
  if (builtin::is_meant_by(file)) {
    Recipe unpacked = load(builtin::recipe_file_for(file));
    unpacked.state_->is_builtin = true;
    return unpacked;
  }
  require_readable_file(file);
  Recipe recipe;
  recipe.state_ =
      std::make_shared<State>(State{.document = is_t1_file(file) ? Item() : read_toml(file),
                                    .file = file,
                                    .folder = absolute(file).parent_path(),
                                    .is_as_loaded = true});
  return recipe;
}

Recipe::State& Recipe::edit() {
  if (state_.use_count() > 1) state_ = std::make_shared<State>(*state_);
  state_->is_as_loaded = false;
  return *state_;
}

Recipe& Recipe::set(const std::vector<std::string>& path, Item item, const Location& where) {
  if (state_->is_t1()) {
    throw InputError(where, "a T1 recipe takes arrays and callbacks, but no other changes");
  }
  if (path.empty() && item.get_if<Table>() == nullptr) {
    throw InputError(where, "a whole recipe is a table");
  }
  for (const std::string& key : std::views::reverse(path)) item = Table{{key, std::move(item)}};
  drop_what_is_replaced(item, edit());
  put(state_->document, std::move(item), where);
  return *this;
}

Recipe& Recipe::dimensions(Table sizes, const Location& where) {
  return set({"dimensions"}, std::move(sizes), where);
}

Recipe& Recipe::buffer(const std::string& name, const BufferKeys& keys, const Location& where) {
  const Table table = without_blanks({{"type", keys.type},
                                      {"shape", keys.shape},
                                      {"access", keys.access},
                                      {"strides", keys.strides},
                                      {"fill", keys.fill},
                                      {"range", keys.range},
                                      {"clear", keys.clear},
                                      {"fixed", keys.fixed}});
  return set({"buffers", name}, table, where);
}

Recipe& Recipe::kernel(const std::string& name, const KernelKeys& keys, const Location& where) {
  return set({"kernel", name}, table_from(keys), where);
}

Recipe& Recipe::stage(const std::string& kernel, const std::string& name, const KernelKeys& keys,
                      const Location& where) {
  Table table = table_from(keys);
  table.slot("name") = name;
  return stage(kernel, std::move(table), where);
}

Recipe& Recipe::stage(const std::string& kernel, Table keys, const Location& where) {
  const Item* earlier = item_at(state_->document, {"kernel", kernel, "stage"});
  const Item::List* list = earlier == nullptr ? nullptr : earlier->get_if<Item::List>();
  Item::List stages = list == nullptr ? Item::List() : *list;
  put(stages.emplace_back(), std::move(keys), where);
  return set({"kernel", kernel, "stage"}, stages, where);
}

Recipe& Recipe::reference(const KernelKeys& keys, const Location& where) {
  return set({"reference"}, table_from(keys), where);
}

Recipe& Recipe::input(const std::string& buffer, const Array& contents, Handles handles,
                      const Location& where) {
  const auto copy = std::make_shared<HostArray>(copy_to_host(contents, handles, buffer));
  declare_like(*this, copy->form, "read", where);
  edit().inputs[buffer] = {.thing = copy, .where = where};
  return *this;
}

Recipe& Recipe::expect(const std::string& buffer, const Array& answer, Handles handles,
                       const Location& where) {
  const auto copy = std::make_shared<HostArray>(copy_to_host(answer, handles, buffer));
  declare_like(*this, copy->form, "write", where);
  edit().answers[buffer] = {.thing = copy, .where = where};
  return *this;
}

Recipe& Recipe::reference(Reference function, const Location& where) {
  require_callable(function, where);
  if (!state_->is_t1()) set({"reference"}, Item());
  edit().reference = {.thing = std::move(function), .where = where};
  return *this;
}

Recipe& Recipe::constrain(const std::string& kernel, const std::vector<std::string>& parameters,
                          Constraint function, const Location& where) {
  require_callable(function, where);
  edit().constraints.push_back(
      {.thing = {.kernel = kernel, .parameters = parameters, .function = std::move(function)},
       .where = where});
  return *this;
}

Recipe& Recipe::compare(const std::string& buffer, Comparison function, const std::string& version,
                        const Location& where) {
  require_callable(function, where);
  edit().comparisons[buffer] = {.thing = {.function = std::move(function), .version = version},
                                .where = where};
  return *this;
}

Recipe& Recipe::launch_with(const std::string& kernel, Launcher function,
                            const std::string& version, const Location& where) {
  require_callable(function, where);
  edit().launchers[kernel] = {.thing = {.function = std::move(function), .version = version},
                              .where = where};
  return *this;
}

std::string Recipe::check() const { return ReadyRecipe(*this)->id; }

}  // namespace burnish::api
