// The probed configuration, as it is or with one deliberate change, and its code for any shape.
#pragma once

#include "tune/build.hpp"

namespace burnish::probe {

struct Alteration {
  std::function<SourceEdit()> edit{};
  std::function<void(Program&)> rearrange{};  // May drop stages, or change their launches.
  std::optional<std::string> spoiled{};       // See Exam.
  bool is_strict = false;                     // See strict.hpp.
  std::optional<Configuration> shipped{};  // In place of the probed one, as a bundle would hold it.
  std::optional<DeviceInfo> planned_for{};  // Its launches are those that this device would get.
};

class Specimen {
 public:
  explicit Specimen(Alteration alteration = {}) : alteration_(std::move(alteration)) {}

  const Alteration& alteration() const { return alteration_; }

  // Starts compiling, unless an earlier shape needed the same code.
  const Build& build(Drafter& drafter, const Configuration& configuration, CompilePool& compilers);
  void drop_code();
  Specimen& strict();

 private:
  Alteration alteration_;
  std::map<Digest, Build> builds_;
  std::unique_ptr<Specimen> strict_;
};

}  // namespace burnish::probe
