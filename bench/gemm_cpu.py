"""The built-in matrix product beside OpenBLAS, MKL, oneDNN and NumPy, in microseconds.

Run it after `make test`, with ml_dtypes installed. --peers names the prefixes whose lib and include
hold the three libraries, each built for OpenMP:
    PYTHONPATH=build/python python3 bench/gemm_cpu.py --peers PREFIX...
"""

import ctypes
import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import ml_dtypes  # noqa: F401  # Gives NumPy its bfloat16.
import numpy as np
from gemm_calls import CPU, Contenders, LayerSizes, Ours, Product, product_of
from gemm_cases import CPU_SHAPES, KINDS, RESNET_LAYERS, Layer, Operands, Shape, drawn_shapes
from gemm_report import Contest, Report, parser_for
from timing import Route, Times, milliseconds, repeated

import burnish.ops

PARTS = [*KINDS, "convolution", "picks"]
INTERFACES = ("C", "Python")
PACKED = " packed"
Makers = dict[str, Callable[[], Route]]


class Peers(Contenders):
    def __init__(self, prefixes: list[Path]) -> None:
        def opened(pattern: str) -> ctypes.CDLL:
            found = [file for prefix in prefixes for file in sorted(prefix.glob(f"lib/{pattern}"))]
            if not found:
                sys.exit(f"no prefix in --peers has lib/{pattern}")
            return ctypes.CDLL(str(found[0]))

        self.openblas, self.mkl = opened("libopenblas.so*"), opened("libmkl_rt.so*")
        folders = [f for prefix in prefixes for f in (f"-I{prefix}/include", f"-L{prefix}/lib")]
        super().__init__("gemm_cpu_peers.cpp", *folders, "-ldnnl", "-ldl")

    def versions(self) -> str:
        self.openblas.openblas_get_config.restype = ctypes.c_char_p
        mkl = ctypes.create_string_buffer(200)
        self.mkl.MKL_Get_Version_String(mkl, len(mkl) - 1)
        blas = (self.openblas.openblas_get_config().decode(), mkl.value.decode().strip())
        return "\n".join([*blas, f"oneDNN {self.text('onednn_version')}, NumPy {np.__version__}"])

    def makers(self, plain: Product, packed: Product, kind: str) -> Makers:
        makers: Makers = {
            "oneDNN": partial(self.route, "onednn_matmul", plain),
            "oneDNN packed": partial(self.route, "onednn_matmul", packed),
        }
        if kind == "f32":
            openblas, mkl = (ctypes.c_void_p(each._handle) for each in (self.openblas, self.mkl))
            makers["dnnl_sgemm"] = partial(self.route, "onednn_sgemm", plain)
            makers["OpenBLAS"] = partial(self.route, "blas_sgemm", plain, openblas)
            makers["MKL"] = partial(self.route, "blas_sgemm", plain, mkl)
            makers["MKL packed"] = partial(self.route, "mkl_packed_sgemm", packed, mkl)
        return makers


def contest_of(times: Times, is_packed: bool = False) -> Contest:
    form = {
        n.removesuffix(PACKED): ms for n, ms in times.items() if n.endswith(PACKED) == is_packed
    }
    ours = {name: form.pop(name) for name in INTERFACES if name in form}
    form.pop("NumPy", None)
    return Contest(ours, form)


