"""The built-in convolution beside OpenCV and SciPy, in ms, on `same` outputs with a zero border.

Run it after `make test`, with opencv-python-headless and scipy installed:
    PYTHONPATH=build/python python3 bench/conv2d_cpu.py
"""

import argparse
import sys
from collections.abc import Callable

import cv2
import numpy as np
import scipy.fft
import scipy.signal
from conv2d_common import Case, CInterface, Floats, Table, drawn_cases, require_right
from harness import run_json
from timing import milliseconds, repeated

import burnish.ops

FILTERS = (3, 4, 5, 7, 9, 11, 12, 13, 15, 19, 23, 31, 40, 50, 63, 129)
SEPARABLE_FILTERS = (3, 7, 15, 31)


def peers_of(case: Case, image: Floats, out: Floats) -> dict[str, Callable[[], Floats]]:
    weights = case.weights
    flipped = weights[::-1, ::-1].copy()
    zeros = cv2.BORDER_CONSTANT
    peers = {"filter2D": lambda: cv2.filter2D(image, -1, weights, out, borderType=zeros)}
    if case.is_separable:
        row, column = weights[0].copy(), weights[:, 0] / weights[0, 0]
        peers["sepFilter2D"] = lambda: cv2.sepFilter2D(
            image, -1, row, column, out, borderType=zeros
        )
    if case.filter >= 9:  # Below that they take many times as long as OpenCV.
        peers["oaconvolve"] = lambda: scipy.signal.oaconvolve(image, flipped, "same")
        peers["fftconvolve"] = lambda: scipy.signal.fftconvolve(image, flipped, "same")
    return peers


def peak_gflops(threads: int) -> float:
    result = run_json("bench", "conv2d", "--kernel=cpu_direct", f"--threads={threads}")
    return float(result["rows"][0]["ceiling_gflops"])


def measure(case: Case, threads: int, c: CInterface) -> tuple[dict[str, float], dict[str, float]]:
    image = np.random.default_rng(1).uniform(-1, 1, (case.height, case.width)).astype(np.float32)
    out = np.empty_like(image)
    weights = case.weights
    inner = slice(case.filter // 2, -((case.filter - 1) // 2) or None)

    def check(name: str, result: Floats) -> None:
        require_right(name, image, weights, result[inner, inner])
        out.fill(np.nan)

    peers = peers_of(case, image, out)
    for name, peer in peers.items():
        check(name, peer())
    with c.route(case, image.ctypes.data, out.ctypes.data, threads) as through_c:
        conv2d = burnish.ops.conv2d
        ours = {
            "C": through_c,
            "Python": repeated(lambda: conv2d(image, weights, out, mode="same", threads=threads)),
        }
        for name, route in ours.items():
            route(1)
            check(name, out)
        routes = ours | {name: repeated(peer) for name, peer in peers.items()}
        times = milliseconds(routes, yardstick="filter2D")
    return {name: times.pop(name) for name in ours}, times


def copy_milliseconds(side: int, threads: int) -> float:
    """One thread's, shared out perfectly, which can only understate the floor."""
    image = np.ones((side, side), np.float32)
    out = np.empty_like(image)
    return milliseconds({"copy": repeated(lambda: np.copyto(out, image))})["copy"] / threads


def add_targets(table: Table, side: int, threads: int, c: CInterface) -> None:
    peak = peak_gflops(threads)
    print(f"\n{threads} thread(s), which reach {peak:.0f} GFLOP/s")
    for size in FILTERS:
        case = Case(side, side, size)
        ours, peers = measure(case, threads, c)
        floor = max(copy_milliseconds(side, threads), 2e-6 * (side * size) ** 2 / peak)
        best = min(peers.values())
        table.add(case, ours, peers, max(best / 2, floor / 0.85) if size <= 11 else best / 4)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--side", type=int, default=2048)
    parser.add_argument("--seed", type=int, default=2, help="draws the untuned sizes")
    options = parser.parse_args()
    print(f"OpenCV {cv2.__version__}, SciPy {scipy.__version__}")
    c, table, side = CInterface(), Table(), options.side
    separable = [Case(side, side, size, is_separable=True) for size in SEPARABLE_FILTERS]
    for threads in options.threads:
        cv2.setNumThreads(threads)
        with scipy.fft.set_workers(threads):
            add_targets(table, side, threads, c)
            print(f"\n{threads} thread(s): never slower than the best peer")
            for case in separable + drawn_cases(options.seed):
                ours, peers = measure(case, threads, c)
                table.add(case, ours, peers, min(peers.values()))
    return 1 if table.misses else 0


if __name__ == "__main__":
    sys.exit(main())
