// Compares gemm's CPU kernels with its reference, on any target that can run or be emulated. Plans
// are drawn at random, with tiny blocks, so that small matrices reach every path.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>

#include "kernels/cpu/gemm.cpp"  // NOLINT(bugprone-suspicious-include): it has no header.

void multiply(void* c, void* c_added, const void* a, const void* b, const void* weights,
              const void* bias, const float* scales, const int* offsets, Problem p, Scalars with);

namespace {

int between(int least, int most) {
  static unsigned long state = 1;
  state = state * 6364136223846793005UL + 1442695040888963407UL;
  return int(least + long(state >> 32) % (long{most} - least + 1));
}

bool one_in(int count) { return between(1, count) == 1; }

template <class T>
T one_of(std::initializer_list<T> values) {
  return values.begin()[between(0, int(values.size()) - 1)];
}

// It ends at a page that may not be touched.
template <class T>
class Fenced {
 public:
  explicit Fenced(long count) : count_(count), bytes_(round_up(count * long{sizeof(T)}, page)) {
    start_ = static_cast<Byte*>(
        mmap(nullptr, bytes_ + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(start_ + bytes_, page, PROT_NONE);
  }
  Fenced(long count, const auto& draw) : Fenced(count) { std::generate_n(data(), count, draw); }
  Fenced(const Fenced&) = delete;
  ~Fenced() { munmap(start_, bytes_ + page); }

  T* data() const { return reinterpret_cast<T*>(start_ + bytes_) - count_; }
  T* data_if(bool is_present) const { return is_present ? data() : nullptr; }

 private:
  inline static const long page = sysconf(_SC_PAGESIZE);
  long count_, bytes_;
  Byte* start_;
};

// Gives the elements of the whole batch.
long lay_out(Strides& strides, long rows, long columns, bool is_transposed, long count) {
  if (is_transposed) std::swap(rows, columns);
  const long pitch = columns + one_of({0, 0, 3});
  strides = {is_transposed ? 1 : pitch, is_transposed ? pitch : 1,
             count > 1 ? rows * pitch + 1 : 0};
  return rows * columns == 0 ? 0 : (count - 1) * strides.batch + (rows - 1) * pitch + columns;
}

Plan draw_plan(const Problem& p, bool is_packed, bool is_indirect) {
  Plan plan{};
  plan.threads = one_of({1, 1, 2, 3});
  plan.block_depth = std::clamp(one_of({4, 16, 64, 999}), 1, std::max(p.k, 1));
  plan.block_taps = plan.block_depth >= p.k ? between(1, p.taps) : 1;
  plan.blocks =
      int(ceil_div(p.taps, plan.block_taps) * greater(1, ceil_div(p.k, plan.block_depth)));
  plan.slices = one_in(2) ? std::min(plan.threads, plan.blocks) : 1;
  plan.block_rows = one_of({5, 24, 48});
  plan.block_panels = between(1, 3);
  plan.strip_tiles = between(1, 2);
  plan.dot_columns = one_of({0, p.n % lanes, p.n});
  plan.flatness = between(-1, 2);
  plan.prefetches_b = between(0, 1);
  plan.prefetches_c = between(0, 1);
  plan.packs_a = between(0, 1);
  plan.packs_b = between(0, 1);
  const bool may_be_direct = reads_panels_in_place && !is_indirect && !one_in(3);
  if (may_be_direct && p.a.row == 1 && p.n <= lanes) {
    plan.is_turned = 1;
    plan.dot_columns = plan.packs_a = 0;
  } else if (may_be_direct && plan.blocks == 1 && p.batch == 1 && p.b.column == 1 && one_in(2)) {
    plan.is_one_piece = 1;
    plan.dot_columns = 0;
  }
  if (may_be_direct && plan.is_turned == 0 && p.b.column == 1 && p.k > 0 && one_in(2)) {
    plan.is_brief = int(plan.blocks == 1 && one_in(2));
    plan.is_streamed = int(!is_packed);
    plan.dot_columns = 0;
  }
  plan.waiting_rows = one_of({7, 60});
  plan.table_size = plan.terms_size = plan.zeros_size = 40;
  plan.a_size = plan.b_size = plan.sums_size = 12'000;
  return plan;
}

// Reals are small integers and the odd infinity or NaN, so their sums are exact in any order.
float draw_real(int rarity) {
  return one_in(rarity) ? one_of({INFINITY, -INFINITY, NAN}) : float(between(-8, 8));
}

Element draw_element(int rarity) {
  if (is_integer) return Element(one_in(2) ? one_of({0, 127, 128, 255}) : between(0, 255));
  return Element(__builtin_bit_cast(unsigned, draw_real(rarity)) >> (32 - 8 * element_bytes));
}

// A large one takes the sum past what a float holds exactly, or makes it wrap.
Sum draw_addend() {
  if (!is_integer) return Sum(draw_real(500));
  return Sum(one_in(8) ? between(INT32_MIN, INT32_MAX) : between(-99, 99));
}

int draw_zero(int type) {
  return one_of({0, 128, 255, between(0, 255)}) - (type == type_i8 ? 128 : 0);
}

Scalars draw_scalars(const Problem& p) {
  const bool is_clamped = one_in(2);
  const int bound = p.c_type == type_i32 ? 30'000 : 100;
  return {.alpha = one_of({1.0F, -0.5F}),
          .beta = one_of({1.0F, 2.0F}),
          .low = is_clamped ? -90 : -INFINITY,
          .high = is_clamped && one_in(2) ? 70 : INFINITY,
          .a_zero = draw_zero(p.a_type),
          .b_zero = draw_zero(p.b_type),
          .c_zero = draw_zero(p.c_type),
          .least = is_clamped ? -bound : INT32_MIN,
          .greatest = is_clamped ? 2 * bound : INT32_MAX};
}

template <class Result>
bool is_right(Problem p, bool is_packed, bool is_indirect) {
  const int sources = is_indirect ? between(1, 9) : p.m;
  const int rarity = 8 * p.k * p.taps + 9;
  const auto element = [&] { return draw_element(rarity); };
  const Fenced<Element> a(lay_out(p.a, sources, p.k, !is_indirect && one_in(3), p.batch), element);
  const Fenced<Element> b(lay_out(p.b, p.k * p.taps, p.n, one_in(3), one_of({1, p.batch})),
                          element);
  const Fenced<int> offsets(p.m * p.taps, [&] { return between(-1, sources - 1); });
  const Fenced<Sum> bias(p.n, draw_addend);
  const Fenced<float> scales(p.n, [] {  // A power of two gives ties.
    const float fraction = one_in(2) ? 1 : float(between(1 << 23, 1 << 24)) / (1 << 23);
    return std::ldexp(fraction, one_of({-1, -2, -9, -12, -24, -140, 100}));
  });
  const long size = lay_out(p.c, p.m, p.n, false, p.batch);
  const Fenced<Result> got(size, [] { return Result(draw_addend()); });
  const Fenced<Result> wanted(size);
  std::copy_n(got.data(), size, wanted.data());

  const bool adds = sizeof(Result) > 1 && one_in(2);
  const Sum* biases = bias.data_if(one_in(2));
  const Scalars with = draw_scalars(p);
  const Plan plan = draw_plan(p, is_packed, is_indirect);
  const Fenced<Byte> packed(1 << 24);
  const Fenced<Byte> rooms(1 << 24);
  const Element* plain = b.data_if(!is_packed && p.k > 0);
  if (is_packed && p.k > 0) pack_weights(packed.data(), b.data(), p, plan, plan);
  multiply_in_tiles(got.data_if(!adds), got.data_if(adds), a.data_if(p.k > 0), plain, packed.data(),
                    biases, scales.data(), offsets.data_if(is_indirect), rooms.data(), p, with,
                    plan, plan, plan);
  multiply(wanted.data_if(!adds), wanted.data_if(adds), a.data(), b.data(), nullptr, biases,
           scales.data(), offsets.data_if(is_indirect), p, with);
  return std::equal(got.data(), got.data() + size, wanted.data(), [](Result x, Result y) {
    return x == y || (std::isnan(double(x)) && std::isnan(double(y)));
  });
}

}  // namespace

int main(int /*count*/, char** arguments) {
  for (long left = std::strtol(arguments[1], nullptr, 10); left > 0; --left) {
    const int form = between(0, 3);  // Half are plain.
    Problem p{.m = between(1, one_of({9, 9, 70})),
              .n = between(1, one_of({9, 40, 300})),
              .k = between(0, one_of({5, 40, 150})),
              .taps = form == 3 ? between(1, 4) : 1,
              .batch = one_of({1, 1, 1, 2})};
    p.a_type = p.b_type = element_bytes == 2 ? type_bf16 : type_f32;
    if (is_integer) {
      p.a_type = one_of({type_i8, type_u8});
      p.b_type = one_of({type_i8, type_u8});
      p.c_type = one_of({type_i8, type_u8, type_i32});
    }
    const bool writes_bytes = is_integer && p.c_type != type_i32;
    if ((writes_bytes ? is_right<Byte> : is_right<Sum>)(p, form >= 2, form == 3)) continue;
    std::printf("wrong for %d by %d by %d in form %d, with %ld cases left\n", p.m, p.n, p.k, form,
                left);
    return 1;
  }
  return 0;
}
