// Where an operator's stages come from: the user's bundle if it can serve them, and otherwise the
// one in this library.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "common/built_in.hpp"
#include "common/fields.hpp"
#include "common/runtime_calls.hpp"

namespace burnish::ops {

struct Offer {
  burnish_bundle* bundle = nullptr;
  double seconds = 0;        // Of a launch, with its share of the `once` stages.
  bool is_measured = false;  // At this shape, on this device.
};

class Supplier {
 public:
  // Takes the fields that every operator's request has.
  template <class Request>
  Supplier(const char* recipe, const Request& given)
      : users_(given.bundle),
        built_in_(built_in_bundle(recipe)),
        pin_(given.pin == nullptr ? "" : given.pin) {
    usual_.recipe = recipe;
    usual_.backend = known(given.backend, "backend", BURNISH_OPENCL + 1);
    usual_.device = given.device;
    usual_.context = given.context;
    usual_.queue = given.queue;
    usual_.launches = given.launches;
    usual_.threads = given.threads;
  }

  burnish_backend backend() const { return usual_.backend; }
  // It borrows the dimensions. The alignment is all that the caller's buffers are sure to have.
  burnish_request request_for(std::span<const burnish_dimension> dimensions,
                              std::size_t alignment) const;

  // Nothing, if neither bundle has an entry.
  std::optional<Offer> best_offer(const burnish_request& request) const;
  OwnedStage prepare(const burnish_request& request) const;
  // The candidates of the bundle that would serve it.
  void explain(const burnish_request& request, burnish_visitor visitor, void* user) const;
  // For those of the stages that exist, and for later ones.
  void set_queue(void* queue, std::span<const OwnedStage> stages);

 private:
  [[noreturn]] void refuse(const burnish_request& request) const;

  burnish_bundle* users_;  // May be null.
  burnish_bundle* built_in_;
  std::string pin_;
  burnish_request usual_ = BURNISH_INIT(burnish_request);
};

}  // namespace burnish::ops
