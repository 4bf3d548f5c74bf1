// Picks one of a store's problems by what the user says of it.
#pragma once

#include "recipe/problem.hpp"
#include "store/store.hpp"

namespace burnish {

struct ProblemQuery {
  std::optional<std::int64_t> id{};
  std::optional<std::string> recipe{};
  std::optional<std::string> device{};  // A backend, or part of the device's name.
  std::vector<Assignment> dimensions{};

  bool is_empty() const { return !id && !recipe && !device && dimensions.empty(); }
};

// Of problems with one recipe, shape and device, the latest to be tuned. If none or several remain,
// throws an InputError that lists them.
StoredProblem choose_problem(Store& store, const ProblemQuery& query);

}  // namespace burnish
