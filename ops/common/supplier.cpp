#include "common/supplier.hpp"

namespace burnish::ops {
namespace {

std::optional<Offer> offer_of(burnish_bundle* bundle, const burnish_request& request) {
  if (bundle == nullptr) return std::nullopt;
  auto pick = BURNISH_INIT(burnish_candidate);
  auto error = BURNISH_INIT(burnish_error);
  const burnish_status status = burnish_select(bundle, &request, &pick, &error);
  if (status == BURNISH_NO_ENTRY) return std::nullopt;
  if (status != BURNISH_OK) throw c_api::Refusal(status, error.message);
  double seconds = pick.match == BURNISH_EXACT ? pick.measured_seconds : pick.estimated_seconds;
  if (request.launches > 0) seconds += pick.once_seconds / static_cast<double>(request.launches);
  return Offer{.bundle = bundle, .seconds = seconds, .is_measured = pick.match == BURNISH_EXACT};
}

bool has_backend(burnish_bundle* bundle, const burnish_request& request) {
  bool is_found = false;
  const burnish_visitor note = [](const burnish_candidate* /*candidate*/, void* found) {
    *static_cast<bool*>(found) = true;
  };
  call(burnish_explain, bundle, &request, note, &is_found);
  return is_found;
}

}  // namespace

burnish_request Supplier::request_for(std::span<const burnish_dimension> dimensions,
                                      std::size_t alignment) const {
  burnish_request request = usual_;
  request.dimensions = dimensions.data();
  request.dimension_count = dimensions.size();
  request.pin = pin_.c_str();
  // An OpenCL entry cannot be checked below its device's own alignment, which a cl_mem mostly has.
  if (request.backend != BURNISH_OPENCL) request.alignment = alignment;
  return request;
}

std::optional<Offer> Supplier::best_offer(const burnish_request& request) const {
  // Ours were timed on another machine, so they take a clear lead to win. They do where the user
  // tuned only sizes that call for another algorithm.
  constexpr double clear_lead = 3;
  const std::optional<Offer> theirs = offer_of(users_, request);
  if (theirs && theirs->is_measured) return theirs;
  const std::optional<Offer> ours = offer_of(built_in_, request);
  return !theirs || (ours && clear_lead * ours->seconds < theirs->seconds) ? ours : theirs;
}

OwnedStage Supplier::prepare(const burnish_request& request) const {
  const std::optional<Offer> offer = best_offer(request);
  if (!offer) refuse(request);
  burnish_stage* stage = nullptr;
  call(burnish_prepare, offer->bundle, &request, &stage);
  return OwnedStage(stage);
}

void Supplier::set_queue(void* queue, std::span<const OwnedStage> stages) {
  for (const OwnedStage& stage : stages) {
    if (stage) call(burnish_set_queue, stage.get(), queue);
  }
  usual_.queue = queue;
}

void Supplier::refuse(const burnish_request& request) const {
  if (request.backend == BURNISH_CUDA && !has_backend(built_in_, request)) {
    throw NoEntry(formatted(
        "{} is unavailable on CUDA: libburnish_ops was built without NVRTC, which compiles its "
        "kernels. Build it where NVRTC is installed, or give it a bundle of your own",
        request.recipe));
  }
  auto pick = BURNISH_INIT(burnish_candidate);
  call(burnish_select, built_in_, &request, &pick);
  throw std::logic_error("a request that had no offer now has one");
}

void Supplier::explain(const burnish_request& request, burnish_visitor visitor, void* user) const {
  const std::optional<Offer> offer = best_offer(request);
  call(burnish_explain, offer ? offer->bundle : built_in_, &request, visitor, user);
}

}  // namespace burnish::ops
