// Times every entry of a bundle at each of some shapes, taking turns, as an application runs them.
// The job has "bundle", "device", "shapes", and the name and most bytes of the "fixed" buffer.
#include "compile/compiler.hpp"
#include "measure/screen.hpp"
#include "measure/timer.hpp"
#include "support.hpp"

namespace burnish::bench {
namespace {

std::unique_ptr<Memory> filled(Device& device, std::size_t bytes) {
  std::unique_ptr<Memory> memory = device.allocate(bytes);
  fill_all(device, {.memory = memory.get(), .bytes = bytes}, *encode(ElementType::f32, 0.37L));
  device.wait();
  return memory;
}

// With a warm cache on the CPU and a cold one on a GPU, as tuning has by default.
class Clock {
 public:
  explicit Clock(Device& device) : device_(&device) {
    if (device.info().is_host) return;
    const std::unique_ptr<Compiler> compiler = make_cuda_compiler(device.info());
    evictor_ = device.load(
        compiler->compile(evictor_unit(device.info(), compiler->toolchain())).binary->code);
    ballast_ = filled(device, 2 * device.info().cache_bytes);
  }

  std::vector<double> take_turn(const std::function<void()>& launch) {
    constexpr std::size_t count = 3;
    launch();
    int repeats = 1;
    if (!evictor_) {
      spread_threads();
      repeats = 0;
      for (const Stopwatch warming; warming.elapsed() < Milliseconds(0.5); ++repeats) launch();
      repeats = std::max(1, repeats / 10);
    }
    std::vector<double> seconds;
    while (seconds.size() < count) {
      if (evictor_) evict();
      seconds.push_back(device_
                            ->time([&] {
                              for (int at = 0; at < repeats; ++at) launch();
                            })
                            .count() /
                        repeats);
    }
    return seconds;
  }

 private:
  void evict() {
    const auto bytes = static_cast<std::size_t>(2 * device_->info().cache_bytes);
    const auto arguments =
        std::to_array<Argument>({Span{.memory = ballast_.get(), .bytes = bytes},
                                 Scalar{.type = ElementType::u64, .bits = bytes / 16}});
    device_->launch(evictor_->function("evict"), geometry_to_fill(device_->info()), arguments);
  }

  Device* device_;
  std::unique_ptr<Module> evictor_;
  std::unique_ptr<Memory> ballast_;
};

// What an empty parallel region takes. A virtual machine's host can move its cores further apart.
double barrier_seconds() {
  constexpr int batch = 20;
  std::vector<double> seconds(25);
  for (double& each : seconds) {
    const Stopwatch stopwatch;
    for (int at = 0; at < batch; ++at) {
#pragma omp parallel
      asm volatile("");
    }
    each = stopwatch.elapsed().count() / batch;
    if (&each == seconds.data()) spread_threads();
  }
  return median_of(seconds);
}

// In the order of the runtime's ranking.
Json usable_candidates(const Bundle& bundle, const burnish_request& request) {
  Json all = Json::array();
  const burnish_visitor add = [](const burnish_candidate* each, void* list) {
    if (each->exclusion != nullptr) return;
    static_cast<Json*>(list)->push_back(
        {{"name", each->name},
         {"estimated", each->estimated_seconds},
         {"measured", each->measured_seconds},
         {"work", {each->macs, each->prepare_bytes, each->merge_bytes, each->parallel_work}}});
  };
  call(burnish_explain, bundle.get(), &request, add, &all);
  return all;
}

void time_candidates(const Bundle& bundle, burnish_request request, Device& device, Clock& clock,
                     Json& candidates) {
  constexpr std::size_t rounds = 4;
  std::vector<Stage> stages;
  for (const Json& candidate : candidates) {
    request.pin = candidate["name"].get_ref<const std::string&>().c_str();
    stages.push_back(prepare(bundle, request));
  }
  auto signature = BURNISH_INIT(burnish_signature);
  call(burnish_stage_signature, stages.front().get(), &signature);
  std::vector<std::unique_ptr<Memory>> memory;
  std::vector<void*> buffers;
  for (std::size_t at = 0; at < signature.buffer_count; ++at) {
    auto buffer = BURNISH_INIT(burnish_buffer);
    call(burnish_stage_buffer, stages.front().get(), at, &buffer);
    buffers.push_back(address_of(*memory.emplace_back(filled(device, buffer.bytes))));
  }
  const std::vector<double> scalars(signature.scalar_count, 1);

  std::vector<std::vector<double>> samples(stages.size());
  double barrier = 0;
  for (std::size_t round = 0; round < rounds; ++round) {
    if (device.info().is_host) barrier = std::max(barrier, barrier_seconds());
    for (std::size_t turn = 0; turn < stages.size(); ++turn) {
      const std::size_t at = (round + turn) % stages.size();
      const auto launch = [&] {
        if (burnish_launch(stages[at].get(), buffers.data(), buffers.size(), scalars.data(),
                           scalars.size(), nullptr) != BURNISH_OK) {
          throw std::runtime_error("a launch failed");
        }
      };
      std::ranges::copy(clock.take_turn(launch), std::back_inserter(samples[at]));
    }
  }
  for (std::size_t at = 0; at < stages.size(); ++at) {
    candidates[at]["seconds"] = median_of(samples[at]);
    candidates[at]["barrier"] = barrier;
  }
}

Json run(const Json& job) {
  const std::unique_ptr<Device> device = open_named_device(job.at("device"));
  const Bundle bundle = open_bundle(job.at("bundle"));
  Clock clock(*device);
  const std::string fixed_name = job.at("fixed").at(0);
  const std::size_t fixed_bytes = job.at("fixed").at(1);
  const std::unique_ptr<Memory> weights = filled(*device, fixed_bytes);
  burnish_fixed fixed = BURNISH_FIXED(fixed_name.c_str(), address_of(*weights), fixed_bytes);
  fixed.is_on_device = 1;

  Json results = Json::array();
  for (const Json& shape : job.at("shapes")) {
    const std::vector<burnish_dimension> dimensions = dimensions_in(shape);
    burnish_request request = request_for(*device, dimensions);
    request.fixed = &fixed;
    request.fixed_count = 1;
    results.push_back(usable_candidates(bundle, request));
    if (job.at("times")) time_candidates(bundle, request, *device, clock, results.back());
  }
  return results;
}

}  // namespace
}  // namespace burnish::bench

int main() { return burnish::bench::serve(burnish::bench::run); }
