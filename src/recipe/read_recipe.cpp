#include <algorithm>
#include <array>
#include <cmath>

#include "core/format.hpp"
#include "recipe/names.hpp"
#include "recipe/read_kernel.hpp"
#include "recipe/read_probe_settings.hpp"
#include "recipe/t1/t1.hpp"
#include "recipe/toml.hpp"

namespace burnish {
namespace {

constexpr std::size_t max_rank = 8;

std::optional<Interval> read_range(const Field& table) {
  const auto field = table.find("range");
  if (!field) return std::nullopt;
  const std::vector<Expression> ends = field->expressions(2, 2);
  return Interval{.low = ends[0], .high = ends[1]};
}

std::optional<ToleranceSpec> read_tolerance(const Field& parent) {
  const auto table = parent.find("tolerance");
  if (!table) return std::nullopt;
  table->allow_only({"absolute", "relative"});
  if (table->entries().empty()) return std::nullopt;
  ToleranceSpec tolerance{.where = table->where()};
  if (const auto term = table->expression_of("absolute")) tolerance.absolute = *term;
  if (const auto term = table->expression_of("relative")) tolerance.relative = *term;
  const bool is_constant = tolerance.absolute.names().empty() && tolerance.relative.names().empty();
  if (is_constant) tolerance.at(Scope());
  return tolerance;
}

Access read_access(const Field& table) {
  const auto field = table.find("access");
  if (!field) return Access::read;
  const std::array<std::string, 4> names{"read", "write", "readwrite", "scratch"};
  return static_cast<Access>(field->position_among("access", names));
}

// A type's own name, or an expression that gives one: a choice, most often.
Expression read_type(const Field& field, const Recipe& recipe, Access access) {
  if (find_element_type(field.string())) return {field.literal(), field.where()};
  const Expression expression = field.expression();
  std::vector<std::string> known = names_of(recipe.choices);
  const bool is_one_word = expression.mentions(field.string());
  if (is_one_word && access != Access::scratch &&
      std::ranges::find(known, field.string()) == known.end()) {
    known.insert(known.end(), element_type_names().begin(), element_type_names().end());
    field.fail(unknown_name("type", field.string(), known));
  }
  return expression;
}

void refuse_keys_that_cannot_apply(const Field& table, Access access) {
  const auto allow_if = [&](bool applies, std::initializer_list<const char*> keys,
                            const char* whom) {
    for (const char* key : keys) {
      const auto field = table.find(key);
      if (field && !applies) field->fail(formatted("'{}' applies only to {}", key, whom));
    }
  };
  const PlannedBuffer role{.access = access};
  allow_if(role.is_input(), {"fill", "range", "file"},
           "a read or readwrite buffer; to start another from a value, use 'clear'");
  allow_if(role.is_output(), {"expected"}, "a write or readwrite buffer");
  allow_if(access != Access::read, {"tolerance"}, "a buffer that is written");
  allow_if(!role.is_input(), {"clear"}, "a write or scratch buffer");
  allow_if(access == Access::read, {"fixed"}, "a read buffer");
  allow_if(!table.find("file"), {"fill", "range"}, "a buffer with no 'file'");
}

Buffer read_buffer(const Field& table, const Recipe& recipe) {
  table.allow_only({"type", "shape", "strides", "access", "fill", "range", "file", "when", "clear",
                    "fixed", "align", "tolerance", "expected"});
  const Access access = read_access(table);
  refuse_keys_that_cannot_apply(table, access);
  BufferSpec spec{.name = declared_name(table),
                  .where = table.where(),
                  .type = read_type(table.at("type"), recipe, access),
                  .shape = table.at("shape").expressions(0, max_rank),
                  .access = access,
                  .when = table.expression_of("when"),
                  .clear = table.expression_of("clear"),
                  .align = table.expression_of("align")};
  if (const auto strides = table.find("strides")) {
    spec.strides = strides->expressions(spec.shape.size(), spec.shape.size());
  }
  if (const auto fixed = table.find("fixed")) spec.fixed = fixed->boolean();

  Contents contents{.range = read_range(table), .tolerance = read_tolerance(table)};
  if (const auto fill = table.find("fill");
      fill && !(fill->is_string() && fill->string() == "random")) {
    if (contents.range) fill->fail("'range' applies only to a random fill");
    contents.fill = fill->expression();
  }
  if (const auto file = table.find("file")) contents.file = file->file();
  if (const auto file = table.find("expected")) contents.expected = file->file();
  return {.spec = std::move(spec), .contents = std::move(contents)};
}

Dimension read_dimension(const Field& entry) {
  if (!entry.is_table()) return {.name = entry.key(), .size = entry.expression()};
  entry.allow_only({"default", "range", "multiple"});
  Dimension dimension{.name = entry.key(), .size = entry.at("default").expression()};
  dimension.range = read_range(entry);
  dimension.multiple = entry.expression_of("multiple");
  return dimension;
}

Choice read_choice(const Field& entry) {
  Choice choice{.name = declared_name(entry)};
  if (entry.is_table()) {
    entry.allow_only({"alternatives", "shared"});
    if (const auto shared = entry.find("shared")) choice.is_shared = shared->boolean();
  }
  const Field list = entry.is_table() ? entry.at("alternatives") : entry;
  for (const Field& item : list.items()) choice.alternatives.push_back(item.literal());
  if (choice.alternatives.empty()) {
    entry.fail(formatted("choice '{}' needs an alternative", choice.name));
  }
  return choice;
}

ScalarSpec read_scalar(const Field& entry) {
  if (!entry.is_table()) return {.name = declared_name(entry), .value = entry.expression()};
  entry.allow_only({"default", "range"});
  return {.name = declared_name(entry),
          .value = entry.at("default").expression(),
          .range = read_range(entry)};
}

Clock read_clock(const Field& table, const Recipe& recipe) {
  table.allow_only({"steps", "dt", "swap"});
  Clock clock{.where = table.where(), .steps = table.at("steps").expression()};
  if (const auto dt = table.expression_of("dt")) clock.dt = *dt;
  for (const Field& pair : table.items_of("swap")) {
    const std::vector<Field> names = pair.items(2);
    if (names.size() != 2) pair.fail("each item of 'swap' is a pair of buffers");
    for (const Field& name : names) {
      if (require_buffer(recipe, name.string(), name.where()).spec.access == Access::read) {
        name.fail(
            formatted("'{}' is swapped, so it gets written: make it readwrite", name.string()));
      }
    }
    clock.swaps.emplace_back(names[0].string(), names[1].string());
  }
  return clock;
}

void read_values(const Field& root, Recipe& recipe) {
  std::vector<std::string> taken;
  const auto entries = [&](std::string_view table) {
    std::vector<Field> fields = root.entries_of(table);
    for (const Field& field : fields) claim_name(taken, declared_name(field), field.where());
    return fields;
  };
  if (root.find("clock")) taken = {"step", "time"};
  if (!entries("shorthands").empty()) read_shorthands(root.at("shorthands"));
  for (const Field& entry : entries("dimensions")) {
    recipe.dimensions.push_back(read_dimension(entry));
  }
  for (const Field& entry : entries("choices")) recipe.choices.push_back(read_choice(entry));
  for (const Field& entry : entries("scalars")) recipe.scalars.push_back(read_scalar(entry));
  const auto tolerance = read_tolerance(root);
  for (const Field& entry : entries("buffers")) {
    Contents& contents = recipe.buffers.emplace_back(read_buffer(entry, recipe)).contents;
    if (!contents.tolerance) contents.tolerance = tolerance;
  }
}

}  // namespace

StatedTolerance ToleranceSpec::at(const Scope& scope) const {
  const auto bound = [&](const Expression& term) {
    const auto number = static_cast<double>(term.number(scope));
    if (!std::isfinite(number) || number < 0) {
      term.fail("a tolerance must be finite and not negative");
    }
    return number;
  };
  return {.where = where, .absolute = bound(absolute), .relative = bound(relative)};
}

std::string read_recipe_text(const Path& path) {
  require_readable_file(path);
  std::string text = try_read_file(path, max_recipe_bytes + 1).value_or("");
  if (text.size() > max_recipe_bytes) {
    throw InputError({.file = path.string()},
                     formatted("a recipe may be at most {}", format_bytes(max_recipe_bytes)));
  }
  return text;
}

bool is_t1_file(const Path& path) { return lowercase(path.extension().string()) == ".json"; }

Recipe read_recipe(const Path& path, Purpose purpose) {
  if (is_t1_file(path)) return t1::read(path, purpose);
  return read_recipe(read_toml(path), path, absolute(path).parent_path());
}

Recipe read_recipe(api::Item document, const Path& path, const Path& folder) {
  const Field root(std::move(document), folder);
  root.allow_only({"id", "seed", "dimensions", "choices", "scalars", "shorthands", "buffers",
                   "reference", "tolerance", "kernel", "clock", "work", "mutation",
                   "adapter_policy", "bounds"});
  Recipe recipe{.path = path, .base = folder, .id = path.stem().string()};
  if (const auto id = root.find("id")) recipe.id = id->string();
  if (const auto seed = root.expression_of("seed")) {
    recipe.seed = seed->scalar(Scope(), ElementType::u64, "the seed").bits;
  }
  read_values(root, recipe);
  if (const auto clock = root.find("clock")) recipe.clock = read_clock(*clock, recipe);
  if (const auto work = root.find("work")) {
    work->allow_only({"flops", "bytes"});
    recipe.flops = work->expression_of("flops");
    recipe.bytes = work->expression_of("bytes");
  }
  if (const auto reference = root.find("reference")) {
    recipe.reference = read_reference(*reference, recipe);
  }
  for (const Field& entry : root.entries_of("kernel")) {
    recipe.kernels.push_back(read_kernel(entry, recipe));
  }
  if (recipe.kernels.empty()) root.fail("a recipe needs at least one [kernel.NAME] table");
  recipe.probing = read_probe_settings(root, names_of(recipe.kernels));
  check_names(recipe, root.shorthands());
  return recipe;
}

}  // namespace burnish
