#include "compile/drafter.hpp"

#include <algorithm>

#include "compile/inline_headers.hpp"
#include "compile/pocl.hpp"
#include "compile/search_path.hpp"
#include "core/format.hpp"
#include "expr/lexer.hpp"
#include "expr/syntax.hpp"
#include "plan/resolve.hpp"

namespace burnish {
namespace {

// A value goes into one line of source, and must not end that line or swallow the next.
void require_one_line(const std::string& text, const Location& where) {
  const bool has_control = std::ranges::any_of(text, [](unsigned char c) { return c < ' '; });
  if (has_control || trimmed(text).ends_with('\\') || text.find("/*") != std::string::npos ||
      text.find("//") != std::string::npos) {
    throw InputError(
        where,
        formatted(
            "'{}' goes into source code as it is, so it may hold no line break, comment or final "
            "backslash. A list of strings holds words; for expressions, write \"[a, b]\"",
            printable(text, 100)));
  }
}

// The preprocessor cannot compare words, so BORDER=wrap also defines BORDER_wrap.
Macros macros_of(const Configuration& configuration, const Scope& scope) {
  Macros macros;
  const auto define = [&](const std::string& name, const Value& value, const Location& where) {
    if (value.kind() == Value::Kind::list) {
      throw InputError(where, formatted("'{}' cannot be a list", name));
    }
    const std::string text = c_spelling(value);
    require_one_line(text, where);
    macros[name] = text;
    if (is_identifier(text)) macros.try_emplace(formatted("{}_{}", name, text), "1");
  };
  const Kernel& kernel = *configuration.kernel;
  for (std::size_t at = 0; at < kernel.parameters.size(); ++at) {
    const auto& [name, value] = configuration.parameters[at];
    define(name, value, kernel.parameters[at].values.front().where());
  }
  for (const auto& [name, value] : kernel.defines) {
    define(name, value.evaluate(scope), value.where());
  }
  return macros;
}

void require_declared(const std::string& entry, const SourceTree& tree, const Stage& stage) {
  std::string name = entry.substr(0, entry.find('<'));
  name = trimmed(name.substr(name.rfind(':') + 1));
  if (is_identifier(name) && tree.may_declare(name)) return;
  std::vector<std::string> known = tree.words();
  std::erase_if(known, std::not_fn(is_identifier));
  throw InputError(stage.entry_where, formatted("in {}: {}", stage.source.path.filename().string(),
                                                unknown_name("entry", name, known)));
}

// OpenCL compilers refuse an unroll factor of zero. Lines keep their numbers.
void drop_unroll_pragmas(const std::string& factor, std::string& text) {
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    std::string line = text.substr(start, end - start);
    line = line.substr(0, std::min(line.find("//"), line.find("/*")));
    const auto length = static_cast<std::ptrdiff_t>(line.size());
    std::erase_if(
        line, [](char c) { return std::string_view(" \t\r()").find(c) != std::string_view::npos; });
    if (line == "#pragmaunroll" + factor) {
      std::fill_n(text.begin() + static_cast<std::ptrdiff_t>(start), length, ' ');
    }
    start = end + 1;
  }
}

void apply_edit(const SourceEdit& edit, const SourceTree& tree, Unit& unit) {
  const std::vector<Path> files = tree.user_files();
  if (files.front() == edit.file) {
    unit.text = edit.text;
    return;
  }
  for (std::size_t at = unit.replaced_files.size(); at < files.size(); ++at) {
    const MappedFile file(files[at]);
    unit.replaced_files.push_back(
        {.file = files[at], .text = std::string(without_mark(file.contents()))});
  }
  std::ranges::find(unit.replaced_files, edit.file, &SourceEdit::file)->text = edit.text;
  unit.marked_headers.clear();
}

std::size_t position_of(std::vector<std::string>& items, const std::string& item) {
  const auto at = static_cast<std::size_t>(std::ranges::find(items, item) - items.begin());
  if (at == items.size()) items.push_back(item);
  return at;
}

// Its value, unless it reads a name that may differ where the bundle runs.
std::optional<Value> value_anywhere(const Expression& expression, const Scope& scope,
                                    const Recipe& recipe, const Kernel* kernel = nullptr) {
  Expression::Bindings bindings = expression.bind(scope);
  for (std::size_t at = 0; at < bindings.size(); ++at) {
    const std::string& name = expression.names()[at];
    const auto is_shared = [&](const Choice& each) { return each.is_shared && each.name == name; };
    const bool may_vary = std::ranges::count(recipe.dimensions, name, &Dimension::name) > 0 ||
                          std::ranges::any_of(recipe.choices, is_shared);
    const bool is_free = may_vary && (kernel == nullptr || !kernel->compiled_for().contains(name));
    const bool is_tick = recipe.clock && (name == "step" || name == "time");
    if (is_free || is_tick || name.starts_with("device.")) bindings[at] = nullptr;
  }
  try {
    return evaluate(expression.syntax(), bindings);
  } catch (const ValueError&) {
    return std::nullopt;
  }
}

bool may_ever_run(const StageSpec& stage, const Scope& scope, const Recipe& recipe,
                  const Kernel& kernel) {
  return !stage.when ||
         value_anywhere(*stage.when, scope, recipe, &kernel).value_or(Value(true)).truthy();
}

// For a small grid and a large one. If the block depends on the sizes, PoCL compiles as it
// launches.
std::vector<std::string> launch_shapes_at_any_size(const StageSpec& stage, const Scope& scope,
                                                   const Recipe& recipe, const DeviceInfo& device) {
  Geometry geometry;
  for (std::size_t axis = 0; axis < stage.block.size(); ++axis) {
    const std::optional<Value> side = value_anywhere(stage.block[axis], scope, recipe);
    if (!side || !side->is_integral() || side->integer() < 1 ||
        side->integer() > device.max_threads) {
      return {};
    }
    geometry.block.at(axis) = side->integer();
  }
  std::vector<std::string> shapes;
  for (const std::int64_t blocks : {1, 1 << 20}) {
    geometry.grid[0] = blocks;
    if (const auto shape = opencl::pocl_launch_shape(device, geometry)) shapes.push_back(*shape);
  }
  return shapes;
}

// A shared object is stripped, unless its options ask for symbols.
void mark_as_shipped(Unit& unit) {
  unit.is_shipped = true;
  const auto asks_for_symbols = [](const std::string& option) { return option.starts_with("-g"); };
  if (unit.device.id.backend == Backend::cpu &&
      std::ranges::none_of(unit.options, asks_for_symbols)) {
    unit.options.emplace_back("-s");
  }
}

Digest digest_of_draft(const Draft& draft, const Kernel& kernel) {
  Hasher hasher;
  hasher.add(kernel.name, draft.program.clock.has_value());
  if (kernel.launcher) hasher.add(kernel.launcher->version);
  std::vector<NamedValue> parameters = draft.program.parameters;
  std::ranges::sort(parameters, {}, &NamedValue::name);
  for (const auto& [name, value] : parameters) hasher.add(name, value.repr());
  for (const Unit& unit : draft.units) hasher.add(unit.key);
  for (const BufferSpec& buffer : draft.program.buffers) add_to(hasher, buffer);
  for (const ProgramStage& stage : draft.program.stages) {
    add_to(hasher.add(stage.binary, stage.entry), stage.spec);
  }
  return hasher.digest();
}

}  // namespace

