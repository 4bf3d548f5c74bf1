#include <iostream>

#include "bundle/describe.hpp"
#include "bundle/encode.hpp"
#include "bundle/merge.hpp"
#include "bundle/target.hpp"
#include "cli/bundle_contents.hpp"
#include "cli/flags.hpp"
#include "cli/progress.hpp"
#include "core/format.hpp"
#include "formats/shape_list.hpp"
#include "runtime/bundle_file.hpp"

namespace burnish::cli {
namespace {

bundle::TargetOptions target_options_of(const BundleFlags& flags) {
  bundle::TargetOptions options{
      .filter = {.kernels = flags.kernels, .dimensions = sweeps_of("--dim", flags.dimensions)},
      .allows_unverified = flags.unverified,
      .remeasures = flags.remeasure,
      .timeout = timeout_of(flags.limits)};
  if (flags.max_entries) options.most_entries = parse_count("--max-entries", *flags.max_entries);
  if (flags.calibrate) {
    options.calibration_shapes = parse_count("--calibrate", *flags.calibrate, 0, most_shapes);
  }
  return options;
}

bool names_a_recipe(const Path& input) {
  const std::string extension = lowercase(input.extension().string());
  return extension == ".toml" || extension == ".json";
}

class Packer {
 public:
  explicit Packer(const BundleFlags& flags)
      : flags_(&flags),
        options_(target_options_of(flags)),
        compile_(compile_options_of(flags.limits)) {
    options_.on_progress = [this](const std::string& activity) { progress_.show(activity); };
    for (const std::string& device : split(joined(flags.devices, ","), ',')) {
      devices_.insert(parse_device_id(device, {.file = "--device"}));
    }
  }

  void add_bundle(const Path& path) {
    require_readable_file(path);
    const runtime::BundleFile& file = files_.emplace_back(path);
    for (std::size_t at = 0; at < file.recipe_ids().size(); ++at) {
      bundle::merge_into(recipes_, file.decode(at), {.file = path.string()});
    }
  }

  void add_recipe(const Recipe& recipe) {
    std::vector<std::string> known = names_of(recipe.dimensions);
    for (const Choice& choice : recipe.choices) known.push_back(choice.name);
    for (const Sweep& sweep : options_.filter.dimensions) {
      if (std::ranges::count(known, sweep.name) > 0) continue;
      throw InputError({.file = "--dim"}, unknown_name("dimension or choice", sweep.name, known));
    }
    runtime::BundledRecipe described = bundle::describe_recipe(recipe);
    const std::unique_ptr<Store> store = Store::open_existing(flags_->store);
    Workshop workshop(compile_);
    for (const DeviceInfo& device : devices_for(recipe, *store, workshop)) {
      progress_.note(
          formatted("Bundling {} for {} ({})", recipe.id, device.id.text(), device.name));
      const bundle::TargetReport report =
          bundle::add_target(workshop, *store, recipe, device, options_, described);
      made_.push_back({{"recipe", recipe.id},
                       {"device", device.name},
                       {"nominees", report.nominees},
                       {"entries", described.targets.back().entries.size()},
                       {"mean_loss", report.loss.mean},
                       {"worst_loss", report.loss.worst}});
      for (const std::string& note : report.notes) {
        if (std::ranges::count(notes_, note) == 0) notes_.push_back(note);
      }
    }
    bundle::merge_into(recipes_, std::move(described), {.file = recipe.path.string()});
  }

  void finish(Output output) {
    const std::string bytes = bundle::encode_bundle(recipes_);
    replace_file(flags_->file, [&](std::ostream& out) { out << bytes; });
    progress_.clear();
    if (output == Output::json) {
      Json json{
          {"file", flags_->file}, {"bytes", bytes.size()}, {"made", made_}, {"warnings", notes_}};
      for (const runtime::BundledRecipe& recipe : recipes_) {
        json["recipes"].push_back(describe_as_json(recipe));
      }
      std::cout << dump(json) << '\n';
      return;
    }
    for (const runtime::BundledRecipe& recipe : recipes_) print_contents(std::cout, recipe);
    for (const Json& made : made_) {
      std::cout << formatted(
          "{} on {}: kept {} of {}, which loses {:.1f}% at the tuned shapes (at worst {:.1f}%)\n",
          made["recipe"].get<std::string>(), made["device"].get<std::string>(),
          made["entries"].get<int>(), counted(made["nominees"], "configuration"),
          100 * made["mean_loss"].get<double>(), 100 * made["worst_loss"].get<double>());
    }
    for (const std::string& note : notes_) std::cout << "Warning: " << note << '\n';
    std::cout << formatted("Wrote {}: {}\n", flags_->file, format_bytes(bytes.size()));
  }

 private:
  // Unless some are named, each one here on which the recipe was tuned.
  std::vector<DeviceInfo> devices_for(const Recipe& recipe, Store& store, Workshop& workshop) {
    std::vector<DeviceInfo> devices;
    devices.reserve(devices_.size());
    for (const DeviceId id : devices_) devices.push_back(workshop.find_device(id));
    if (!devices.empty()) return devices;

    const std::vector<Kernel> kernels = selected_kernels(recipe, {.kernels = flags_->kernels});
    std::set<std::pair<std::string, std::string>> seen;
    for (const StoredProblem& stored : store.problems()) {
      if (stored.recipe != recipe.id || !seen.emplace(stored.backend, stored.device).second) {
        continue;
      }
      const Backend backend = parse_device_id(stored.backend, {.file = flags_->store}).backend;
      if (std::ranges::count(kernels, backend, &Kernel::backend) == 0) continue;
      const std::vector<DeviceInfo>& here = workshop.inventory(backend).devices;
      const auto found = std::ranges::find(here, stored.device, &DeviceInfo::name);
      if (found != here.end()) {
        devices.push_back(workshop.find_device(found->id));
      } else {
        notes_.push_back(formatted("{} is left out: it is not here, so bundle there and merge",
                                   printable(stored.device, 100)));
      }
    }
    if (devices.empty()) {
      throw InputError(
          {.file = flags_->store},
          formatted("holds no trials of {} on a device that is here; tune it first", recipe.id));
    }
    std::ranges::sort(devices, {}, &DeviceInfo::id);
    return devices;
  }

  const BundleFlags* flags_;
  ProgressLine progress_;
  bundle::TargetOptions options_;
  CompileOptions compile_;
  std::set<DeviceId> devices_;
  std::deque<runtime::BundleFile> files_;  // Their recipes' code stays in them.
  std::vector<runtime::BundledRecipe> recipes_;
  Json made_ = Json::array();
  std::vector<std::string> notes_;
};

}  // namespace

int run_bundle(const BundleFlags& flags, Output output) {
  Packer packer(flags);
  require_expendable("-o", flags.file, std::nullopt);
  // Every input is read before any work is done.
  std::vector<Recipe> recipes;
  for (const std::string& input : flags.inputs) {
    if (names_a_recipe(input)) {
      require_expendable("-o", flags.file, input);
      recipes.push_back(read_recipe(input));
    } else {
      packer.add_bundle(input);
    }
  }
  if (recipes.empty() &&
      !(flags.devices.empty() && flags.kernels.empty() && flags.dimensions.empty())) {
    throw InputError(
        "--device, --kernel and --dim choose among a recipe's results; bundles merge whole");
  }
  try {
    for (const Recipe& recipe : recipes) packer.add_recipe(recipe);
  } catch (const bundle::NothingToShip& failure) {
    report_error(failure.what(), output);
    return exit_measured_failure;
  }
  packer.finish(output);
  return exit_success;
}

}  // namespace burnish::cli
