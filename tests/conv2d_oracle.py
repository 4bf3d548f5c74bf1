"""What conv2d may answer, in float64. It shares nothing with the recipe or its reference."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

# Each of ours, as np.pad calls it.
PAD_MODES = {
    "constant": "constant",
    "replicate": "edge",
    "reflect": "symmetric",
    "reflect101": "reflect",
    "wrap": "wrap",
}
BORDERS = ["valid", *PAD_MODES]


def random_filter(draws, height, width, is_separable=False):
    """Its magnitudes add up to just under 1, and most are positive."""
    if is_separable:
        weights = np.outer(draws.uniform(-0.3, 1, height), draws.uniform(-0.3, 1, width))
    else:
        weights = draws.uniform(-0.3, 1, (height, width))
    return (0.99 * weights / np.abs(weights).sum()).astype(np.float32)


def random_image(draws, shape, dtype=np.float32):
    """Reals reach past both ends of a byte."""
    low, high = (0, 256) if dtype == np.uint8 else (-400, 800)
    return draws.uniform(low, high, shape).astype(dtype)


def with_border(image, filter_shape, border, fill):
    if border == "valid":
        return image
    margins = [(0, 0)] * (image.ndim - 2) + [(size // 2, (size - 1) // 2) for size in filter_shape]
    if border == "constant":
        return np.pad(image, margins, constant_values=np.float32(fill))
    # Through indices, an axis at a time: np.pad of one pixel with "reflect" is a special case.
    axes = [
        np.pad(np.arange(n), m, PAD_MODES[border])
        for n, m in zip(image.shape, margins, strict=True)
    ]
    return image[np.ix_(*axes)]


def correlated(image, weights):
    """Of finite values, as a product with a banded matrix for each row of the filter."""
    rows, columns = np.array(image.shape[-2:]) - weights.shape + 1
    image, band = image.astype(np.float64), np.zeros((image.shape[-1], columns))
    places = np.arange(columns)
    total = 0
    for down, row in enumerate(weights):
        band[places + np.arange(len(row))[:, None], places] = row[:, None]
        total = total + image[..., down : down + rows, :] @ band
    return total


def greatest_in_windows(values, filter_shape):
    for axis, size in zip((-2, -1), filter_shape, strict=True):
        values = sliding_window_view(values, size, axis).max(-1)
    return values


class Answer:
    """Each output's value, and the bound on its error that docs/ops.md states."""

    def __init__(self, image, weights, border="valid", fill=0, flip=False):
        weights = np.asarray(weights, np.float32).astype(np.float64)
        weights = weights[::-1, ::-1] if flip else weights
        image = with_border(np.asarray(image).astype(np.float64), weights.shape, border, fill)
        finite = np.where(np.isfinite(image), image, 0)
        self.value = correlated(finite, weights)
        greatest = greatest_in_windows(np.abs(finite), weights.shape)
        self.bound = (256 + weights.size) * 2.0**-24 * np.abs(weights).sum() * greatest
        if not np.isfinite(image).all():
            self.add_what_is_not_finite(image, weights)

    def add_what_is_not_finite(self, image, weights):
        def meets(pixels, taps):
            return correlated(pixels, taps) > 0

        high, low = image == np.inf, image == -np.inf
        rises = meets(high, weights > 0) | meets(low, weights < 0)
        falls = meets(high, weights < 0) | meets(low, weights > 0)
        is_nan = greatest_in_windows(np.isnan(image), weights.shape) | (rises & falls)
        self.value[rises], self.value[falls] = np.inf, -np.inf
        self.value[is_nan | meets(high | low, weights == 0)] = np.nan

    def check(self, got, context=""):
        got = np.asarray(got)
        assert got.shape == self.value.shape, context
        low, high = self.value - self.bound, self.value + self.bound
        if got.dtype == np.uint8:
            low, high = (np.rint(np.nan_to_num(end).clip(0, 255)) for end in (low, high))
        is_right = (low <= got) & (got <= high) | (np.isnan(low) & np.isnan(got))
        if not is_right.all():
            at = tuple(np.argwhere(~is_right)[0].tolist())
            raise AssertionError(
                f"{context}: {(~is_right).sum()} of {got.size} are wrong; "
                f"{at} is {got[at]}, not {self.value[at]} within {self.bound[at]}"
            )
