"""gemm's CUDA and OpenCL kernels: each one probed, and each shipped candidate pinned."""

import itertools

import numpy as np
import pytest
from application import host_for
from conftest import find_device, served
from gemm_oracle import check_real, random_matrix
from products import CLAMP, Gemm, epilogue, gemm_candidates

# Aligned and not, with several tiles, with K in a cluster's splits, and with K in two launches.
SHAPES = [(1, 1, 1), (132, 64, 68), (131, 61, 37), (7, 270, 420), (37, 21, 20_001)]
KERNELS = {"cu": ["cuda_tiled", "cuda_skinny", "cuda_tensor"], "cl": ["opencl_tiled"]}
TARGETS = ["cuda-gpu", "opencl", "opencl-gpu"]


@pytest.fixture(params=TARGETS)
def target(request):
    return find_device(request.param)


@pytest.fixture
def draws():
    return np.random.default_rng(3)


def candidates(device, m, n, k, prefix=b""):
    offered = gemm_candidates(host_for(device), m=m, n=n, k=k)
    served(device, "gemm", offered)
    names = sorted({name for name, why in offered if why is None and name.startswith(prefix)})
    return names if device.is_gpu else names[:1]  # PoCL takes seconds to compile each.


def product(device, pin, a, b):
    (m, k), n = a.shape, b.shape[1]
    return Gemm(host_for(device), m, n, k, pin=pin).run(a, b, None, np.full((m, n), np.nan, "f4"))


def explained(project, *flags):
    return project.run("explain", "gemm", "--json", *flags).json


def test_every_candidate_in_every_layout(target, draws):
    terms = {"alpha": 1.5, "beta": -0.5}
    layouts = itertools.cycle(itertools.product([0, 1], repeat=2))
    for (m, n, k), _ in itertools.product(SHAPES, range(2)):
        a, b, before, bias = (random_matrix(draws, s) for s in [(m, k), (k, n), (m, n), n])
        names = candidates(target, m, n, k)
        assert names
        for name in names:
            transpose_a, transpose_b = next(layouts)
            ending = epilogue(**terms, has_bias=1, activation=CLAMP, low=-3, high=40)
            fields = {"transpose_a": transpose_a, "transpose_b": transpose_b, "epilogue": ending}
            op = Gemm(host_for(target), m, n, k, pin=name, **fields)
            out = op.run(a.T if transpose_a else a, b.T if transpose_b else b, bias, before.copy())
            check_real(out, a, b, **terms, before=before, bias=bias, clamp=(-3, 40))
        next(layouts)


@pytest.mark.parametrize("k", [37, 5000])
def test_infinities_and_nans_reach_only_their_own_outputs(target, draws, k):
    a, b = random_matrix(draws, (150, k)), random_matrix(draws, (k, 40))
    a[3, k - 1], a[140, 0], a[77, 5] = np.inf, np.nan, np.finfo("f4").max
    b[k - 1, 7], b[k // 2, 39] = 0, -np.inf
    for name in candidates(target, 150, 40, k):
        check_real(product(target, name, a, b), a, b)


def test_the_identity_changes_no_bit(target, draws):
    """Down to where some OpenCL devices flush to zero. Tensor cores see only pieces of a value."""
    octaves = draws.integers(-100, 100, (3, 140, 60)) * [[[0]], [[1]], [[0]]] - [
        [[0]],
        [[0]],
        [[115]],
    ]
    values = (draws.uniform(1, 2, octaves.shape) * 2.0**octaves).astype("f4")
    identity = np.eye(60, dtype="f4")
    for name, a in itertools.product(candidates(target, 140, 60, 60), values):
        np.testing.assert_array_equal(product(target, name, a, identity), a, name)
        np.testing.assert_array_equal(product(target, name, identity, a.T), a.T, name)


def test_tensor_cores_are_as_accurate_as_f32(cuda, draws):
    def error_of(got, a, b):
        a = a.astype("f8")
        return np.linalg.norm((got - a @ b) / (abs(a) @ abs(b)))

    def summed_in_order(a, b):
        total = np.zeros((len(a), b.shape[1]), "f4")
        for column, row in zip(a.T.astype("f8"), b, strict=True):
            total = (total + np.outer(column, row)).astype("f4")
        return total

    names = candidates(cuda.device, 140, 70, 3000, b"cuda_tensor")
    if not names:
        pytest.skip("this GPU is not a Hopper")
    makers = [
        lambda shape: draws.uniform(-1, 1, shape),
        lambda shape: draws.uniform(0, 1, shape),
        lambda shape: draws.uniform(-1, 1, shape) * 2 ** draws.uniform(-40, 40, shape),
        lambda shape: draws.uniform(-1e-20, 1e-20, shape),  # The products are subnormal.
    ]
    for make, k in itertools.product(makers, [20, 3000]):
        a, b = make((140, k)).astype("f4"), make((k, 70)).astype("f4")
        bound = 2 * error_of(summed_in_order(a, b), a, b)
        for name in names:
            assert error_of(product(cuda.device, name, a, b), a, b) <= bound, (name, k)


@pytest.mark.parametrize("capability", [75, 80, 120])
def test_other_gpus_have_an_entry_for_any_shape(project, capability):
    if not any(each["backend"] == "cuda" for each in explained(project, "--device=cpu")["targets"]):
        pytest.skip("it was built without NVRTC")
    assumed = ["name=other", f"compute_capability={capability}", "shared_bytes=65536", "cores=40"]
    flags = ["--device=H100", *(f"--assume={each}" for each in assumed)]
    for form, (m, n, k) in zip(
        itertools.cycle(["plain", "packed"]), [(5000,) * 3, *SHAPES[3:]] * 2
    ):
        sizes = [f"--dim={size}" for size in (f"form={form}", f"m={m}", f"n={n}", f"k={k}")]
        picks = explained(project, *flags, *sizes)["candidates"]
        usable = [each for each in picks if not each["excluded"] and each["device"].count("H100")]
        assert any(each["kernel"] != "opencl_tiled" for each in usable)
        if m > 1000:
            assert any(each["parameters"]["TILE_Y"] >= 64 for each in usable)


def test_each_kernel_passes_a_probe(project, target):
    flags = [f"--device={target.id}", "--adapter-policy=any", "--shapes=12"]
    sizes = ["--dim=m=70", "--dim=n=50", f"--dim=k={9000 if target.is_gpu else 1100}"]
    for kernel in KERNELS[target.extension]:
        if kernel == "cuda_tensor" and not candidates(target, 70, 50, 9000, b"cuda_tensor"):
            continue
        result = project.run("probe", "gemm", f"--kernel={kernel}", *flags, *sizes)
        assert result.status == 0, result.out + result.err
