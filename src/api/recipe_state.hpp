// What a public Recipe holds: a document, and what no document can.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "api/host_array.hpp"
#include "burnish/api/recipe.hpp"
#include "recipe/recipe.hpp"

namespace burnish::api {

template <class Thing>
struct Given {
  Thing thing{};
  Location where{};
};

struct ConstraintCallback {
  std::string kernel{};
  std::vector<std::string> parameters{};
  Constraint function{};
};

using GivenArrays = std::map<std::string, Given<std::shared_ptr<const HostArray>>>;  // By buffer.

struct Recipe::State {
  Item document{};  // A table; empty for T1, which is read when it is used.
  std::optional<Path> file{};
  Path folder{};
  bool is_as_loaded = false;
  bool is_builtin = false;

  GivenArrays inputs{};
  GivenArrays answers{};
  std::optional<Given<Reference>> reference{};
  std::vector<Given<ConstraintCallback>> constraints{};
  std::map<std::string, Given<Callback<Comparison>>> comparisons{};  // By buffer.
  std::map<std::string, Given<Callback<Launcher>>> launchers{};      // By kernel.

  bool is_t1() const { return document.is_empty(); }
};

}  // namespace burnish::api
