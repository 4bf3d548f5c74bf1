#include <charconv>
#include <deque>
#include <list>
#include <sstream>

#include "api/options.hpp"
#include "api/ready_recipe.hpp"
#include "api/recipe_state.hpp"
#include "bundle/describe.hpp"
#include "bundle/encode.hpp"
#include "bundle/manifest/rebuild.hpp"
#include "bundle/merge.hpp"
#include "bundle/target.hpp"
#include "core/format.hpp"
#include "formats/shape_list.hpp"
#include "present/bundle_contents.hpp"
#include "runtime/bundle_file.hpp"

namespace burnish::api {
namespace {

bundle::TargetOptions target_settings(const BundleOptions& options) {
  bundle::TargetOptions settings{.filter = {.kernels = options.kernels,
                                            .dimensions = sweeps_from("--dim", options.dimensions)},
                                 .allows_unverified = options.unverified,
                                 .remeasures = options.remeasure,
                                 .wants_manifest = options.manifest.has_value(),
                                 .timeout = timeout_from(options.limits),
                                 .on_progress = activity_reporter(options.observer)};
  if (options.max_entries) {
    settings.most_entries = checked_count("--max-entries", *options.max_entries);
  }
  if (options.calibrate) {
    settings.calibration_shapes = checked_count("--calibrate", *options.calibrate, 0, most_shapes);
  }
  return settings;
}

std::optional<std::int64_t> capability_in(const std::string& gpu) {
  if (gpu.empty()) return std::nullopt;
  std::int64_t capability = 0;
  if (gpu.starts_with("sm_")) std::from_chars(gpu.data() + 3, gpu.data() + gpu.size(), capability);
  if (capability < 10 || gpu != formatted("sm_{}", capability)) {
    refuse_option("--oldest-gpu", "an architecture such as sm_75", gpu);
  }
  return capability;
}

// As a run with those pins saw it. A device need not have all of the parameters.
burnish::Recipe with_pins(burnish::Recipe recipe, std::vector<Assignment> pins,
                          const DeviceInfo& device) {
  std::erase_if(pins, [&](const Assignment& pin) {
    std::set<Backend> owners;
    for (const Kernel& kernel : recipe.kernels) {
      if (std::ranges::count(kernel.parameters, pin.name, &Parameter::name) > 0) {
        owners.insert(kernel.backend);
      }
    }
    return !owners.empty() && !owners.contains(device.id.backend);
  });
  if (pins.empty()) return recipe;
  for (const Kernel& kernel : make_problem(recipe, {.parameters = pins}, device).kernels) {
    *std::ranges::find(recipe.kernels, kernel.name, &Kernel::name) = kernel;
  }
  return recipe;
}

void require_coherent(std::size_t recipes, const Path& file, const BundleOptions& options) {
  if (recipes == 0 && options.merges.empty()) throw InputError("there is nothing to bundle");
  if (recipes != 1 && (options.manifest || !options.from_manifests.empty())) {
    throw InputError("a manifest is of one recipe, so name exactly one");
  }
  const bool filters = !(options.devices.empty() && options.kernels.empty() &&
                         options.dimensions.empty() && options.parameters.empty());
  if (recipes == 0 && filters) {
    throw InputError(
        "--device, --kernel, --dim and --set choose among a recipe's results; bundles merge whole");
  }
  if (options.from_manifests.empty() && !options.oldest_gpu.empty()) {
    throw InputError("--oldest-gpu needs --from");
  }
  if (!options.from_manifests.empty() && (filters || options.manifest || options.max_entries ||
                                          options.calibrate || options.remeasure)) {
    throw InputError("--from compiles manifests as they are, and chooses, times and writes none");
  }
  std::vector<Path> manifests = options.from_manifests;
  if (options.manifest) manifests.push_back(*options.manifest);
  for (const Path& manifest : manifests) {
    if (!file.empty() && weakly_canonical(absolute(manifest)) == weakly_canonical(absolute(file))) {
      throw InputError({.file = file.string()}, "is a manifest too; give -o another name");
    }
  }
}

class Packer {
 public:
  explicit Packer(const BundleOptions& options)
      : options_(&options),
        settings_(target_settings(options)),
        compile_(compile_options_from(options.limits, options.observer)) {
    for (const DeviceId device : devices_from(options.devices)) devices_.insert(device);
  }

  void add_bundle(const Path& path) {
    require_readable_file(path);
    const runtime::BundleFile& file = files_.emplace_back(path);
    for (std::size_t at = 0; at < file.recipe_ids().size(); ++at) {
      bundle::merge_into(recipes_, file.decode(at), {.file = path.string()});
    }
  }

