"""Every candidate of the built-in conv2d bundle, pinned, against the stated bound."""

import functools
import itertools

import numpy as np
import pytest
from application import host_for
from conv2d_oracle import BORDERS, Answer, random_filter, random_image
from operators import TYPES, Conv2d, candidates, request_for

# Heights and widths. Kernels may be specialised for any small square.
SQUARES = [(side, side) for side in [*range(1, 18), 19, 21, 25, 31, 32, 33, 50, 63, 64, 129]]
OBLONGS = [(1, 2), (1, 9), (9, 1), (2, 7), (6, 3), (40, 17), (3, 256), (256, 2), (256, 256)]
# What explain says of a candidate that is for another device.
ELSEWHERE = (b" lacks", b"it was checked on", b"it is code for")


def shape_for(taps):
    """Some windows are clear of any one pixel, and no side is a round number."""
    return taps.shape[0] + 46, taps.shape[1] + 82


@functools.cache
def filters():
    draws = np.random.default_rng(0)
    sizes = sorted(SQUARES + OBLONGS, key=np.prod)
    return [random_filter(draws, *size, kind) for size in sizes for kind in (False, True)]


def usable(host, shape, taps, **fields):
    offered = candidates(request_for(host, shape, taps, **fields))
    return sorted({name for name, exclusion in offered if exclusion is None})


@functools.cache
def filters_of_candidates(host):
    """From the smallest. They are separable only where it takes no others."""
    served = {}
    for general, separable in zip(filters()[::2], filters()[1::2], strict=True):
        names = usable(host, shape_for(general), general)
        for name in usable(host, shape_for(separable), separable):
            served.setdefault(name, []).append(general if name in names else separable)
    return served


@pytest.fixture
def host(conv2d_device):
    return host_for(conv2d_device)


@pytest.fixture
def draws():
    return np.random.default_rng(1)


