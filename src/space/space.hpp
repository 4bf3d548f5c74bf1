// The valid configurations of all a problem's kernels.
#pragma once

#include "recipe/problem.hpp"
#include "space/kernel_space.hpp"

namespace burnish {

struct Configuration {
  const Kernel* kernel = nullptr;
  std::vector<NamedValue> parameters{};
};

// For one configuration, with no space. What cannot be evaluated does not hold.
bool meets_constraints(const Configuration& configuration, const Scope& shape);
bool is_valid_in(const Configuration& configuration, const Scope& shape);  // Its values too.

class Space {
 public:
  // The kernels must outlive the space. Throws an InputError if nothing is valid.
  Space(std::span<const Kernel> kernels, const Scope& scope, const Checkpoint& checkpoint = {});
  Space(std::span<const Kernel> kernels, std::vector<KernelSpace> parts)
      : kernels_(kernels), parts_(std::move(parts)) {}

  std::span<const Kernel> kernels() const { return kernels_; }
  std::span<const KernelSpace> parts() const { return parts_; }  // One for each kernel.
  Exact cartesian() const;
  Exact size() const;
  std::uint64_t capped_size() const;   // For budgets: at most 2^63.
  bool is_counted() const;             // If not, the size is an estimate.
  Point sample(Random& random) const;  // Uniformly.

  Configuration at(const Point& point) const;
  std::optional<Point> find(std::string_view kernel, std::span<const NamedValue> parameters) const;
  Point default_point() const;  // That of the first kernel with anything valid.

 private:
  std::span<const Kernel> kernels_;
  std::vector<KernelSpace> parts_;
};

// "4362", or for an estimate or a number past 2^63, "about 1.23e+25".
std::string format_count(Exact count, bool is_counted = true);
std::string counted_configurations(Exact count, bool is_counted, std::string_view adjective = "");

// The constraint that did most to leave a kernel with nothing valid.
const Expression& emptying_constraint(const Kernel& kernel, const KernelSpace& space);

}  // namespace burnish