  void add_recipe(const burnish::Recipe& recipe) {
    std::vector<std::string> known = names_of(recipe.dimensions);
    for (const Choice& choice : recipe.choices) known.push_back(choice.name);
    for (const Sweep& sweep : settings_.filter.dimensions) {
      if (std::ranges::count(known, sweep.name) > 0) continue;
      throw InputError({.file = "--dim"}, unknown_name("dimension or choice", sweep.name, known));
    }
    runtime::BundledRecipe described = bundle::describe_recipe(recipe);
    const std::unique_ptr<Store> store = Store::open_existing(options_->store);
    Workshop workshop(compile_);
    Json manifest_parts = Json::array();
    for (const DeviceInfo& device : devices_for(recipe, *store, workshop)) {
      if (const auto& note = options_->observer.on_note) {
        note(formatted("Bundling {} for {} ({})", recipe.id, device.id.text(), device.name));
      }
      const bundle::TargetReport report = bundle::add_target(
          workshop, *store,
          with_pins(recipe, assignments_from("--set", options_->parameters), device), device,
          settings_, described);
      manifest_parts.push_back(report.manifest);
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
    if (options_->manifest) manifest_ = bundle::manifest_text(recipe, manifest_parts);
  }

  void add_manifests(const burnish::Recipe& recipe) {
    const bundle::RebuildOptions settings{.oldest_capability = capability_in(options_->oldest_gpu),
                                          .on_progress = settings_.on_progress};
    std::vector<bundle::ManifestTarget> targets;
    for (const Path& path : options_->from_manifests) {
      std::ranges::move(bundle::read_manifests(path, recipe), std::back_inserter(targets));
    }
    runtime::BundledRecipe described = bundle::describe_recipe(recipe);
    Workshop workshop(compile_);
    notes_ = bundle::rebuild_targets(workshop, std::move(targets), settings, described);
    if (described.targets.empty()) notes_.push_back(formatted("{} has no entries", recipe.id));
    bundle::merge_into(recipes_, std::move(described), {.file = recipe.path.string()});
  }

  BundleResult finish(const Path& file) {
    const std::string bytes = bundle::encode_bundle(recipes_);
    std::string written;
    const auto write = [&](const Path& path, const std::string& contents) {
      replace_file(path, [&](std::ostream& out) { out << contents; });
      written += formatted("Wrote {}: {}\n", path.string(), format_bytes(contents.size()));
    };
    if (!file.empty()) write(file, bytes);
    if (options_->manifest) write(*options_->manifest, manifest_);

    Json json{{"file", file.empty() ? Json() : Json(file.string())},
              {"bytes", bytes.size()},
              {"made", made_},
              {"warnings", notes_}};
    if (options_->manifest) json["manifest"] = options_->manifest->string();
    std::ostringstream summary;
    for (const runtime::BundledRecipe& recipe : recipes_) {
      json["recipes"].push_back(present::describe_as_json(recipe));
      present::print_contents(summary, recipe);
    }
    for (const Json& made : made_) {
      summary << formatted(
          "{} on {}: kept {} of {}, which loses {:.1f}% at the tuned shapes (at worst {:.1f}%)\n",
          made["recipe"].get<std::string>(), made["device"].get<std::string>(),
          made["entries"].get<int>(), counted(made["nominees"], "configuration"),
          100 * made["mean_loss"].get<double>(), 100 * made["worst_loss"].get<double>());
    }
    for (const std::string& note : notes_) summary << "Warning: " << note << '\n';
    summary << written;
    return {.warnings = notes_, .summary = summary.str(), .json = dump(json)};
  }

 private:
  // Unless some are named, each one here on which the recipe was tuned.
  std::vector<DeviceInfo> devices_for(const burnish::Recipe& recipe, Store& store,
                                      Workshop& workshop) {
    std::vector<DeviceInfo> devices;
    devices.reserve(devices_.size());
    for (const DeviceId id : devices_) devices.push_back(workshop.find_device(id));
    if (!devices.empty()) return devices;

    const std::vector<Kernel> kernels = selected_kernels(recipe, {.kernels = options_->kernels});
    std::set<std::pair<std::string, std::string>> seen;
    for (const StoredProblem& stored : store.problems()) {
      if (stored.recipe != recipe.id || !seen.emplace(stored.backend, stored.device).second) {
        continue;
      }
      const Backend backend =
          parse_device_id(stored.backend, {.file = options_->store.string()}).backend;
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
          {.file = options_->store.string()},
          formatted("holds no trials of {} on a device that is here; tune it first", recipe.id));
    }
    std::ranges::sort(devices, {}, &DeviceInfo::id);
    return devices;
  }

  const BundleOptions* options_;
  bundle::TargetOptions settings_;
  CompileOptions compile_;
  std::set<DeviceId> devices_;
  std::deque<runtime::BundleFile> files_;  // Their recipes' code stays in them.
  std::vector<runtime::BundledRecipe> recipes_;
  Json made_ = Json::array();
  std::string manifest_;
  std::vector<std::string> notes_;
};

}  // namespace

BundleResult bundle(const std::vector<Recipe>& recipes, const Path& file,
                    const BundleOptions& options) {
  return in_callers_terms([&] {
    Packer packer(options);
    const auto spare = [&](const std::optional<Path>& recipe) {
      if (!file.empty() || !options.manifest) require_expendable("-o", file, recipe);
      if (options.manifest) require_expendable("--manifest", *options.manifest, recipe);
    };
    spare(std::nullopt);
    require_coherent(recipes.size(), file, options);

    // Every input is read before any work is done.
    std::list<ReadyRecipe> ready;
    for (const Recipe& recipe : recipes) {
      spare(recipe.state().file);
      ready.emplace_back(recipe, options.kernels).refuse_launchers("which a bundle cannot hold");
    }
    for (const Path& merged : options.merges) packer.add_bundle(merged);
    for (const ReadyRecipe& recipe : ready) {
      options.from_manifests.empty() ? packer.add_recipe(*recipe) : packer.add_manifests(*recipe);
    }
    return packer.finish(file);
  });
}

}  // namespace burnish::api
