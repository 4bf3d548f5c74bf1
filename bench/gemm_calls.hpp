// What each file of contenders gives gemm_calls.py: functions that make a Call, and a loop for it.
#pragma once

#include <burnish/ops.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

// C = A B, all row-major with no gaps.
struct Product {
  std::int64_t m, n, k;
  burnish_type a_type, b_type, c_type;
  std::int32_t is_packed;  // B may be rearranged beforehand.
  void *a, *b, *c;
  float* scales;  // For each column, if C is requantised.
};

// With this, A is one square NHWC image, and B is HWIO weights. It is padded by half the filter.
struct Layer {
  std::int64_t side, channels, filter, stride, out_side;
};

// Where ours runs.
struct Place {
  burnish_backend backend;
  std::int64_t threads;
  void* queue;
};

// On the GPU, for cuBLAS.
struct Workspace {
  void* data;
  std::size_t bytes;
};

using Call = std::function<void()>;

inline std::string failure;

// Null if it throws.
template <class Make>
Call* make_call(Make make) try {
  return new Call(make());
} catch (const std::exception& error) {
  failure = error.what();
  return nullptr;
}

// NOLINTBEGIN(misc-definitions-in-headers): each file that includes this is a library of its own.
extern "C" const char* last_failure() { return failure.c_str(); }

extern "C" bool repeat_call(const Call* call, std::int64_t count) try {
  for (std::int64_t done = 0; done < count; ++done) (*call)();
  return true;
} catch (const std::exception& error) {
  failure = error.what();
  return false;
}

extern "C" void release_call(const Call* call) { delete call; }
// NOLINTEND(misc-definitions-in-headers)
