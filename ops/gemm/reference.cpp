// The right answer. Sums are in float64, which is exact for 8-bit inputs, and requantising is in
// integers. It shares no logic with the kernels.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include "kernels/problem.h"

namespace {

constexpr long block_rows = 4;  // So many sums stay in registers.
constexpr long block_columns = 16;

double element(const void* data, int type, long at) {
  if (type == type_f32) return static_cast<const float*>(data)[at];
  if (type == type_i8) return static_cast<const std::int8_t*>(data)[at];
  if (type == type_u8) return static_cast<const std::uint8_t*>(data)[at];
  return std::bit_cast<float>(std::uint32_t{static_cast<const std::uint16_t*>(data)[at]} << 16);
}

// Lines of `depth` values, `Width` of them interleaved at a time. The last panel is padded.
template <long Width>
std::vector<double> in_panels(long lines, const Problem& p, const auto& value_at) {
  const long depth = long{p.taps} * p.k;
  std::vector<double> panels((lines + Width - 1) / Width * Width * depth);
#pragma omp parallel for collapse(3) if (panels.size() > 100'000)
  for (long first = 0; first < lines; first += Width) {
    for (long tap = 0; tap < p.taps; ++tap) {
      for (long step = 0; step < p.k; ++step) {
        double* to = &panels[first * depth + (tap * p.k + step) * Width];
        for (long line = first; line < std::min(first + Width, lines); ++line) {
          to[line - first] = value_at(line, tap, step);
        }
      }
    }
  }
  return panels;
}

void for_each_sum(const std::vector<double>& a, const std::vector<double>& b, const Problem& p,
                  const auto& take) {
  const long depth = long{p.taps} * p.k;
#pragma omp parallel for collapse(2) if (1.0 * depth * p.m * p.n > 1e6)
  for (long left = 0; left < p.n; left += block_columns) {
    for (long top = 0; top < p.m; top += block_rows) {
      double sums[block_rows][block_columns] = {};
      for (long step = 0; step < depth; ++step) {
        for (long i = 0; i < block_rows; ++i) {
          const double factor = a[top * depth + step * block_rows + i];
          const double* row = &b[left * depth + step * block_columns];
#pragma omp simd
          for (long j = 0; j < block_columns; ++j) sums[i][j] += factor * row[j];
        }
      }
      for (long i = top; i < std::min<long>(top + block_rows, p.m); ++i) {
        for (long j = left; j < std::min<long>(left + block_columns, p.n); ++j) {
          take(i, j, sums[i - top][j - left]);
        }
      }
    }
  }
}

// The exact product, rounded to the nearest integer with ties to even. Large ones saturate.
long scaled(std::int32_t sum, float scale) {
  int exponent = 0;
  const long product = sum * std::lround(std::ldexp(std::frexp(scale, &exponent), 24));
  const int shift = 24 - exponent;
  if (shift <= 0) return product;
  if (shift > 60) return 0;
  const long whole = product >> shift;
  const long rest = product - whole * (1L << shift);
  const long half = 1L << (shift - 1);
  return whole + (rest > half || (rest == half && whole % 2 != 0) ? 1 : 0);
}

struct Output {
  void* c;
  bool is_added;
  const void* bias;
  const float* scales;
  int type;
  Scalars with;

  void set_real(long at, long column, double sum) const {
    float& to = static_cast<float*>(c)[at];
    double value = with.alpha * sum + (is_added ? double{with.beta} * to : 0);
    if (bias != nullptr) value += static_cast<const float*>(bias)[column];
    to = static_cast<float>(std::clamp<double>(value, with.low, with.high));
  }

  void set_integer(long at, long column, double exact) const {
    auto* words = static_cast<std::int32_t*>(c);
    long sum = static_cast<long>(exact) + (is_added ? words[at] : 0);
    if (bias != nullptr) sum += static_cast<const std::int32_t*>(bias)[column];
    const auto wrapped = static_cast<std::int32_t>(sum);
    if (type == type_i32) {
      words[at] = std::clamp(wrapped, with.least, with.greatest);
      return;
    }
    const long value =
        std::clamp<long>(scaled(wrapped, scales[column]) + with.c_zero, with.least, with.greatest);
    const long lowest = type == type_i8 ? -128 : 0;
    static_cast<std::uint8_t*>(c)[at] =
        static_cast<std::uint8_t>(std::clamp(value, lowest, lowest + 255));
  }
};

}  // namespace

void multiply(void* c, void* c_added, const void* a, const void* b, const void* weights,
              const void* bias, const float* scales, const int* offsets, Problem p, Scalars with) {
  const bool is_real = p.c_type == type_f32;
  const Output output{.c = c != nullptr ? c : c_added,
                      .is_added = c_added != nullptr,
                      .bias = bias,
                      .scales = scales,
                      .type = p.c_type,
                      .with = with};
  for (long item = 0; item < p.batch; ++item) {
    const auto of_a = [&](long i, long tap, long step) {
      const long row = offsets != nullptr ? offsets[i * p.taps + tap] : i;
      const long at = item * p.a.batch + row * p.a.row + step * p.a.column;
      return row < 0 ? 0 : element(a, p.a_type, at) - (is_real ? 0 : with.a_zero);
    };
    const auto of_b = [&](long j, long tap, long step) {
      const long at = item * p.b.batch + (tap * p.k + step) * p.b.row + j * p.b.column;
      return element(b != nullptr ? b : weights, p.b_type, at) - (is_real ? 0 : with.b_zero);
    };
    for_each_sum(in_panels<block_rows>(p.m, p, of_a), in_panels<block_columns>(p.n, p, of_b), p,
                 [&](long i, long j, double sum) {
                   const long at = item * p.c.batch + i * p.c.row + j;
                   is_real ? output.set_real(at, j, sum) : output.set_integer(at, j, sum);
                 });
  }
}
