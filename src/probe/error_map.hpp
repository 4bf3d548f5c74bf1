// A picture of where a 2-D output is wrong.
#pragma once

#include "measure/compare.hpp"

namespace burnish::probe {

// A PNG file; nothing unless the buffer, which has no gaps, is 2-D. Errors within the tolerance go
// from black to grey, wrong elements are red, and those that are wrongly NaN or infinite are
// yellow. Past 1,024 a side, a pixel shows the worst of several elements.
std::optional<std::string> error_map(const PlannedBuffer& buffer, std::string_view observed,
                                     std::string_view expected, const Tolerance& tolerance);

}  // namespace burnish::probe
