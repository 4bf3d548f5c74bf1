// Keeps a pixel from spoiling outputs whose window does not hold it. It is C++ and CUDA.
//
// A transform spreads its rounding errors, and any NaN, over the whole tile. So a tile is taken in
// layers, from its greatest magnitude down. A layer settles each output whose window holds one of
// its pixels, which is great enough to make those errors small. No other output needs these pixels,
// so they become zeros for the next layer. Most tiles have one layer.
#pragma once

// Magnitudes are a float's bits without the sign. They order as numbers do, with NaN at the top.
constexpr unsigned magnitude_bits = 0x7fffffff;
constexpr unsigned infinite_magnitude = 0x7f800000;

struct Layer {
  enum Kind : unsigned char {
    zeros,       // Every output that is left is zero.
    finite,      // It takes a transform.
    infinities,  // Its outputs are summed one by one, since their signs depend on the weights.
    nans,
  };
  Kind kind;
  unsigned least;         // The least magnitude in it.
  unsigned scale_bits;    // A power of two that keeps a transform from overflow and underflow,
  unsigned unscale_bits;  // and its inverse.
};

// The bound on errors that docs/ops.md states grows with the filter's taps, and so may a layer's
// depth.
constexpr Layer layer_under(unsigned greatest, int taps) {
  if (greatest > infinite_magnitude) return {Layer::nans, infinite_magnitude + 1, 0, 0};
  if (greatest == infinite_magnitude) return {Layer::infinities, infinite_magnitude, 0, 0};
  if (greatest == 0) return {Layer::zeros, 0, 0, 0};

  constexpr unsigned octave = 1U << 23;
  const unsigned depth = 4 + (taps >= 512 ? 1 : 0) + (taps >= 1536 ? 1 : 0);  // In octaves.
  const unsigned exponent = greatest < octave ? 1 : greatest / octave;
  const unsigned significand = greatest - (exponent - 1) * octave;
  const unsigned least =
      exponent > depth ? greatest - depth * octave : (significand >> (depth + 1 - exponent)) + 1;
  const unsigned scale = exponent < 253 ? exponent : 253;
  return {Layer::finite, least, (254 - scale) * octave, scale * octave};
}

// Sets each bit that has a set one among the `reach` from itself upwards.
template <class Bits>
constexpr Bits reached_within(Bits bits, int reach) {
  for (int done = 1; done < reach;) {
    const int step = done < reach - done ? done : reach - done;
    bits = bits | (bits >> step);
    done += step;
  }
  return bits;
}
