// Turns what the user typed into values. Each throws an InputError that names the flag.
#pragma once

#include "cli/commands.hpp"
#include "recipe/sweep.hpp"
#include "store/query.hpp"
#include "worker/compile_pool.hpp"

namespace burnish::cli {

constexpr std::uint64_t most_jobs = 1024;

std::uint64_t parse_count(const char* flag, const std::string& text, std::uint64_t least = 1,
                          std::uint64_t most = ~std::uint64_t{0});
double parse_positive(const char* flag, const std::string& text, double most);
Seconds parse_time(const char* flag, const std::string& text);
// The position of the word among `words`.
std::size_t parse_word(const char* flag, const std::string& text,
                       const std::vector<std::string>& words);

std::string parse_strategy(const std::string& text);
CacheState parse_cache(const std::string& text);

std::vector<Assignment> assignments_of(const char* flag, const std::vector<std::string>& texts);
// Commas in brackets belong to an expression.
std::vector<std::string> listed_values(const std::string& text);
// The last mention of a name wins.
std::vector<Sweep> sweeps_of(const char* flag, const std::vector<std::string>& texts);

Selection selection_of(const ProblemFlags& flags);
ProblemQuery query_of(const StoredProblemFlags& flags);
std::optional<Seconds> timeout_of(const LimitFlags& flags);
CompileOptions compile_options_of(const LimitFlags& flags);

// The one that is named, which must exist; else the default one, if it does.
std::unique_ptr<Store> store_to_read(const std::optional<std::string>& name);

// Refuses to have a recipe, a source or a store written over, or to write into no folder.
void require_expendable(const char* flag, const Path& file, const std::optional<Path>& recipe);

}  // namespace burnish::cli
