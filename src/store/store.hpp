// Trials on disk. docs/store.md gives the format.
#pragma once

#include "measure/trial.hpp"
#include "store/sqlite.hpp"

namespace burnish {

constexpr std::int64_t store_format_version = 1;

struct ProblemRecord {
  Digest digest{};  // Of all that its trials have in common; the rest describes it.
  std::string recipe{};
  std::vector<NamedValue> shape{};
  DeviceInfo device{};
  std::string compiler{};
  std::string cache{};
  bool is_verified = true;  // Not if a default configuration stood in for the reference.
};

struct CheckedOutput {
  std::string name{};
  double absolute = 0;
  double relative = 0;
  std::string caveat{};
};

// Any number of processes may use one store. Each change is committed when its call returns.
class Store {
 public:
  // Creates it if need be. A file of another kind, or of a later format, is refused untouched.
  explicit Store(const Path& path);

  std::int64_t find_or_add(const ProblemRecord& problem);
  void set_outputs(std::int64_t problem, std::span<const CheckedOutput> outputs);
  std::vector<CheckedOutput> outputs(std::int64_t problem);

  void add(std::int64_t problem, Trial& trial);  // Gives it its id.
  void update(std::span<const Trial> trials);    // Their verdicts and finals.

  Trial load(std::int64_t id);
  std::vector<std::int64_t> trial_ids(std::int64_t problem);  // Oldest first.

 private:
  bool is_set_up();

  Database database_;
};

}  // namespace burnish
