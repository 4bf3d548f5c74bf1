"""The built-in conv2d through its C interface: requests, layouts, weights and refusals."""

import ctypes as c
from concurrent.futures import ThreadPoolExecutor

import application as app
import numpy as np
import operators
import pytest
from application import host_for, refusal
from conv2d_oracle import Answer, random_filter, random_image
from operators import Conv2d, candidates, output_size, request_for
from project import CPU

BOX = np.ones((3, 3), np.float32)


@pytest.fixture
def host(conv2d_device):
    return host_for(conv2d_device)


@pytest.fixture
def cpu():
    return host_for(CPU)


@pytest.fixture
def draws():
    return np.random.default_rng(2)


def gaussian(size):
    bell = np.exp(-(np.linspace(-3, 3, size) ** 2))
    return np.outer(bell, bell) / bell.sum() ** 2


def changed(weights, at, value):
    weights = np.array(weights, np.float32)
    weights[at] = value
    return weights


@pytest.mark.parametrize(
    ("weights", "is_separable"),
    [
        (gaussian(31), True),
        (gaussian(256), True),
        (1e30 * gaussian(9), True),
        (np.outer([1, 2, 1], [-1, 0, 1]), True),
        (np.outer([0, -3, 0, 1], [0, 5]), True),
        ([[1, -7, 3]], True),
        ([[1], [-7], [3]], True),
        (changed(gaussian(9), (4, 3), gaussian(9)[4, 3] * (1 + 1e-4)), False),
        (changed(np.outer([1, 2, 1], [-1, 0, 1]), (0, 1), 1e-20), False),
        (changed(np.outer([1, 1e-10], [1, 1e-10]), (1, 1), 0), False),
        (changed(np.outer([1, 1e-10], [1, 1e-10]), (1, 1), -1e-20), False),
        (np.full((3, 3), 3e38), False),
        (np.eye(3), False),
        (np.zeros((3, 3)), False),
    ],
)
def test_which_filters_are_separable(cpu, weights, is_separable):
    taps = np.array(weights, np.float32)
    unexamined, examined = (
        candidates(request_for(cpu, (300, 300), taps, weights_are_on_device=on)) for on in (1, 0)
    )
    assert (len(examined) > len(unexamined)) == is_separable


def test_weights_may_become_separable_and_stop(host, draws):
    image = random_image(draws, (300, 300))
    op = Conv2d(host, image.shape, random_filter(draws, 15, 15))
    for is_separable, are_on_device in [(True, False), (False, False), (True, False), (True, True)]:
        taps = random_filter(draws, 15, 15, is_separable)
        op.set_weights(taps, are_on_device)
        Answer(image, taps).check(op.run(image))
        if not is_separable or are_on_device:
            assert not op.is_separated
    bad = changed(taps, (1, 2), np.inf)
    assert "weights[1][2] is inf" in refusal(app.INVALID_ARGUMENT, op.set_weights, bad)
    Answer(image, taps).check(op.run(image))


def test_a_large_separable_filter_is_separated(cpu):
    assert Conv2d(cpu, (1000, 1000), gaussian(15).astype(np.float32)).is_separated


def test_new_weights_leave_earlier_runs_alone(host, draws):
    image, taps = random_image(draws, (200, 300)), random_filter(draws, 9, 9)
    op = Conv2d(host, image.shape, taps, border="wrap")
    source, outs = host.upload(image), [host.upload(image) for _ in range(4)]
    answers = []
    for out in outs:
        answers.append(Answer(image, taps, "wrap"))
        op.launch(source, out)
        taps[:] = random_filter(draws, 9, 9)
        op.set_weights(taps)
    for answer, out in zip(answers, outs, strict=True):
        answer.check(host.download(out, image))


def test_bytes_round_to_even_and_saturate(host):
    image = np.array([[0.5, 1.5, 2.5, 254.5, 255.5, -0.5, -9, 1e30, np.inf, np.nan]], np.float32)
    op = Conv2d(host, image.shape, np.ones((1, 1), np.float32), out_type=1)
    assert op.run(image).tolist() == [[0, 2, 2, 254, 255, 0, 0, 255, 255, 0]]


@pytest.mark.parametrize(
    ("image_strides", "out_strides", "is_even"),
    [
        ((100, 300), (80, 240), True),
        ((200, 100), (160, 80), True),  # Channels outermost.
        ((100, 307), (80, 240), False),
        ((100, 300), (160, 80), False),
        ((78, 234), (80, 240), False),  # No gap after a plane's last row.
    ],
)
def test_channels_and_a_batch_with_strides_of_their_own(
    host, draws, image_strides, out_strides, is_even
):
    def planes(room, strides):
        return np.ndarray((2, 3, 8, 8), np.float32, room, 0, 4 * np.array([*strides[::-1], 10, 1]))

    fields = {"image_pitch": 10, "out_pitch": 10, "border": "replicate"}
    for side, strides in {"image": image_strides, "out": out_strides}.items():
        fields[f"{side}_channel_stride"], fields[f"{side}_batch_stride"] = strides
    room, taps = random_image(draws, 700), random_filter(draws, 3, 3)
    if host.backend == app.OpenCl.backend and not is_even:
        message = refusal(app.INVALID_ARGUMENT, Conv2d, host, (2, 3, 8, 8), taps, **fields)
        assert "evenly spaced" in message
        return
    op = Conv2d(host, (2, 3, 8, 8), taps, **fields)
    out = op.run(room, np.zeros_like(room)).copy()
    Answer(planes(room, image_strides), taps, "replicate").check(planes(out, out_strides))
    planes(out, out_strides)[...] = 0
    assert not out.any()
    handle = host.upload(np.zeros(1400, np.float32))
    later = handle if host.backend == app.OpenCl.backend else handle + 4 * 400
    assert "'out' overlaps 'image'" in refusal(app.INVALID_ARGUMENT, op.launch, handle, later)


