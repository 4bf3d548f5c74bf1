"""The built-in gemm and conv_nhwc through their C interface: layouts, weights and refusals."""

import ctypes as c
import itertools
from concurrent.futures import ThreadPoolExecutor

import application as app
import numpy as np
import products
import pytest
from application import INVALID_ARGUMENT, NO_ENTRY, Pointer, host_for, refusal
from gemm_oracle import check_real, integer_sums, random_matrix, requantised, windows_of
from products import BF16, CLAMP, I8, I32, RELU, U8, ConvNhwc, Gemm, epilogue
from project import CPU

M, N, K = 13, 21, 17
DRAWS = np.random.default_rng(5)
A, B, BEFORE, BIAS = (random_matrix(DRAWS, shape) for shape in [(M, K), (K, N), (M, N), N])
BYTES = {"a_type": U8, "b_type": I8}
GAP = 77


@pytest.fixture
def host(gemm_device):
    return host_for(gemm_device)


@pytest.fixture
def cpu():
    return host_for(CPU)


def nans(*shape):
    return np.full(shape, np.nan, np.float32)


def with_gaps(matrices, rows, columns, fill=np.nan):
    return np.pad(matrices, [(0, 0), (0, rows), (0, columns)], constant_values=fill)


def test_by_default_it_is_the_product_and_c_is_not_read(host):
    op = Gemm(host, M, N, K)
    check_real(op.run(A, B, None, nans(M, N)), A, B)
    assert (op.pick, None) in products.gemm_candidates(host, m=M, n=N, k=K)
    check_real(Gemm(host, M, N, K, epilogue=epilogue()).run(A, B, None, nans(M, N)), A, B)


@pytest.mark.parametrize("is_packed", [False, True], ids=["plain", "packed"])
def test_transposes_pitches_and_batches(host, is_packed):
    draws = np.random.default_rng(6)
    for transpose_a, transpose_b, one_b in itertools.product([0, 1], repeat=3):
        a, b = random_matrix(draws, (3, M, K)), random_matrix(draws, (1 if one_b else 3, K, N))
        stored = {
            "a": with_gaps(a.swapaxes(1, 2) if transpose_a else a, 1, 3),
            "b": with_gaps(b.swapaxes(1, 2) if transpose_b else b, 2, 1),
            "c": with_gaps(nans(3, M, N), 1, 2, GAP),
        }
        fields = {"transpose_a": transpose_a, "transpose_b": transpose_b, "one_b": one_b}
        for name, array in stored.items():
            fields |= {f"{name}_pitch": array.shape[2], f"{name}_batch_stride": array[0].size}
        if is_packed:
            weights = np.ascontiguousarray(stored["b"])
            fields["weights"], stored["b"] = weights.ctypes.data, None
        op = Gemm(host, M, N, K, rank=3, batch=3, **fields)
        out = op.run(stored["a"], stored["b"], None, stored["c"])
        check_real(out[:, :M, :N], a, b)
        assert np.all(out[:, M:] == GAP)
        assert np.all(out[:, :, N:] == GAP)


@pytest.mark.parametrize("is_packed", [False, True], ids=["plain", "packed"])
def test_batches_that_take_several_launches(host, is_packed):
    """Heads lie side by side in each row."""
    draws = np.random.default_rng(7)
    a, b = random_matrix(draws, (M, 3, K)), random_matrix(draws, (K, 3, N))
    fields = {"rank": 3, "batch": 3, "weights": b.ctypes.data if is_packed else None}
    fields |= {"a_pitch": 3 * K, "b_pitch": 3 * N, "c_pitch": 3 * N}
    fields |= {"a_batch_stride": K, "b_batch_stride": N, "c_batch_stride": N}
    if isinstance(host, app.OpenCl):
        assert "one launch" in refusal(INVALID_ARGUMENT, Gemm, host, M, N, K, **fields)
        return
    for one_a in (0, 1):
        op = Gemm(host, M, N, K, one_a=one_a, **fields)
        out = op.run(a, None if is_packed else b, None, nans(M, 3, N))
        check_real(out.swapaxes(0, 1), a[:, 0] if one_a else a.swapaxes(0, 1), b.swapaxes(0, 1))


@pytest.mark.parametrize("stride", ["a_batch_stride", "c_batch_stride"])
def test_rows_too_far_apart_for_a_pitch_stay_a_batch(host, stride):
    assert Gemm(host, 1, N, K, rank=3, batch=2, one_b=1, **{stride: 2**31}).pick


