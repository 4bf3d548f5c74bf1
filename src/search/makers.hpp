// Each strategy's maker. They ignore `options.strategy` and the kernels' groups, but for the last.
#pragma once

#include "search/strategies.hpp"

namespace burnish {

using Maker = std::unique_ptr<Strategy> (*)(const Space&, const SearchOptions&);

std::unique_ptr<Strategy> make_model_search(const Space& space, const SearchOptions& options);
std::unique_ptr<Strategy> make_random_search(const Space& space, const SearchOptions& options);
std::unique_ptr<Strategy> make_exhaustive_search(const Space& space, const SearchOptions& options);
std::unique_ptr<Strategy> make_annealing(const Space& space, const SearchOptions& options);
std::unique_ptr<Strategy> make_genetic_search(const Space& space, const SearchOptions& options);
std::unique_ptr<Strategy> make_local_search(const Space& space, const SearchOptions& options);

std::unique_ptr<Strategy> make_grouped(Maker maker, const Space& space,
                                       const SearchOptions& options);

}  // namespace burnish
