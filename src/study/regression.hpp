// Compares a study with a saved one.
#pragma once

#include "study/row.hpp"

namespace burnish::study {

constexpr std::string_view study_schema = "burnish.bench";
constexpr int study_version = 1;

// What makes two runs' rows the same row. Not the parameters: a slower winner is a slowdown.
std::string key_of(const Row& row);

struct Change {
  Milliseconds before{};
  double ratio = 1;  // Of the time now to that.
  double noise = 0;  // The share by which the two could differ by chance.

  bool is_slowdown() const { return ratio > 1 + noise; }
};

class SavedStudy {
 public:
  // From `bench --json`. Throws an InputError if it is not that, or is of another recipe.
  SavedStudy(const Path& file, const std::string& recipe);

  bool has_time_for(const Row& row) const { return times_.contains(key_of(row)); }
  // `margin` is the least noise to allow for; by default, what suits the device.
  std::optional<Change> compare(const Row& row, std::optional<double> margin) const;

 private:
  struct Time {
    Milliseconds median{};
    Milliseconds spread{};
  };
  std::map<std::string, Time> times_;
};

}  // namespace burnish::study
