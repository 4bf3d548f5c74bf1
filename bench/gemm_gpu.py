"""The built-in matrix product beside cuBLAS in f32, with TF32 off, in microseconds.

A time is the median of the GPU's own, with a cold L2 cache. cuBLAS's is the best of cublasSgemm and
cuBLASLt's first eight heuristics. Run it after `make test`, with PyTorch and CuPy installed:
    PYTHONPATH=build/python python3 bench/gemm_gpu.py
"""

import sys
from collections.abc import Callable, Mapping
from functools import partial

from gemm_calls import CUDA, Ours
from gemm_cases import GPU_SHAPES, Operands, Shape, drawn_shapes
from gemm_cuda import Cublas, OnGpu
from gemm_report import Contest, Report, parser_for
from gpu_timing import cold_milliseconds
from timing import Route, Times, repeated

PARTS = ["speed", "picks"]


def time_routes(report: Report, gpu: OnGpu, makers: Mapping[str, Callable[[], Route]]) -> Times:
    routes = report.sound(makers, gpu.check)
    return cold_milliseconds({name: partial(route, 1) for name, route in routes.items()})


def through_python(gpu: OnGpu) -> Route:
    import burnish.ops  # Here, so that the rest is measured where the module does not load.

    return repeated(lambda: burnish.ops.gemm(gpu.a, gpu.b, gpu.c))


def compare_speed(report: Report, ours: Ours, shapes: list[Shape]) -> None:
    cublas = Cublas()
    report.begin("f32", f"M, N, K on {cublas}")
    contests = {}
    for shape in shapes:
        with report.surviving(shape):
            gpu = OnGpu(Operands.random(shape))
            makers = {"C": partial(ours.gemm, gpu.product), "Python": partial(through_python, gpu)}
            times = time_routes(report, gpu, {**makers, **cublas.makers(gpu.product)})
            contest = Contest({name: times.pop(name) for name in makers if name in times}, times)
            report.row(shape, ours.candidates(gpu.product)[0], plain=contest)
            contests[shape] = contest
    largest = {shape: each for shape, each in contests.items() if shape == GPU_SHAPES[0]}
    report.lead_target("the largest", largest, 2, by_worst=True)
    report.lead_target("all shapes", contests, 1.5)
    report.lead_target("never far behind", contests, 0.9, by_worst=True)


def compare_picks(report: Report, ours: Ours, shapes: list[Shape]) -> None:
    def time_candidates(shape: Shape) -> Times:
        gpu = OnGpu(Operands.random(shape))
        names = ours.candidates(gpu.product)
        return time_routes(report, gpu, {n: partial(ours.gemm, gpu.product, n) for n in names})

    report.begin("Picks", "its time, and that over the best's")
    report.picks(shapes, time_candidates)


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    report, ours, drawn = Report(options.log), Ours(CUDA), drawn_shapes(options.seed, options.drawn)
    if "speed" in options.parts:
        with report.surviving("speed"):
            compare_speed(report, ours, GPU_SHAPES + drawn)
    if "picks" in options.parts:
        compare_picks(report, ours, drawn)
    return report.status


if __name__ == "__main__":
    sys.exit(main())
