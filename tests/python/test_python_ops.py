"""burnish.ops over NumPy. tests/command has the kernels, and the C interface beneath."""

import pickle
import shutil
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conv2d_oracle import BORDERS, Answer, random_filter, random_image

import burnish
from burnish.ops import Conv2d, conv2d

from .samples import misaligned, run_python

DRAWS = np.random.default_rng(3)
IMAGE, TAPS = random_image(DRAWS, (20, 30)), random_filter(DRAWS, 3, 4)
BATCH = random_image(DRAWS, (4, 6, 20, 30))


def test_by_default_it_is_a_valid_correlation():
    out = conv2d(np.array([[1, 2, 4, 8]], np.float32), [[1, 10]])
    assert (type(out), out.dtype, out.tolist()) == (np.ndarray, np.float32, [[21, 42, 84]])
    out = np.empty((18, 27), np.float32)
    assert conv2d(IMAGE, TAPS, out) is out
    Answer(IMAGE, TAPS).check(out)


@pytest.mark.parametrize("border", BORDERS[1:])
@pytest.mark.parametrize("flip", [False, True])
def test_borders_and_flips(border, flip):
    answer = Answer(IMAGE, TAPS, border, 5, flip)
    answer.check(conv2d(IMAGE, TAPS, border=border, fill=5, flip=flip))
    answer.check(Conv2d(TAPS, mode="same", border=border, fill=5, flip=flip)(IMAGE))


def test_the_output_has_the_type_of_out_or_dtype_or_the_image():
    image = random_image(DRAWS, (20, 30), np.uint8)
    for source, options, dtype in [
        (image, {}, np.uint8),
        (image, {"dtype": np.float32}, np.float32),
        (image, {"out": np.empty((20, 30), np.float32)}, np.float32),
        (IMAGE, {"dtype": "uint8"}, np.uint8),
        (IMAGE, {"dtype": image.dtype, "out": image.copy()}, np.uint8),
    ]:
        out = conv2d(source, TAPS, mode="same", **options)
        assert out.dtype == dtype
        Answer(source, TAPS, "constant").check(out)


VIEWS = {
    "three axes": lambda a: a[1],
    "four axes": lambda a: a,
    "cropped": lambda a: a[1:, 1:4, 2:-3, 5:-1],
    "every other row and plane": lambda a: a[::2, ::2, ::2],
    "channels outermost": lambda a: a.swapaxes(0, 1),
    "one row": lambda a: a[:, :, 3:4],
    "one column": lambda a: a[..., 3:4],
}
COPIED = {
    "Fortran order": np.asfortranarray,
    "reversed": lambda a: a[::-1, :, ::-1, ::-1],
    "every other column": lambda a: a[..., ::2],
    "rows outermost": lambda a: a.swapaxes(1, 2),
    "misaligned": misaligned,
    "big-endian": lambda a: a.astype(">f4"),
}


@pytest.mark.parametrize("layout", VIEWS | COPIED)
def test_any_layout_of_image_and_out(layout):
    arrange = (VIEWS | COPIED)[layout]
    image, room = arrange(BATCH), np.zeros_like(BATCH)
    answer, out = Answer(image, TAPS, "wrap"), arrange(room)
    answer.check(conv2d(image, TAPS, border="wrap"))
    assert conv2d(image, TAPS, out, border="wrap") is out
    answer.check(out)
    out[...] = 0
    assert not room.any()


@pytest.mark.parametrize("layout", VIEWS)
def test_a_view_is_not_copied(layout):
    large = np.zeros((4, 6, 200, 200), np.float32)
    image, out = VIEWS[layout](large), VIEWS[layout](large.copy())
    conv2d(image, TAPS, out, mode="same")
    tracemalloc.start()
    conv2d(image, TAPS, out, mode="same")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < image.nbytes / 4


def test_in_place_and_broadcast():
    image = IMAGE.copy()
    assert conv2d(image, TAPS, image, mode="same") is image
    Answer(IMAGE, TAPS, "constant").check(image)
    repeated = np.broadcast_to(IMAGE[0], (2, 20, 30))
    Answer(repeated, TAPS).check(conv2d(repeated, TAPS))


