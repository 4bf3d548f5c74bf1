"""What gemm and conv_nhwc should give, from NumPy's float64 and Python's exact fractions."""

from fractions import Fraction

import numpy as np


def random_matrix(draws, shape, dtype=np.float32):
    if np.issubdtype(dtype, np.integer):
        limits = np.iinfo(dtype)
        return draws.integers(limits.min, limits.max, shape, dtype, endpoint=True)
    return draws.uniform(-1, 1, shape).astype(dtype)


def check_real(got, a, b, *, alpha=1, beta=0, before=0, bias=0, clamp=(-np.inf, np.inf)):
    """Within what any order of f32 sums could lose. Infinities and NaNs must be the same."""
    a, b = np.asarray(a, np.float64), np.asarray(b, np.float64)
    with np.errstate(invalid="ignore"):
        added = beta * np.asarray(before, np.float64)
        want = np.clip(alpha * (a @ b) + added + bias, *clamp)
        size = abs(alpha) * (abs(a) @ abs(b)) + abs(added) + np.abs(bias)
    assert (got.dtype, got.shape) == (np.float32, want.shape)
    is_finite = np.isfinite(want)
    np.testing.assert_array_equal(got[~is_finite], want[~is_finite])
    bound = (a.shape[-1] + 8) * 2.0**-23 * np.nan_to_num(size, nan=0, posinf=0)
    assert np.all(abs(got[is_finite] - want[is_finite]) <= bound[is_finite])


def integer_sums(a, b, a_zero=0, b_zero=0, bias=0):
    return ((a.astype(np.int64) - a_zero) @ (b.astype(np.int64) - b_zero) + bias).astype(np.int32)


def requantised(sums, scale, zero, dtype, clamp=(-np.inf, np.inf)):
    nearest_even = np.frompyfunc(lambda total, by: round(total * Fraction(by)), 2, 1)
    values = nearest_even(sums.astype(object), np.asarray(scale, np.float32).astype(object)) + zero
    limits = np.iinfo(dtype)
    return np.clip(np.clip(values, *clamp), limits.min, limits.max).astype(dtype)


def windows_of(image, taps, stride=(1, 1), padding=((0, 0), (0, 0)), dilation=(1, 1), fill=0):
    """The im2col copy: each output pixel's window, in the order of the weights."""
    padded = np.pad(image, [(0, 0)] * (image.ndim - 3) + [*padding, (0, 0)], constant_values=fill)
    reach = [(count - 1) * step + 1 for count, step in zip(taps, dilation, strict=True)]
    windows = np.lib.stride_tricks.sliding_window_view(padded, reach, (-3, -2))
    windows = windows[..., :: stride[0], :: stride[1], :, :: dilation[0], :: dilation[1]]
    return np.moveaxis(windows, -3, -1).reshape(*windows.shape[:-3], -1)
