#include "study/study.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "device/cpu/cpu_device.hpp"
#include "study/ceilings.hpp"

namespace burnish::study {
namespace {

using Assignments = std::vector<Assignment>;

void require_few(std::size_t rows) {
  if (rows > most_rows) throw InputError(formatted("that makes more than {} rows", most_rows));
}

bool has_parameter(const Kernel& kernel, const std::string& name) {
  return std::ranges::count(kernel.parameters, name, &Parameter::name) > 0;
}

class Lineup {
 public:
  Lineup(Workshop& workshop, const Recipe& recipe, const StudyOptions& options,
         std::vector<std::string>& notes)
      : recipe_(recipe),
        options_(options),
        notes_(notes),
        kernels_(selected_kernels(recipe, {.kernels = options.kernels})) {
    choose_devices(workshop);
    std::erase_if(kernels_, [&](const Kernel& kernel) {
      return std::ranges::none_of(
          devices_, [&](const DeviceInfo& device) { return device.id.backend == kernel.backend; });
    });
    require_use_for_flags();
  }

  std::vector<Entrant> entrants_at(const Assignments& dimensions) const {
    std::vector<Entrant> entrants;
    for (const DeviceInfo& device : devices_) {
      for (const Kernel& kernel : kernels_) {
        if (kernel.backend != device.id.backend) continue;
        std::vector<Sweep> own = options_.parameters;
        std::erase_if(own, [&](const Sweep& sweep) { return !has_parameter(kernel, sweep.name); });
        for (const Assignments& parameters : combinations_of(own, most_rows, "row")) {
          add(kernel, device,
              {.kernels = {kernel.name}, .dimensions = dimensions, .parameters = parameters},
              entrants);
        }
      }
    }
    return entrants;
  }

 private:
  bool is_wanted(Backend backend) const {
    return backend == Backend::cpu ? options_.has_cpu_rows : options_.has_device_rows;
  }
  bool has_kernel_for(Backend backend) const {
    return std::ranges::count(kernels_, backend, &Kernel::backend) > 0;
  }

  void choose_devices(Workshop& workshop) {
    for (const DeviceId id : options_.devices) {
      if (!has_kernel_for(id.backend)) {
        throw InputError({.file = "--device"}, formatted("{} runs {} kernels, and none is chosen",
                                                         id.text(), language_of(id.backend)));
      }
      if (is_wanted(id.backend)) devices_.push_back(workshop.find_device(id));
    }
    for (const Backend backend : {Backend::cpu, Backend::cuda, Backend::opencl}) {
      if (!options_.devices.empty() || !is_wanted(backend) || !has_kernel_for(backend)) continue;
      try {
        devices_.push_back(workshop.find_device({.backend = backend}));
      } catch (const SystemError& error) {
        notes_.emplace_back(error.what());
      }
    }
    if (devices_.empty()) {
      throw InputError("no row is left to time" +
                       (notes_.empty() ? "" : ": " + joined(notes_, "; ")));
    }
  }

  void require_use_for_flags() {
    std::vector<std::string> known;
    for (const Kernel& kernel : kernels_) {
      for (const Parameter& parameter : kernel.parameters) known.push_back(parameter.name);
    }
    for (const Sweep& sweep : options_.parameters) {
      if (std::ranges::count(known, sweep.name) == 0) {
        throw InputError({.file = "--set"}, unknown_name("parameter", sweep.name, known));
      }
    }
    if (options_.threads.empty()) return;
    const std::int64_t most = std::ranges::max(options_.threads);
    if (!has_kernel_for(Backend::cpu)) {
      notes_.emplace_back("--threads is for C++ kernels, and no row has one");
    } else if (capped_threads(most) < most) {
      notes_.push_back(formatted("OMP_NUM_THREADS caps the threads at {}", capped_threads(most)));
    } else if (most > usable_cores()) {
      notes_.push_back(formatted("{} threads share {}", most, counted(usable_cores(), "core")));
    }
  }

  // The kernel sees a device with so many cores. A parameter that gives its threads is set to that.
  void add(const Kernel& kernel, DeviceInfo device, const Selection& selection,
           std::vector<Entrant>& entrants) const {
    std::vector<std::string> settings;
    settings.reserve(selection.parameters.size());
    for (const auto& [name, text] : selection.parameters) {
      settings.push_back(formatted("{}={}", name, text));
    }
    const auto enter = [&](const Selection& chosen, const std::string& setting) {
      entrants.push_back({.problem = make_problem(recipe_, chosen, device)});
      entrants.back().pinned = names_of(selection.parameters);
      entrants.back().setting = trimmed(joined(settings, " ") + setting);
      require_few(entrants.size());
    };
    if (options_.threads.empty() || kernel.backend != Backend::cpu) {
      enter(selection, "");
      return;
    }
    for (const std::int64_t threads : options_.threads) {
      device.cores = device.max_threads = capped_threads(threads);
      Selection pinned = selection;
      for (const Stage& stage : kernel.stages) {
        const std::string name(stage.spec.threads ? trimmed(stage.spec.threads->text()) : "");
        if (!has_parameter(kernel, name)) continue;
        if (std::ranges::count(selection.parameters, name, &Assignment::name) > 0) {
          throw InputError({.file = "--set"}, formatted("--threads sets {} already", name));
        }
        pinned.parameters.push_back({.name = name, .text = std::to_string(device.cores)});
      }
      enter(pinned, formatted(" threads={}", threads));
    }
  }

  const Recipe& recipe_;
  const StudyOptions& options_;
  std::vector<std::string>& notes_;
  std::vector<Kernel> kernels_;
  std::vector<DeviceInfo> devices_;
};

}  // namespace

Study run(const Recipe& recipe, Store* store, const StudyOptions& options) {
  Study study;
  Workshop workshop(options.compile);
  const Lineup lineup(workshop, recipe, options, study.notes);
  std::vector<std::vector<Entrant>>
      by_shape;  // All of them first, so that a mistake costs no time.
  std::size_t count = 0;
  for (const Assignments& dimensions : combinations_of(options.dimensions, most_rows, "row")) {
    count += by_shape.emplace_back(lineup.entrants_at(dimensions)).size();
    require_few(count);
  }

  Picker picker(store);
  for (auto shape = by_shape.begin(); shape != by_shape.end();) {
    Heat heat(workshop, picker, options.heat);
    for (; shape != by_shape.end() && !heat.is_full(); ++shape) {
      for (Entrant& entrant : *shape) heat.enter(std::move(entrant));
    }
    for (Row& row : std::move(heat).run()) study.rows.push_back(std::move(row));
  }
  if (options.measures_ceilings) {
    options.heat.on_progress("measuring the devices' ceilings");
    measure_ceilings(workshop, study.rows);
  }
  return study;
}

}  // namespace burnish::study
