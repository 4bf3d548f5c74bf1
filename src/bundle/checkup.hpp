// The checks of one nominee at one shape.
#pragma once

#include "bundle/nominee.hpp"
#include "probe/testbed.hpp"

namespace burnish::bundle {

class Checkup {
 public:
  // Borrows both.
  Checkup(probe::Testbed& testbed, Nominee& nominee)
      : testbed_(&testbed), nominee_(&nominee), specimen_({.shipped = nominee.configuration}) {}

  // If not, the runtime refuses this shape as we do.
  bool can_be_planned();

  // Of its values, and of what it writes. Both give a fault too if the reference fails here.
  std::optional<probe::Fault> quick_fault();
  // Of what it reads too. Raises the nominee's alignment if that is all it takes.
  enum class Thoroughness : std::uint8_t { one_buffer_alone, each_buffer_alone };
  std::optional<probe::Fault> fault(Thoroughness thoroughness);

  // Limits the nominee to the cores, and the teams of threads, with which it passes.
  void try_other_cores();

 private:
  using Alignments = std::map<std::string, std::size_t>;  // By buffer.

  Alignments alignments_at(std::size_t alignment) const;
  std::optional<probe::Fault> fault_with(const Placement& placement);
  std::optional<probe::Fault> fault_with_alignments(const Alignments& alignments,
                                                    Thoroughness thoroughness);
  std::optional<probe::Fault> fault_when(probe::Alteration alteration);

  probe::Testbed* testbed_;
  Nominee* nominee_;
  probe::Specimen specimen_;
};

}  // namespace burnish::bundle
