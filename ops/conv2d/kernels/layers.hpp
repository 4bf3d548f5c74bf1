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
  enum Kind {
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

constexpr Layer layer_under(unsigned greatest) {
  constexpr unsigned octave = 1U << 23;
  constexpr unsigned depth = 5 * octave;  // The bound in docs/conv2d.md rests on this.
  if (greatest > infinite_magnitude) return {Layer::nans, infinite_magnitude + 1, 0, 0};
  if (greatest == infinite_magnitude) return {Layer::infinities, infinite_magnitude, 0, 0};
  if (greatest == 0) return {Layer::zeros, 0, 0, 0};
  const unsigned exponent = greatest < octave ? 1 : greatest >= 253 * octave ? 253 : greatest >> 23;
  return {Layer::finite, greatest >= depth + octave ? greatest - depth : greatest / 64 + 1,
          (254 - exponent) * octave, exponent * octave};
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
