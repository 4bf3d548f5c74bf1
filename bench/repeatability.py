"""Whether separate runs find equally good winners, as CuPy times them all together on the GPU."""

import argparse
import statistics
import tempfile
from pathlib import Path

import cupy
from harness import CONVOLUTION, Parameters, Shape, cuda_launch, tune

ROUNDS = 200


def time_together(winners: list[Parameters], shape: Shape) -> list[float]:
    """Each one's median in ms, taking turns, with the L2 cache flushed before every launch."""
    side = shape.size + shape.filter - 1
    image = cupy.random.uniform(-1, 1, (side, side), dtype=cupy.float32)
    weights = cupy.random.uniform(-1, 1, shape.filter**2, dtype=cupy.float32)
    out = cupy.empty((shape.size, shape.size), cupy.float32)
    flush = cupy.empty(1 << 30, cupy.uint8)  # Long enough to hide the launch behind it, too.
    source = (CONVOLUTION / "convolution.cu").read_text()

    launches = []
    for winner in winners:
        macros = "".join(f"#define {name} {value}\n" for name, value in winner.items())
        module = cupy.RawModule(
            code=f"{macros}#define filter {shape.filter}\n{source}",
            options=("--std=c++20", "-default-device"),
            name_expressions=["convolve"],
        )
        kernel = module.get_function("convolve")
        module.get_global("weights").copy_from_device(weights.data, weights.nbytes)
        blocks, shared_bytes = cuda_launch(winner, shape)
        kernel.max_dynamic_shared_size_bytes = shared_bytes
        launches.append((kernel, blocks, (winner["BLOCK_X"], winner["BLOCK_Y"]), shared_bytes))

    samples: list[list[float]] = [[] for _ in winners]
    start, stop = cupy.cuda.Event(), cupy.cuda.Event()
    arguments = (out, image, cupy.int32(shape.size), cupy.int32(shape.size))
    for _ in range(ROUNDS):
        for (kernel, blocks, block, shared_bytes), times in zip(launches, samples, strict=True):
            flush.fill(0)
            start.record()
            kernel((blocks,), block, arguments, shared_mem=shared_bytes)
            stop.record()
            stop.synchronize()
            times.append(cupy.cuda.get_elapsed_time(start, stop))
    return [statistics.median(times) for times in samples]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--size", type=int, default=4096)
    parser.add_argument("--filter", type=int, default=15)
    arguments = parser.parse_args()
    shape = Shape(arguments.size, arguments.filter)

    # Each run covers the whole space in an order of its own. They share only compiled code.
    flags = ["--device=cuda", "--strategy=random", "--fraction=1", *shape.flags()]
    with tempfile.TemporaryDirectory() as cache:
        runs = [
            tune(CONVOLUTION / "convolution.toml", [*flags, f"--seed={seed}"], Path(cache))
            for seed in range(arguments.runs)
        ]
    bests = [run.result["best"] for run in runs]
    together = time_together([best["parameters"] for best in bests], shape)
    print(f"{runs[0].result['device']['name']}, {runs[0].result['valid']} configurations a run")
    print("  run's s   reported ms   together ms   behind   winner")
    for run, best, time in zip(runs, bests, together, strict=True):
        behind = time / min(together) - 1
        times = f"{run.seconds:>9.1f} {best['time_ms']:>13.4f} {time:>13.4f}"
        print(f"{times} {behind:>8.2%}   {best['parameters']}")


if __name__ == "__main__":
    main()
