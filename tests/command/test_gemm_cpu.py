"""gemm's CPU kernels: each built-in candidate, pinned; a probe; and AArch64, under an emulator."""

import ctypes as c
import itertools
import platform
import shutil
import subprocess
import tomllib
from pathlib import Path

import application as app
import numpy as np
import pytest
from gemm_oracle import check_real, integer_sums, random_matrix, requantised, windows_of
from products import (
    BF16,
    CLAMP,
    F32,
    I8,
    I32,
    U8,
    ConvNhwc,
    ConvRequest,
    Gemm,
    epilogue,
    gemm_candidates,
    library,
)
from project import CPU, ROOT

RECIPE = ROOT / "ops/gemm"
HOST = app.host_for(CPU)
CODES = {np.uint8: U8, np.int8: I8, np.int32: I32}
# One piece, flat and tall tiles, dot products, blocks of rows and of K, and threads over K.
SHAPES = [(5, 7, 3), (1, 401, 37), (8, 131, 70), (41, 3, 301), (151, 145, 33), (7, 70, 4501)]
IS_ARM = platform.machine() == "aarch64"


@pytest.fixture
def draws():
    return np.random.default_rng(3)


def usable(offered):
    names = sorted({name for name, exclusion in offered if exclusion is None})
    assert names
    return names


def products_of(a, b, **fields):
    """Yields each candidate's operator with its operands, for each way to give it B."""
    (m, k), n = a.shape, b.shape[1]
    turned_a, turned_b = np.ascontiguousarray(a.T), np.ascontiguousarray(b.T)
    for layout, operands in [
        ({}, (a, b)),
        ({"transpose_a": 1}, (turned_a, b)),
        ({"transpose_b": 1}, (a, turned_b)),
        ({"weights": b.ctypes.data}, (a, None)),
    ]:
        for name in usable(gemm_candidates(HOST, m=m, n=n, k=k, **layout, **fields)):
            yield Gemm(HOST, m, n, k, pin=name, **layout, **fields), operands


def reals(draws, shape, code):
    """As they are stored, and as f32. They end in an infinity, which padding would turn to NaN."""
    values = random_matrix(draws, shape)
    values.flat[0], values.flat[-1] = np.nan, np.inf
    if code == F32:
        return values, values
    bits = values.view(np.uint32) & 0xFFFF0000
    return (bits >> 16).astype(np.uint16), bits.view(np.float32)


@pytest.mark.parametrize("code", [F32, BF16], ids=["f32", "bf16"])
def test_infinities_and_nans_reach_only_their_own_sums(draws, code):
    for m, n, k in SHAPES:
        (a, exact_a), (b, exact_b) = reals(draws, (m, k), code), reals(draws, (k, n), code)
        if m == 1:  # Its one row would be all NaN.
            a[0, 0] = exact_a[0, 0] = 0
        before, bias = random_matrix(draws, (m, n)), random_matrix(draws, n)
        terms = epilogue(-2, beta=0.5, has_bias=1, activation=CLAMP, low=-3, high=np.inf)
        for op, operands in products_of(a, b, a_type=code, b_type=code, epilogue=terms):
            got = op.run(*operands, bias, before)
            wanted = {"alpha": -2, "beta": 0.5, "before": before, "bias": bias}
            check_real(got, exact_a, exact_b, **wanted, clamp=(-3, np.inf))


@pytest.mark.parametrize("a_type", [np.uint8, np.int8])
@pytest.mark.parametrize("b_type", [np.uint8, np.int8])
def test_integer_sums_are_exact_at_extreme_zero_points(draws, a_type, b_type):
    ends = [(np.iinfo(each).min, np.iinfo(each).max) for each in (a_type, b_type)]
    types = {"a_type": CODES[a_type], "b_type": CODES[b_type], "c_type": I32}
    for (m, n, k), (a_zero, b_zero) in zip(SHAPES, itertools.cycle(itertools.product(*ends))):
        a, b = random_matrix(draws, (m, k), a_type), random_matrix(draws, (k, n), b_type)
        a[0], b[:, 0], b[:, 1] = ends[0][1], *ends[1]  # These saturate a sum of 16 bits.
        bias = random_matrix(draws, n, np.int32)
        bias[:2] = 2**31 - 1, -(2**31)  # Most likely, one wraps.
        wanted = integer_sums(a, b, a_zero, b_zero, bias)
        terms = epilogue(has_bias=1, a_zero=a_zero, b_zero=b_zero)
        for op, operands in products_of(a, b, **types, epilogue=terms):
            np.testing.assert_array_equal(op.run(*operands, bias, np.zeros_like(wanted)), wanted)


