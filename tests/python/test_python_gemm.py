"""burnish.ops.gemm and Gemm over NumPy."""

import inspect
import itertools
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from gemm_oracle import check_real, integer_sums, random_matrix, requantised

import burnish
from burnish._products import Options
from burnish.ops import Gemm, gemm

from .samples import misaligned

M, N, K = 9, 19, 14
DRAWS = np.random.default_rng(10)
A, B, BEFORE, BIAS = (random_matrix(DRAWS, shape) for shape in [(M, K), (K, N), (M, N), N])
BYTES = {"a": random_matrix(DRAWS, (M, K), np.uint8), "b": random_matrix(DRAWS, (K, N), np.int8)}
LAYOUTS = {
    "dense": np.copy,
    "fortran": lambda array: np.asfortranarray(array.copy()),
    "gaps": lambda array: np.pad(array, 2, constant_values=np.nan)[2:-2, 2:-2],
    "fortran with gaps": lambda array: np.pad(array.T.copy(), 1)[1:-1, 1:-1].T,
    "no unit stride": lambda array: np.repeat(array, 2, 1)[:, ::2],
    "reversed": lambda array: array[::-1].copy()[::-1],
    "big-endian": lambda array: array.astype(">f4"),
    "misaligned": misaligned,
}


@pytest.fixture(params=["gemm", "Gemm"])
def multiply(request):
    """B at each call, or packed."""
    if request.param == "gemm":
        return gemm
    return lambda a, b, out=None, **options: Gemm(b, **options)(a, out=out)


@pytest.fixture
def draws():
    return np.random.default_rng(11)


def test_by_default_it_is_the_product_and_out_is_not_read(multiply):
    check_real(multiply(A, B), A, B)
    out = np.full((M, N), np.nan, np.float32)
    assert multiply(A, B, out) is out
    check_real(out, A, B)


def test_the_epilogue_may_change_between_calls(multiply):
    for alpha, beta, clamp in [(2, 0, (-1, 1)), (-0.5, 3, (0.5, 2)), (1, 1, (-np.inf, 0))]:
        terms = {"alpha": alpha, "beta": beta, "bias": BIAS, "clamp": clamp}
        check_real(multiply(A, B, BEFORE.copy(), **terms), A, B, before=BEFORE, **terms)
    out = multiply(A, B, bias=BIAS.tolist(), activation="relu")
    check_real(out, A, B, bias=BIAS, clamp=(0, np.inf))
    check_real(multiply(A, B, clamp=[None, 0.5]), A, B, clamp=(-np.inf, 0.5))
    out = multiply(A * np.nan, B * np.inf, BEFORE.copy(), alpha=0, beta=2)
    np.testing.assert_array_equal(out, 2 * BEFORE)


def test_infinities_and_nans_reach_only_their_rows_and_columns(multiply):
    a, b = A.copy(), B.copy()
    a[1, 2], a[3, -1], b[2, 4], b[-1, -1] = np.inf, np.nan, 0, -np.inf
    check_real(multiply(a, b), a, b)


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_layouts(multiply, layout):
    check_real(multiply(layout(A), B), A, B)
    check_real(multiply(A, layout(B)), A, B)
    for terms in ({"beta": 1}, {"beta": 2, "bias": BIAS}):
        out = layout(BEFORE)
        assert multiply(layout(A), layout(B), out, **terms) is out
        check_real(out.astype(np.float32), A, B, before=BEFORE, **terms)


@pytest.mark.parametrize("name", ["fortran", "gaps", "fortran with gaps"])
def test_views_with_a_unit_stride_are_not_copied(name):
    """Only NumPy's own arrays would be."""
    a, b, out = (LAYOUTS[name](array) for array in (A, B, BEFORE))
    gemm(memoryview(a), memoryview(b), memoryview(out))
    check_real(out, A, B)


