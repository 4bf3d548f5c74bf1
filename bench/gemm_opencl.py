"""The built-in matrix product beside CLBlast on one OpenCL device, in microseconds of its time.

Run it after `make`:  python3 bench/gemm_opencl.py --clblast PATH/libclblast.so
"""

import contextlib
import ctypes
import sys
from collections.abc import Callable
from ctypes import byref, c_float, c_size_t, c_void_p
from functools import partial

from gemm_calls import OPENCL, Ours, product_of
from gemm_cases import CPU_SHAPES, GPU_SHAPES, Operands, Shape, drawn_shapes
from gemm_report import Contest, Report, parser_for
from opencl_queue import Queue, require
from timing import Route, repeated

ROW_MAJOR, AS_STORED = 101, 111
Allocator = Callable[[int], c_void_p]


def clblast_route(
    clblast: ctypes.CDLL, queue: Queue, shape: Shape, buffers: list[c_void_p], allocate: Allocator
) -> Route:
    form = (ROW_MAJOR, AS_STORED, AS_STORED, *map(c_size_t, shape))
    places = [(c_size_t(0), c_size_t(pitch)) for pitch in (shape.k, shape.n, shape.n)]
    handle, size = byref(queue.handle), c_size_t()
    layout = [each for place in places for each in place]
    require(clblast.CLBlastSGemmTempBufferSize(*form, *layout, handle, byref(size)), "CLBlast")
    scratch = allocate(size.value) if size.value else None
    a, b, c = ((buffer, *place) for buffer, place in zip(buffers, places, strict=True))
    arguments = (*form, c_float(1), *a, *b, c_float(0), *c, handle, None, scratch)
    return repeated(lambda: require(clblast.CLBlastSgemmWithTempBuffer(*arguments), "CLBlast"))


def measure(
    report: Report, queue: Queue, ours: Ours, clblast: ctypes.CDLL, shape: Shape
) -> Contest:
    operands = Operands.random(shape)
    with contextlib.ExitStack() as cleanup:

        def allocate(size: int) -> c_void_p:
            cleanup.callback(queue.release, buffer := queue.allocate(size))
            return buffer

        def check(name: str, route: Route) -> None:
            operands.spoil()
            queue.copy(c, operands.c, to_device=True)
            route(1)
            queue.copy(c, operands.c, to_device=False)
            operands.require_right(name)

        a, b, c = buffers = [allocate(x.nbytes) for x in (operands.a, operands.b, operands.c)]
        queue.copy(a, operands.a, to_device=True)
        queue.copy(b, operands.b, to_device=True)
        product = product_of(operands, [buffer.value or 0 for buffer in buffers])
        makers = {
            "C": partial(ours.gemm, product),
            "CLBlast": partial(clblast_route, clblast, queue, shape, buffers, allocate),
        }
        times = queue.milliseconds(report.sound(makers, check))
    if len(times) < len(makers):
        raise RuntimeError(f"only {times} could be timed")
    contest = Contest({"C": times.pop("C")}, times)
    report.row(shape, ours.candidates(product)[0], plain=contest)
    return contest


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--clblast", default="libclblast.so.1", metavar="PATH")
    options = parser.parse_args()
    report, queue, clblast = Report(options.log), Queue(), ctypes.CDLL(options.clblast)
    ours = Ours(OPENCL, queue=queue.handle.value)
    report.begin("OpenCL", f"M, N, K on {queue.name}")
    contests = {}
    listed = GPU_SHAPES if queue.is_gpu else CPU_SHAPES
    for shape in listed + drawn_shapes(options.seed, options.drawn):
        with report.surviving(shape):
            contests[shape] = measure(report, queue, ours, clblast, shape)
    report.lead_target("ahead of CLBlast", contests, 1)
    return report.status


if __name__ == "__main__":
    sys.exit(main())
