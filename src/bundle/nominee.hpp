// A configuration that may become an entry, and what is known of it so far.
#pragma once

#include "bundle/site.hpp"

namespace burnish::bundle {

struct Times {
  Seconds launch{};
  Seconds once{};
  std::int64_t threads = 0;  // A C++ kernel's.
};

struct Nominee {
  Configuration configuration{};
  // Its code and its checks hold for one alternative of each choice that is not `shared`, and one
  // size of each of the `held` dimensions.
  Expression domain{};
  std::set<std::string> held{};
  std::set<std::string> shared{};
  std::vector<std::string> why_held{};  // Where the kernel's author may not expect it.
  std::size_t home = 0;                 // The tuned site from which its ragged shapes are made.
  bool is_for_another_device = false;   // The recipe states its rates there.

  bool is_vetted = false;
  std::optional<std::string> restriction{};        // Why it is offered only where it passed.
  std::map<std::size_t, std::string> failed_at{};  // Why, by site.
  std::size_t alignment = 1;
  std::map<std::string, std::string> limits{};  // Conditions that the checks call for, and why.
  bool needs_all_threads = false;
  std::vector<std::vector<NamedValue>> passed_shapes{};  // Other than sites.
  std::map<std::size_t, Times> times{};                  // By site.

  std::string name() const {
    return label_of(configuration.kernel->name, configuration.parameters);
  }
  // By its domain and the recipe's constraints alone.
  bool suits(const Problem& problem) const;
  bool serves(std::size_t site) const { return times.contains(site) && !failed_at.contains(site); }
  void restrict(const Problem& where, std::string_view why);
  void fail_at(std::size_t site, const Problem& problem, std::string_view why);
};

// For the domain that `origin` is in.
Nominee make_nominee(const Configuration& configuration, std::span<const Site> tuned,
                     std::size_t origin);

// "m == 64 and border == 'wrap'"
std::string condition_for(std::span<const NamedValue> values);

}  // namespace burnish::bundle
