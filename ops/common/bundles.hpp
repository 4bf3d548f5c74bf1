// Which bundle serves a request: the user's if it can, and otherwise the one in this library.
#pragma once

#include <optional>

#include "common/runtime_calls.hpp"

namespace burnish::ops {

// For a static variable. It is never closed, since threads may use it while the process exits.
burnish_bundle* open_built_in(const unsigned char* data, std::size_t bytes);

struct Offer {
  burnish_bundle* bundle = nullptr;
  double seconds = 0;        // Of a launch, with its share of the `once` stages.
  bool is_measured = false;  // At this shape, on this device.
};

struct Bundles {
  burnish_bundle* users = nullptr;  // May be null.
  burnish_bundle* built_in = nullptr;

  // Nothing, if neither has an entry.
  std::optional<Offer> best_offer(const burnish_request& request) const;
  // Throws the reason that there is no offer.
  [[noreturn]] void refuse(const burnish_request& request) const;
  // The candidates of the bundle that would serve it.
  void explain(const burnish_request& request, burnish_visitor visitor, void* user) const;
};

}  // namespace burnish::ops
