// What can be so where a nominee is offered, as far as its domain and its constraints tell.
#pragma once

#include "bundle/nominee.hpp"

namespace burnish::bundle {

// Whether the nominee's domain leaves that name more than one value.
bool is_left_open(const std::string& name, const Nominee& nominee, const Recipe& recipe);

// False only if no shape or device that it is offered for gives the condition that truth. Shared
// choices are tried in turn. A test of anything else that is open may go either way, but goes the
// same way wherever it is written alike.
bool may_be(bool truth, const Expression& condition, const Nominee& nominee, const Problem& home);

}  // namespace burnish::bundle