@pytest.mark.parametrize(
    ("a_shape", "b_shape"),
    [
        ((5,), (5,)),
        ((5,), (5, 3)),
        ((4, 5), (5,)),
        ((5,), (2, 5, 3)),
        ((2, 4, 5), (5,)),
        ((2, 4, 5), (5, 3)),
        ((4, 5), (2, 5, 3)),
        ((2, 3, 4, 5), (2, 3, 5, 6)),
        ((2, 1, 4, 5), (3, 5, 6)),
        ((2, 1, 2, 1, 5), (1, 3, 1, 5, 1)),
        ((1, 1), (1, 1)),
        ((4, 1), (1, 3)),
        ((0, 5), (5, 3)),
        ((4, 5), (5, 0)),
        ((2, 4, 0), (0, 3)),
        ((0, 4, 5), (1, 5, 3)),
    ],
    ids=str,
)
def test_shapes_are_those_of_matmul(multiply, draws, a_shape, b_shape):
    a, b = random_matrix(draws, a_shape), random_matrix(draws, b_shape)
    check_real(multiply(a, b), a, b)


def scattered(draws, values):
    """The same values, with the axes in any order in memory, and perhaps with gaps."""
    order = draws.permutation(values.ndim)
    room = np.full([values.shape[axis] + draws.integers(2) for axis in order], np.nan, np.float32)
    view = room.transpose(np.argsort(order))[(*map(slice, values.shape), ...)]
    view[...] = values
    return view


def test_random_layouts_of_batches(multiply, draws):
    for _ in range(120):
        *batch, m, n, k = draws.integers(1, 4, draws.integers(3, 7))
        a, b = (
            random_matrix(draws, [*(draws.choice([1, size, size]) for size in batch), *sides])
            for sides in ((m, k), (k, n))
        )
        out = scattered(draws, np.zeros_like(a @ b))
        multiply(scattered(draws, a), scattered(draws, b), out)
        check_real(out, a, b)
        assert np.isfinite(out.base).sum() == out.size


def test_the_stride_of_an_axis_of_one_does_not_count(multiply):
    out = np.empty((1, N), np.float32)[::-1]
    check_real(multiply(A[:1][::-1], B, out), A[:1], B)


def test_an_output_that_is_also_an_input(draws):
    a, b = random_matrix(draws, (2, 2, 6, 6))
    for source in (0, 1):
        arrays = [a.copy(), b.copy()]
        check_real(gemm(*arrays, arrays[source], beta=1), a, b, beta=1, before=(a, b)[source])
    with pytest.raises(burnish.InputError, match="'out' overlaps 'b'"):
        gemm(a, memoryview(b), memoryview(b))


def test_bfloat16(multiply):
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    a, b = A.astype(bfloat16), B.astype(bfloat16)
    check_real(multiply(a, np.asfortranarray(b), bias=BIAS), a, b, bias=BIAS)


@pytest.mark.parametrize("types", itertools.product([np.int8, np.uint8], repeat=2), ids=str)
def test_integers_are_exact_at_extreme_zero_points(multiply, draws, types):
    a, b = random_matrix(draws, (M, 70), types[0]), random_matrix(draws, (70, N), types[1])
    ends = [(np.iinfo(each).min, np.iinfo(each).max) for each in types]
    a[0], a[1], b[:, 0], b[:, 1] = *ends[0], *ends[1]
    bias = draws.integers(-9999, 9999, N, np.int32)
    for a_zero, b_zero in itertools.product(*ends):
        terms = {"a_zero": a_zero, "b_zero": b_zero, "bias": bias}
        sums = integer_sums(a, b, **terms)
        np.testing.assert_array_equal(multiply(a, b, **terms), sums, strict=True)
        out = multiply(a, b, sums.copy(), beta=1, activation="relu", **terms)
        np.testing.assert_array_equal(out, np.maximum(2 * sums, 0))
        out = multiply(a, b, scale=1e-4, out_zero=a_zero, **terms)
        np.testing.assert_array_equal(out, requantised(sums, 1e-4, a_zero, a.dtype), strict=True)


