// The valid configurations of all a problem's kernels, numbered one kernel after another.
#pragma once

#include "recipe/problem.hpp"
#include "space/kernel_space.hpp"

namespace burnish {

struct Configuration {
  const Kernel* kernel = nullptr;
  std::vector<NamedValue> parameters{};
};

class Space {
 public:
  // The kernels must outlive the space. Throws an InputError if nothing is valid.
  Space(std::span<const Kernel> kernels, const Scope& scope, const Checkpoint& checkpoint = {});

  std::span<const KernelSpace> parts() const { return parts_; }  // One for each kernel.
  Exact cartesian() const;
  std::uint64_t size() const { return starts_.back(); }

  Configuration at(std::uint64_t index) const;
  std::optional<std::uint64_t> index_of(std::string_view kernel,
                                        std::span<const NamedValue> parameters) const;
  std::uint64_t default_index() const;  // That of the first kernel with anything valid.

 private:
  std::size_t part_holding(std::uint64_t index) const;

  std::span<const Kernel> kernels_;
  std::vector<KernelSpace> parts_;
  std::vector<std::uint64_t> starts_{0};
};

// The constraint that did most to leave a kernel with nothing valid.
const Expression& emptying_constraint(const Kernel& kernel, const KernelSpace& space);

}  // namespace burnish