class Bench:
    def __init__(self, report: Report, peers: Peers, threads: int, rounds: int) -> None:
        self.report, self.peers, self.threads, self.rounds = report, peers, threads, rounds
        self.ours = Ours(CPU, threads)

    def begin(self, table: str, legend: str) -> None:
        self.report.begin(f"{table}, {self.threads} thread(s)", legend)

    def time(self, operands: Operands, makers: Makers, yardstick: str = "") -> Times:
        def check(name: str, route: Route) -> None:
            operands.spoil()
            route(1)
            operands.require_right(f"at {operands.shape}, {name}")

        # All but NumPy share OpenMP's threads.
        routes = self.report.sound(makers, check)
        return milliseconds(
            routes, rounds=self.rounds, sample_ms=1.5, yardstick=yardstick, pool_of="NumPy".__eq__
        )

    def time_product(self, shape: Shape, kind: str) -> tuple[Times, str]:
        operands, threads = Operands.random(shape, kind), self.threads
        a, b, c, scales = operands.a, operands.b, operands.c, operands.scales
        plain, packed = product_of(operands), product_of(operands, is_packed=True)
        gemm, matmul = burnish.ops.gemm, np.matmul

        def packed_in_python() -> Route:
            prepared = burnish.ops.Gemm(b, scale=scales, threads=threads)
            return repeated(lambda: prepared(a, c))

        makers: Makers = {
            "C": partial(self.ours.gemm, plain),
            "Python": lambda: repeated(lambda: gemm(a, b, c, scale=scales, threads=threads)),
            "C packed": partial(self.ours.gemm, packed),
            "Python packed": packed_in_python,
            **self.peers.makers(plain, packed, kind),
        }
        if kind == "f32":
            makers["NumPy"] = lambda: repeated(lambda: matmul(a, b, out=c))
        picks = (self.ours.candidates(each)[0].split()[0] for each in (plain, packed))
        return self.time(operands, makers), ", ".join(picks)

    def products(self, shapes: list[Shape], kind: str) -> None:
        self.begin(kind, "M, N, K; plain | with B packed once" + " | NumPy" * (kind == "f32"))
        plain, packed, numpy = {}, {}, {}
        for shape in shapes:
            with self.report.surviving(shape):
                times, picks = self.time_product(shape, kind)
                row = {"plain": contest_of(times), "packed": contest_of(times, is_packed=True)}
                if kind == "f32":
                    row["numpy"] = Contest({"Python": times["Python"]}, {"NumPy": times["NumPy"]})
                    numpy[shape] = row["numpy"]
                self.report.row(shape, picks, **row)
                plain[shape], packed[shape] = row["plain"], row["packed"]
        target = self.report.lead_target
        if kind != "f32":
            target("ahead of oneDNN", plain, 1)
            target("packed, ahead of oneDNN's packed", packed, 1)
            return
        large = {shape: each for shape, each in plain.items() if min(shape) >= 256}
        few_rows = {shape: each for shape, each in packed.items() if shape.m <= 32}
        against_plain = {s: Contest(each.ours, plain[s].peers) for s, each in few_rows.items()}
        target("level where all sides are 256 or more", large, 0.98, by_worst=True)
        target("M <= 32, packed, against their plain", against_plain, 2)
        target("M <= 32, packed, ahead of their packed", few_rows, 1)
        target("never far behind", plain, 0.9, by_worst=True)
        target("packed, never far behind their packed", packed, 0.9, by_worst=True)
        target("ahead of numpy.matmul", numpy, 1)

    def time_layer(self, layer: Layer, kind: str) -> Times:
        operands = Operands.random(layer, kind)
        product = product_of(operands, is_packed=True)
        sizes = LayerSizes(layer.side, layer.channels, layer.filter, layer.stride, layer.out_side)

        def in_python() -> Route:
            prepared = burnish.ops.ConvNhwc(
                operands.b,
                stride=layer.stride,
                padding=layer.filter // 2,
                scale=operands.scales,
                threads=self.threads,
            )
            return repeated(lambda: prepared(operands.a, operands.c))

        makers: Makers = {
            "C": partial(self.ours.route, "our_convolution", product, sizes, self.ours.place),
            "Python": in_python,
            "oneDNN": partial(self.peers.route, "onednn_convolution", product, sizes),
        }
        return self.time(operands, makers)

    def convolutions(self, kind: str) -> None:
        self.begin(f"NHWC convolution, {kind}", "image, channels, filter/stride")
        contests = {}
        for layer in RESNET_LAYERS:
            with self.report.surviving(layer):
                contest = contest_of(self.time_layer(layer, kind))
                self.report.row(layer, "", packed=contest)
                contests[layer] = contest
        self.report.lead_target("ahead of oneDNN", contests, 1)

    def picks(self, shapes: list[Shape], kind: str, is_packed: bool) -> None:
        def time_candidates(shape: Shape) -> Times:
            operands = Operands.random(shape, kind)
            product = product_of(operands, is_packed=is_packed)
            names = self.ours.candidates(product)
            makers: Makers = {name: partial(self.ours.gemm, product, name) for name in names}
            return self.time(operands, makers, yardstick=names[0])

        self.begin(f"Picks, {kind}{PACKED * is_packed}", "its time, and that over the best's")
        self.report.picks(shapes, time_candidates)


def run_with(threads: int, prefixes: list[Path]) -> int:
    """In a process of its own, since the libraries read these as they load."""
    counts = {f"{library}_NUM_THREADS": str(threads) for library in ("OMP", "OPENBLAS", "MKL")}
    folders = [*(f"{prefix}/lib" for prefix in prefixes), os.environ.get("LD_LIBRARY_PATH")]
    settings = {"MKL_THREADING_LAYER": "GNU", "LD_LIBRARY_PATH": ":".join(filter(None, folders))}
    command = [sys.executable, *sys.argv, f"--now-with={threads}"]
    return subprocess.run(command, env=os.environ | counts | settings, check=False).returncode


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--peers", type=Path, nargs="+", required=True, metavar="PREFIX")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--rounds", type=int, default=7, help="samples of each contender")
    parser.add_argument("--now-with", type=int, help="the threads, in each process that it starts")
    options = parser.parse_args()
    if options.now_with is None:
        if core := os.environ.get("OPENBLAS_CORETYPE"):
            print(f"OPENBLAS_CORETYPE holds OpenBLAS and NumPy to {core}: unset it for their best")
        statuses = [run_with(threads, options.peers) for threads in options.threads]
        return 1 if any(statuses) else 0

    report, peers = Report(options.log), Peers(options.peers)
    report.say(peers.versions())
    bench = Bench(report, peers, options.now_with, options.rounds)
    drawn = drawn_shapes(options.seed, options.drawn)
    for kind in KINDS:
        if kind in options.parts:
            bench.products(CPU_SHAPES + drawn, kind)
    if "convolution" in options.parts:
        for kind in ("f32", "requantised"):
            bench.convolutions(kind)
    if "picks" in options.parts:
        for kind, is_packed in [("f32", False), ("f32", True), ("bf16", True), ("int8", True)]:
            bench.picks(drawn, kind, is_packed)
    return report.status


if __name__ == "__main__":
    sys.exit(main())
