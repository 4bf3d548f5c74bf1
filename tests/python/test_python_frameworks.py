"""PyTorch and CuPy, where they are installed."""

import gc
import time

import numpy as np
import pytest

import burnish

from .samples import SLOW_CYCLES, axpy, doubling, outcomes, ramp, zeros

SHAPE = {"rows": 3, "columns": 4}


@pytest.fixture
def on_gpu(cuda_bundle):
    return cuda_bundle.prepare(SHAPE)


@pytest.fixture(params=["exchange", "capsule"])
def as_tensor(torch, request):
    """Also as PyTorch was before it had DLPack's table of C functions."""

    class Older(torch.Tensor):
        __dlpack_c_exchange_api__ = None

    return lambda tensor: tensor.as_subclass(Older) if request.param == "capsule" else tensor


def test_a_view_into_a_tensor(torch, as_tensor, stage):
    x, y = torch.arange(24.0).reshape(6, 4), torch.zeros(3, 4)
    stage(as_tensor(x[2:5]), as_tensor(y), alpha=torch.tensor(2))
    assert torch.equal(y, 2 * x[2:5])


def test_a_tensor_that_requires_grad_can_only_be_read(torch, as_tensor, stage):
    weights, y = as_tensor(torch.nn.Parameter(torch.ones(3, 4))), torch.zeros(3, 4)
    stage(weights, y)
    assert y.sum() == 12
    with pytest.raises(burnish.InputError, match=r"'y'.*detach"):
        stage(y, weights)


@pytest.mark.parametrize(
    ("reason", "change"),
    [
        ("negative bit", lambda torch, x: torch._neg_view(x)),
        ("complex64", lambda torch, x: x.to(torch.complex64)),
        ("complex64|conjugate", lambda torch, x: x.to(torch.complex64).conj()),
        ("float8", lambda torch, x: x.to(torch.float8_e4m3fn)),
        ("bf16", lambda torch, x: x.bfloat16()),
        ("stride", lambda torch, x: x.T.contiguous().T),
        ("memory", lambda torch, x: torch.ones(3, 4).to_sparse()),
        ("memory", lambda torch, x: x.to("meta")),
    ],
)
def test_a_wrong_tensor_is_refused_by_name(torch, as_tensor, stage, reason, change):
    x = change(torch, as_tensor(torch.ones(3, 4)))
    with pytest.raises(burnish.InputError, match=f"'x'.*({reason})"):
        stage(x, zeros(3, 4))


def test_tensors_as_inputs_and_answers(torch):
    x = torch._neg_view(torch.arange(100.0, requires_grad=True))
    recipe = doubling(lambda: 2 * x).buffer("x", x, type=torch.float32)
    assert outcomes(burnish.tune(recipe)) == {2: "ok"}


def test_on_the_current_stream_of_torch(torch, as_tensor, on_gpu):
    x, y = (as_tensor(torch.zeros(3, 4, device="cuda")) for _ in "xy")
    for stream in (torch.cuda.Stream(), torch.cuda.Stream(), torch.cuda.default_stream()):
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            torch.cuda._sleep(SLOW_CYCLES)
            x.fill_(3)
            y.zero_()
            on_gpu(x, y, alpha=2)
            assert y.sum().item() == 72


def test_on_the_current_stream_of_cupy(cupy, on_gpu):
    spin = cupy.RawKernel(
        'extern "C" __global__ void spin(long n) { for (long t = clock64(); clock64() < t + n;); }',
        "spin",
    )
    x, y = cupy.zeros((6, 4), "f4")[2:5], cupy.zeros((3, 4), "f4")
    for _ in range(3):
        cupy.cuda.runtime.deviceSynchronize()
        with cupy.cuda.Stream(non_blocking=True):
            spin((1,), (1,), (np.int64(SLOW_CYCLES),))
            x.fill(3)
            y.fill(0)
            on_gpu(x, y, alpha=2)
            assert y.sum().item() == 72
        gc.collect()


@pytest.mark.parametrize("given", ["object", "handle", "at prepare"])
def test_on_a_stream_that_is_given(torch, cuda_bundle, given):
    stream = torch.cuda.Stream()
    stage = cuda_bundle.prepare(SHAPE, stream=stream if given == "at prepare" else None)
    x, y = torch.zeros(3, 4, device="cuda"), torch.zeros(3, 4, device="cuda")
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(SLOW_CYCLES)
        x.fill_(3)
    stage(x, y, stream={"object": stream, "handle": stream.cuda_stream}.get(given))
    stream.synchronize()
    assert y.sum().item() == 36


def test_another_producer_is_told_the_stream(torch, on_gpu):
    class Foreign:
        def __init__(self, inner):
            self.__dlpack__, self.__dlpack_device__ = inner.__dlpack__, inner.__dlpack_device__

    x, y = torch.zeros(3, 4, device="cuda"), torch.zeros(3, 4, device="cuda")
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(SLOW_CYCLES)
        x.fill_(3)
        on_gpu(Foreign(x), Foreign(y))
    assert y.sum().item() == 36


