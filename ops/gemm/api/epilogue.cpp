#include "gemm/api/epilogue.hpp"

#include <cmath>
#include <limits>
#include <span>

namespace burnish::ops::gemm {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

struct Bounds {
  double low = -infinity;
  double high = infinity;
};

void require_finite(const char* name, float value) {
  if (!std::isfinite(value)) {
    throw InputError(formatted("{} is {}, and must be finite", name, value));
  }
}

void check_factors(float alpha, float beta, const Operands& operands) {
  require_finite("alpha", alpha);
  require_finite("beta", beta);
  if (!operands.is_integer()) return;
  if (alpha != 1) throw InputError(formatted("alpha is {}, and must be 1 for integers", alpha));
  if (beta == 0 || (beta == 1 && !operands.is_requantised())) return;
  throw InputError(formatted("beta is {}, and must be {} for an output of {}", beta,
                             operands.is_requantised() ? "0" : "0 or 1",
                             type_names[operands.c.type]));
}

void check_zero_point(const char* name, std::int32_t zero, burnish_type type) {
  if (bytes_of(type) == 1) {
    const int least = type == BURNISH_I8 ? -128 : 0;
    require_within(name, zero, least, least + 255);
  } else if (zero != 0) {
    throw InputError(formatted("{} is {}, and {} has no zero point", name, zero, type_names[type]));
  }
}

Bounds bounds_of(const burnish_epilogue& given, bool is_integer) {
  const auto refuse = [&](const char* reason) {
    throw InputError(formatted("low and high are {} and {}, {}", given.low, given.high, reason));
  };
  const bool are_given = given.low != 0 || given.high != 0;
  if (known(given.activation, "activation", 3) != BURNISH_ACTIVATION_CLAMP) {
    if (are_given) refuse("and count only if the activation is a clamp");
    if (given.activation == BURNISH_ACTIVATION_NONE) return {};
    return {.low = static_cast<double>(given.c_zero)};
  }
  if (!are_given) refuse("which would clamp every output to 0");
  if (!std::islessequal(given.low, given.high)) refuse("and must be numbers, in that order");
  if (is_integer && (std::trunc(given.low) != given.low || std::trunc(given.high) != given.high)) {
    refuse("and must be whole for an output of integers");
  }
  return {.low = given.low, .high = given.high};
}

double as_f32(double bound) {
  return std::abs(bound) > std::numeric_limits<float>::max() ? bound * infinity : bound;
}

double as_i32(double bound) { return std::clamp(bound, -0x1p31, 0x1p31 - 1); }

std::vector<float> scales_of(const burnish_epilogue& given, const Operands& operands) {
  if (!operands.is_requantised()) {
    if (given.scales == nullptr && given.scale_count == 0) return {};
    throw InputError(formatted("an output of {} takes no scales: only i8 and u8 are requantised",
                               type_names[operands.c.type]));
  }
  if (operands.n == 0) return {};
  if (given.scale_count != 1 && given.scale_count != operands.n) {
    throw InputError(formatted("scale_count is {}, and must be 1 or the output's {}",
                               given.scale_count, counted(operands.n, "column")));
  }
  c_api::required(given.scales, "scales");
  std::vector<float> scales(given.scales, given.scales + given.scale_count);
  const auto bad = std::ranges::find_if_not(
      scales, [](float scale) { return std::isfinite(scale) && scale > 0; });
  if (bad != scales.end()) {
    throw InputError(
        formatted("scales[{}] is {}, and must be positive and finite", bad - scales.begin(), *bad));
  }
  scales.resize(operands.n, given.scales[0]);
  return scales;
}

}  // namespace

Epilogue::Epilogue(const burnish_epilogue* given, const Operands& operands) {
  const burnish_epilogue fields =
      given == nullptr ? burnish_epilogue()
                       : c_api::read_struct<burnish_epilogue>(given, "burnish_epilogue");
  const float alpha = fields.alpha == nullptr ? 1 : *fields.alpha;
  check_factors(alpha, fields.beta, operands);
  check_zero_point("a_zero", fields.a_zero, operands.a.type);
  check_zero_point("b_zero", fields.b_zero, operands.b.type);
  check_zero_point("c_zero", fields.c_zero, operands.c.type);
  const Bounds bounds = bounds_of(fields, operands.is_integer());
  const Bounds real = operands.is_integer() ? Bounds() : bounds;
  const Bounds whole = operands.is_integer() ? bounds : Bounds();

  reads_inputs = alpha != 0;
  reads_c = fields.beta != 0;
  has_bias = fields.has_bias != 0;
  scalars = {alpha,
             fields.beta,
             as_f32(real.low),
             as_f32(real.high),
             static_cast<double>(fields.a_zero),
             static_cast<double>(fields.b_zero),
             static_cast<double>(fields.c_zero),
             as_i32(whole.low),
             as_i32(whole.high)};
  scales = scales_of(fields, operands);
}

void Epilogue::require_same_kind(const Epilogue& former) const {
  const auto require_same = [](const char* name, bool is_set, bool was_set) {
    if (is_set == was_set) return;
    throw InputError(formatted("{} was {} when the operator was prepared, and must stay so", name,
                               was_set ? "not 0" : "0"));
  };
  require_same("alpha", reads_inputs, former.reads_inputs);
  require_same("beta", reads_c, former.reads_c);
  require_same("has_bias", has_bias, former.has_bias);
}

}  // namespace burnish::ops::gemm