bool is_drafted(const StageSpec& stage, const Scope& scope, bool has_clock) {
  if (!stage.when || stage.when->holds(scope)) return true;
  return has_clock && (stage.when->mentions("step") || stage.when->mentions("time"));
}

Drafter::Drafter(const Recipe& recipe, Scope shape, DeviceInfo device, Toolchain toolchain,
                 SourceShelf& shelf)
    : recipe_(&recipe),
      shape_(std::move(shape)),
      device_(std::move(device)),
      toolchain_(std::move(toolchain)),
      folder_(recipe.folder()),
      shelf_(&shelf) {}

Unit Drafter::common_part(const Configuration& configuration, const Scope& scope) const {
  const Kernel& kernel = *configuration.kernel;
  Unit common{.device = device_,
              .macros = macros_of(configuration, scope),
              .working_folder = folder_,
              .include_folders = kernel.includes};
  for (const TextTemplate& option : kernel.options) {
    if (std::string text = option.render(scope); !text.empty()) {
      common.options.push_back(std::move(text));
    }
  }
  return common;
}

Draft Drafter::draft(const Configuration& configuration, std::span<const SourceEdit> edits,
                     bool is_shipped) {
  const Kernel& kernel = *configuration.kernel;
  Draft draft{.program = {.parameters = configuration.parameters}};
  if (kernel.launcher) draft.hosted = kernel;
  if (kernel.follows_clock) draft.program.clock = recipe_->clock;
  const Scope scope = first_step_scope(shape_, configuration.parameters, draft.program.clock);
  Unit common = common_part(configuration, scope);
  if (is_shipped) mark_as_shipped(common);
  for (const Stage& stage : kernel.stages) {
    const bool is_wanted = is_shipped
                               ? may_ever_run(stage.spec, scope, *recipe_, kernel)
                               : is_drafted(stage.spec, scope, draft.program.clock.has_value());
    if (is_wanted) add_stage(stage, scope, common, draft);
  }

  for (std::size_t at = 0; at < draft.units.size(); ++at) {
    Unit& unit = draft.units[at];
    const SourceTree& tree = *draft.sources[at];
    std::string elsewhere =
        formatted("{}\n{}", joined(unit.entries, "\n"), joined(unit.options, "\n"));
    Digest sources = tree.digest();
    for (const SourceEdit& edit : edits) {
      if (std::ranges::count(tree.user_files(), edit.file) == 0) continue;
      apply_edit(edit, tree, unit);
      elsewhere += "\n" + edit.text;  // Any macro that it mentions may matter now.
      sources = Hasher().add(sources, edit.file.string(), edit.text).digest();
    }
    // A driver's own cache may look at nothing but the source.
    if (!unit.replaced_files.empty()) unit.text += formatted("\n// {}\n", sources.hex());
    for (const std::string& factor : kernel.unroll_factors) {
      if (common.macros.at(factor) == "0") drop_unroll_pragmas(factor, unit.text);
    }
    unit.macros = tree.macros_that_matter(common.macros, elsewhere);
    unit.leading_headers = tree.leading_headers(unit.macros);
    unit.key = key_of(unit, toolchain_, sources);
  }
  for (const Buffer& buffer : recipe_->buffers) {
    const auto uses_it = [&](const ProgramStage& stage) {
      return std::ranges::count(stage.spec.buffers(), buffer.spec.name) > 0;
    };
    if (buffer.spec.access != Access::scratch ||
        std::ranges::any_of(draft.program.stages, uses_it)) {
      draft.program.buffers.push_back(buffer.spec);
    }
  }
  draft.digest = digest_of_draft(draft, kernel);
  return draft;
}

