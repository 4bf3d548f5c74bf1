// Finds the runs in a store that can best guide a new search.
#pragma once

#include "search/history.hpp"
#include "store/store.hpp"

namespace burnish {

// The nearest few of the same recipe and backend. This problem's outdated trials are one such run.
History find_history(Store& store, const ProblemRecord& problem, std::int64_t problem_id);

}  // namespace burnish
