// The passes that try the unchanged kernel on other seeds and shapes, and shrink what fails.
#pragma once

#include "probe/evidence.hpp"
#include "probe/shapes.hpp"
#include "probe/testbed.hpp"

namespace burnish::probe {

struct FailingCase {
  Fault fault{};
  Sizes sizes{};
  std::uint64_t seed = 0;
};

class Sweep {
 public:
  // Borrows all three.
  Sweep(Testbed& base, Specimen& kernel, const Selection& selection);

  // Each ends at its first failure.
  Pass try_seeds(std::uint64_t count);
  Pass try_shapes(std::size_t most);
  void note_failure_at_base(Fault fault);
  void shrink();

  const EdgeShapes& shapes() const { return shapes_; }
  const ShapeReport& report() const { return report_; }
  const std::vector<Problem>& passed_edges() const { return passed_edges_; }
  const std::optional<FailingCase>& failure() const { return failure_; }

 private:
  // Throws an InputError if the buffers or the reference cannot cope with the case.
  bool fails_at(const Sizes& sizes, std::uint64_t seed);
  void note_stages(Testbed& testbed);

  Testbed* base_;
  Specimen* kernel_;
  EdgeShapes shapes_;
  ShapeReport report_;
  std::vector<std::string> idle_stages_;
  std::vector<Problem> passed_edges_;
  std::optional<FailingCase> failure_;
};

}  // namespace burnish::probe
