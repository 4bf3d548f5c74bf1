// Thin and small products, whose time is that of reading the operands, or of one trip to memory.
// Nothing is staged: a thread reads its own SPAN_X and TILE_Y lines, at every so many k.
#include "finish.cuh"

constexpr int threads_x = TILE_X / SPAN_X;
constexpr int slices = THREADS / threads_x;
constexpr int pitch = TILE_X | 1;  // Odd, so that no way through the sums meets one bank twice.
constexpr int size = TILE_Y * pitch | 1;

// A line beyond the operand repeats its last, and that sum is never written.
template <int Count>
struct Lines {
  const float* at[Count];
  unsigned stride;

  Lines(const Operand& operand, int first, int step, int slice)
      : stride(in_register(operand.k_stride)) {
    const float* start = operand.corner + product(slice, stride);
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      at[i] = start + product(min(first + i * step, operand.lines - 1), operand.line_stride);
    }
  }

  // The thread's next values of k, of which those from `rest` on are zeros.
  void read(float (&values)[UNROLL][Count], int rest) {
#pragma unroll
    for (int i = 0; i < Count; ++i) {
#pragma unroll
      for (int k = 0; k < UNROLL; ++k) {
        values[k][i] = k * slices < rest ? __ldg(at[i] + product(k * slices, stride)) : 0;
      }
      at[i] += product(UNROLL * slices, stride);
    }
  }
};

__global__ void __launch_bounds__(THREADS, 2)
    multiply(Division division, const float* a, const float* b, const float* weights, float* c,
             float* c_added, const float* bias, float* partials, Scalars with) {
  __shared__ float memory[slices * size];
  if (is_spare_block()) return;
  const Task task = task_of_block(a, b != nullptr ? b : weights, division);
  const Output output{c, c_added, bias, partials, with};
  // Neighbouring threads read neighbouring elements of the longer operand.
  const int x = task.x.is_k_major() ? threadIdx.x / slices : threadIdx.x % threads_x;
  const int slice = task.x.is_k_major() ? threadIdx.x % slices : threadIdx.x / threads_x;
  Lines<SPAN_X> xs(task.x, x, threads_x, slice);
  Lines<TILE_Y> ys(task.y, 0, 1, slice);

  float columns[UNROLL][SPAN_X];
  float rows[UNROLL][TILE_Y];
  int rest = task.depth - slice;
  xs.read(columns, rest);
  ys.read(rows, rest);
  const Finisher<THREADS, 1, pitch, size, slices> finisher(task, division, output);

  float sums[SPAN_X][TILE_Y] = {};
#pragma unroll 1
  for (;;) {
#pragma unroll
    for (int k = 0; k < UNROLL; ++k) {
#pragma unroll
      for (int i = 0; i < SPAN_X; ++i) {
#pragma unroll
        for (int j = 0; j < TILE_Y; ++j) sums[i][j] = fma(columns[k][i], rows[k][j], sums[i][j]);
      }
    }
    rest -= UNROLL * slices;
    if (rest <= 0) break;
    xs.read(columns, rest);
    ys.read(rows, rest);
  }

#pragma unroll
  for (int i = 0; i < SPAN_X; ++i) {
#pragma unroll
    for (int j = 0; j < TILE_Y; ++j)
      memory[slice * size + j * pitch + x + i * threads_x] = sums[i][j];
  }
  finisher.finish(memory, output);
}
