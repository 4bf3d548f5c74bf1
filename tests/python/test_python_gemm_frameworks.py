"""gemm and conv_nhwc over PyTorch and CuPy, where they are installed."""

import numpy as np
import pytest
from gemm_oracle import check_real, integer_sums, random_matrix

import burnish
from burnish.ops import ConvNhwc, Gemm, conv_nhwc, gemm

from .samples import SLOW_CYCLES

DRAWS = np.random.default_rng(17)
A, B, BIAS = (random_matrix(DRAWS, shape) for shape in [(2, 3, 70, 50), (3, 50, 90), 90])


def check_a_framework(upload, download):
    a, b, bias = upload(A), upload(B), upload(BIAS)
    for of_a, of_b in [
        (np.s_[0, 0], np.s_[0]),
        (np.s_[...], np.s_[1]),
        (np.s_[...], np.s_[...]),
        (np.s_[0, 0, 5], np.s_[...]),
        (np.s_[:, 1:, 3:, 1:], np.s_[:2, 1:]),
        (np.s_[:0], np.s_[0]),
        (np.s_[..., :0], np.s_[:, :0]),
    ]:
        for out in (gemm(a[of_a], b[of_b], bias=bias), Gemm(b[of_b], bias=bias)(a[of_a])):
            assert (type(out), out.device) == (type(a), a.device)
            check_real(download(out), A[of_a], B[of_b], bias=BIAS)
    check_real(download(gemm(b[0].T, a[0, 0].T)), B[0].T, A[0, 0].T)
    before = np.ones((90, 70), np.float32)
    out = gemm(a[0, 0], b[0], upload(before).T, beta=2, activation="relu")
    check_real(download(out), A[0, 0], B[0], beta=2, before=1, clamp=(0, np.inf))
    op = Gemm(b[0])
    b *= 2
    check_real(download(op(a)), A, B[0])
    with pytest.raises(burnish.InputError, match="contiguous"):
        gemm(a[..., ::2], b[:, ::2])
    with pytest.raises(burnish.InputError, match="overlaps"):
        gemm(a[0, 0], b[0, :, :50], a[0, 0])


def test_torch_on_the_host(torch):
    check_a_framework(torch.tensor, torch.Tensor.numpy)
    layer = torch.nn.Linear(50, 90)
    weights, bias = (each.detach().numpy() for each in (layer.weight, layer.bias))
    check_real(Gemm(layer.weight.T, bias=layer.bias)(A), A, weights.T, bias=bias)


def test_torch_with_narrow_types(torch):
    a, b = torch.tensor(A).bfloat16(), torch.tensor(B).bfloat16()
    for out in (gemm(a, b), Gemm(b)(a)):
        check_real(out.numpy(), a.float().numpy(), b.float().numpy())
    a, b = random_matrix(DRAWS, (7, 9), np.uint8), random_matrix(DRAWS, (9, 5), np.int8)
    out = gemm(torch.tensor(a), torch.tensor(b), a_zero=torch.tensor(3), dtype=torch.int32)
    np.testing.assert_array_equal(out.numpy(), integer_sums(a, b, 3), strict=True)


def test_torch_convolves_alike(torch):
    window = {"stride": (2, 1), "padding": (1, 2), "dilation": (1, 2)}
    torch.manual_seed(0)
    layer, image = torch.nn.Conv2d(3, 8, 3, **window), torch.tensor(A)
    pixels = image.contiguous(memory_format=torch.channels_last).permute(0, 2, 3, 1)
    weights = layer.weight.permute(2, 3, 1, 0)
    for out in (
        ConvNhwc(weights, bias=layer.bias, **window)(pixels),
        conv_nhwc(pixels, weights.contiguous(), bias=layer.bias, **window),
    ):
        torch.testing.assert_close(out.permute(0, 3, 1, 2), layer(image))


def test_torch_on_cuda(torch, cuda):
    check_a_framework(lambda array: torch.tensor(array).cuda(), lambda out: out.cpu().numpy())


def test_cupy(cupy):
    check_a_framework(cupy.asarray, cupy.asnumpy)


def test_what_cuda_cannot_do(torch, cuda):
    a, b = torch.tensor(A).cuda(), torch.tensor(B).cuda()
    for name, call in [
        ("b", lambda: gemm(a, B)),
        ("b", lambda: Gemm(b)(A)),
        ("bias", lambda: gemm(a, b, bias=BIAS)),
    ]:
        with pytest.raises(burnish.InputError, match=f"'{name}' must be on the device of 'a'"):
            call()
    for call in (lambda: gemm(a.bfloat16(), b.bfloat16()), lambda: conv_nhwc(a, b[None])):
        with pytest.raises(burnish.NoEntry, match="only on the CPU"):
            call()


def test_it_follows_the_current_stream_with_no_wait(torch, cuda):
    source, b = torch.tensor(A).cuda(), torch.tensor(B[0]).cuda()
    a, op, stream = torch.zeros_like(source), Gemm(b), torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        outs = gemm(a, b), op(a)
        gemm(a, b, outs[0])  # The first call of a kind loads code, which waits.
        op(a, outs[1])
        torch.cuda._sleep(2 * SLOW_CYCLES)
        a.copy_(source)
        gemm(a, b, outs[0], alpha=2)
        op(a, outs[1])
        assert not stream.query()
    stream.synchronize()
    check_real(outs[0].cpu().numpy(), A, B[0], alpha=2)
    check_real(outs[1].cpu().numpy(), A, B[0])


def test_on_a_given_stream_and_in_a_graph(torch, cuda):
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    a, b = torch.tensor(A).cuda(), torch.tensor(B[0]).cuda()
    op, outs = Gemm(b), torch.empty(2, 2, 3, 70, 90, device="cuda")
    torch.cuda.synchronize()
    gemm(a, b, outs[0], stream=stream)
    op(a, outs[1], stream=stream)
    stream.synchronize()
    check_real(outs.cpu().numpy(), np.stack([A, A]), B[0])
    with torch.cuda.graph(graph, stream=stream):
        gemm(a, b, outs[0])
        op(a, outs[1])
    a.neg_()
    graph.replay()
    check_real(outs.cpu().numpy(), -np.stack([A, A]), B[0])
