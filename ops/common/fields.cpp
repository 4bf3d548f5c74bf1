#include "common/fields.hpp"

namespace burnish::ops {

void require_within(const char* name, std::int64_t value, std::int64_t least, std::int64_t most) {
  if (value >= least && value <= most) return;
  throw InputError(formatted("{} is {}, and must be {} to {}", name, value, least, most));
}

std::int64_t optional_size(const char* name, std::int64_t given, bool is_within_rank,
                           std::int64_t most) {
  require_within(name, given, 0, most);
  if (is_within_rank) return given;
  if (given != 0) throw InputError(formatted("{} is {}, and the rank leaves it out", name, given));
  return 1;
}

void Step::default_to(std::int64_t dense) {
  constexpr std::int64_t most_elements = std::int64_t{1} << 58;
  if (stride == 0) stride = dense;
  if (stride < 0) throw InputError(formatted("{} is {}, and cannot be negative", name, stride));
  if (stride > most_elements / count) {
    throw InputError(
        formatted("{} is {}, and {} times that is more than memory can hold", name, stride, count));
  }
}

std::int64_t Step::around(std::int64_t inner, const char* inner_name) const {
  if (stride < inner) {
    throw InputError(formatted("{} is {}, which is shorter than {} of {}", name, stride, inner_name,
                               counted(inner, "element")));
  }
  return (count - 1) * stride + inner;
}

}  // namespace burnish::ops