@pytest.mark.parametrize("dtype", [np.int8, np.uint8])
def test_requantising_for_each_column(multiply, draws, dtype):
    sums = integer_sums(**BYTES, a_zero=128)
    for options, clamp in [
        ({}, (-999, 999)),
        ({"activation": "relu"}, (30, 999)),
        ({"clamp": (10, 90)}, (10, 90)),
    ]:
        scale = draws.uniform(1e-3, 1e-2, N)
        want = requantised(sums, scale, 30, dtype, clamp)
        terms = BYTES | {"a_zero": 128, "out_zero": 30} | options
        out = multiply(scale=scale, dtype=dtype, **terms)
        np.testing.assert_array_equal(out, want, strict=True)
        out = multiply(scale=scale.astype("f4"), out=np.empty((M, N), dtype, "F"), **terms)
        np.testing.assert_array_equal(out, want)


def test_scales_are_copied_from_any_layout(multiply):
    scale = np.linspace(1e-3, 1e-2, N, dtype=np.float32)
    for awkward in (scale.astype(">f4"), misaligned(scale)):
        np.testing.assert_array_equal(multiply(**BYTES, scale=awkward), gemm(**BYTES, scale=scale))


def test_ties_go_to_even_and_near_ties_do_not(multiply):
    a, one = np.arange(-5, 6, 2, dtype=np.int8)[:, None], np.ones((1, 1), np.int8)
    assert multiply(a, one, scale=0.5).ravel().tolist() == [-2, -2, 0, 0, 2, 2]
    # As an f32, each of these sums would be the tie.
    out = multiply(a[2:4], one, bias=[5 << 26], scale=2.0**-27)
    assert out.ravel().tolist() == [2, 3]
    assert multiply(a, one, scale=1e30).ravel().tolist() == [-128] * 3 + [127] * 3


def test_changed_contents_are_seen_and_a_gemm_owns_its_copy():
    b, bias = B.copy(), BIAS.copy()
    op, source = Gemm(b, bias=bias, alpha=2), weakref.ref(b)
    for _ in range(2):
        b *= -2
        bias += 1
        check_real(gemm(A, b, bias=bias), A, b, bias=bias)
        check_real(op(A), A, B, alpha=2, bias=BIAS)
    del b
    assert source() is None
    assert f"(14, 19): {op.pick}, {op.match}" in repr(op)
    check_real(pickle.loads(pickle.dumps(op))(A), A, B, alpha=2, bias=BIAS)


def test_a_pickled_gemm_has_the_clamp_that_it_was_made_with():
    clamp = [-1, 1]
    op = Gemm(B, clamp=clamp)
    clamp[1] = 0
    check_real(pickle.loads(pickle.dumps(op))(A), A, B, clamp=(-1, 1))


def test_many_heights_take_bounded_memory_and_repeat_their_results(draws):
    a, b = random_matrix(draws, (20, 2048)), random_matrix(draws, (2048, 1024))
    op = Gemm(b)
    first = [op(a[:rows]) for rows in range(1, 21)]
    assert b.nbytes <= op.owned_bytes <= 64 * 2**20 + 5 * b.nbytes
    for rows in (1, 20):
        np.testing.assert_array_equal(op(a[:rows]), first[rows - 1])
    check_real(first[-1], a, b)


def test_more_shapes_than_are_kept(draws):
    a = random_matrix(draws, (300, K))
    for rows in [*range(1, 301), 1]:
        check_real(gemm(a[:rows], B), a[:rows], B)