def test_empty_images():
    for shape, result in [((0, 9), (0, 6)), ((0, 5, 5), (0, 3, 2)), ((2, 0, 5, 5), (2, 0, 3, 2))]:
        assert conv2d(np.zeros(shape, np.float32), TAPS).shape == result


def test_weights_of_any_kind():
    whole = np.arange(12).reshape(3, 4)
    for weights in [
        whole,
        whole.tolist(),
        whole > 5,
        whole.astype(np.float16),
        whole.astype(">f4"),
        (whole / 7)[::-1],
        TAPS.T,
        misaligned(TAPS),
    ]:
        Answer(IMAGE, weights).check(conv2d(IMAGE, weights))
        Answer(IMAGE, weights).check(Conv2d(weights)(IMAGE))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_weights_that_change_at_the_same_address(dtype):
    weights, image = np.ones((9, 9), dtype), random_image(DRAWS, (100, 100))
    op = Conv2d(weights)
    for is_separable in (False, False, True, True, False):
        weights[...] = random_filter(DRAWS, 9, 9, is_separable)
        Answer(image, weights).check(conv2d(image, weights))
    kept, weights[8, 8] = weights.copy(), np.nan
    for _ in range(2):
        with pytest.raises(burnish.InputError, match=r"weights\[8\]\[8\] is nan"):
            conv2d(image, weights)
    Answer(image, kept).check(conv2d(image, kept))
    Answer(image, np.ones((9, 9))).check(op(image))


def test_a_prepared_operator_serves_any_shape_and_shows_its_pick():
    op = Conv2d(TAPS)
    assert (op.pick, op.match, op.is_separated) == (None, None, False)
    for width in [*range(4, 44), 4]:  # More than it keeps.
        image = random_image(DRAWS, (5, width))
        Answer(image, TAPS).check(op(image))
    assert op.match in ("exact", "predicted", "fallback")
    assert op.pick in repr(op)
    Answer(image, TAPS).check(conv2d(image, TAPS, pin=op.pick, threads=1))


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"image": IMAGE.astype(np.float64)}, r"'image' holds f64.*astype\('float32'\)"),
        ({"image": IMAGE.astype(np.int16).T}, "'image' holds i16"),
        ({"image": IMAGE[0]}, "'image' must have 2 to 4 axes"),
        ({"image": BATCH[None]}, "'image' must have 2 to 4 axes"),
        ({"image": None}, "'image'"),
        ({"image": IMAGE.tolist()}, "'image' is a list"),
        ({"image": np.ma.array(IMAGE.T)}, "'image' is masked"),
        ({"image": IMAGE[:2]}, "must fit the image"),
        ({"image": memoryview(IMAGE.T)}, "pass a contiguous array"),
        ({"weights": [1, 2]}, "'weights' must have 2 axes"),
        ({"weights": [[1, 2], [3]]}, "'weights' is not an array"),
        ({"weights": [[1j]]}, "'weights' must hold real numbers"),
        ({"weights": None}, "'weights'"),
        ({"weights": [[]]}, "filter_width is 0"),
        ({"weights": np.ones((257, 1)), "mode": "same"}, "filter_height is 257"),
        ({"weights": [[1e39]]}, "must be finite"),
        ({"out": IMAGE.copy()}, r"'out' has the shape \(20, 30\), and the result has \(18, 27\)"),
        ({"out": np.empty((18, 27))}, "'out' holds f64"),
        ({"out": read_only(np.empty((18, 27), np.float32))}, "'out' is read-only"),
        ({"out": np.empty((18, 27), bool)}, "'out' is read-only.*booleans"),
        ({"out": np.empty((18, 27), np.float32), "dtype": "uint8"}, "dtype asks for u8"),
        ({"dtype": np.float64}, "dtype must be float32 or uint8"),
        ({"mode": "full"}, "mode must be"),
        ({"border": "mirror"}, "border must be one of"),
        ({"mode": "valid", "border": "wrap"}, "needs mode='same'"),
        ({"mode": "same", "fill": np.inf}, "fill is inf"),
        ({"threads": -1}, "threads must be"),
        ({"stream": "main"}, "stream must be"),
        ({"bundle": "absent.bundle"}, "absent.bundle"),
    ],
)
def test_a_mistake_is_refused_by_name(changes, words):
    with pytest.raises(burnish.InputError, match=words):
        conv2d(**{"image": IMAGE, "weights": TAPS} | changes)


