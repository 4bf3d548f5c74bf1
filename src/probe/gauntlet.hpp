// Puts changed kernels through the checks that the unchanged one has passed.
#pragma once

#include "probe/testbed.hpp"

namespace burnish::probe {

struct Suspect {
  Specimen specimen{};
  std::optional<Fault> fault{};  // The first that was found.
  bool has_same_code = false;    // As the unchanged kernel, though its source was edited.

  // It never ran, so no check has had its chance.
  bool is_void() const;
};

class Gauntlet {
 public:
  using Report = std::function<void(std::size_t done, std::size_t all)>;

  // Borrows the first two. `edges` are the other problems that the unchanged kernel passed.
  Gauntlet(Testbed& base, Specimen& unchanged, std::vector<Problem> edges)
      : base_(&base), unchanged_(&unchanged), edges_(std::move(edges)) {}

  Testbed& base() const { return *base_; }
  Specimen& unchanged() const { return *unchanged_; }

  void run_at_base(std::span<Suspect> suspects, const Report& report = {});
  // Those that are still at large.
  void run_at_edges(std::span<Suspect> suspects, const Report& report = {});

 private:
  Testbed* base_;
  Specimen* unchanged_;
  std::vector<Problem> edges_;
};

}  // namespace burnish::probe
