#include "recipe/read_kernel.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "recipe/names.hpp"

namespace burnish {
namespace {

std::vector<std::string> launch_keys_and(std::vector<std::string> keys) {
  keys.insert(keys.end(), {"source", "entry", "arguments", "grid", "block", "cluster",
                           "shared_memory", "symbols", "threads"});
  return keys;
}

Backend backend_of(const Field& source) {
  const Path extension = source.path().extension();
  if (extension == ".cu") return Backend::cuda;
  if (extension == ".cl") return Backend::opencl;
  if (extension == ".cpp" || extension == ".cc" || extension == ".cxx") return Backend::cpu;
  source.fail(
      formatted("the extension of '{}' must give its language: .cu, .cl or .cpp", source.string()));
}

// [{ i32 = "n" }, { f32 = [1, 2] }] becomes ['i32', (n), 'f32', [(1), (2)]].
Expression read_fields(const Field& list) {
  constexpr std::size_t most_elements = 1024;
  const auto operand = [](const Field& value) {
    const Expression expression = value.expression();
    return value.is_string() ? formatted("({})", expression.text()) : expression.text();
  };
  std::vector<std::string> terms;
  for (const Field& field : list.items()) {
    field.allow_only({element_type_names().begin(), element_type_names().end()});
    if (field.entries().size() != 1) field.fail("a struct's field is one { TYPE = VALUE }");
    const Field value = field.entries().front();
    std::vector<std::string> elements;
    for (const Field& element :
         value.is_array() ? value.items(most_elements) : std::vector{value}) {
      elements.push_back(operand(element));
    }
    const std::string text = joined(elements, ",");
    terms.push_back(formatted("'{}', {}", value.key(), value.is_array() ? "[" + text + "]" : text));
  }
  return {formatted("[{}]", joined(terms)), list.where()};
}

ArgumentSpec read_argument(const Field& item, const Recipe& recipe) {
  if (item.is_table()) {
    item.allow_only({"local", "struct"});
    if (item.entries().size() != 1) item.fail("an argument's table has 'local' or 'struct'");
    if (const auto fields = item.find("struct")) {
      return {.kind = ArgumentSpec::Kind::fields, .expression = read_fields(*fields)};
    }
    return {.kind = ArgumentSpec::Kind::local_memory, .expression = item.at("local").expression()};
  }
  const Shorthand* shorthand =
      item.is_string() ? find_shorthand(item.shorthands(), trimmed(item.string())) : nullptr;
  if (shorthand != nullptr && shorthand->is_struct) {
    return {.kind = ArgumentSpec::Kind::fields, .expression = shorthand->meaning};
  }
  const Expression expression = item.expression();
  const bool is_buffer = find_buffer(recipe, trimmed(expression.text())) != nullptr;
  return {.kind = is_buffer ? ArgumentSpec::Kind::buffer : ArgumentSpec::Kind::value,
          .expression = expression};
}

// A stage's table, whose missing keys come from its kernel's.
class StageReader {
 public:
  StageReader(Field stage, Field kernel)
      : stage_(std::move(stage)), kernel_(std::move(kernel)), backend_(backend_of(at("source"))) {}

  Backend backend() const { return backend_; }

  Stage read(std::string name, const Recipe& recipe) const {
    const Field entry = at("entry");
    const Field arguments = at("arguments");
    Stage stage{.spec = {.name = std::move(name), .where = arguments.where()},
                .source = at("source").file(),
                .entry = entry.text_template(),
                .entry_where = entry.where()};
    StageSpec& spec = stage.spec;
    for (const Field& item : arguments.items()) {
      spec.arguments.push_back(read_argument(item, recipe));
    }

    const bool has_blocks = backend_ != Backend::cpu;
    const bool is_cuda = backend_ == Backend::cuda;
    find("grid", has_blocks);
    find("block", has_blocks);
    if (has_blocks) {
      spec.grid = at("grid").expressions(1, 3);
      spec.block = at("block").expressions(1, 3);
    }
    if (const auto field = find("cluster", is_cuda)) spec.cluster = field->expressions(1, 3);
    if (const auto field = find("shared_memory", is_cuda)) spec.shared_memory = field->expression();
    if (const auto field = find("threads", !has_blocks)) spec.threads = field->expression();
    if (const auto field = find("symbols", is_cuda)) {
      for (const Field& symbol : field->entries()) {
        spec.symbols[symbol.key()] =
            require_buffer(recipe, symbol.string(), symbol.where()).spec.name;
      }
    }
    return stage;
  }