def test_the_epilogue_and_changing_it(host):
    op = Gemm(host, M, N, K, epilogue=epilogue(0.5, beta=-2, has_bias=1, activation=RELU))
    terms = {"before": BEFORE, "bias": BIAS}
    check_real(op.run(A, B, BIAS, BEFORE), A, B, alpha=0.5, beta=-2, clamp=(0, np.inf), **terms)
    op.call("set_epilogue", epilogue(beta=1, has_bias=1, activation=CLAMP, low=-1e300, high=0.25))
    for name, fields in [
        ("alpha", {"alpha": 0, "beta": 1, "has_bias": 1}),
        ("beta", {"has_bias": 1}),
        ("has_bias", {"beta": 1}),
    ]:
        message = refusal(INVALID_ARGUMENT, op.call, "set_epilogue", epilogue(**fields))
        assert message.startswith(f"{name} was not 0")
    check_real(op.run(A, B, BIAS, BEFORE), A, B, beta=1, clamp=(-np.inf, 0.25), **terms)


@pytest.mark.parametrize(("alpha", "k"), [(0, K), (1, 0)])
def test_without_a_product_a_and_b_are_not_read(host, alpha, k):
    op = Gemm(host, M, N, k, epilogue=epilogue(alpha, beta=2, has_bias=1))
    check_real(op.run(None, None, BIAS, BEFORE), A, B, alpha=0, beta=2, before=BEFORE, bias=BIAS)
    poison = nans(K, N)
    op = Gemm(host, M, N, k, epilogue=epilogue(alpha), weights=poison.ctypes.data)
    assert not op.run(nans(M, K), None, None, nans(M, N)).any()


def test_an_empty_output_takes_no_buffers(cpu):
    for op in (Gemm(cpu, 0, N, K), Gemm(cpu, M, 0, K), Gemm(cpu, M, N, K, rank=3)):
        op.launch(None, None, None, None)
        assert op.owned_bytes == 0
        assert "empty" in refusal(NO_ENTRY, lambda op=op: op.pick)


def test_it_owns_its_weights_and_can_replace_them(host):
    weights = B.copy()
    fixed = Gemm(host, M, N, K, weights=weights.ctypes.data)
    op = Gemm(host, M, N, K, weights=host.upload(B), weights_are_on_device=1, will_set_weights=1)
    weights *= -1
    for each in (fixed, op):
        check_real(each.run(A, None, None, nans(M, N)), A, B)
        assert each.owned_bytes >= B.nbytes
    for values, handle, place in [
        (weights, weights.ctypes.data, 0),
        (2 * B, host.upload(2 * B), 1),
        (3 * B, host.upload(3 * B), 2),
    ]:
        op.call("set_weights", Pointer(handle), place)
        check_real(op.run(A, None, None, nans(M, N)), A, values)
    assert "will_set_weights" in refusal(INVALID_ARGUMENT, fixed.call, "set_weights", None, 0)
    assert "weights is null" in refusal(INVALID_ARGUMENT, op.call, "set_weights", None, 0)


def test_on_another_queue(host, monkeypatch):
    op = Gemm(host, M, N, K, weights=B.ctypes.data)
    monkeypatch.setattr(host, "queue", host.make_queue())
    op.call("set_queue", host.queue)
    check_real(op.run(A, None, None, nans(M, N)), A, B)


def test_bf16(cpu):
    a, b = ((array.view(np.uint32) >> 16).astype(np.uint16) for array in (A, B))
    exact = [(array.astype(np.uint32) << 16).view(np.float32) for array in (a, b)]
    check_real(Gemm(cpu, M, N, K, a_type=BF16, b_type=BF16).run(a, b, None, nans(M, N)), *exact)


def test_requantising_copies_its_scales(cpu):
    draws = np.random.default_rng(8)
    a, b = random_matrix(draws, (M, K), np.uint8), random_matrix(draws, (K, N), np.int8)
    scales = draws.uniform(1e-3, 4e-3, N)
    fields = epilogue(scales=scales, a_zero=120, b_zero=-3, c_zero=-20, activation=RELU)
    op = Gemm(cpu, M, N, K, **BYTES, c_type=I8, epilogue=fields)
    fields.contents.scales[0] = 1
    want = requantised(integer_sums(a, b, 120, -3), scales, -20, np.int8, (-20, 127))
    np.testing.assert_array_equal(op.run(a, b, None, np.zeros((M, N), np.int8)), want)


