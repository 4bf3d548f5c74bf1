// Arguments and ReferenceArguments: the buffers, what fills them, and the right answers.
#include <algorithm>

#include "core/digest.hpp"
#include "core/format.hpp"
#include "recipe/names.hpp"
#include "recipe/problem.hpp"
#include "recipe/t1/t1.hpp"

namespace burnish::t1 {
namespace {

struct Item {
  ElementType type = ElementType::u8;
  std::int64_t lanes = 1;  // Four, for a float4.
};

Item item_of(const JsonField& argument) {
  const JsonField field = argument.at("Type");
  if (field.string() == "custom") {
    return {.lanes = expression_in(argument.at("TypeSize")).integer(Scope())};
  }
  using enum ElementType;
  std::map<std::string, Item> items{{"bool", {.type = u8}}};
  for (const int bytes : {1, 2, 4, 8}) {
    items[formatted("int{}", 8 * bytes)] = {.type = *find_element_type('i', bytes)};
    items[formatted("uint{}", 8 * bytes)] = {.type = *find_element_type('u', bytes)};
  }
  for (const auto& [name, type] : {std::pair("half", f16), {"float", f32}, {"double", f64}}) {
    items[name] = {.type = type};
    for (const int lanes : {2, 4, 8, 16}) {
      items[name + std::to_string(lanes)] = {.type = type, .lanes = lanes};
    }
  }
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& [name, item] : items) names.push_back(name);
  return items.at(names[word_in(field, names)]);
}

enum class Fill : std::uint8_t { constant, random, generator, file };

Fill fill_of(const JsonField& argument) {
  const auto field = argument.find("FillType");
  if (!field) return Fill::constant;
  const std::size_t kind =
      word_in(*field, {"Constant", "Random", "Generator", "BinaryRaw", "Script", "BinaryHDF"});
  if (kind > static_cast<std::size_t>(Fill::file)) {
    refuse(*field, "a fill of type " + field->string(),
           "save the values to a file, and use BinaryRaw");
  }
  return static_cast<Fill>(kind);
}

// For a constant or a generator.
Expression formula_of(const JsonField& argument) {
  return expression_in(
      argument.at(fill_of(argument) == Fill::constant ? "FillValue" : "DataSource"));
}

// Integers are compared exactly, as KTT does.
std::optional<ToleranceSpec> tolerance_of(const JsonField& reference, const Buffer& target) {
  const auto method = reference.find("ValidationMethod");
  const auto threshold = reference.find("ValidationThreshold");
  if (!method && !threshold) return std::nullopt;
  const std::size_t kind =
      method ? word_in(*method, {"SideBySideComparison", "SideBySideRelativeComparison",
                                 "AbsoluteDifference"})
             : 0;
  if (!is_float(*find_element_type(target.spec.type.evaluate(Scope()).string()))) {
    return std::nullopt;
  }
  if (kind == 2) {
    refuse(*method, "AbsoluteDifference, a bound on the sum of all errors,",
           "use SideBySideComparison");
  }
  const double bound = threshold ? threshold->number() : 1e-4;
  if (bound < 0) threshold->fail("a threshold cannot be negative");
  ToleranceSpec tolerance{.where = reference.where()};
  (kind == 0 ? tolerance.absolute : tolerance.relative) = {Value(bound), reference.where()};
  return tolerance;
}

class ArgumentReader {
 public:
  ArgumentReader(const JsonField& specification, Recipe& recipe, Kernel& kernel)
      : is_for_kernel_tuner_(is_for_kernel_tuner(specification)),
        recipe_(recipe),
        kernel_(kernel),
        stage_(kernel.stages.front().spec),
        shape_(shape_of(recipe)) {
    for (const JsonField& reference :
         specification.items_of("ReferenceArguments", max_recipe_items)) {
      targets_.push_back(reference.at("TargetName").string());
    }
  }

  void add(const JsonField& argument) {
    ++position_;
    const std::size_t memory =
        word_in(argument.at("MemoryType"), {"Scalar", "Local", "Vector", "Symbol"});
    if (memory == 0) add_scalar(argument);
    if (memory == 1) add_local(argument);
    if (memory >= 2) add_buffer(argument, memory == 3);
  }

  void add_reference(const JsonField& reference) {
    const JsonField target = reference.at("TargetName");
    const auto found = std::ranges::find(given_names_, target.string());
    if (found == given_names_.end()) {
      target.fail(unknown_name("vector", target.string(), given_names_));
    }
    Buffer& buffer = recipe_.buffers[found - given_names_.begin()];
    if (!PlannedBuffer{.access = buffer.spec.access}.is_output()) {
      target.fail("this vector is ReadOnly or no Output, so it holds no result");
    }
    if (buffer.contents.expected) target.fail("this vector already has a reference");
    const Fill fill = fill_of(reference);
    if (fill == Fill::random) {
      refuse(reference.at("FillType"), "a random reference", "use a Generator or BinaryRaw");
    }
    buffer.contents.expected = fill == Fill::file
                                   ? KnownAnswer(file_in(reference.at("DataSource"), recipe_))
                                   : KnownAnswer(formula_of(reference));
    buffer.contents.tolerance = tolerance_of(reference, buffer);
  }

 private:
  void add_scalar(const JsonField& argument) {
    if (item_of(argument).lanes != 1 || argument.at("Type").string() == "custom") {
      refuse(argument.at("Type"), "a scalar of type " + argument.at("Type").string(),
             "pass numbers, or a vector");
    }
    if (fill_of(argument) != Fill::constant) {
      refuse(argument.at("FillType"), "a scalar that is not constant", "give its FillValue");
    }
    stage_.arguments.push_back({.expression = formula_of(argument)});
  }