 private:
  std::optional<Field> find(std::string_view key, bool is_allowed = true) const {
    auto field = stage_.find(key);
    if (!field) field = kernel_.find(key);
    if (field && !is_allowed) {
      field->fail(formatted("'{}' does not apply to {} kernels", key, language_of(backend_)));
    }
    return field;
  }

  Field at(std::string_view key) const {
    const auto field = find(key);
    return field ? *field : stage_.at(key);
  }

  Field stage_;
  Field kernel_;
  Backend backend_;
};

void read_stages(const Field& table, const Recipe& recipe, Kernel& kernel) {
  const std::vector<Field> stages = table.items_of("stage");
  if (stages.empty()) {
    const StageReader reader(table, table);
    kernel.backend = reader.backend();
    kernel.stages.push_back(reader.read(kernel.name, recipe));
  }
  for (const Field& field : stages) {
    field.allow_only(launch_keys_and({"name", "when", "once", "reference"}));
    const StageReader reader(field, table);
    if (!kernel.stages.empty() && reader.backend() != kernel.backend) {
      field.fail("all the stages of a kernel must be in one language");
    }
    kernel.backend = reader.backend();
    const auto name = field.find("name");
    Stage stage = reader.read(
        name ? name->string() : formatted("stage {}", kernel.stages.size() + 1), recipe);
    stage.spec.when = field.expression_of("when");
    if (const auto once = field.find("once")) stage.spec.once = once->boolean();
    if (const auto reference = field.find("reference")) {
      if (reference->find("stage")) reference->fail("a stage's reference is one launch");
      stage.reference = std::make_shared<Kernel>(read_reference(*reference, recipe));
    }
    kernel.stages.push_back(std::move(stage));
  }
}

// A list of strings alone holds words, unless one asks about the device. In any other list, a
// string is an expression.
Parameter read_parameter(const Field& entry) {
  Parameter parameter{.name = declared_name(entry)};
  if (!entry.is_array()) {
    parameter.values.push_back(entry.expression());
    return parameter;
  }
  const std::vector<Field> items = entry.items(max_list_length);
  if (items.empty()) entry.fail(formatted("parameter '{}' needs at least one value", entry.key()));
  const bool holds_words = std::ranges::all_of(items, [](const Field& item) {
    return item.is_string() && item.string().find("device.") == std::string::npos;
  });
  for (const Field& item : items) {
    parameter.values.push_back(holds_words ? Expression(item.literal(), item.where())
                                           : item.expression());
  }
  return parameter;
}

void read_groups(const Field& table, Kernel& kernel) {
  const std::vector<std::string> known = names_of(kernel.parameters);
  std::set<std::string> placed;
  for (const Field& list : table.items_of("groups")) {
    std::vector<std::string>& group = kernel.groups.emplace_back();
    for (const Field& item : list.items()) {
      const std::string& name = group.emplace_back(known[item.position_among("parameter", known)]);
      if (!placed.insert(name).second) item.fail(formatted("'{}' is already in a group", name));
    }
    if (group.empty()) list.fail("a group needs at least one parameter");
  }
}

void read_cost(const Field& table, Kernel& kernel) {
  table.allow_only({"macs", "prepare_bytes", "merge_bytes", "parallel_work", "rates"});
  kernel.cost = {.macs = table.at("macs").expression(),
                 .prepare_bytes = table.expression_of("prepare_bytes"),
                 .merge_bytes = table.expression_of("merge_bytes"),
                 .parallel_work = table.expression_of("parallel_work")};
  for (const Field& rates : table.items_of("rates")) {
    rates.allow_only({"device", "kernel_macs_cycle", "prepare_bytes_cycle", "merge_bytes_cycle"});
    const Field device = rates.at("device");
    if (trimmed(device.string()).empty()) device.fail("give part of the device's name");
    kernel.stated_rates.push_back(
        {.device = device.string(),
         .kernel_macs_cycle = rates.at("kernel_macs_cycle").expression(),
         .prepare_bytes_cycle = rates.expression_of("prepare_bytes_cycle"),
         .merge_bytes_cycle = rates.expression_of("merge_bytes_cycle")});
  }
}

Kernel read_common(const Field& table, const Recipe& recipe, std::vector<std::string> own_keys) {
  own_keys.insert(own_keys.end(), {"stage", "specialize", "defines", "options", "includes"});
  table.allow_only(launch_keys_and(std::move(own_keys)));
  Kernel kernel{.name = table.key(), .where = table.where()};
  read_stages(table, recipe, kernel);

  std::vector<std::string> specializable = names_of(recipe.dimensions);
  for (const Choice& choice : recipe.choices) specializable.push_back(choice.name);
  for (const Field& item : table.items_of("specialize")) {
    const std::size_t at = item.position_among("dimension or choice", specializable);
    kernel.defines[specializable[at]] = item.expression();
  }
  for (const Field& entry : table.entries_of("defines")) {
    if (!kernel.defines.emplace(declared_name(entry), entry.expression()).second) {
      entry.fail(formatted("'{}' is both specialized and defined", entry.key()));
    }
  }
  for (const Field& item : table.items_of("options")) {
    kernel.options.push_back(item.text_template());
  }
  for (const Field& item : table.items_of("includes")) {
    std::error_code error;
    if (!std::filesystem::is_directory(item.path(), error)) {
      item.fail(
          formatted("no such folder: '{}' (paths are relative to the recipe)", item.string()));
    }
    kernel.includes.push_back(item.path());
  }
  return kernel;
}

}  // namespace

std::string declared_name(const Field& entry) {
  require_valid_name(entry.key(), entry.where());
  return entry.key();
}

void read_shorthands(const Field& table) {
  for (const Field& entry : table.entries()) {
    if (entry.is_table()) entry.allow_only({"struct"});
    const Expression meaning =
        entry.is_table() ? read_fields(entry.at("struct")) : entry.expression();
    for (const std::string& name : meaning.names()) {
      if (!table.find(name)) continue;
      meaning.fail(formatted("a shorthand may use only those before it, and '{}' is not", name));
    }
    table.add_shorthand(
        {.name = declared_name(entry), .meaning = meaning, .is_struct = entry.is_table()});
  }
}

Kernel read_kernel(const Field& table, const Recipe& recipe) {
  Kernel kernel =
      read_common(table, recipe, {"parameters", "constraints", "groups", "cost", "portable"});
  for (const Field& entry : table.entries_of("parameters")) {
    kernel.parameters.push_back(read_parameter(entry));
  }
  for (const Field& item : table.items_of("constraints")) {
    kernel.constraints.push_back(item.expression());
  }
  if (const auto portable = table.find("portable")) {
    if (kernel.backend != Backend::opencl) {
      portable->fail("'portable' applies only to OpenCL kernels");
    }
    kernel.is_portable = portable->boolean();
  }
  read_groups(table, kernel);
  if (const auto cost = table.find("cost")) read_cost(*cost, kernel);
  return kernel;
}

Kernel read_reference(const Field& table, const Recipe& recipe) {
  Kernel kernel = read_common(table, recipe, {"clock"});
  if (const auto clock = table.find("clock")) kernel.follows_clock = clock->boolean();
  return kernel;
}

}  // namespace burnish
