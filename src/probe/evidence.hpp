// What a probe found. docs/probe.md explains each field, and docs/evidence.schema.json its JSON.
#pragma once

#include "measure/baseline.hpp"
#include "measure/exam.hpp"
#include "tune/pick.hpp"

namespace burnish::probe {

// From best to worst.
enum class Ruling : std::uint8_t { pass, unverified, unavailable, fail };
const std::vector<std::string>& ruling_names();
const std::string& name_of(Ruling ruling);

using Reading = std::variant<std::monostate, double, std::string>;

struct Pass {
  std::string name{};
  Ruling ruling = Ruling::pass;
  bool completed = true;
  std::string code = "ok";
  std::string message{};
  Reading expected{};
  Reading observed{};
  Reading error{};
  std::vector<OutputReport> outputs{};

  static Pass skipped(std::string name, std::string why);
};

struct Control {
  std::string name{};
  std::string kind{};
  Ruling ruling = Ruling::pass;
  std::string code{};
  std::string message{};
};

struct Mutant {
  enum class Fate : std::uint8_t { caught, survived, same_code, invalid };

  std::string id{};  // "blur.cl:12:30:off-by-one"
  std::string file{};
  std::size_t line = 0;
  std::string before{};  // That line, and the same as mutated.
  std::string after{};
  Fate fate = Fate::survived;
  std::string code{};  // Of what caught it.
};
const std::string& name_of(Mutant::Fate fate);

struct MutantReport {
  std::size_t generated = 0;  // The bounds, or a choice of ids, may leave fewer.
  std::vector<Mutant> mutants{};

  std::size_t count(Mutant::Fate fate) const;
  std::optional<double> share_caught() const;
};

struct ShapeReport {
  std::vector<std::vector<NamedValue>> tried{};
  std::vector<std::string> skipped{};                       // Each with its reason.
  std::vector<std::pair<std::string, std::string>> held{};  // Dimensions not varied, and why.
};

// The smallest case that was seen to fail.
struct Failure {
  std::string code{};
  std::string message{};
  std::vector<NamedValue> dimensions{};
  std::uint64_t seed = 0;
  std::string reproduce{};
};

struct FileRecord {
  std::string path{};
  std::string role{};
  std::uint64_t bytes = 0;
  std::string sha256{};
};

struct Adapter {
  DeviceInfo device{};
  std::string compiler{};

  // OpenCL on the CPU stands in for a GPU.
  bool is_hardware() const { return !device.is_host || device.id.backend == Backend::cpu; }
};

struct Ticks {
  std::int64_t steps = 1;
  double dt = 1;
};

struct Evidence {
  const Recipe* recipe = nullptr;
  AdapterPolicy policy = AdapterPolicy::hardware_required;
  ProbeBounds bounds{};
  std::uint64_t seed = 0;
  std::uint64_t seeds = 1;
  std::vector<FileRecord> sources{};
  std::vector<std::string> absent_headers{};  // Were one there, it might hide one of the sources.

  // These are empty if there was no device.
  std::optional<Adapter> adapter{};
  std::string kernel{};
  std::vector<NamedValue> parameters{};
  Origin origin = Origin::default_values;
  std::vector<NamedValue> dimensions{};
  std::vector<NamedValue> scalars{};
  std::optional<Ticks> clock{};
  std::vector<PlannedBuffer> buffers{};
  std::vector<Expectation> expectations{};  // One for each buffer, if the reference ran.

  std::vector<Pass> passes{};
  std::vector<Control> controls{};
  std::optional<bool> is_bit_identical{};
  ShapeReport shapes{};
  std::optional<MutantReport> mutants{};
  std::optional<Failure> failure{};
  std::vector<FileRecord> artifacts{};
  std::vector<std::string> omitted_artifacts{};

  Ruling ruling() const;
};

}  // namespace burnish::probe