  // CUDA has no such argument: the memory is added to the dynamic shared memory.
  void add_local(const JsonField& argument) {
    const Item item = item_of(argument);
    const std::string bytes = formatted("({}) * {} * {}", expression_in(argument.at("Size")).text(),
                                        item.lanes, size_of(item.type));
    if (kernel_.backend == Backend::cuda) {
      const std::string others = stage_.shared_memory.value_or(Expression()).text();
      stage_.shared_memory = Expression(formatted("({}) + {}", others, bytes), argument.where());
    } else {
      stage_.arguments.push_back(
          {.kind = ArgumentSpec::Kind::local_memory, .expression = {bytes, argument.where()}});
    }
  }

  void add_buffer(const JsonField& argument, bool is_symbol) {
    const Item item = item_of(argument);
    const std::string name = free_name(given_names_.emplace_back(argument.string_of("Name", "")));
    const Access access = access_of(argument, is_symbol);
    const Expression count(formatted("{} * {}", count_of(argument, is_symbol), item.lanes),
                           argument.where());
    // In steps: GCC 12 destroys a nested aggregate twice if a later member's value throws.
    Buffer& buffer = recipe_.buffers.emplace_back();
    buffer.spec = {.name = name,
                   .where = argument.where(),
                   .type = {Value(name_of(item.type)), argument.where()},
                   .shape = {count},
                   .access = access};
    if (access == Access::read || access == Access::readwrite) {
      buffer.contents = contents_of(argument, item);
    }
    if (access == Access::scratch && argument.find("FillValue")) {
      buffer.spec.clear = formula_of(argument);
    }
    if (!is_symbol) {
      stage_.arguments.push_back(
          {.kind = ArgumentSpec::Kind::buffer, .expression = {name, argument.where()}});
    }
    const auto memory = argument.find("MemType");
    if (memory && memory->string() == "Texture") {
      refuse(*memory, "texture memory", "pass a plain vector");
    }
    const bool is_cuda = kernel_.backend == Backend::cuda;
    if (is_symbol && !is_cuda) {
      refuse(argument.at("MemoryType"), "a symbol in OpenCL", "pass a vector");
    }
    if (is_symbol || (memory && word_in(*memory, {"Constant", "Global"}) == 0 && is_cuda)) {
      stage_.symbols[argument.at("Name").string()] = name;
    }
  }

  // T1 lets a vector go unnamed, or share its name with a parameter.
  std::string free_name(std::string name) const {
    if (!is_valid_name(name)) name = formatted("argument{}", position_);
    while (find_buffer(recipe_, name) != nullptr || shape_.find(name) != nullptr ||
           std::ranges::count(kernel_.parameters, name, &Parameter::name) > 0) {
      name += '_';
    }
    return name;
  }

  // A kernel may rely on what a WriteOnly vector starts with.
  Access access_of(const JsonField& argument, bool is_symbol) const {
    const auto field = argument.find("AccessType");
    const auto output = argument.find("Output");
    // With no AccessType, references show which vectors are results.
    const bool may_be_result =
        targets_.empty() || std::ranges::count(targets_, given_names_.back()) > 0;
    std::size_t kind = may_be_result ? 2 : 0;
    if (field) kind = word_in(*field, {"ReadOnly", "WriteOnly", "ReadWrite"});
    if (is_symbol || (kind == 0 && !(output && output->literal().truthy()))) return Access::read;
    if (output && !output->literal().truthy() && fill_of(argument) == Fill::constant) {
      return Access::scratch;
    }
    const bool has_fill = argument.find("FillValue") || fill_of(argument) != Fill::constant;
    return kind == 1 && !has_fill ? Access::write : Access::readwrite;
  }

  // Here a parameter stands for the list of its values: `max(filter_width)`.
  std::int64_t count_of(const JsonField& argument, bool is_symbol) const {
    if (is_symbol && !argument.find("Size")) return 1;
    const Expression size = expression_in(argument.at("Size"));
    Scope scope(&shape_);
    for (const Parameter& parameter : kernel_.parameters) {
      if (size.mentions(parameter.name)) {
        scope.set(parameter.name, Value(values_of(parameter, shape_)));
      }
    }
    return size.integer(scope);
  }

  Contents contents_of(const JsonField& argument, Item item) {
    const Fill fill = fill_of(argument);
    if (fill == Fill::file) return {.file = file_in(argument.at("DataSource"), recipe_)};
    if (fill != Fill::random) return {.fill = formula_of(argument)};
    if (const auto seed = argument.find("RandomSeed")) {
      recipe_.seed = Hasher().add(recipe_.seed, seed->literal().repr()).digest().low;
    }
    if (is_for_kernel_tuner_ && is_float(item.type)) return {.is_normal = true};
    const Expression zero(Value(std::int64_t{0}), argument.where());
    const Expression limit = expression_in(argument.at("FillValue"));
    if (limit.number(shape_) == 0) return {.fill = zero};
    return {.range = limit.number(shape_) > 0 ? Interval{.low = zero, .high = limit}
                                              : Interval{.low = limit, .high = zero}};
  }

  bool is_for_kernel_tuner_;
  Recipe& recipe_;
  Kernel& kernel_;
  StageSpec& stage_;
  Scope shape_;
  std::vector<std::string> given_names_;  // Of each buffer.
  std::vector<std::string> targets_;
  int position_ = 0;
};

}  // namespace

void read_arguments(const JsonField& specification, Recipe& recipe, Kernel& kernel) {
  ArgumentReader reader(specification, recipe, kernel);
  for (const JsonField& argument : specification.items_of("Arguments", max_recipe_items)) {
    reader.add(argument);
  }
  for (const JsonField& reference :
       specification.items_of("ReferenceArguments", max_recipe_items)) {
    reader.add_reference(reference);
  }
}

}  // namespace burnish::t1