def test_two_libraries_must_agree_on_the_stream(torch, cupy, on_gpu):
    x, y = torch.ones(3, 4, device="cuda"), cupy.zeros((3, 4), "f4")
    on_gpu(x, y)
    assert y.sum().item() == 12
    with cupy.cuda.Stream(), pytest.raises(burnish.InputError, match="different current streams"):
        on_gpu(x, y)


def test_in_a_cuda_graph(torch, on_gpu):
    x, y = torch.ones(3, 4, device="cuda"), torch.zeros(3, 4, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        on_gpu(x, y)
    graph.replay()
    graph.replay()
    assert y.sum().item() == 24


def test_scratch_memory_across_streams_and_into_a_graph(torch, cupy):
    recipe = axpy("cuda").buffer("copy", type="f32", shape=["rows", "columns"], access="scratch")
    recipe.buffer("copy", clear=0)
    recipe.stage("loop", arguments=["copy", "x", 1, 0, "rows * columns"])
    recipe.stage("loop", arguments=["y", "copy", "alpha", "beta", "rows * columns"])
    burnish.tune(recipe)
    burnish.bundle(recipe, "two.bundle", calibrate=0)
    stage = burnish.Bundle("two.bundle").prepare(SHAPE)
    x, y = torch.ones(3, 4, device="cuda"), torch.zeros(3, 4, device="cuda")
    torch.cuda.synchronize()
    for _ in range(10):
        stage(x, y, stream=cupy.cuda.Stream(non_blocking=True))
    stage(x, y)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        stage(x, y)
    graph.replay()
    assert y.sum().item() == 12 * 12


def test_the_wrong_device_is_refused_by_name(torch, cupy, on_gpu, stage):
    good = torch.zeros(3, 4, device="cuda")
    for wrong in (zeros(3, 4), torch.zeros(3, 4), torch.zeros(3, 4).pin_memory()):
        with pytest.raises(burnish.InputError, match="'x'"):
            on_gpu(wrong, good)
        stage(wrong, zeros(3, 4))
    for wrong in (good, cupy.zeros((3, 4), "f4")):
        with pytest.raises(burnish.InputError, match="'x'"):
            stage(wrong, zeros(3, 4))


def test_a_wrong_cupy_array_is_refused_by_name(cupy, on_gpu):
    y = cupy.zeros((3, 4), "f4")
    wrong = [y.astype(dtype) for dtype in ("f8", "i4", "c8", "?")]
    for x in [*wrong, y.copy()[::-1], y.copy(order="F"), y.copy().reshape(4, 3)]:
        with pytest.raises(burnish.InputError, match="'x'"):
            on_gpu(x, y)


def test_inputs_are_copied_from_the_device_after_its_work(torch, cupy):
    seen = {}
    recipe = axpy("cuda").reference(lambda x, y: seen.update(x=x, y=y.copy()) or x + y)
    with torch.cuda.stream(torch.cuda.Stream()):
        x = torch.zeros(4, 3, device="cuda", dtype=torch.bfloat16)
        torch.cuda._sleep(SLOW_CYCLES)
        x += torch.arange(12, device="cuda").reshape(4, 3)
        recipe.input("x", x.T)
    recipe.input("y", cupy.asarray(ramp(3, 4))[::-1])
    assert burnish.tune(recipe).best
    assert (seen["x"] == ramp(4, 3).T).all()
    assert (seen["y"] == ramp(3, 4)[::-1]).all()


def test_online_on_the_current_stream(torch, cuda):
    x, y = torch.zeros(3, 4, device="cuda"), torch.zeros(3, 4, device="cuda")
    with burnish.OnlineTuner(
        axpy("cuda").set("scalars.alpha", {"default": 1.0, "range": [1.0, 2.0]})
    ) as tuner:
        tuner.run(SHAPE, x, y)
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(SLOW_CYCLES)
            x.fill_(3)
            tuner.run(SHAPE, x, y, alpha=2)
            assert y.sum().item() == 72


def test_an_online_search_leaves_the_applications_graphs_alone(torch, cuda):
    recipe = axpy("cuda").kernel("loop", parameters={"UNUSED": range(4)})
    x, y = torch.ones(3, 4, device="cuda"), torch.zeros(3, 4, device="cuda")
    with burnish.OnlineTuner(recipe, exploration=1) as tuner:
        tuner.run(SHAPE, x, y)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            y += x
            with pytest.raises(burnish.InputError, match="once its shape has settled"):
                tuner.run(SHAPE, x, y)
            while tuner.status["trials"] < 4:  # The search goes on meanwhile.
                time.sleep(0.05)
        graph.replay()
        assert y.sum().item() == 2 * 12

        while not tuner.status["settled"]:
            tuner.run(SHAPE, x, y)
        y.zero_()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            tuner.run(SHAPE, x, y)
        graph.replay()
        assert y.sum().item() == 12
