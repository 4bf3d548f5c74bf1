// Turns a configuration into the units to compile and the Program that they complete.
#pragma once

#include "compile/unit.hpp"
#include "space/space.hpp"

namespace burnish {

struct Draft {
  Program program{};  // Its binaries are the units', in order, once compiled.
  std::vector<Unit> units{};
  Digest digest{};                       // Changes with anything that could change a trial.
  std::optional<std::string> refusal{};  // Why the device could not launch it, if that is plain.
};

class Drafter {
 public:
  // `shape` is the problem's scope. The recipe must outlive the drafter.
  Drafter(const Recipe& recipe, Scope shape, DeviceInfo device, Toolchain toolchain);

  const DeviceInfo& device() const { return device_; }
  const Toolchain& toolchain() const { return toolchain_; }

  Draft draft(const Configuration& configuration);
  void require_sources_unchanged() const;

  // Those that neither the recipe nor a source mentions: misspelt, perhaps.
  std::vector<std::string> unused_parameters(const Configuration& configuration);

 private:
  Unit common_part(const Configuration& configuration, const Scope& scope) const;
  void add_stage(const Stage& stage, const Scope& scope, const Unit& common, Draft& draft,
                 std::vector<const SourceTree*>& trees);
  const SourceTree& tree_for(const DataFile& source, const Unit& unit);

  const Recipe* recipe_;
  Scope shape_;
  DeviceInfo device_;
  Toolchain toolchain_;
  Path folder_;
  std::map<std::pair<Path, SearchPath>, SourceTree> trees_;
};

}  // namespace burnish
