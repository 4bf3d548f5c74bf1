// What a bundle holds, as plain data. bundle.fbs is its form in a file.
#pragma once

#include "plan/program.hpp"
#include "runtime/cost_model.hpp"

namespace burnish::runtime {

// The position of each choice's alternative, then the size of each dimension.
using Shape = std::vector<std::int64_t>;

// Views of one of a program's binaries, which may lie in a bundle's bytes and not in the Binary.
struct Code {
  std::string_view native{};
  std::string_view portable{};
};

struct Timing {
  std::vector<double> seconds{};  // For each of the target's shapes; zero if it was not measured.
  Correction correction{};
};

struct DeviceRates {
  std::string device{};  // Part of its name.
  Rates rates{};
};

// One configuration, compiled.
struct BundledEntry {
  std::string kernel{};
  Program program{};
  std::vector<Code> code{};               // For each of its binaries.
  std::vector<Expression> checked_for{};  // It is offered where one of these holds,
  std::vector<Expression> constraints{};  // and all of these.
  std::size_t alignment = 1;              // For buffers that state none.
  bool needs_all_threads = false;         // It is wrong if OpenMP gives it fewer than it asks for.
  bool is_portable = false;               // Its source is offered on any OpenCL device.
  std::optional<CostSpec> cost{};
  Rates rates{};
  std::vector<DeviceRates> stated_rates{};
  Timing launch{};
  std::optional<Timing> once{};

  std::string name() const { return label_of(kernel, program.parameters); }
  std::size_t alignment_for(const BufferSpec& spec, const PlannedBuffer& buffer) const {
    return spec.align ? buffer.alignment : std::max(alignment, size_of(buffer.type));
  }
};

// The expression for each part of an entry's Work. None, if it has no cost.
using WorkTerms = std::vector<std::pair<double Work::*, Expression>>;
inline WorkTerms work_terms(const std::optional<CostSpec>& cost, const Expression& bytes) {
  if (!cost) return {};
  WorkTerms terms{{&Work::macs, cost->macs}, {&Work::memory_bytes, bytes}};
  if (cost->prepare_bytes) terms.emplace_back(&Work::prepare_bytes, *cost->prepare_bytes);
  if (cost->merge_bytes) terms.emplace_back(&Work::merge_bytes, *cost->merge_bytes);
  if (cost->parallel_work) terms.emplace_back(&Work::parallel_work, *cost->parallel_work);
  return terms;
}

struct MeasuredShape {
  Shape shape{};
  bool is_tuned = true;  // Or it was measured only to calibrate the model.
};

// Geometric means, less one, over shapes that the model was fitted without. Negative if
// there were too few.
struct ModelError {
  double time = 0;
  double pick = 0;  // Of the pick's time over the best's.
};

// What one run of `burnish bundle` made for one device.
struct BundledTarget {
  DeviceInfo device{};
  std::string recipe_digest{};  // Of the operation, and this backend's kernels.
  bool is_verified = true;
  Expression bytes{};  // What the operation moves.
  std::vector<MeasuredShape> shapes{};
  std::vector<double> scales{};  // The Atlas's.
  ModelError error{};
  std::vector<BundledEntry> entries{};
};

struct BundledChoice {
  std::string name{};
  std::vector<Value> alternatives{};
};

struct NamedDefault {
  std::string name{};
  Expression value{};
};

struct BundledRecipe {
  std::string id{};
  std::string operation_digest{};  // Of what all its targets must agree on.
  std::vector<BundledChoice> choices{};
  std::vector<NamedDefault> dimensions{};
  std::vector<NamedDefault> scalars{};
  std::vector<Expression> requirements{};  // On any shape.
  std::vector<BundledTarget> targets{};
};

}  // namespace burnish::runtime
