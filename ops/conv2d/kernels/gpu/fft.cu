// Convolution by overlapping tiles, each of which is loaded, transformed, multiplied by the
// filter's spectrum, transformed back and stored by one block, with no trip to memory in between.
#include "tile_layers.cuh"

// A large filter is taken in pieces. The last in a row or a column may be smaller.
struct Pieces {
  int width, height;
  int across, count;

  Area at(const Problem& p, int index) const {
    if (count == 1) return {0, 0, height, width};  // It spares a division.
    const int top = index / across * height;
    const int left = index % across * width;
    return {top, left, min(height, p.filter_height - top), min(width, p.filter_width - left)};
  }
};

struct Workspace {
  TileTransform transform;
  TileLayers layers;
};

extern __shared__ __align__(16) unsigned char shared_bytes[];

static inline Workspace& workspace() { return *reinterpret_cast<Workspace*>(shared_bytes); }

static inline float weight_in(const float* weights, const Problem& p, Area piece, int y, int x) {
  return weight_at(weights, p.filter_width * p.filter_height,
                   (piece.top + y) * p.filter_width + piece.left + x, p.is_flipped);
}

// Pairs of points, in the order that the threads hold them.
static inline int spectrum_index(int piece, int pair) {
  return (piece * (held / 2) + pair) * threads + threadIdx.x;
}

INLINED void multiply(Point (&points)[held], float factor) {
#pragma unroll
  for (int at = 0; at < 2 * held; ++at) pixel(points, at) *= factor;
}

// One block for each piece.
__global__ __launch_bounds__(threads) void transform_filter(float4* spectra, const float* weights,
                                                            Problem p, Pieces pieces) {
  TileTransform& transform = workspace().transform;
  transform.set_up();
  const Area piece = pieces.at(p, blockIdx.x);
  const Pixels taps = piece.pixels_of_thread();
  Point points[held];
#pragma unroll
  for (int at = 0; at < 2 * held; ++at) {
    const int y = phase_of_thread() + at * phases;
    pixel(points, at) =
        (taps >> at & 1) != 0 ? weight_in(weights, p, piece, y, column_of_thread()) : 0;
  }
  transform.forward(points);
  multiply(points, 1.0F / (threads * held));
#pragma unroll
  for (int k = 0; k < held; k += 2) {
    spectra[spectrum_index(blockIdx.x, k / 2)] = {points[k].re, points[k].im, points[k + 1].re,
                                                  points[k + 1].im};
  }
}

INLINED void correlate(Point (&points)[held], const float4* spectra, int piece, Layer layer,
                       bool is_wanted) {
  TileTransform& transform = workspace().transform;
  const float scale = __uint_as_float(layer.scale_bits);
  const bool is_extreme = scale < 0x1p-10F || scale > 0x1p10F;
  if (is_extreme) multiply(points, scale);
  transform.forward(points);
#pragma unroll
  for (int k = 0; k < held; k += 2) {
    const float4 pair = spectra[spectrum_index(piece, k / 2)];
    points[k] = times<true>(points[k], {pair.x, pair.y});
    points[k + 1] = times<true>(points[k + 1], {pair.z, pair.w});
  }
  transform.inverse(points, is_wanted);
  if (is_extreme) multiply(points, __uint_as_float(layer.unscale_bits));
}

// The outputs of a layer that no transform can give. `term` is of a row, and a place in a window.
template <class Term>
INLINED void sum_without_transform(Point (&points)[held], Layer layer, Pixels settled, Area piece,
                                   const Term& term) {
  float sums[2 * held];
#pragma unroll 1
  for (float& sum : sums) sum = layer.kind == Layer::nans ? nanf("") : 0;
  if (layer.kind == Layer::infinities) {
    workspace().layers.for_each_term(
        settled, piece, [&](int at, int row, int y, int x) { sums[at] += term(row, y, x); });
  }
#pragma unroll
  for (int at = 0; at < 2 * held; ++at) pixel(points, at) = sums[at];
}

// Carries the `settled` outputs' sums from piece to piece.
INLINED void add_up(Point (&points)[held], Pixels settled, float* totals, bool is_first,
                    bool is_last) {
  if (!is_first) {
#pragma unroll
    for (int at = 0; at < 2 * held; ++at) {
      pixel(points, at) += (settled >> at & 1) != 0 ? totals[at] : 0;
    }
  }
  if (!is_last) {
#pragma unroll
    for (int at = 0; at < 2 * held; ++at) {
      if ((settled >> at & 1) != 0) totals[at] = pixel(points, at);
    }
  }
}

__global__ __launch_bounds__(threads, 512 / threads) void convolve(
    void* __restrict__ out, const void* __restrict__ image, const float4* __restrict__ spectra,
    const float* __restrict__ weights, Problem p, float fill, Pieces pieces) {
  auto& [transform, layers] = workspace();
  transform.set_up();
  const int step_x = TILE_WIDTH + 1 - pieces.width;
  const int step_y = TILE_HEIGHT + 1 - pieces.height;
  const Corner corner = corner_of(p, blockIdx.x, step_x, step_y);
  const Area outputs{corner.y, corner.x, min(step_y, p.height - corner.y),
                     min(step_x, p.width - corner.x)};
  // An offset that the compiler cannot see keeps these out of registers.
  float storage[2 * held];
  float* const totals = storage + afresh(0);

  for (int index = 0; index < pieces.count; ++index) {
    const Area piece = pieces.at(p, index);
    const Area needed{outputs.top + piece.top - p.top, outputs.left + piece.left - p.left,
                      outputs.height + piece.height - 1, outputs.width + piece.width - 1};
    Pixels pending = outputs.pixels_of_thread();
    Pixels peeled = 0;
    do {
      Point points[held];
      load_tile(points, image, p, fill, corner.plane, needed);
      if (peeled != 0) {
#pragma unroll
        for (int at = 0; at < 2 * held; ++at) {
          if ((peeled >> at & 1) != 0) pixel(points, at) = 0;
        }
      }

      const Layer layer = layers.find(points, p.filter_width * p.filter_height);
      Pixels settled;
      if (layer.kind == Layer::finite) {
        correlate(points, spectra, index, layer, pending != 0);
        settled = layers.settled_among(pending, piece);
      } else {
        __syncthreads();
        settled = layers.settled_among(pending, piece);
        sum_without_transform(points, layer, settled, piece, [&](int row, int y, int x) {
          return weight_in(weights, p, piece, y, x) *
                 pixel_at(image, p, fill, corner.plane, needed.top + row,
                          needed.left + column_of_thread() + x);
        });
      }
      pending &= ~settled;
      peeled |= layers.own_members();

      const bool is_last = index == pieces.count - 1;
      add_up(points, settled, totals, index == 0, is_last);
      if (is_last && settled != 0) store_tile(out, points, settled, p, corner);
    } while (__syncthreads_or(pending != 0));
  }
}
