"""burnish.ops.conv_nhwc and ConvNhwc over NumPy."""

import pickle

import numpy as np
import pytest
from gemm_oracle import check_real, integer_sums, random_matrix, requantised, windows_of

import burnish
from burnish.ops import ConvNhwc, conv_nhwc

DRAWS = np.random.default_rng(12)
IMAGE, WEIGHTS = random_matrix(DRAWS, (2, 8, 12, 3)), random_matrix(DRAWS, (3, 2, 3, 5))


def check(out, image, weights, terms=None, **window):
    windows = windows_of(image, weights.shape[:2], **window)
    check_real(out, windows, weights.reshape(-1, weights.shape[3]), **terms or {})


@pytest.mark.parametrize(
    ("taps", "window"),
    [
        ((3, 3), {}),
        ((1, 1), {}),
        ((1, 1), {"stride": (2, 2)}),
        ((1, 1), {"padding": ((0, 1), (0, 0))}),
        ((4, 4), {"stride": (4, 4)}),
        ((3, 4), {"stride": (1, 2), "padding": ((1, 1), (2, 3))}),
        ((2, 12), {"stride": (2, 5)}),
        ((8, 12), {}),
        ((2, 2), {"dilation": (3, 2), "padding": ((7, 0), (0, 6))}),
    ],
    ids=str,
)
def test_windows(taps, window):
    weights = random_matrix(np.random.default_rng(13), (*taps, 3, 5))
    check(conv_nhwc(IMAGE, weights, **window), IMAGE, weights, **window)
    check(ConvNhwc(weights, **window)(IMAGE[1]), IMAGE[1], weights, **window)


def test_random_windows():
    draws = np.random.default_rng(14)
    for _ in range(150):
        taps, stride, dilation = draws.choice([1, 1, 2, 2, 3, 4], (3, 2)).tolist()
        padding = draws.choice([0, 0, 1, 2], (2, 2))
        reach = (np.array(taps) - 1) * dilation + 1
        sides = np.maximum(draws.choice([1, 2, 4, 6], 2), reach - padding.sum(1))
        image = random_matrix(draws, (2, *sides, 3))[..., : draws.integers(2, 4)]
        weights = random_matrix(draws, (*taps, image.shape[-1], 2))
        window = {"stride": stride, "padding": padding.tolist(), "dilation": dilation}
        check(conv_nhwc(image, weights, **window), image, weights, **window)


def test_ways_to_give_the_padding():
    for given, stride, padding in [
        ("valid", 1, ((0, 0), (0, 0))),
        ("same", 1, ((1, 1), (0, 1))),
        ("same", 2, ((0, 1), (0, 0))),
        (2, 1, ((2, 2), (2, 2))),
        ((1, 2), 3, ((1, 1), (2, 2))),
    ]:
        out = conv_nhwc(IMAGE, WEIGHTS, stride=stride, padding=given)
        check(out, IMAGE, WEIGHTS, stride=(stride, stride), padding=padding)


def test_the_epilogue_and_views():
    before = random_matrix(np.random.default_rng(15), (2, 6, 11, 9))
    terms = {"alpha": 2, "beta": 1, "bias": before[0, 0, 0, :5], "clamp": (-1, 2)}
    outputs_first = np.moveaxis(np.moveaxis(WEIGHTS, 3, 0).copy(), 0, 3)
    for image, weights in [(IMAGE, outputs_first), map(np.asfortranarray, (IMAGE, WEIGHTS))]:
        out = before.copy()
        conv_nhwc(image, weights, out[..., 2:7], **terms)
        check(out[..., 2:7], IMAGE, WEIGHTS, terms | {"before": before[..., 2:7]})
        np.testing.assert_array_equal(out[..., 7:], before[..., 7:])
    image, square = IMAGE.copy(), WEIGHTS[..., :3]
    conv_nhwc(image, square, image, padding="same")
    check(image, IMAGE, square, padding=((1, 1), (0, 1)))


