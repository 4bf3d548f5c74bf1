// What `tune` prints when it ends.
#pragma once

#include <iosfwd>

#include "cli/commands.hpp"
#include "tune/tune.hpp"

namespace burnish::cli {

void print_summary(std::ostream& out, const TuneResult& result, const TuneFlags& flags);
// Streams the trials from the store, however many there are.
void print_json(std::ostream& out, const TuneResult& result, const TuneFlags& flags, Store& store);

// What both say.
std::optional<double> speedup_over_default(const TuneResult& result);
std::vector<std::string> warnings_about(const TuneResult& result);
std::string reproducing_command(const Trial& trial, const TuneResult& result,
                                const TuneFlags& flags);

}  // namespace burnish::cli
