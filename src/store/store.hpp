// Trials on disk. docs/store.md gives the format.
#pragma once

#include "measure/trial.hpp"
#include "recipe/recipe.hpp"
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

// As the store has it.
struct StoredProblem {
  std::int64_t id = 0;
  std::string recipe{};
  std::vector<NamedValue> shape{};
  std::string backend{};
  std::string device{};
  std::string cache{};
  bool is_verified = true;

  std::string describe() const;
  bool is_of(const Recipe& wanted, const DeviceInfo& on) const {
    return recipe == wanted.id && backend == name_of(on.id.backend) && device == on.name;
  }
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

  static std::unique_ptr<Store> open_existing(const Path& path);
  static Store from_image(const Path& name, std::string bytes);  // A file's contents, to read.

  const Path& path() const { return database_.path(); }

  std::int64_t begin_run(const ProblemRecord& problem);  // Gives the problem's id.
  std::vector<StoredProblem> problems();  // Those with trials; the latest to be tuned first.
  // Gives the id of the last trial from before the problem's search took this digest.
  std::int64_t begin_search(std::int64_t problem, Digest search);
  std::optional<std::int64_t> winner(std::int64_t problem);
  void set_winner(std::int64_t problem, std::int64_t trial);
  void set_outputs(std::int64_t problem, std::span<const CheckedOutput> outputs);
  std::vector<CheckedOutput> outputs(std::int64_t problem);

  void add(std::int64_t problem, Trial& trial);  // Gives it its id.
  void update(std::span<const Trial> trials);    // Their verdicts and finals.

  Trial load(std::int64_t id);
  // An outdated trial is of sources or a configuration that the recipe had left, when last tuned.
  void set_outdated(std::span<const std::int64_t> ids, bool is_outdated);

  // Each oldest first.
  std::vector<std::int64_t> trial_ids(std::int64_t problem);
  std::vector<std::int64_t> current_trial_ids(std::int64_t problem);  // One for each configuration.
  // Enough to learn from, however many there are: the fastest and the latest.
  std::vector<std::int64_t> telling_trial_ids(std::int64_t problem, bool are_outdated);

  // For bundles. A weight is of the problem's recipe and shape, on any device.
  void set_weight(std::int64_t problem, double weight);
  double weight(std::int64_t problem);
  // Gives what the store then holds: the first to be kept stays, unless this `replaces` it.
  std::string keep_survey(Digest digest, const std::string& json, bool replaces);
  std::optional<std::string> survey(Digest digest);

 private:
  void add_bundle_tables();
  Store(const Path& name, std::string image);
  bool is_set_up();
  std::vector<std::int64_t> ids(const char* sql, const std::vector<Cell>& parameters);

  Database database_;
};

}  // namespace burnish
