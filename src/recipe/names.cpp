#include "recipe/names.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "expr/lexer.hpp"
#include "plan/resolve.hpp"

namespace burnish {
namespace {

using Names = std::vector<std::string>;

Names operator+(Names names, const Names& more) {
  names.insert(names.end(), more.begin(), more.end());
  return names;
}

bool contains(const Names& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

Names buffer_names(const Recipe& recipe) {
  Names names;
  for (const Buffer& buffer : recipe.buffers) names.push_back(buffer.spec.name);
  return names;
}

class NameChecker {
 public:
  NameChecker(Recipe& recipe, std::span<const Shorthand> shorthands)
      : recipe_(recipe),
        shorthands_(shorthands),
        shape_(names_of(recipe.choices) + names_of(device_values({}))),
        scalars_(names_of(recipe.scalars)),
        ticks_(recipe.clock ? Names{"step", "time"} : Names{}),
        buffers_(buffer_names(recipe)) {}

  void check_all() {
    check_shorthands();
    for (const Dimension& dimension : recipe_.dimensions) {
      check_each(shape_, dimension.size, dimension.range, dimension.multiple);
      shape_.push_back(dimension.name);
    }
    for (const ScalarSpec& scalar : recipe_.scalars) check_each(shape_, scalar.value, scalar.range);
    for (const Buffer& buffer : recipe_.buffers) {
      if (buffer.spec.access != Access::scratch) check(buffer.spec, shape_);
      check_each(shape_, buffer.contents.range, buffer.contents.tolerance);
      check(buffer.contents.fill, shape_ + Names{"i"});
    }
    check_each(shape_, recipe_.flops, recipe_.bytes);
    if (recipe_.clock) {
      check(recipe_.clock->steps, shape_);
      check(recipe_.clock->dt, shape_ + scalars_);
    }
    if (recipe_.reference) check(*recipe_.reference);
    for (Kernel& kernel : recipe_.kernels) {
      check(kernel);
      check_for_probing(kernel);
    }
  }

 private:
  // Here a name need only mean something somewhere. Each use is checked where it stands.
  void check_shorthands() const {
    Names known = shape_ + names_of(recipe_.dimensions) + scalars_ + ticks_ + buffers_ + Names{"i"};
    for (const Kernel& kernel : recipe_.kernels) known = known + names_of(kernel.parameters);
    for (const Shorthand& each : shorthands_) require_known(each.meaning, known);
  }

  // No shorthand is left in the expression, but one may be what was meant.
  void require_known(const Expression& expression, const Names& known) const {
    expression.require_known(known + names_of(shorthands_));
  }

  void check(const Expression& expression, const Names& known) {
    for (const std::string& name : expression.names()) {
      seen_.insert(name);
      if (contains(known, name)) continue;
      if (contains(buffers_, name)) {
        expression.fail(
            formatted("'{}' is a buffer, which can only stand alone as an argument", name));
      }
      if (contains(scalars_, name)) {
        expression.fail(
            formatted("'{}' is a scalar, which only a launch's arguments can use", name));
      }
    }
    require_known(expression, known);
  }
  void check(const ToleranceSpec& tolerance, const Names& known) {
    check_each(known, tolerance.absolute, tolerance.relative);
  }
  void check(const Interval& range, const Names& known) {
    check_each(known, range.low, range.high);
  }
  void check(const TextTemplate& text, const Names& known) {
    for (const Expression& expression : text.expressions()) check(expression, known);
  }
  void check(const BufferSpec& buffer, const Names& known) {
    check_each(known, buffer.type, buffer.shape, buffer.strides, buffer.when, buffer.clear,
               buffer.align);
  }
  template <class Item>
  void check(const std::optional<Item>& item, const Names& known) {
    if (item) check(*item, known);
  }
  template <class Item>
  void check(const std::vector<Item>& items, const Names& known) {
    for (const Item& item : items) check(item, known);
  }
  template <class... Items>
  void check_each(const Names& known, const Items&... items) {
    (check(items, known), ...);
  }

  void check(Kernel& kernel) {
    Names taken = shape_ + scalars_ + ticks_ + buffers_ + names_of(shorthands_);
    for (const Parameter& parameter : kernel.parameters) {
      const Location& where = parameter.values.front().where();
      claim_name(taken, parameter.name, where);
      if (kernel.defines.contains(parameter.name)) {
        throw InputError(where, formatted("'{}' is both a parameter and defined", parameter.name));
      }
      check(parameter.values, shape_);
    }
    const Names known = shape_ + names_of(kernel.parameters);
    check(kernel.constraints, known);
    if (const auto& cost = kernel.cost) {
      check_each(known, cost->macs, cost->prepare_bytes, cost->merge_bytes, cost->parallel_work);
    }
    for (const auto& [device, macs, prepare, merge] : kernel.stated_rates) {
      check_each(names_of(kernel.parameters), macs, prepare, merge);
    }
    seen_.clear();
    check_launches(kernel, known);
    kernel.names_in_use = seen_;
  }

  void check_launches(const Kernel& kernel, const Names& known) {
    check(kernel.options, known);
    for (const auto& [name, value] : kernel.defines) check(value, known);
    for (const Stage& stage : kernel.stages) {
      check(stage.entry, known);
      check_stage(stage.spec, known, kernel.follows_clock ? ticks_ : Names{});
    }
  }

  void check_for_probing(const Kernel& kernel) {
    const Names known = shape_ + names_of(kernel.parameters);
    for (const Stage& stage : kernel.stages) {
      if (stage.reference) check_launches(*stage.reference, known);
    }
    for (const Mutation& mutation : recipe_.probing.mutations) {
      if (mutation.kernel.value_or(kernel.name) == kernel.name) check(mutation.when, known);
    }
  }

  void check_stage(const StageSpec& stage, const Names& known, const Names& ticks) {
    const Names in_launch = stage.once ? known : known + ticks;
    check_each(in_launch, stage.grid, stage.block, stage.cluster, stage.shared_memory,
               stage.threads, stage.when);
    for (const ArgumentSpec& argument : stage.arguments) {
      if (argument.kind == ArgumentSpec::Kind::buffer) continue;
      const Names in_arguments = stage.once ? in_launch : in_launch + scalars_;
      require_known(argument.expression, in_launch + scalars_ + buffers_);  // May suggest a buffer.
      check(argument.expression, in_arguments);
    }
    for (const std::string& name : stage.buffers()) {
      const BufferSpec& buffer = require_buffer(recipe_, name, stage.where).spec;
      if (buffer.access == Access::scratch) check(buffer, known);
      if (stage.once && !buffer.fixed && (buffer.access != Access::scratch || buffer.clear)) {
        throw InputError(stage.where, formatted("'{}' runs once, so it may use only buffers with "
                                                "fixed = true and uncleared scratch, not '{}'",
                                                stage.name, name));
      }
    }
  }

  Recipe& recipe_;
  std::span<const Shorthand> shorthands_;
  std::set<std::string> seen_;
  Names shape_;
  Names scalars_;
  Names ticks_;
  Names buffers_;
};

}  // namespace

bool Recipe::has_known_answers() const {
  return std::ranges::any_of(buffers,
                             [](const Buffer& each) { return each.contents.expected.has_value(); });
}

bool Recipe::is_derived(const Dimension& dimension) const {
  return std::ranges::any_of(
      dimensions, [&](const Dimension& other) { return dimension.size.mentions(other.name); });
}

bool Recipe::is_shared_by(const Kernel& kernel, const std::string& name) const {
  const auto choice = std::ranges::find(choices, name, &Choice::name);
  return choice != choices.end() && choice->is_shared && !kernel.compiled_for().contains(name);
}

std::set<std::string> Kernel::compiled_for() const {
  std::set<std::string> names;
  const auto add = [&](std::span<const Expression> expressions) {
    for (const Expression& each : expressions) {
      names.insert(each.names().begin(), each.names().end());
    }
  };
  for (const auto& [macro, value] : defines) add({&value, 1});
  for (const TextTemplate& option : options) add(option.expressions());
  for (const Stage& stage : stages) add(stage.entry.expressions());
  return names;
}

void check_names(Recipe& recipe, std::span<const Shorthand> shorthands) {
  NameChecker(recipe, shorthands).check_all();
}

bool is_valid_name(const std::string& name) {
  return is_identifier(name) && !is_reserved_word(name) && name != "device";
}

void require_valid_name(const std::string& name, const Location& where) {
  if (is_valid_name(name)) return;
  throw InputError(
      where, formatted("'{}' cannot be a name: use letters, digits and '_', and no reserved word",
                       printable(name, 100)));
}

void claim_name(Names& taken, const std::string& name, const Location& where) {
  if (contains(taken, name)) {
    throw InputError(where, formatted("the name '{}' is already taken", name));
  }
  taken.push_back(name);
}

const Buffer* find_buffer(const Recipe& recipe, std::string_view name) {
  const auto found = std::ranges::find_if(
      recipe.buffers, [&](const Buffer& buffer) { return buffer.spec.name == name; });
  return found == recipe.buffers.end() ? nullptr : &*found;
}

const Buffer& require_buffer(const Recipe& recipe, std::string_view name, const Location& where) {
  if (const Buffer* buffer = find_buffer(recipe, name)) return *buffer;
  throw InputError(where, unknown_name("buffer", name, buffer_names(recipe)));
}

}  // namespace burnish
