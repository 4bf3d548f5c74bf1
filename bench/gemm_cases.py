"""The matrix product's shapes, their operands, and the check of a result."""

import functools
import random
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray
from timing import log_uniform

Array = NDArray[Any]


class Shape(NamedTuple):
    m: int
    n: int
    k: int

    def __str__(self) -> str:
        return f"{self.m}, {self.n}, {self.k}"


class Layer(NamedTuple):
    """Of a neural network, on one square image that is padded by half the filter."""

    side: int
    channels: int
    out_channels: int
    filter: int
    stride: int = 1

    def __str__(self) -> str:
        return f"{self.side}², {self.channels}>{self.out_channels}, {self.filter}²/{self.stride}"

    @property
    def out_side(self) -> int:
        return (self.side - 1) // self.stride + 1


CPU_SHAPES = [
    *(Shape(2048, 2048, 2048), Shape(512, 512, 512), Shape(1000, 777, 333), Shape(8, 4096, 4096)),
    *(Shape(4, 1024, 1024), Shape(32, 1024, 1024), Shape(16384, 32, 32), Shape(64, 64, 64)),
]
GPU_SHAPES = [
    *(Shape(4096, 4096, 4096), Shape(1024, 1024, 1024), Shape(1000, 777, 333)),
    *(Shape(8, 4096, 4096), Shape(32, 4096, 4096), Shape(128, 4096, 1024)),
    *(Shape(65536, 32, 32), Shape(64, 64, 65536)),
]
RESNET_LAYERS = [
    *(Layer(224, 3, 64, 7, 2), Layer(56, 64, 64, 3), Layer(56, 64, 256, 1)),
    *(Layer(56, 128, 128, 3, 2), Layer(28, 128, 128, 3), Layer(14, 256, 256, 3)),
    *(Layer(14, 1024, 256, 1), Layer(7, 512, 512, 3)),
]
# The types of A, B and C.
KINDS = {
    "f32": ("float32", "float32", "float32"),
    "bf16": ("bfloat16", "bfloat16", "float32"),  # Once ml_dtypes is imported.
    "int8": ("uint8", "int8", "int32"),
    "requantised": ("uint8", "int8", "int8"),
}


def drawn_shapes(seed: int, count: int) -> list[Shape]:
    """Each side from 1 to 4096, evenly on a log scale."""
    generator = random.Random(seed)
    sides = ((round(log_uniform(generator, 1, 4096)) for _ in range(3)) for _ in range(count))
    return sorted((Shape(*each) for each in sides), key=lambda shape: shape.m * shape.n * shape.k)


def aligned(sizes: tuple[int, ...], dtype: DTypeLike) -> Array:
    """To a cache line, which NumPy's own arrays are not."""
    size = int(np.prod(sizes)) * np.dtype(dtype).itemsize
    block = np.zeros(size + 64, np.uint8)
    return block[-block.ctypes.data % 64 :][:size].view(dtype).reshape(sizes)


def fill_randomly(array: Array, generator: np.random.Generator) -> None:
    if array.dtype.kind in "iu":
        array[...] = generator.integers(0, 256, array.shape, np.uint8).view(array.dtype)
    else:
        array[...] = 2 * generator.random(array.shape, np.float32) - 1


@dataclass
class Operands:
    shape: Shape
    a: Array
    b: Array
    c: Array
    scales: Array | None = None
    layer: Layer | None = None  # Then A is an image, B is weights, and C is the output image.

    @classmethod
    def random(cls, case: Shape | Layer, kind: str = "f32") -> "Operands":
        sizes: list[tuple[int, ...]]
        if isinstance(case, Shape):
            shape, layer = case, None
            sizes = [(case.m, case.k), (case.k, case.n), (case.m, case.n)]
        else:
            side, channels, out_channels, size, _ = layer = case
            shape = Shape(case.out_side**2, out_channels, size * size * channels)
            sizes = [(side, side, channels), (size, size, channels, out_channels)]
            sizes.append((case.out_side, case.out_side, out_channels))
        generator = np.random.default_rng(shape)
        a, b, c = (aligned(*each) for each in zip(sizes, KINDS[kind], strict=True))
        fill_randomly(a, generator)
        fill_randomly(b, generator)
        # Few outputs then saturate.
        scales = generator.uniform(0.002, 0.004, shape.n) / np.sqrt(shape.k)
        return cls(shape, a, b, c, scales.astype("f4") if kind == "requantised" else None, layer)

    @functools.cached_property
    def wanted(self) -> Array:
        """In float64, and not rounded."""
        rows = self.a.astype(np.float64)
        if self.layer:
            size, stride = self.layer.filter, self.layer.stride
            padded = np.pad(rows, [(size // 2, size // 2)] * 2 + [(0, 0)])
            windows = np.lib.stride_tricks.sliding_window_view(padded, (size, size, rows.shape[2]))
            rows = windows[::stride, ::stride].reshape(self.shape.m, self.shape.k)
        sums: Array = rows @ self.b.astype(np.float64).reshape(self.shape.k, self.shape.n)
        return sums if self.scales is None else np.clip(sums * self.scales, -128, 127)

    def spoil(self) -> None:
        """So that no result is taken for the next contender's."""
        self.c.fill(np.nan if self.c.dtype.kind == "f" else 99)

    def require_right(self, name: str) -> None:
        """Every element of C, so that nothing wrong is timed. Floats get the recipe's tolerance."""
        tolerance = 4e-7 * (self.shape.k + 4) if self.c.dtype.kind == "f" else 0.501
        error = np.abs(self.c.reshape(self.wanted.shape) - self.wanted).max()
        if not error <= tolerance:
            raise RuntimeError(f"{name} is out by {error:.3g}, and may be by {tolerance:.3g}")
