#include "bindings.hpp"
#include "items.hpp"
#include "options.hpp"

namespace burnish::python {
namespace {

using Path = std::filesystem::path;

template <class Result>
nb::tuple summary_and_json(const Result& result) {
  return nb::make_tuple(to_str(result.summary), to_str(result.json));
}

nb::tuple run_probe(const Recipe& recipe, const nb::dict& keywords) {
  const Options given(keywords);
  ProbeOptions options{.limits = given.limits(), .observer = given.observer()};
  given.read("device", options.device);
  given.read("kernels", options.kernels);
  given.read("dimensions", options.dimensions);
  given.read("parameters", options.parameters);
  given.read("store", options.store);
  given.read("adapter_policy", options.adapter_policy);
  given.read("seed", options.seed);
  given.read("seeds", options.seeds);
  given.read("shapes", options.shapes);
  given.read("mutate", options.mutate);
  given.read("mutants", options.mutants);
  given.read("artifacts", options.artifacts);
  given.read("output", options.output);
  given.read("junit", options.junit);
  return summary_and_json(without_gil([recipe, &options] { return probe(recipe, options); }));
}

nb::tuple run_bench(const Recipe& recipe, const nb::dict& keywords) {
  const Options given(keywords);
  BenchOptions options{.limits = given.limits(), .observer = given.observer()};
  given.read("devices", options.devices);
  given.read("kernels", options.kernels);
  given.read("dimensions", options.dimensions);
  given.read("parameters", options.parameters);
  given.read("threads", options.threads);
  given.read("cpu_rows", options.cpu_rows);
  given.read("device_rows", options.device_rows);
  given.read("store", options.store);
  given.read("check", options.check);
  given.read("ceilings", options.ceilings);
  given.read("iterations", options.iterations);
  given.read("time", options.time);
  given.read("cache", options.cache);
  given.read("baseline", options.baseline);
  given.read("margin", options.margin);
  const BenchResult result = without_gil([recipe, &options] { return bench(recipe, options); });
  return nb::make_tuple(to_str(result.summary), to_str(result.json), to_str(result.verdict),
                        to_str(result.message));
}

nb::tuple run_bundle(const std::vector<Recipe>& recipes, const Path& file,
                     const nb::dict& keywords) {
  const Options given(keywords);
  BundleOptions options{.limits = given.limits(), .observer = given.observer()};
  given.read("store", options.store);
  given.read("devices", options.devices);
  given.read("kernels", options.kernels);
  given.read("dimensions", options.dimensions);
  given.read("merge", options.merges);
  given.read("max_entries", options.max_entries);
  given.read("calibrate", options.calibrate);
  given.read("remeasure", options.remeasure);
  given.read("unverified", options.unverified);
  given.read("parameters", options.parameters);
  given.read("manifest", options.manifest);
  given.read("from_manifests", options.from_manifests);
  given.read("oldest_gpu", options.oldest_gpu);
  return summary_and_json(without_gil([&] { return bundle(recipes, file, options); }));
}

Stored read_stored(const Options& given) {
  Stored stored;
  given.read("store", stored.store);
  given.read("recipe", stored.recipe);
  given.read("device", stored.device);
  given.read("dimensions", stored.dimensions);
  given.read("problem", stored.problem);
  return stored;
}

nb::tuple run_export(const Path& file, const nb::dict& keywords) {
  const Options given(keywords);
  ExportOptions options{.stored = read_stored(given)};
  given.read("format", options.format);
  given.read("kernels", options.kernels);
  given.read("prefix", options.prefix);
  given.read("unverified", options.unverified);
  return summary_and_json(without_gil([&] { return export_results(file, options); }));
}

nb::tuple run_report(const Path& file, const nb::dict& keywords) {
  const Options given(keywords);
  ReportOptions options{.stored = read_stored(given), .observer = given.observer()};
  given.read("ceilings", options.ceilings);
  return summary_and_json(without_gil([&] { return report(file, options); }));
}

}  // namespace

void bind_jobs(nb::module_& module) {
  module.def("devices", [] { return summary_and_json(without_gil(devices)); });
  module.def("probe", run_probe);
  module.def("bench", run_bench);
  module.def("bundle", run_bundle);
  module.def("export", run_export);
  module.def("report", run_report);
}

}  // namespace burnish::python
