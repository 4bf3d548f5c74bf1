#include "space/space.hpp"

#include <algorithm>
#include <iostream>

#include "builtin/builtin.hpp"
#include "cli/flags.hpp"
#include "core/format.hpp"
#include "recipe/json.hpp"
#include "space/walk.hpp"
#include "tune/workshop.hpp"

namespace burnish::cli {
namespace {

bool space_depends_on_device(const Recipe& recipe, const Kernel& kernel) {
  std::vector<Expression> expressions = kernel.constraints;
  for (const Dimension& dimension : recipe.dimensions) expressions.push_back(dimension.size);
  for (const Parameter& parameter : kernel.parameters) {
    expressions.insert(expressions.end(), parameter.values.begin(), parameter.values.end());
  }
  return std::ranges::any_of(expressions, [](const Expression& expression) {
    return std::ranges::any_of(expression.names(),
                               [](const std::string& name) { return name.starts_with("device."); });
  });
}

// A space that never asks about the device is counted without one, and without loading a driver.
DeviceInfo device_for(const Recipe& recipe, const Selection& selection) {
  const std::vector<Kernel> kernels = selected_kernels(recipe, selection);
  const DeviceId id = selection.device.value_or(DeviceId{.backend = kernels.front().backend});
  const bool needs_one = std::ranges::any_of(kernels, [&](const Kernel& kernel) {
    return kernel.backend == id.backend && space_depends_on_device(recipe, kernel);
  });
  const bool has_choice =
      !selection.device &&
      std::ranges::count(kernels, id.backend, &Kernel::backend) < std::ssize(kernels);
  if (!needs_one && !has_choice) return {.id = id, .name = "any device"};
  try {
    Workshop workshop;
    return choose_device(workshop, recipe, selection);
  } catch (const SystemError&) {
    if (needs_one) throw;
    return {.id = id, .name = "any device"};
  }
}

Json describe(const Kernel& kernel, const KernelSpace& part) {
  Json json{{"kernel", kernel.name},
            {"cartesian", json_count(part.cartesian())},
            {"valid", json_count(part.size())},
            {"estimated", !part.is_counted()},
            {"parameters", Json::object()},
            {"constraints", Json::array()}};
  for (const Axis& axis : part.axes()) json["parameters"][axis.name] = axis.values.size();
  for (std::size_t at = 0; at < kernel.constraints.size(); ++at) {
    json["constraints"].push_back({{"expression", kernel.constraints[at].text()},
                                   {"line", kernel.constraints[at].where().line},
                                   {"removes", json_count(part.removed()[at])}});
  }
  return json;
}

void print(const Kernel& kernel, const KernelSpace& part) {
  constexpr std::size_t most_shown = 12;
  std::cout << formatted("\nKernel {}: {} valid of {}\n", kernel.name,
                         format_count(part.size(), part.is_counted()),
                         format_count(part.cartesian()));
  for (const Axis& axis : part.axes()) {
    std::vector<std::string> shown;
    for (const Value& value :
         std::span(axis.values).first(std::min(axis.values.size(), most_shown))) {
      shown.push_back(value.text());
    }
    if (axis.values.size() > most_shown) {
      shown.push_back(formatted("... ({} in all)", axis.values.size()));
    }
    std::cout << formatted("  {:<16} {}\n", axis.name, joined(shown));
  }
  for (std::size_t at = 0; at < kernel.constraints.size(); ++at) {
    std::cout << formatted(
        "  removes {:>8} ({:4.1f}%)  {}\n", format_count(part.removed()[at], part.is_counted()),
        100 * part.removed()[at] / part.cartesian(), kernel.constraints[at].text());
  }
}

}  // namespace

int run_space(const SpaceFlags& flags, Output output) {
  const std::uint64_t wanted = parse_count("--samples", flags.samples, 0, max_list_length);
  const std::uint64_t seed = parse_count("--seed", flags.seed, 0);
  const Stopwatch reading;
  const Recipe recipe = read_recipe(builtin::recipe_file_for(flags.problem.recipe), Purpose::count);
  const Milliseconds reading_time = reading.elapsed();
  const Selection selection = selection_of(flags.problem);
  const Problem problem = make_problem(recipe, selection, device_for(recipe, selection));
  const Stopwatch stopwatch;
  const Space space(problem.kernels, problem.scope());
  const Milliseconds build_time = reading_time + stopwatch.elapsed();

  std::vector<Configuration> samples;
  Walk walk(space, seed);
  while (samples.size() < wanted) {
    const std::optional<Point> point = walk.next();
    if (!point) break;
    samples.push_back(space.at(*point));
  }

  if (output == Output::json) {
    Json json{{"recipe", recipe.id},
              {"device", problem.device.id.text()},
              {"cartesian", json_count(space.cartesian())},
              {"valid", json_count(space.size())},
              {"estimated", !space.is_counted()},
              {"build_ms", build_time.count()},
              {"kernels", Json::array()},
              {"samples", Json::array()}};
    for (std::size_t at = 0; at < problem.kernels.size(); ++at) {
      json["kernels"].push_back(describe(problem.kernels[at], space.parts()[at]));
    }
    for (const auto& [kernel, parameters] : samples) {
      json["samples"].push_back({{"kernel", kernel->name}, {"parameters", json_of(parameters)}});
    }
    std::cout << dump(json) << '\n';
    return exit_success;
  }
  std::cout << formatted(
      "{} on {} ({}): {} valid of {}, {} in {}\n", recipe.id, problem.device.id.text(),
      problem.device.name, format_count(space.size(), space.is_counted()),
      format_count(space.cartesian()), space.is_counted() ? "counted" : "estimated from a sample",
      format_time(build_time));
  for (std::size_t at = 0; at < problem.kernels.size(); ++at) {
    print(problem.kernels[at], space.parts()[at]);
  }
  if (!samples.empty()) std::cout << "\nAt random:\n";
  for (const auto& [kernel, parameters] : samples) {
    std::cout << formatted("  {}  {}\n", kernel->name, format_assignments(parameters));
  }
  return exit_success;
}

}  // namespace burnish::cli