def test_a_prepared_operator_refuses_its_mistakes_at_once():
    for weights, options in [([[np.nan]], {}), (np.ones((1, 300)), {}), (TAPS, {"fill": np.nan})]:
        with pytest.raises(burnish.InputError):
            Conv2d(weights, **options)


def test_an_operator_can_be_pickled():
    op = pickle.loads(pickle.dumps(Conv2d(TAPS, border="constant", fill=np.array(2.0), flip=True)))
    Answer(IMAGE, TAPS, "constant", 2, flip=True).check(op(IMAGE))


def test_a_fill_that_would_be_ignored_is_refused():
    with pytest.raises(burnish.InputError, match="constant border"):
        conv2d(IMAGE, TAPS, fill=3)


def test_a_bundle_of_the_users_serves_where_it_can(cpu_bundle):
    recipe = burnish.Recipe.load("conv2d").kernel(
        "mine",
        source="reference.cpp",
        entry="convolve",
        arguments=["out", "image", "weights", "problem", "fill", "separable"],
        constraints=["filter == 4", "filter_height <= 4"],
        cost={"macs": "pixels * taps"},
    )
    height, width = np.subtract(IMAGE.shape, TAPS.shape).tolist()
    shape = {"width": width + 1, "height": height + 1, "filter": 4, "filter_height": len(TAPS)}
    burnish.tune(recipe, kernels="mine", device="cpu", dimensions=shape)
    burnish.bundle(recipe, "mine.bundle", calibrate=0, manifest="mine.json")
    burnish.bundle(recipe, "gone.bundle", from_manifests="mine.json")
    opened = burnish.Bundle("gone.bundle")
    open("gone.bundle", "w").close()
    for bundle, weights, is_mine in [
        ("mine.bundle", TAPS, True),
        (opened, TAPS, True),
        (opened, TAPS.T, False),
        (cpu_bundle, TAPS, False),
    ]:
        op = Conv2d(weights, bundle=bundle)
        Answer(IMAGE, weights).check(op(IMAGE))
        assert (op.pick == "mine") == is_mine
    Answer(IMAGE, TAPS).check(conv2d(IMAGE, TAPS, bundle="mine.bundle", pin="mine"))
    # The reference is far slower than ours, so it serves only where it was measured.
    op = Conv2d(TAPS, bundle=opened)
    op(np.tile(IMAGE, (8, 8)))
    assert op.pick != "mine"
    shutil.copy("gone.bundle", "mine.bundle")
    with pytest.raises(burnish.InputError, match="bundle"):
        conv2d(IMAGE, TAPS, bundle="mine.bundle")


def test_threads_with_one_shape_and_their_own_weights():
    image = random_image(DRAWS, (200, 300))
    filters = [random_filter(DRAWS, 7, 7, is_separable=at % 2) for at in range(4)]
    answers, shared = [Answer(image, taps) for taps in filters], Conv2d(filters[0])

    def work(at):
        answers[at % 4].check(conv2d(image, filters[at % 4]))
        answers[0].check(shared(image))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(40)))


def test_a_program_can_fork_and_end_while_threads_use_it():
    script = """
import burnish, numpy as np, os, signal, threading
image, taps = np.ones((700, 700), "f4"), np.eye(7, dtype="f4")
def is_right(): return np.allclose(burnish.ops.conv2d(image, taps, threads=2), 7)
def spin():
    while True: is_right()
threading.Thread(target=spin, daemon=True).start()
for _ in range(3):
    assert is_right()
    if os.fork() == 0:
        signal.alarm(20)
        os._exit(0 if is_right() else 1)
    assert os.wait()[1] == 0
"""
    run_python("-c", script)


def test_it_honours_omp_num_threads(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    script = """
import burnish, numpy as np, os
before = len(os.listdir("/proc/self/task"))
burnish.ops.conv2d(np.ones((1000, 1000), "f4"), np.eye(7))
assert len(os.listdir("/proc/self/task")) == before
"""
    run_python("-c", script)
