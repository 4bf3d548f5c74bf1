"""burnish.ops over PyTorch and CuPy, where they are installed."""

import numpy as np
import pytest
from conv2d_oracle import Answer, random_filter, random_image

import burnish
from burnish.ops import Conv2d, conv2d

from .samples import SLOW_CYCLES

DRAWS = np.random.default_rng(4)
IMAGE, TAPS = random_image(DRAWS, (2, 3, 70, 90)), random_filter(DRAWS, 5, 5)


def check_a_framework(upload, download):
    image = upload(IMAGE)
    for view in (np.s_[0, 0], np.s_[1], np.s_[...], np.s_[:, 1:, 3:-2, 1:-4]):
        for weights in (
            TAPS,
            TAPS.tolist(),
            upload(TAPS),
            upload(TAPS.T).T,
            upload(TAPS.astype("f8")),
        ):
            out = conv2d(image[view], weights)
            assert (type(out), out.device) == (type(image), image.device)
            Answer(IMAGE[view], TAPS).check(download(out))
    out = Conv2d(upload(TAPS), border="reflect", dtype=upload(np.zeros(1, np.uint8)).dtype)(image)
    assert download(out).dtype == np.uint8
    Answer(IMAGE, TAPS, "reflect").check(download(out))
    assert tuple(conv2d(image[:0], TAPS).shape) == (0, 3, 66, 86)
    with pytest.raises(burnish.InputError, match="contiguous"):
        conv2d(image[..., ::2], TAPS)
    with pytest.raises(burnish.InputError, match="overlaps"):
        conv2d(image, TAPS, image, mode="same")


def test_torch_on_the_host(torch):
    check_a_framework(lambda array: torch.tensor(array.copy()), torch.Tensor.numpy)
    weights = torch.nn.Parameter(torch.tensor(TAPS))
    Answer(IMAGE, TAPS).check(conv2d(IMAGE, weights))


def test_torch_on_cuda(torch, cuda):
    check_a_framework(
        lambda array: torch.tensor(array.copy()).cuda(), lambda out: out.cpu().numpy()
    )


def test_cupy(cupy):
    check_a_framework(lambda array: cupy.asarray(array.copy()), cupy.asnumpy)


def test_arrays_on_different_devices(torch, cuda):
    image = torch.tensor(IMAGE)
    Answer(IMAGE, TAPS).check(conv2d(IMAGE, torch.tensor(TAPS).cuda()))
    for source, out in [(image, image.cuda()), (image.cuda(), image)]:
        with pytest.raises(burnish.InputError, match="'out' must be on the device of 'image'"):
            conv2d(source, TAPS, out, mode="same")


@pytest.mark.parametrize("side", [3, 40])
def test_weights_on_the_device_follow_the_stream_with_no_wait(torch, cuda, side):
    filters = [random_filter(DRAWS, side, side) for _ in range(3)]
    image, sources = torch.tensor(IMAGE).cuda(), [torch.tensor(taps).cuda() for taps in filters]
    weights, stream = torch.zeros_like(sources[0]), torch.cuda.Stream()
    outs = [torch.empty_like(image) for _ in filters]
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        conv2d(image, weights, outs[0], mode="same")
        torch.cuda._sleep(2 * SLOW_CYCLES)
        for source, out in zip(sources, outs, strict=True):
            weights.copy_(source)
            conv2d(image, weights, out, mode="same")
        assert not stream.query()
    stream.synchronize()
    for taps, out in zip(filters, outs, strict=True):
        Answer(IMAGE, taps, "constant").check(out.cpu().numpy())


def test_weights_on_the_host_may_change_while_runs_are_queued(torch, cuda):
    image, weights, runs = torch.tensor(IMAGE).cuda(), TAPS.copy(), []
    for is_separable in (False, True, False, False):
        weights[...] = random_filter(DRAWS, 5, 5, is_separable)
        torch.cuda._sleep(SLOW_CYCLES // 10)
        runs.append((weights.copy(), conv2d(image, weights)))
    for taps, out in runs:
        Answer(IMAGE, taps).check(out.cpu().numpy())


def test_more_streams_than_are_kept(cupy):
    image, runs = cupy.asarray(IMAGE), []
    cupy.cuda.runtime.deviceSynchronize()
    for _ in range(40):
        with cupy.cuda.Stream(non_blocking=True):
            runs.append(conv2d(image, TAPS))
    cupy.cuda.runtime.deviceSynchronize()
    answer = Answer(IMAGE, TAPS)
    for out in runs:
        answer.check(out.get())


def test_on_a_given_stream_and_in_a_graph(torch, cuda):
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    op = Conv2d(TAPS, mode="same")
    image = torch.tensor(IMAGE).cuda()
    out = torch.empty_like(image)
    torch.cuda.synchronize()
    op(image, out, stream=stream)
    stream.synchronize()
    Answer(IMAGE, TAPS, "constant").check(out.cpu().numpy())
    with torch.cuda.graph(graph, stream=stream):
        op(image, out)
    image.neg_()
    graph.replay()
    Answer(-IMAGE, TAPS, "constant").check(out.cpu().numpy())
