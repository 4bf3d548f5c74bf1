// Which names a recipe's expressions may use where.
#pragma once

#include "recipe/recipe.hpp"
#include "recipe/shorthands.hpp"

namespace burnish {

// Checks every expression, whether or not a run would reach it, and fills in each kernel's
// `names_in_use`. Throws InputError.
void check_names(Recipe& recipe, std::span<const Shorthand> shorthands = {});

bool is_valid_name(const std::string& name);
void require_valid_name(const std::string& name, const Location& where);

// Adds a name that is not yet taken.
void claim_name(std::vector<std::string>& taken, const std::string& name, const Location& where);

const Buffer* find_buffer(const Recipe& recipe, std::string_view name);
const Buffer& require_buffer(const Recipe& recipe, std::string_view name, const Location& where);

}  // namespace burnish