@pytest.mark.parametrize("c_type", [np.uint8, np.int8])
def test_requantising_rounds_the_exact_product(c_type):
    """Row i's sums are the biases plus i - 1, so they lie on a tie and either side of it."""
    sums_and_scales = [
        *((odd, 0.5) for odd in range(-15, 17, 2)),
        *((odd * 2**24, 2.0**-25) for odd in range(-15, 17, 2)),  # No f32 holds their neighbours.
        *((round(half / 2 / 1.1e-6), 1.1e-6) for half in range(-15, 17, 2)),
        *[(5, 0.1), (15, 0.1), (25, 0.1), (-5, 0.3), (1, 3e38), (2**31 - 2, 1e-45), (0, 1e30)],
        (1640108014, 16389689 * 2.0**-48),  # Nearer a tie than a float64 can tell.
    ]
    bias, scales = zip(*sums_and_scales, strict=True)
    bias = np.array(bias, np.int32)
    a, b = np.arange(3, dtype=np.uint8).reshape(3, 1), np.ones((1, len(bias)), np.int8)
    zero = 100 if c_type == np.uint8 else -9
    wanted = requantised(integer_sums(a, b, 1, 0, bias), scales, zero, c_type)
    terms = epilogue(scales=scales, has_bias=1, a_zero=1, c_zero=zero)
    for op, operands in products_of(
        a, b, a_type=U8, b_type=I8, c_type=CODES[c_type], epilogue=terms
    ):
        np.testing.assert_array_equal(op.run(*operands, bias, np.zeros_like(wanted)), wanted)


def convolutions_of(image, weights, **fields):
    height, width, channels = image.shape
    fields |= {"height": height, "width": width, "channels": channels}
    fields |= {"out_channels": weights.shape[1], "filter_width": 3, "filter_height": 3}
    fields |= {"pad_left": 1, "pad_top": 2, "weights": weights.ctypes.data}
    request = c.byref(ConvRequest(**fields))
    offered = app.visited_by(
        lambda visitor: app.call("conv_nhwc_explain", request, visitor, None, within=library())
    )
    return [ConvNhwc(HOST, pin=name, **fields) for name in usable(offered)]


@pytest.mark.parametrize("channels", [3, 601])
def test_a_missing_row_holds_real_zeros(draws, channels):
    shapes = (6, 7, channels), (9 * channels, 35)
    window = {"taps": (3, 3), "padding": ((2, 0), (1, 0))}
    for code in (F32, BF16):
        (image, exact), (weights, exact_weights) = (reals(draws, shape, code) for shape in shapes)
        for op in convolutions_of(image, weights, image_type=code, weights_type=code):
            got = op.run(image, None, np.zeros((6, 6, 35), np.float32))
            check_real(got, windows_of(exact, **window), exact_weights)
    image, weights = (random_matrix(draws, shape, np.int8) for shape in shapes)
    wanted = integer_sums(windows_of(image, **window, fill=-77), weights, -77, 5)
    fields = {"image_type": I8, "weights_type": I8, "out_type": I32}
    for op in convolutions_of(image, weights, **fields, epilogue=epilogue(a_zero=-77, b_zero=5)):
        np.testing.assert_array_equal(op.run(image, None, np.zeros_like(wanted)), wanted)


def test_a_kernel_passes_a_probe(project):
    flags = ["--device=cpu", "--kernel=cpu_hybrid", "--dim=m=30", "--dim=n=70", "--dim=k=50"]
    flags += ["--shapes=32", "--set=ISA=baseline", "--set=VECTORS=1", "--set=UNROLL=1"]  # Quick.
    result = project.run("probe", RECIPE / "gemm.toml", *flags)
    assert result.status == 0, result.out + result.err


def test_each_kernel_has_a_mutation_that_applies():
    recipe = tomllib.loads((RECIPE / "gemm.toml").read_text())
    text = "".join(file.read_text() for file in (RECIPE / "kernels/cpu").iterdir())
    kernels = {name for name in recipe["kernel"] if name.startswith("cpu_")}
    mutations = [each for each in recipe["mutation"] if each["kernel"] in kernels]
    assert {each["kernel"] for each in mutations} == kernels
    assert [text.count(each["find"]) for each in mutations] == [1] * len(mutations)


@pytest.mark.parametrize("kind", ["f32", "bf16", "int8"])
def test_kernels_are_right_on_aarch64(tmp_path, kind):
    """The Cortex-A53 has no dot product, and the A76 has."""
    compiler = "g++" if IS_ARM else "aarch64-linux-gnu-g++"
    cores = ["cortex-a53", "cortex-a76"] if kind == "int8" else ["cortex-a53"]
    emulators = [[]] if IS_ARM else [["qemu-aarch64", "-cpu", core] for core in cores]
    for program in [compiler, *emulators[0][:1]]:
        if not shutil.which(program):
            pytest.skip(f"no {program}; `scripts/install-packages test` installs it")
    driver = tmp_path / "driver"
    options = ["-std=c++20", "-O1", "-march=armv8-a", "-ffp-contract=fast", "-fopenmp", "-static"]
    parameters = [f"-DTYPE_{kind}", "-DROWS=4", "-DVECTORS=2", "-DUNROLL=1"]
    sources = [Path(__file__).with_name("gemm_arm.cpp"), RECIPE / "reference.cpp"]
    subprocess.run(
        [compiler, *options, *parameters, "-I", RECIPE, *sources, "-o", driver], check=True
    )
    for emulator in emulators:
        subprocess.run(
            [*emulator, driver, "150"], check=True, timeout=120, env={"OMP_WAIT_POLICY": "passive"}
        )