def test_threads_share_it(draws):
    a, b = random_matrix(draws, (200, 120)), random_matrix(draws, (120, 100))
    op = Gemm(b)

    def work(index):
        rows = a[: 200 - index % 3]
        check_real(op(rows), rows, b)
        check_real(gemm(rows, b, alpha=index + 1, threads=index % 3), rows, b, alpha=index + 1)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(24)))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"a": A.astype(np.float64)}, r"'a' holds f64.*astype\('float32'\)"),
        ({"b": B.astype(np.float16)}, "'b' holds f16"),
        ({"b": BYTES["b"]}, "only int8 and uint8 may be mixed"),
        ({"a": None}, "'a' must be an array"),
        ({"a": A[0, 0, ...]}, "each needs an axis"),
        ({"a": A[:, 1:]}, r"\(9, 13\) and 'b' has \(14, 19\)"),
        ({"a": np.stack([A] * 2), "b": np.stack([B] * 3)}, "do not broadcast"),
        ({"out": BEFORE[1:]}, r"'out' has the shape \(8, 19\)"),
        ({"out": BEFORE.astype(np.float64)}, "must hold float32"),
        ({"out": np.broadcast_to(BIAS, (M, N))}, "'out' is read-only"),
        ({"beta": 1}, "pass out="),
        ({"alpha": "2"}, "'alpha' must be a real number"),
        ({"alpha": np.inf}, "alpha is inf"),
        ({"bias": BIAS[1:]}, r"'bias' has the shape \(18,\)"),
        ({"bias": BIAS.astype(np.float64)}, "'bias' holds f64"),
        ({"activation": "gelu"}, "activation must be 'relu'"),
        ({"activation": "relu", "clamp": (0, 6)}, "not both"),
        ({"clamp": 6}, r"clamp must be \(low, high\)"),
        ({"clamp": (6, 0)}, "the bounds of clamp are 6 and 0"),
        ({"scale": 0.5}, "scale is for int8"),
        ({"dtype": np.float64}, "dtype must be"),
        ({"threads": -1}, "threads must be"),
        ({"bundle": "absent.bundle"}, "absent.bundle"),
        (BYTES | {"dtype": "int8"}, "with a scale"),
        (BYTES | {"scale": 1, "dtype": "int32"}, "since there is a scale"),
        (BYTES | {"scale": [1, 2]}, "the length of scale is 2"),
        (BYTES | {"scale": []}, "the length of scale is 0"),
        (BYTES | {"scale": -1.0}, r"scale\[0\] is -1"),
        (BYTES | {"scale": 1, "out_zero": -1}, "out_zero is -1"),
        (BYTES | {"a_zero": 0.5}, "a_zero must be a whole number"),
        (BYTES | {"b_zero": 200}, "b_zero is 200"),
        (BYTES | {"bias": [0.5] * N}, "'bias' holds i32"),
    ],
)
def test_refusals(multiply, arguments, message):
    with pytest.raises(burnish.InputError, match=message):
        multiply(**{"a": A, "b": B} | arguments)


@pytest.mark.parametrize(
    ("b", "options", "message"),
    [
        (np.float32(1), {}, "at least one axis"),
        (B, {"bias": BIAS[1:]}, "'bias' has the shape"),
        (B, {"alpha": np.nan}, "alpha is nan"),
        (B, {"a_zero": 5}, "a_zero is 5"),
        (BYTES["b"], {"scale": [1, 2]}, "the length of scale is 2"),
        (BYTES["b"], {"scale": 1, "dtype": "uint8", "out_zero": -1}, "out_zero is -1"),
    ],
)
def test_a_gemm_is_checked_when_it_is_made(b, options, message):
    with pytest.raises(burnish.InputError, match=message):
        Gemm(b, **options)


def test_that_check_packs_nothing_and_leaves_the_types_open():
    op = Gemm(BYTES["b"], a_zero=200, scale=1e-3, out_zero=-5)
    assert (op.pick, op.owned_bytes) == (None, 0)
    want = requantised(integer_sums(**BYTES, a_zero=200), 1e-3, -5, np.int8)
    np.testing.assert_array_equal(op(BYTES["a"], np.empty((M, N), np.int8)), want)


def test_it_is_called_as_a_python_function_is():
    keywords = list(inspect.signature(gemm).parameters)[3:]
    assert set(keywords) == {"bias", "stream", *Options.__annotations__}
    check_real(gemm(b=B, a=A, **dict.fromkeys(keywords)), A, B)
    assert pickle.loads(pickle.dumps(gemm)) is gemm
    for mistake in (
        lambda: gemm(A, B, None, None),
        lambda: gemm(A, B, b=B),
        lambda: gemm(A, B, relu=True),
        lambda: Gemm(B, relu=True),
        lambda: Gemm(B)(A, alpha=2),
    ):
        with pytest.raises(TypeError):
            mistake()
    with pytest.raises((burnish.InputError, burnish.NoEntry), match="absent"):
        gemm(A, B, pin="absent")
