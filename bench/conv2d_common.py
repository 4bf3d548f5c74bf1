"""What the convolution's benchmarks share: the cases, the C interface, the check and the table."""

import contextlib
import ctypes
import functools
import random
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from timing import Route, compiled, log_uniform

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Case:
    width: int  # Of the image.
    height: int
    filter: int
    is_separable: bool = False

    def __str__(self) -> str:
        return f"{self.width}x{self.height}, {self.filter}{' separable' * self.is_separable}"

    @functools.cached_property
    def weights(self) -> Floats:
        generator = np.random.default_rng(self.filter)
        if self.is_separable:
            return np.outer(*generator.uniform(0.5, 1, (2, self.filter))).astype(np.float32)
        return generator.uniform(-1, 1, (self.filter, self.filter)).astype(np.float32)


def drawn_cases(seed: int, count: int = 30) -> list[Case]:
    """Areas from 64² to 8192² and filters from 3 to 63, each evenly on a log scale."""
    between = functools.partial(log_uniform, random.Random(seed))
    cases = []
    for _ in range(count):
        side, stretch = between(64, 8192), between(0.75, 1.33)
        width, height = (min(8192, max(64, round(side * by))) for by in (stretch, 1 / stretch))
        cases.append(Case(width, height, round(between(3, 63))))
    return sorted(cases, key=lambda case: case.width * case.height)


def require_right(name: str, image: Floats, weights: Floats, valid: Floats) -> None:
    """Compares a sample of a `valid` output with float64, so that nothing wrong is timed.

    For filters of 3 and 5, NPP is right only where the window lies within its output's own area.
    """
    size = len(weights)
    generator = np.random.default_rng(0)
    margin = 2 if name == "NPP" and size <= 5 else 0
    for y, x in generator.integers(margin, np.subtract(valid.shape, margin), (40, 2)):
        want = np.sum(image[y : y + size, x : x + size].astype(np.float64) * weights)
        if not abs(valid[y, x] - want) <= 1e-5 * np.abs(weights).sum():
            raise RuntimeError(f"{name} gives {valid[y, x]} at [{y}, {x}], and not {want}")


class CInterface:
    def __init__(self) -> None:
        self.calls = compiled("conv2d.c")
        self.calls.prepare.restype = ctypes.c_void_p

    @contextlib.contextmanager
    def route(self, case: Case, image: int, out: int, threads: int | None) -> Iterator[Route]:
        """With `threads`, a `same` output on the CPU. Without, a `valid` one on CUDA."""
        weights = case.weights
        sizes = (threads is None, threads or 0, case.width, case.height, case.filter)
        op = self.calls.prepare(*sizes, ctypes.c_void_p(weights.ctypes.data), threads is not None)
        if op is None:
            raise RuntimeError(f"{case} cannot be prepared")
        pointers = [ctypes.c_void_p(each) for each in (op, image, out)]

        def run(count: int) -> None:
            if self.calls.run(*pointers, count) != 0:
                raise RuntimeError(f"{case} failed")

        yield run
        self.calls.release(pointers[0])


class Table:
    """A row passes if the slowest of our interfaces takes no longer than its limit."""

    def __init__(self) -> None:
        self.misses = 0

    def add(
        self, case: Case, ours: dict[str, float], peers: dict[str, float], limit: float
    ) -> None:
        best = min(peers, key=lambda name: peers[name])
        slowest = max(ours.values())
        self.misses += slowest > limit
        times = "  ".join(f"{name} {ms:8.4f}" for name, ms in ours.items())
        verdict = "ok" if slowest <= limit else "MISSED"
        print(
            f"{case!s:24}{times} | {best:11} {peers[best]:8.4f} {peers[best] / slowest:5.2f}x"
            f" | limit {limit:8.4f} {verdict}",
            flush=True,
        )
