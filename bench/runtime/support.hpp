// What the runtime's benchmarks share. They reach bundles only through the C ABI, and use our own
// Device for memory and for the clock.
#pragma once

#include <burnish/runtime.h>

#include <algorithm>
#include <iostream>

#include "device/backends.hpp"
#include "recipe/json.hpp"

namespace burnish::bench {

// Calls a function of the ABI, and throws its error.
template <class Function, class... Arguments>
void call(Function function, Arguments... arguments) {
  auto error = BURNISH_INIT(burnish_error);
  if (function(arguments..., &error) != BURNISH_OK) throw std::runtime_error(error.message);
}

using Bundle = std::unique_ptr<burnish_bundle, void (*)(burnish_bundle*)>;
using Stage = std::unique_ptr<burnish_stage, void (*)(burnish_stage*)>;

inline Bundle open_bundle(const std::string& path) {
  burnish_bundle* bundle = nullptr;
  call(burnish_open_file, path.c_str(), &bundle);
  return {bundle, burnish_close};
}

inline Stage prepare(const Bundle& bundle, const burnish_request& request) {
  burnish_stage* stage = nullptr;
  call(burnish_prepare, bundle.get(), &request, &stage);
  return {stage, burnish_release};
}

inline std::unique_ptr<Device> open_named_device(const std::string& name) {
  const DeviceId id = parse_device_id(name, {});
  return open_device(list_devices(id.backend).at(id));
}

// The names stay in the JSON object.
inline std::vector<burnish_dimension> dimensions_in(const Json& shape) {
  std::vector<burnish_dimension> dimensions;
  for (auto each = shape.begin(); each != shape.end(); ++each) {
    dimensions.push_back(BURNISH_SIZE(each.key().c_str(), each->get<std::int64_t>()));
  }
  return dimensions;
}

inline burnish_request request_for(const Device& device,
                                   std::span<const burnish_dimension> dimensions) {
  auto request = BURNISH_INIT(burnish_request);
  request.dimensions = dimensions.data();
  request.dimension_count = dimensions.size();
  request.backend = device.info().is_host ? BURNISH_CPU : BURNISH_CUDA;
  request.queue = device.queue();
  return request;
}

inline void* address_of(const Memory& memory) {
  return reinterpret_cast<void*>(memory.handle);  // NOLINT(performance-no-int-to-ptr)
}

inline double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// Reads a job from standard input and prints its result, both as JSON.
inline int serve(const std::function<Json(const Json&)>& run) {
  try {
    std::cout << dump(run(Json::parse(std::cin))) << '\n';
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

}  // namespace burnish::bench
