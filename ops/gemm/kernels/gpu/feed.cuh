// Copies an operand to shared memory, a step of K at a time and several steps ahead. Whatever is
// beyond the operand becomes zero.
#pragma once

#include "basics.cuh"
#include "task.cuh"

// The floats are read if `index` is below `end`.
template <int Width>
void copy_ahead(float* to, const float* from, int index, int end) {
#if __CUDA_ARCH__ >= 800
#define COPY(cache, bytes)                                                                  \
  asm volatile("{.reg .pred absent; setp.ge.s32 absent, %2, %3; cp.async." #cache           \
               ".shared.global [%0], [%1], " #bytes ", absent;}" ::"r"(shared_address(to)), \
               "l"(from), "r"(index), "r"(end))
  if constexpr (Width == 4) {
    COPY(cg, 16);
  } else {
    COPY(ca, 4);
  }
#else
  using Unit = Floats<Width>;
  *reinterpret_cast<Unit*>(to) = index < end ? *reinterpret_cast<const Unit*>(from) : Unit{};
#endif
}

inline void close_batch_of_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// For all of this thread's but the last `Batches`.
template <int Batches>
void wait_for_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Batches) : "memory");
#endif
}

template <int Count>
int next_of(int index) {
  return index == Count - 1 ? 0 : index + 1;
}

// How an operand lies in memory: which way it is contiguous, and how many floats one copy can take.
template <bool IsKMajor, int Width>
struct Lie {
  static constexpr bool is_k_major = IsKMajor;
  static constexpr int width = Width;
};

// A stage holds `Depth` rows of `pitch`, one for each k. If `LinePitch` is not zero, a k-major
// operand keeps its order instead, with that pitch, which lets it be copied 16 bytes at a time.
template <int Lines, int Depth, int Threads, int LinePitch = 0>
class Feed {
  // A step is `runs` contiguous runs. The threads cover `down` of them at a time, `across` to each.
  template <class L>
  struct Pattern {
    static constexpr bool transposes = L::is_k_major && LinePitch == 0;
    static constexpr int runs = L::is_k_major ? Lines : Depth;
    static constexpr int length = L::is_k_major ? Depth : Lines;
    static constexpr int run_step = transposes ? 1 : L::is_k_major ? LinePitch : Lines + 4;
    static constexpr int item_step = transposes ? Lines + 4 : 1;
    // A transposing warp takes a sector from each of four runs, and so meets every bank once.
    static constexpr int across =
        min_of(length / L::width, transposes ? max_of(8, Threads / runs) : 32);
    static constexpr int down = Threads / across;
  };

 public:
  static constexpr int pitch = Lines + 4;
  static constexpr int floats = max_of(Depth * pitch, LinePitch* Lines);

  Feed(const Operand& operand, int depth, unsigned thread)
      : stride_(in_register(operand.is_k_major() ? operand.line_stride : operand.k_stride)),
        is_k_major_(operand.is_k_major()) {
    const unsigned length = is_k_major_ ? depth : min(operand.lines, Lines);
    is_aligned_ = (reinterpret_cast<unsigned long>(operand.corner) / 4 | stride_ | length) % 4 == 0;
    with_lie([&]<class L>(L) {
      using P = Pattern<L>;
      const int run = thread / P::across;
      const int item = thread % P::across * L::width;
      from_ = operand.corner + product(run, stride_) + item;
      to_ = run < P::runs ? run * P::run_step + item * P::item_step : -1;
      lines_left_ = operand.lines - (L::is_k_major ? run : item);
      depth_left_ = depth - (L::is_k_major ? item : run);
    });
  }

  // Calls `body` with the operand's Lie, so that a loop in it need not branch on that.
  void with_lie(auto body) const {
    if (!is_k_major_) return is_aligned_ ? body(Lie<false, 4>()) : body(Lie<false, 1>());
    if constexpr (LinePitch != 0) {
      if (is_aligned_) return body(Lie<true, 4>());
    }
    body(Lie<true, 1>());
  }

  // Starts to copy the next step.
  template <class L>
  void fetch(L /*lie*/, float* stage) {
    using P = Pattern<L>;
    if (P::down > P::runs && to_ < 0) return;
    const int runs_left = L::is_k_major ? lines_left_ : depth_left_;
    const int items_left = L::is_k_major ? depth_left_ : lines_left_;
#pragma unroll
    for (int i = 0; i < P::length; i += P::across * L::width) {
      const int end = i < items_left ? runs_left : 0;
#pragma unroll
      for (int j = 0; j < P::runs; j += P::down) {
        copy_ahead<L::width>(stage + to_ + j * P::run_step + i * P::item_step,
                             from_ + product(j, stride_) + i, j, end);
      }
    }
    from_ += L::is_k_major ? Depth : product(Depth, stride_);
    depth_left_ -= Depth;
  }

  void fetch(float* stage) {
    with_lie([&](auto lie) { fetch(lie, stage); });
  }

 private:
  unsigned stride_;
  bool is_k_major_;
  bool is_aligned_;
  // Of this thread's first copy in a step. It may have none.
  const float* from_;
  int to_;
  int lines_left_;
  int depth_left_;
};