def test_integers_are_padded_with_the_zero_point():
    draws = np.random.default_rng(16)
    image = random_matrix(draws, IMAGE.shape, np.uint8)
    weights = random_matrix(draws, WEIGHTS.shape, np.int8)
    terms = {"a_zero": 200, "b_zero": -7, "bias": draws.integers(-999, 999, 5, np.int32)}
    windows = windows_of(image, (3, 2), padding=((1, 1), (1, 1)), fill=200)
    sums, scale = integer_sums(windows, weights.reshape(-1, 5), **terms), draws.uniform(0, 0.01, 5)
    np.testing.assert_array_equal(conv_nhwc(image, weights, padding=1, **terms), sums, strict=True)
    out = ConvNhwc(weights, padding=1, scale=scale, out_zero=99, activation="relu", **terms)(image)
    np.testing.assert_array_equal(out, requantised(sums, scale, 99, np.uint8, (99, 255)))


def test_bfloat16():
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    image, weights = IMAGE.astype(bfloat16), WEIGHTS.astype(bfloat16)
    check(conv_nhwc(image, weights), image, weights)


def test_changed_weights_are_seen_and_a_layer_owns_its_copy():
    weights = WEIGHTS.copy()
    op = ConvNhwc(weights, stride=(2, 1))
    for _ in range(2):
        weights *= -2
        check(conv_nhwc(IMAGE, weights), IMAGE, weights)
        check(op(IMAGE), IMAGE, WEIGHTS, stride=(2, 1))
        op = pickle.loads(pickle.dumps(op))


@pytest.mark.parametrize("kind", [list, np.array])
def test_a_window_may_be_lists_or_arrays_and_a_layer_owns_its_copy(kind):
    window = {"stride": (1, 2), "dilation": (2, 1), "padding": ((0, 1), (2, 0))}
    given = {name: kind(np.array(value).tolist()) for name, value in window.items()}
    check(conv_nhwc(IMAGE, WEIGHTS, **given), IMAGE, WEIGHTS, **window)
    op = ConvNhwc(WEIGHTS, **given)
    given["stride"][0] = given["dilation"][0] = given["padding"][0][0] = 3
    check(pickle.loads(pickle.dumps(op))(IMAGE), IMAGE, WEIGHTS, **window)


def test_a_layer_is_checked_when_it_is_made():
    with pytest.raises(burnish.InputError, match=r"'weights' has the shape \(3, 5\)"):
        ConvNhwc(WEIGHTS[0, 0])
    with pytest.raises(burnish.InputError, match="'bias' has the shape"):
        ConvNhwc(WEIGHTS, padding=2, bias=[1, 2])


def test_empty_arrays():
    assert conv_nhwc(IMAGE[:0], WEIGHTS).shape == (0, 6, 11, 5)
    assert conv_nhwc(IMAGE[:, :0], WEIGHTS, padding="same").shape == (2, 0, 12, 5)
    assert conv_nhwc(IMAGE, WEIGHTS[..., :0]).shape == (2, 6, 11, 0)
    assert np.all(conv_nhwc(IMAGE[..., :0], WEIGHTS[:, :, :0], bias=[7] * 5) == 7)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"image": IMAGE[0, 0]}, "'image' must have 3 or 4 axes"),
        ({"image": IMAGE.astype(np.float64)}, "'image' holds f64"),
        ({"image": memoryview(IMAGE[:, :, 1:])}, "evenly spaced"),
        ({"weights": WEIGHTS[:, :, 1:]}, r"must have \(filter height, filter width, 3, output"),
        ({"out": IMAGE.copy()}, r"the result has \(2, 6, 11, 5\)"),
        ({"stride": 0}, "stride must be whole, from 1"),
        ({"dilation": (1, 2, 3)}, "dilation must be one value or two"),
        ({"dilation": 4}, "filter_height is 3, which spans 9"),
        ({"padding": "full"}, "padding must be"),
        ({"padding": 0.5}, "padding must be whole"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(burnish.InputError, match=message):
        conv_nhwc(**{"image": IMAGE, "weights": WEIGHTS} | arguments)