void Drafter::add_stage(const Stage& stage, const Scope& scope, const Unit& common, Draft& draft) {
  std::vector<const SourceTree*>& trees = draft.sources;

  Unit unit = common;
  unit.source_folder = stage.source.path.parent_path();
  const SourceTree& tree = tree_for(stage.source, unit);
  const auto binary = static_cast<std::size_t>(std::ranges::find(trees, &tree) - trees.begin());
  if (binary == trees.size()) {
    unit.file_name = stage.source.path.filename().string();
    unit.text = tree.text();
    unit.marked_headers = tree.marked_headers();
    if (unit.is_shipped && device_.id.backend == Backend::opencl) {
      // It is built with no files at hand, as it will be after a driver's update.
      const SearchPath search = search_path_of(unit, unit.macros, toolchain_);
      unit.text = with_headers_inlined(stage.source, unit.text, search.user, unit.macros);
      unit.working_folder = unit.source_folder = "/";
      unit.include_folders.clear();
    }
    trees.push_back(&tree);
    draft.units.push_back(std::move(unit));
  }
  Unit& target = draft.units[binary];
  const std::string entry = stage.entry.render(scope);
  require_one_line(entry, stage.entry_where);
  require_declared(entry, tree, stage);
  draft.program.stages.push_back(
      {.spec = stage.spec, .binary = binary, .entry = position_of(target.entries, entry)});
  for (const auto& [symbol, buffer] : stage.spec.symbols) position_of(target.symbols, symbol);

  if (target.is_shipped) {
    for (const std::string& shape :
         launch_shapes_at_any_size(stage.spec, scope, *recipe_, device_)) {
      position_of(target.launch_shapes, shape);
    }
    return;
  }
  if (stage.spec.when && !stage.spec.when->holds(scope)) return;
  try {
    const auto shape =
        opencl::pocl_launch_shape(device_, resolve_geometry(stage.spec, scope, device_));
    if (shape) position_of(target.launch_shapes, *shape);
  } catch (const DeviceError& error) {
    draft.refusal = error.what();
  }
}

const SourceTree& Drafter::tree_for(const DataFile& source, const Unit& unit) {
  return shelf_->tree_for(source, search_path_of(unit, unit.macros, toolchain_));
}

std::vector<std::string> Drafter::unused_parameters(const Configuration& configuration) {
  const Kernel& kernel = *configuration.kernel;
  const Scope scope(&shape_, configuration.parameters);
  if (kernel.launcher) return {};  // It may use any.
  std::vector<std::string> unused = names_of(kernel.parameters);
  for (const Stage& stage : kernel.stages) {
    Unit unit = common_part(configuration, scope);
    unit.source_folder = stage.source.path.parent_path();
    const SourceTree& tree = tree_for(stage.source, unit);
    const std::string elsewhere = stage.entry.render(scope) + joined(unit.options);
    std::erase_if(unused, [&](const std::string& name) {
      return kernel.names_in_use.contains(name) || elsewhere.find(name) != std::string::npos ||
             tree.may_use(name, unit.macros);
    });
  }
  return unused;
}

}  // namespace burnish
