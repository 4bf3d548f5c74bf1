// A Recipe states one operation and the kernels that compute it. It is plain data.
#pragma once

#include <set>

#include "burnish/api/callbacks.hpp"
#include "core/files.hpp"
#include "plan/program.hpp"
#include "recipe/preferences.hpp"
#include "recipe/probe_settings.hpp"

namespace burnish {

constexpr std::size_t max_recipe_bytes = std::size_t{1} << 20;
constexpr std::size_t max_recipe_items = 256;  // Of each kind: buffers, parameters, stages...

struct Choice {
  std::string name{};
  std::vector<Value> alternatives{};  // The first is the default.
  bool is_shared = false;             // One configuration serves them all.
};

struct Interval {
  Expression low{};
  Expression high{};
};

// Its expressions may use the dimensions before it.
struct Dimension {
  std::string name{};
  Expression size{};
  std::optional<Interval> range{};  // With both ends.
  std::optional<Expression> multiple{};
};

struct ScalarSpec {
  std::string name{};
  Expression value{};
  std::optional<Interval> range{};
};

struct StatedTolerance {
  Location where{};
  double absolute = 0;
  double relative = 0;
};

// Its terms may use the dimensions and choices.
struct ToleranceSpec {
  Location where{};
  Expression absolute{Value(0.0), {}};
  Expression relative{Value(0.0), {}};

  StatedTolerance at(const Scope& scope) const;  // Throws an InputError.
};

struct DataFile {
  Location where{};
  Path path{};
};

// An output's right values: a file, or an expression of the index `i`.
using KnownAnswer = std::variant<DataFile, Expression>;

// The caller's own code. Its version stands for it in digests.
template <class Function>
struct Callback {
  Function function{};
  std::string version{};
};

// What a buffer holds in a check. An input with no `fill` and no `file` is random.
struct Contents {
  std::optional<Expression> fill{};
  std::optional<Interval> range{};
  bool is_normal = false;  // Random, from the standard normal distribution.
  std::optional<DataFile> file{};
  std::optional<KnownAnswer> expected{};
  std::optional<ToleranceSpec> tolerance{};
  std::optional<Callback<api::Comparison>> comparison{};  // In place of any tolerance.
};

struct Buffer {
  BufferSpec spec{};
  Contents contents{};
};

struct Parameter {
  std::string name{};
  std::vector<Expression> values{};  // Each gives one value or a list of them.
};

// For a device that is not at hand. They may use the kernel's parameters.
struct StatedRates {
  std::string device{};  // Part of its name.
  Expression kernel_macs_cycle{};
  std::optional<Expression> prepare_bytes_cycle{};
  std::optional<Expression> merge_bytes_cycle{};
};

struct Kernel;

struct Stage {
  StageSpec spec{};
  DataFile source{};
  TextTemplate entry{};
  Location entry_where{};
  std::shared_ptr<const Kernel> reference{};  // For this stage alone, if it has one.
};

struct Kernel {
  std::string name{};
  Location where{};
  Backend backend = Backend::cpu;
  std::vector<Stage> stages{};
  std::vector<Parameter> parameters{};
  std::vector<Expression> constraints{};
  std::vector<std::vector<std::string>> groups{};  // Of parameters, to be tuned one after another.
  std::map<std::string, Expression> defines{};     // What `specialize` names is among them.
  std::vector<TextTemplate> options{};
  std::vector<Path> includes{};
  std::vector<std::string>
      unroll_factors{};  // Parameters for which 0 removes `#pragma unroll NAME`.
  std::optional<CostSpec> cost{};
  std::vector<StatedRates> stated_rates{};
  // Drives the stages in place of their order. A reference that has one has no stages.
  std::optional<Callback<api::Launcher>> launcher{};
  bool follows_clock = true;
  bool is_portable = false;              // A bundle offers it on any OpenCL device.
  std::set<std::string> names_in_use{};  // By its expressions, other than its constraints.

  // The names that decide its code: those in its macros, options and entries.
  std::set<std::string> compiled_for() const;
};

struct Recipe {
  Path path{};
  Path base{};              // Where relative paths start, if not in the file's folder.
  bool is_builtin = false;  // Then `path` is where it was unpacked.
  std::string id{};
  std::uint64_t seed = 0;
  std::vector<Dimension> dimensions{};
  std::vector<Choice> choices{};
  std::vector<ScalarSpec> scalars{};
  std::vector<Buffer> buffers{};
  std::optional<Clock> clock{};
  std::optional<Expression> flops{};
  std::optional<Expression> bytes{};
  std::optional<Kernel> reference{};
  std::vector<Kernel> kernels{};
  ProbeSettings probing{};
  Preferences preferences{};

  Path folder() const { return base.empty() ? absolute(path).parent_path() : base; }
  std::string argument() const {
    return (is_builtin ? path.stem() : path).string();
  }  // In a command.
  // Those hold for one value of each scalar, whatever its range.
  bool has_known_answers() const;
  // Whether its default uses other dimensions.
  bool is_derived(const Dimension& dimension) const;
  // Whether that is a shared choice for which the kernel's code is the same.
  bool is_shared_by(const Kernel& kernel, const std::string& name) const;
};

// To count a T1 file's space, its kernel need not be sound, or even there.
enum class Purpose : std::uint8_t { run, count };

// Reads a TOML recipe, or T1 if the name ends in .json, and checks all that needs no device. Both
// throw InputError.
Recipe read_recipe(const Path& path, Purpose purpose = Purpose::run);
// Of a document that `path` holds, or stands for. Its relative paths start in `folder`.
Recipe read_recipe(api::Item document, const Path& path, const Path& folder);
bool is_t1_file(const Path& path);
std::string read_recipe_text(const Path& path);

// The names of items that have one.
template <class Items>
std::vector<std::string> names_of(const Items& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) names.push_back(item.name);
  return names;
}

}  // namespace burnish
