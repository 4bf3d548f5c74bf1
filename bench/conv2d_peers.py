"""The GPU peers' `valid` correlations, each at its best. A call gives its output."""

import ctypes
from collections.abc import Callable

import cupy
import cupy.cuda.cufft
import cupyx.scipy.fft
import cupyx.scipy.signal
import scipy.fft
import torch

Peer = Callable[[], torch.Tensor]


class Pair(ctypes.Structure):
    _fields_ = (("x", ctypes.c_int), ("y", ctypes.c_int))


class NppStream(ctypes.Structure):
    _fields_ = (
        ("stream", ctypes.c_void_p),
        ("device", ctypes.c_int),
        ("multiprocessors", ctypes.c_int),
        ("threads_in_multiprocessor", ctypes.c_int),
        ("threads_in_block", ctypes.c_int),
        ("shared_bytes", ctypes.c_size_t),
        ("major", ctypes.c_int),
        ("minor", ctypes.c_int),
        ("stream_flags", ctypes.c_uint),
        ("reserved", ctypes.c_int),
    )


def npp(image: torch.Tensor, weights: torch.Tensor) -> Peer:
    filter_image = ctypes.CDLL("/usr/local/cuda/lib64/libnppif.so").nppiFilter_32f_C1R_Ctx
    gpu = torch.cuda.get_device_properties(0)
    sizes = (gpu.multi_processor_count, gpu.max_threads_per_multi_processor, 1024, 48 << 10)
    stream = NppStream(None, 0, *sizes, gpu.major, gpu.minor)
    size = len(weights)
    height, width = (side - size + 1 for side in image.shape)
    out = image.new_empty(height, width)
    flipped = weights.flip(0, 1).contiguous()
    anchor = size // 2
    arguments = (
        *(ctypes.c_void_p(image[anchor:, anchor:].data_ptr()), 4 * image.stride(0)),
        *(ctypes.c_void_p(out.data_ptr()), 4 * width, Pair(width, height)),
    )
    mask = (Pair(size, size), Pair(size - 1 - anchor, size - 1 - anchor))

    def call() -> torch.Tensor:
        if status := filter_image(*arguments, ctypes.c_void_p(flipped.data_ptr()), *mask, stream):
            raise RuntimeError(f"NPP gave status {status}")
        return out

    return call


def cudnn(image: torch.Tensor, weights: torch.Tensor) -> Peer:
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False
    image, weights = image[None, None], weights[None, None]
    return lambda: torch.nn.functional.conv2d(image, weights)[0, 0]


def cupy_direct(image: torch.Tensor, weights: torch.Tensor) -> Peer:
    arrays = cupy.from_dlpack(image), cupy.from_dlpack(weights)
    return lambda: torch.from_dlpack(cupyx.scipy.signal.correlate2d(*arrays, "valid"))


def cufft(image: torch.Tensor, weights: torch.Tensor) -> Peer:
    """Plans, buffers and the filter's transform are made once, and the result is a view."""
    rows = scipy.fft.next_fast_len(image.shape[0], real=True)
    columns = 2 * scipy.fft.next_fast_len(-(-image.shape[1] // 2), real=True)
    spectrum = torch.fft.rfft2(weights, (rows, columns), norm="forward").conj().resolve_conj()
    spectrum = spectrum.contiguous()
    product, out = torch.empty_like(spectrum), image.new_empty(rows, columns)
    padded = image if image.shape == out.shape else torch.zeros_like(out)
    source, middle, result = map(cupy.from_dlpack, (padded, product, out))
    forward = cupyx.scipy.fft.get_fft_plan(source, value_type="R2C")
    inverse = cupyx.scipy.fft.get_fft_plan(middle, (rows, columns), value_type="C2R")
    valid = out[: image.shape[0] - len(weights) + 1, : image.shape[1] - len(weights) + 1]

    def call() -> torch.Tensor:
        if padded is not image:
            padded[: image.shape[0], : image.shape[1]] = image
        forward.fft(source, middle, cupy.cuda.cufft.CUFFT_FORWARD)
        product.mul_(spectrum)
        inverse.fft(middle, result, cupy.cuda.cufft.CUFFT_INVERSE)
        return valid

    return call


PEERS = {"cuFFT": cufft, "NPP": npp, "cuDNN": cudnn, "CuPy": cupy_direct}