@pytest.mark.parametrize("backend", [1, 2])
def test_narrow_types_are_for_the_cpu(cpu, backend):
    for types in ({"a_type": BF16, "b_type": BF16}, BYTES | {"c_type": I32}):
        assert "only on the CPU" in refusal(NO_ENTRY, Gemm, cpu, M, N, K, backend=backend, **types)


def test_operators_in_several_threads(cpu):
    def work(rows):
        op = Gemm(cpu, rows, N, K, weights=B.ctypes.data)
        for _ in range(5):
            check_real(op.run(A[:rows], None, None, nans(rows, N)), A[:rows], B)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(1, 9)))


WIDE, NARROW = BYTES | {"c_type": I32}, BYTES | {"c_type": U8}
BATCH = {"rank": 3, "batch": 2}
HUGE = dict.fromkeys("mnk", 2_000_000_000)


@pytest.mark.parametrize(
    ("fields", "terms", "start"),
    [
        ({"m": -1}, {}, "m is -1"),
        ({"k": 2**31}, {}, "k is 2147483648"),
        ({"batch": 2}, {}, "batch is 2, and the rank"),
        ({"rank": 4}, {}, "rank is 4"),
        ({"a_pitch": K - 1}, {}, "a_pitch is 16"),
        ({"b_pitch": K - 1, "transpose_b": 1}, {}, "b_pitch is 16"),
        ({"c_pitch": 2**62}, {}, "c_pitch is 4611686018427387904"),
        (HUGE, {}, "c_pitch is 2000000000"),
        (BATCH | {"a_batch_stride": -1}, {}, "a_batch_stride is -1"),
        (BATCH | {"b_batch_stride": 2**63 - 1}, {}, "b_batch_stride is 9"),
        (BATCH | {"c_batch_stride": M * N - 1}, {}, "c_batch_stride is 272"),
        (BATCH | {"c_batch_stride": N, "c_pitch": 2 * N - 1}, {}, "c_pitch is 41"),
        ({"a_type": 9}, {}, "a_type has the unknown value 9"),
        ({"a_type": I32}, {}, "a_type is i32"),
        ({"b_type": BF16}, {}, "b_type is bf16, and must be f32"),
        ({"a_type": I8}, {}, "b_type is f32"),
        ({"c_type": U8}, {}, "c_type is u8"),
        (BYTES, {}, "c_type is f32"),
        ({"backend": 3}, {}, "backend has"),
        ({"will_set_weights": 1}, {}, "weights is null"),
        ({}, {"alpha": np.nan}, "alpha is nan"),
        ({}, {"beta": np.inf}, "beta is inf"),
        ({}, {"activation": 3}, "activation has"),
        ({}, {"high": 6}, "low and high"),
        ({}, {"activation": CLAMP}, "low and high"),
        ({}, {"activation": CLAMP, "low": 1}, "low and high"),
        ({}, {"activation": CLAMP, "high": np.nan}, "low and high"),
        ({}, {"a_zero": 1}, "a_zero is 1"),
        (WIDE, {"activation": CLAMP, "high": 0.5}, "low and high"),
        (WIDE, {"alpha": 2}, "alpha is 2"),
        (WIDE, {"beta": 2}, "beta is 2"),
        (WIDE, {"a_zero": -1}, "a_zero is -1"),
        (WIDE, {"b_zero": 128}, "b_zero is 128"),
        (WIDE, {"c_zero": 1}, "c_zero is 1"),
        (WIDE, {"scales": [1]}, "an output of i32 takes no scales"),
        (NARROW, {}, "scale_count is 0"),
        (NARROW, {"scale_count": 1}, "scales is null"),
        (NARROW, {"scales": [1], "beta": 1}, "beta is 1"),
        (NARROW, {"scales": [1], "c_zero": 256}, "c_zero is 256"),
        (NARROW, {"scales": [1, 1]}, "scale_count is 2"),
        (NARROW, {"scales": [0]}, "scales[0] is 0"),
        (NARROW, {"scales": [1] * (N - 1) + [np.inf]}, "scales[20] is inf"),
    ],
)
def test_a_mistake_is_refused_by_name(cpu, fields, terms, start):
    request = {"m": M, "n": N, "k": K, "epilogue": epilogue(**terms)} | fields
    assert refusal(INVALID_ARGUMENT, Gemm, cpu, **request).startswith(start)


