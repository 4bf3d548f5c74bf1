// Tells whether two binaries hold the same code, whatever else their compiler put in them.
#pragma once

#include <string_view>

#include "core/digest.hpp"

namespace burnish {

// Equal digests mean the same code. The same code can still get different ones.
Digest digest_of_machine_code(std::string_view binary);

}  // namespace burnish