@pytest.mark.parametrize(
    ("shape", "size"),
    [((0, 9), (0, 7)), ((2, 0), (0, 0)), ((0, 5, 5), (3, 3)), ((0, 2, 5, 5), (3, 3))],
)
def test_an_empty_image_does_nothing(cpu, shape, size):
    assert output_size(request_for(cpu, shape, BOX)) == size
    op = Conv2d(cpu, shape, BOX)
    op.set_weights(BOX)
    op.launch(None, None)
    assert "empty" in refusal(app.NO_ENTRY, lambda: op.pick)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"filter_width": 257}, "filter_width is 257, and must be 1 to 256"),
        ({"filter_height": 0}, "filter_height is 0"),
        ({"width": 2}, "the filter must fit the image"),
        ({"height": -1}, "height is -1"),
        ({"width": 2**40}, "width is 1099511627776"),
        ({"rank": 5}, "rank is 5"),
        ({"channels": 3}, "channels is 3, and the rank leaves it out"),
        ({"rank": 3, "channels": 1, "batch": 2}, "batch is 2"),
        ({"image_pitch": 9}, "image_pitch is 9, which is shorter than a row of 10"),
        ({"out_pitch": 7}, "out_pitch is 7, which is shorter than a row of 8"),
        ({"out_pitch": -8}, "out_pitch is -8"),
        ({"rank": 3, "channels": 2, "out_channel_stride": 63}, "out_channel_stride is 63"),
        ({"rank": 4, "channels": 2, "batch": 2, "image_batch_stride": 150}, "image_batch_stride"),
        ({"image_pitch": 2**62}, "image_pitch is 4611686018427387904, and 10 times that is more"),
        ({"rank": 4, "channels": 5 * 10**8, "batch": 5 * 10**8}, "more than memory can hold"),
        ({"border": 6}, "border has the unknown value 6"),
        ({"image_type": 2}, "image_type is i8, and must be f32 or u8"),
        ({"out_type": -1}, "out_type has the unknown value"),
        ({"backend": 9}, "backend has the unknown value 9"),
        ({"fill": np.nan}, "fill is nan"),
        ({"fill": 1e39}, "fill is 1e+39"),
        ({"weights": None}, "weights is null"),
        ({"threads": -1}, "threads"),
    ],
)
def test_a_bad_request_is_refused_by_field(cpu, capfd, fields, words):
    assert words in refusal(app.INVALID_ARGUMENT, Conv2d, cpu, (10, 10), BOX, **fields)
    assert capfd.readouterr() == ("", "")


def test_other_refusals(cpu):
    assert "weights[2][0] is nan" in refusal(
        app.INVALID_ARGUMENT, Conv2d, cpu, (9, 9), changed(BOX, (2, 0), np.nan)
    )
    assert "unknown candidate 'x'" in refusal(app.NO_ENTRY, Conv2d, cpu, (9, 9), BOX, pin=b"x")
    assert "in libburnish_ops" in refusal(app.ABI_MISMATCH, Conv2d, cpu, (9, 9), BOX, struct_size=8)
    op, handle = Conv2d(cpu, (9, 9), BOX), cpu.upload(np.zeros(999, np.float32))
    for image, out, words in [
        (None, handle, "'image' is null"),
        (handle, None, "'out' is null"),
        (handle + 1, handle + 2000, "'image' is at"),
    ]:
        assert words in refusal(app.INVALID_ARGUMENT, op.launch, image, out)
    request = c.byref(request_for(cpu, (9, 9), BOX))
    for name, *arguments in [
        ("prepare", None, c.byref(app.Pointer())),
        ("prepare", request, None),
        ("output_size", request, None, None),
        ("explain", request, None, None),
        ("pick", op.handle, None),
        ("set_weights", op.handle, None, 0),
        ("set_queue", None, None),
        ("run", None, None, None),
    ]:
        assert "is null" in refusal(app.INVALID_ARGUMENT, operators.call, name, *arguments)


def test_another_queue(host, draws):
    image, taps = random_image(draws, (40, 50)), random_filter(draws, 5, 5, is_separable=True)
    op = Conv2d(host, image.shape, random_filter(draws, 5, 5), queue=host.make_queue())
    operators.call("set_queue", op.handle, host.queue)
    op.set_weights(taps)
    Answer(image, taps).check(op.run(image))


def test_threads_with_an_operator_each(cpu, draws):
    image, taps = random_image(draws, (90, 100)), random_filter(draws, 7, 7)
    with ThreadPoolExecutor(4) as pool:
        for out in pool.map(lambda _: Conv2d(cpu, image.shape, taps).run(image), range(8)):
            Answer(image, taps).check(out)
