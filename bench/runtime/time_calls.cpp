// What the runtime's own calls cost. The job has "device", "bundle" and "shapes" to open and select
// from, and "axpy": a bundle of that recipe, to launch.
#include "core/time.hpp"
#include "device/cuda/driver.hpp"
#include "runtime/bundle_file.hpp"
#include "support.hpp"

extern "C" void axpy(float* y, const float* x, float alpha, int n);

namespace burnish::bench {
namespace {

Json time_opening_and_selecting(const Json& job, const Device& device) {
  constexpr int repeats = 101;
  std::vector<std::vector<burnish_dimension>> shapes;
  for (const Json& shape : job.at("shapes")) shapes.push_back(dimensions_in(shape));
  const std::string path = job.at("bundle");
  std::vector<double> opens;
  std::vector<double> firsts;
  std::vector<double> selections;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const Stopwatch opening;
    const Bundle bundle = open_bundle(path);
    opens.push_back(opening.elapsed().count());
    for (const std::vector<burnish_dimension>& shape : shapes) {  // Each is new to this bundle.
      const burnish_request request = request_for(device, shape);
      auto pick = BURNISH_INIT(burnish_candidate);
      auto error = BURNISH_INIT(burnish_error);
      const Stopwatch selecting;
      if (burnish_select(bundle.get(), &request, &pick, &error) != BURNISH_OK) {
        throw std::runtime_error(error.message);
      }
      (&shape == shapes.data() ? firsts : selections).push_back(selecting.elapsed().count());
    }
  }
  return {{"open", median_of(opens)},
          {"first_open", opens.front()},
          {"first_select", median_of(firsts)},
          {"select", median_of(selections)}};
}

// The same code as the stage has, called with nothing in between.
class BareLaunch {
 public:
  BareLaunch(const std::string& path, Device& device) : stream_(device.queue()) {
    if (device.info().is_host) return;
    const runtime::BundleFile file{Path(path)};
    const runtime::BundledEntry entry = file.decode(0).targets.at(0).entries.at(0);
    cuda::Handle module = nullptr;
    cuda::check(cuda::driver().load_module(&module, std::string(entry.code.at(0).native).c_str()));
    cuda::check(cuda::driver().find_function(
        &kernel_, module, entry.program.binaries.at(0)->entries.at(0).function.c_str()));
    launch_kernel_ = cuda::driver().library["cuLaunchKernel"];
  }

  void operator()(void* y, void* x, float alpha, int n) const {
    if (kernel_ == nullptr) {
      axpy(static_cast<float*>(y), static_cast<float*>(x), alpha, n);
      return;
    }
    std::array<void*, 4> arguments{static_cast<void*>(&y), static_cast<void*>(&x), &alpha, &n};
    cuda::check(launch_kernel_(kernel_, 1, 1, 1, 32, 1, 1, 0, stream_, arguments.data(), nullptr));
  }

 private:
  cuda::Handle stream_;
  cuda::Handle kernel_ = nullptr;
  cuda::Result (*launch_kernel_)(cuda::Handle, unsigned, unsigned, unsigned, unsigned, unsigned,
                                 unsigned, unsigned, cuda::Handle, void**, void**) = nullptr;
};

// By the host's clock, in batches that take turns, and are too short to fill a GPU's queue.
Json time_launches(const std::string& path, Device& device) {
  constexpr int rounds = 1001;
  constexpr int batch = 100;
  constexpr int n = 1;
  const Bundle bundle = open_bundle(path);
  const std::array<burnish_dimension, 1> shape{{BURNISH_SIZE("n", n)}};
  const Stage stage = prepare(bundle, request_for(device, shape));
  const BareLaunch bare(path, device);
  const std::array memory{device.allocate(4 * n), device.allocate(4 * n)};
  const std::array buffers{address_of(*memory[0]), address_of(*memory[1])};
  const auto through_stage = [&](double alpha) {
    if (burnish_launch(stage.get(), buffers.data(), buffers.size(), &alpha, 1, nullptr) !=
        BURNISH_OK) {
      throw std::runtime_error("a launch failed");
    }
  };
  const auto time = [&](const auto& launch) {
    device.wait();
    const Stopwatch stopwatch;
    for (int at = 0; at < batch; ++at) launch(at);
    return stopwatch.elapsed().count() / batch;
  };

  std::vector<double> bares;
  std::vector<double> added;
  std::vector<double> added_with_new_scalars;
  for (int round = 0; round < rounds; ++round) {
    std::array<double, 3> times{};
    for (int turn = round; turn < round + 3; ++turn) {
      if (turn % 3 == 0) {
        times[0] = time([&](int at) { bare(buffers[1], buffers[0], static_cast<float>(at), n); });
      }
      if (turn % 3 == 1) times[1] = time([&](int) { through_stage(2); });
      if (turn % 3 == 2) times[2] = time(through_stage);
    }
    bares.push_back(times[0]);
    added.push_back(times[1] - times[0]);
    added_with_new_scalars.push_back(times[2] - times[0]);
  }
  device.wait();
  return {{"bare_launch", median_of(bares)},
          {"added", median_of(added)},
          {"added_with_new_scalars", median_of(added_with_new_scalars)}};
}

Json run(const Json& job) {
  const std::unique_ptr<Device> device = open_named_device(job.at("device"));
  Json result = time_opening_and_selecting(job, *device);
  result.update(time_launches(job.at("axpy"), *device));
  return result;
}

}  // namespace
}  // namespace burnish::bench

int main() { return burnish::bench::serve(burnish::bench::run); }
