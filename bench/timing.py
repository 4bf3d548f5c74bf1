"""What the operators' benchmarks share: loops in C, and timing them side by side on the CPU."""

import contextlib
import ctypes
import math
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from harness import BURNISH, ROOT

Route = Callable[[int], object]  # Does its job so many times.
Times = dict[str, float]  # In milliseconds.


def log_uniform(generator: random.Random, low: float, high: float) -> float:
    return math.exp(generator.uniform(math.log(low), math.log(high)))


def repeated(call: Callable[[], object]) -> Route:
    def route(count: int) -> None:
        for _ in range(count):
            call()

    return route


def compiled(source: str, *flags: str) -> ctypes.CDLL:
    """That file of this folder, with libburnish_ops."""
    libraries = Path(BURNISH).resolve().parent.parent / "lib"
    linked = sorted(libraries.glob("libburnish_ops.so*"))[0]
    compiler = ["cc"] if source.endswith(".c") else ["c++", "-std=c++20"]
    usual = ["-O2", "-shared", "-fPIC", f"-I{ROOT}/include", f"-Wl,-rpath,{libraries}"]
    with tempfile.TemporaryDirectory() as folder:
        built = f"{folder}/calls.so"
        command = [*compiler, *usual, f"{ROOT}/bench/{source}", str(linked), *flags, "-o", built]
        subprocess.run(command, check=True)
        return ctypes.CDLL(built)


def wait_for_other_threads() -> None:
    """A library's threads spin for a while after its last call."""

    def count_running() -> int:
        count = 0
        for status in Path("/proc/self/task").glob("*/stat"):
            with contextlib.suppress(OSError):  # It has ended.
                count += status.read_text().rpartition(")")[2].split()[0] == "R"
        return count

    deadline = time.monotonic() + 2
    while count_running() > 1:
        if time.monotonic() > deadline:
            raise RuntimeError("a library's threads never stop spinning")
        time.sleep(0.001)


def milliseconds(
    routes: dict[str, Route],
    *,
    rounds: int = 15,
    sample_ms: float = 10,
    yardstick: str = "",
    pool_of: Callable[[str], object] = str,
) -> Times:
    """Medians. The routes take turns, and one twice as slow as the `yardstick` gets few.

    A route starts only once the threads of every other pool are asleep.
    """
    last_pool: object = None

    def sample(name: str, count: int, warm_up: int = 0) -> float:
        nonlocal last_pool
        if pool_of(name) != last_pool:
            wait_for_other_threads()
            last_pool = pool_of(name)
        routes[name](warm_up)
        start = time.perf_counter()
        routes[name](count)
        return 1e3 * (time.perf_counter() - start) / count

    def estimate(name: str) -> float:
        count = 1
        while (each := sample(name, count, count < 2)) * count < sample_ms / 16:
            count *= 4
        return each

    first = {name: estimate(name) for name in routes}
    samples: dict[str, list[float]] = {name: [] for name in routes}
    for turn in range(rounds):
        for name, each in first.items():
            if turn < 2 or each < 2 * first.get(yardstick, each):
                count = max(1, int(sample_ms / each))
                samples[name].append(sample(name, count, 2 + count // 4 if each < 10 else 0))
    return {name: statistics.median(each) for name, each in samples.items()}