def middle_filters(host):
    """For each candidate, one that is small enough to try in many ways."""
    for name, served in filters_of_candidates(host).items():
        modest = [taps for taps in served if taps.size <= 33 * 33] or served[:1]
        yield name, modest[len(modest) * 2 // 3]


def large_filters(host):
    for name, served in filters_of_candidates(host).items():
        for taps in [taps for taps in served if 33 * 33 < taps.size <= 64 * 64][-1:]:
            yield name, taps


def by_filter(pairs):
    """So that candidates share an answer."""
    groups = {}
    for name, taps in pairs:
        groups.setdefault(id(taps), (taps, []))[1].append(name)
    return groups.values()


def test_these_tests_reach_every_candidate(host):
    offered = candidates(request_for(host, (64, 64), np.ones((3, 3), np.float32)))
    here = {name for name, why in offered if not any(words in (why or b"") for words in ELSEWHERE)}
    assert here == set(filters_of_candidates(host))


def test_every_size_of_filter(host, draws):
    for taps, border in zip(filters(), itertools.cycle(BORDERS[:5]), strict=False):
        image = random_image(draws, shape_for(taps))
        answer = Answer(image, taps, border)
        assert usable(host, image.shape, taps, border=border)
        for name, served in filters_of_candidates(host).items():
            if any(each is taps for each in served):
                op = Conv2d(host, image.shape, taps, border=border, pin=name)
                answer.check(op.run(image), (name, taps.shape, border))


def test_every_border_flip_and_type(host, draws):
    types = itertools.cycle([(0, 0), (1, 1), (0, 1), (1, 0), (0, 0)])
    for name, taps in middle_filters(host):
        for border, flip in itertools.product(BORDERS, (False, True)):
            image_type, out_type = next(types)
            options = {"border": border, "flip": flip, "fill": -37.5}
            image = random_image(draws, (2, *shape_for(taps)), TYPES[image_type])
            op = Conv2d(
                host,
                image.shape,
                taps,
                image_type=image_type,
                out_type=out_type,
                pin=name,
                **options,
            )
            Answer(image, taps, **options).check(op.run(image), (name, options, image.dtype))


def test_images_smaller_than_the_filter(host, draws):
    shapes = itertools.cycle([(1, 1), (2, 3), (1, 40), (37, 1), (3, 2), (2, 2)])
    for (name, taps), border in itertools.product(middle_filters(host), BORDERS[1:]):
        image = random_image(draws, next(shapes))
        op = Conv2d(host, image.shape, taps, border=border, fill=3, pin=name)
        Answer(image, taps, border, 3).check(op.run(image), (name, border, image.shape))


@pytest.mark.parametrize("kind", range(2))
def test_gaps_are_neither_used_nor_touched(host, draws, kind):
    for name, taps in middle_filters(host):
        height, width = shape_for(taps)
        room = np.full((2, 3, height + 2, width + 3), 255 if kind else np.nan, TYPES[kind])
        image = room[..., :height, :width]
        image[...] = random_image(draws, image.shape, TYPES[kind])
        out = np.full((2, 3, height + 1, width + 5), 77, TYPES[kind])
        strides = {"image_pitch": width + 3, "image_channel_stride": room[0, 0].size}
        strides |= {"out_pitch": width + 5, "out_channel_stride": out[0, 0].size}
        fields = {"border": "reflect", "image_type": kind, "out_type": kind, "pin": name}
        out = Conv2d(host, image.shape, taps, **strides, **fields).run(room, out).copy()
        Answer(image, taps, "reflect").check(out[..., :height, :width], name)
        out[..., :height, :width] = 77
        assert (out == 77).all(), name


def hostile_images(draws, shape):
    height, width = shape
    for outlier in (np.nan, np.inf, -np.inf, 1e30, 1e4):
        image = draws.uniform(-1, 1, shape)
        image[draws.integers(20), draws.integers(30)] = outlier
        image[height - 1, width - 1] = -outlier
        yield f"outlier {outlier}", image
    image = draws.uniform(-1, 1, shape)
    image[5:9, 20:50], image[7, 60] = np.inf, -np.inf
    yield "many infinities", image
    for magnitude in (3e38, 1e-38):
        yield f"magnitude {magnitude}", magnitude * draws.choice([-1, 0.75, 1, 1], shape)
    image = np.zeros(shape)
    image[:9, :], image[:, -11:] = 1000, -1
    yield "zeros", image
    exponents = np.linspace(-14, 14, height)[:, None] + np.linspace(-14, 14, width)
    yield "a slope of magnitudes", draws.uniform(-1, 1, shape) * 10**exponents
    yield "scattered magnitudes", draws.uniform(-1, 1, shape) * 10 ** draws.normal(0, 5, shape)


@pytest.mark.parametrize(
    ("chosen", "more"),
    [(middle_filters, (100, 200)), (large_filters, (0, 0))],
    ids=["middle", "large"],
)
def test_a_pixel_reaches_only_its_own_windows(host, draws, chosen, more):
    for taps, names in by_filter(chosen(host)):
        shape = np.add(shape_for(taps), more)
        ops = [
            Conv2d(host, shape, taps, border="constant", out_type=kind, pin=name)
            for name, kind in itertools.product(names, range(2))
        ]
        for what, values in hostile_images(draws, shape):
            image = values.astype(np.float32)
            answer = Answer(image, taps, "constant")
            for op in ops:
                answer.check(op.run(image), (op.pick, taps.shape, what, op.out_type))


def test_dark_bytes_stay_dark_under_great_weights(host, draws):
    for name, taps in large_filters(host):
        image = np.zeros(np.add(shape_for(taps), taps.shape), np.uint8)
        image[:, :30] = 255
        great = taps * np.float32(2**22)
        op = Conv2d(host, image.shape, great, image_type=1, out_type=1, pin=name)
        Answer(image, great).check(op.run(image), name)


def test_a_huge_fill_reaches_only_the_edges(host, draws):
    for name, taps in middle_filters(host):
        image = random_image(draws, np.add(shape_for(taps), taps.shape))
        op = Conv2d(host, image.shape, taps, border="constant", fill=1e30, pin=name)
        Answer(image, taps, "constant", 1e30).check(op.run(image), name)


def test_new_weights_from_the_host_and_the_device(host, draws):
    for name, taps in middle_filters(host):
        image = random_image(draws, shape_for(taps))
        op = Conv2d(host, image.shape, taps, pin=name)
        for factor, are_on_device in [(-2, False), (0.5, not op.is_separated)]:
            changed = factor * taps[::-1].copy()
            op.set_weights(changed, are_on_device)
            answer = Answer(image, changed)
            changed[:] = np.nan
            answer.check(op.run(image), (name, are_on_device))
