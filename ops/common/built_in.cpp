#include "common/built_in.hpp"

#include <array>
#include <atomic>

#include "burnish/ops.h"
#include "conv2d_bundle.h"
#include "gemm_bundle.h"

namespace burnish::ops {
namespace {

struct BuiltIn {
  std::string_view recipe;
  const unsigned char* data = nullptr;
  std::size_t bytes = 0;
  std::atomic<burnish_bundle*> bundle = nullptr;
};

BuiltIn& built_in_for(std::string_view recipe) {
  static std::array all{
      BuiltIn{.recipe = "conv2d", .data = conv2d_bundle, .bytes = conv2d_bundle_size},
      BuiltIn{.recipe = "gemm", .data = gemm_bundle, .bytes = gemm_bundle_size}};
  std::vector<std::string> others;
  for (BuiltIn& each : all) {
    if (each.recipe == recipe) return each;
    others.emplace_back(each.recipe);
  }
  throw InputError(unknown_name("built-in recipe", recipe, others));
}

}  // namespace

// With no lock, which a forked child could find held.
burnish_bundle* built_in_bundle(std::string_view recipe) {
  BuiltIn& found = built_in_for(recipe);
  burnish_bundle* first = found.bundle;
  if (first != nullptr) return first;
  burnish_bundle* opened = nullptr;
  call(burnish_open_static, found.data, found.bytes, &opened);
  if (found.bundle.compare_exchange_strong(first, opened)) return opened;
  burnish_close(opened);
  return first;
}

}  // namespace burnish::ops

burnish_status burnish_ops_bundle(const char* recipe, const void** data, size_t* bytes,
                                  burnish_error* error) {
  using burnish::c_api::required;
  return burnish::c_api::guarded(error, [&] {
    const auto& found = burnish::ops::built_in_for(&required(recipe, "recipe"));
    required(data, "data") = found.data;
    required(bytes, "bytes") = found.bytes;
  });
}