def test_mistakes_in_a_run(cpu):
    a, b, out = (cpu.upload(np.zeros(4 * M * N, np.float32)) for _ in range(3))
    plain, packed = Gemm(cpu, M, N, K), Gemm(cpu, M, N, K, weights=b)
    biased = Gemm(cpu, M, N, K, epilogue=epilogue(beta=1, has_bias=1))
    several = Gemm(cpu, M, N, K, **BATCH, one_a=1)
    for op, buffers, part in [
        (plain, (None, b, None, out), "a is null"),
        (plain, (a, None, None, out), "b is null"),
        (plain, (a, b, None, None), "c is null"),
        (plain, (a, b, a, out), "bias must be null"),
        (plain, (a + 1, b, None, out), "aligned"),
        (packed, (a, b, None, out), "b must be null"),
        (biased, (a, b, None, out), "bias is null"),
        (biased, (a, b, out + 8, out), "'c' overlaps 'bias'"),
        (several, (out + 4 * M * N, b, None, out), "'c' overlaps 'a'"),
    ]:
        assert part in refusal(INVALID_ARGUMENT, op.launch, *buffers)
    unsized = epilogue(struct_size=0)
    assert "burnish_epilogue" in refusal(app.ABI_MISMATCH, Gemm, cpu, M, N, K, epilogue=unsized)


WINDOW = {"width": 7, "height": 6, "channels": 3, "out_channels": 5}
WINDOW |= {"filter_width": 3, "filter_height": 2}


def test_a_convolution_of_some_channels_into_some_others(cpu):
    draws = np.random.default_rng(9)
    image, weights = random_matrix(draws, (2, 6, 7, 4)), random_matrix(draws, (5, 18))
    fields = WINDOW | {"rank": 4, "batch": 2, "stride_x": 2, "dilation_y": 2, "pad_left": 1}
    fields |= {"image_pixel_stride": 4, "out_pixel_stride": 6, "transpose_weights": 1}
    width, height = c.c_int64(), c.c_int64()
    sizes = map(c.byref, (products.ConvRequest(**fields), width, height))
    app.call("conv_nhwc_output_size", *sizes, within=products.library())
    assert (height.value, width.value) == (4, 3)
    windows = windows_of(image[..., :3], (2, 3), (1, 2), ((0, 0), (1, 0)), (2, 1))
    op = ConvNhwc(cpu, **fields, weights=weights.ctypes.data, will_set_weights=1)
    for alpha in (1, 2):
        out = op.run(image, None, np.full((2, 4, 3, 6), GAP, np.float32))
        check_real(out[..., :5], windows, weights.T, alpha=alpha)
        assert np.all(out[..., 5] == GAP)
        weights *= -1
        op.call("set_weights", Pointer(weights.ctypes.data))
        op.call("set_epilogue", epilogue(2))
    assert op.pick
    assert op.owned_bytes >= weights.nbytes


@pytest.mark.parametrize(
    ("fields", "start"),
    [
        ({"filter_width": 0}, "filter_width is 0"),
        ({"dilation_y": 6}, "filter_height is 2, which spans 7"),
        ({"stride_x": -1}, "stride_x is -1"),
        ({"pad_bottom": 2**62}, "pad_bottom is"),
        ({"width": 2**20, "height": 2**20}, "width times height"),
        ({"pad_left": 2**30, "pad_top": 2**30}, "the output's width times height"),
        (
            {"filter_width": 300, "filter_height": 300, "width": 300, "height": 300},
            "filter_width t",
        ),
        ({"batch": 1}, "batch is 1"),
        ({"image_pixel_stride": 2}, "image_pixel_stride is 2"),
        ({"rank": 4, "batch": 2, "out_batch_stride": 9}, "out_batch_stride is 9"),
        ({"weights_type": I8}, "weights_type is i8, and must be f32 since image_type"),
        ({}, "weights is null"),
    ],
)
def test_a_mistake_in_a_convolution_is_refused_by_name(cpu, fields, start):
    assert refusal(INVALID_ARGUMENT, ConvNhwc, cpu, **WINDOW | fields).startswith(start)


def test_explain_shows_what_the_operator_picks(project, cpu):
    sizes = [f"--dim={name}={size}" for name, size in {"m": M, "n": N, "k": K}.items()]
    shown = project.run("explain", "gemm", "--device=cpu", *sizes)
    assert f"Pick: {Gemm(cpu, M, N, K).pick.decode()}\n" in shown.out
    assert "macs/cycle" in shown.out
    assert "more are for other shapes" in shown.out
    assert "offered only for" not in shown.out
