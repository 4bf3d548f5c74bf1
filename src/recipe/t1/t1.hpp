// Reads T1, the problem format that KTT and Kernel Tuner share, as a Recipe. Each part adds one of
// the file's sections, and refuses by name what it cannot honour.
#pragma once

#include "expr/scope.hpp"
#include "recipe/json_field.hpp"
#include "recipe/recipe.hpp"

namespace burnish::t1 {

Recipe read(const Path& path, Purpose purpose);

void read_space(const JsonField& space, bool is_for_kernel_tuner, Kernel& kernel);
void read_launch(const JsonField& specification, const Recipe& recipe, Kernel& kernel);
void read_arguments(const JsonField& specification, Recipe& recipe, Kernel& kernel);
Preferences read_preferences(const JsonField& root);

// Only Kernel Tuner's files give a problem size. The two differ in what a kernel may assume.
bool is_for_kernel_tuner(const JsonField& specification);
Scope shape_of(const Recipe& recipe);

Expression expression_in(const JsonField& field);  // A number stands for itself.
std::size_t word_in(const JsonField& field, const std::vector<std::string>& words);
[[noreturn]] void refuse(const JsonField& field, std::string_view feature,
                         std::string_view instead);
DataFile file_in(const JsonField& field, const Recipe& recipe);

}  // namespace burnish::t1
