"""The errors of one CUDA kernel of the matrix product, and of cublasSgemm, against float64.

`whole` is the error's Frobenius norm over the product's, and `worst` is the largest element's error
over that element of |A| |B|. Both leave out what is not finite. Run it after `make`, with PyTorch:
    python3 bench/gemm_accuracy.py
"""

import math
import sys
from collections.abc import Iterator

import numpy as np
from gemm_calls import CUDA, Ours
from gemm_cases import Array, Operands, Shape
from gemm_cuda import Cublas, OnGpu
from gemm_report import Report, parser_for
from timing import Route

generator = np.random.default_rng(0)


def uniform(m: int = 512, n: int = 512, k: int = 1024, low: float = -1) -> tuple[Array, Array]:
    return generator.uniform(low, 1, (m, k)), generator.uniform(low, 1, (k, n))


def magnitudes(*sizes: int) -> Array:
    powers: Array = np.exp2(generator.uniform(-40, 40, sizes))
    return powers


def sprinkled(array: Array, *values: float) -> Array:
    """With 16 of each, so that most rows and columns have none."""
    array = array.copy()
    array.flat[generator.choice(array.size, 16 * len(values), replace=False)] = np.repeat(
        values, 16
    )
    return array


def cases() -> Iterator[tuple[str, Array, Array]]:
    for shape in (Shape(512, 512, 16), Shape(1024, 1024, 1024), Shape(1024, 1024, 4096)):
        yield "uniform", *uniform(*shape)
        yield "positive", *uniform(*shape, low=0)
    for shape in (Shape(64, 64, 1 << 16), Shape(512, 512, 1 << 16), Shape(32, 32, 1 << 20)):
        yield "long, uniform", *uniform(*shape)
        yield "long, positive", *uniform(*shape, low=0)
    a, b = uniform()
    (m, k), n = a.shape, b.shape[1]
    yield "2^±40, each element", a * magnitudes(m, k), b * magnitudes(k, n)
    yield "2^±40, rows, columns", a * magnitudes(m, 1), b * magnitudes(1, n)
    along_k = magnitudes(k)
    yield "2^±40, along K", a * along_k, b / along_k[:, None]
    yield "diagonal A", np.diag(a[0]), b
    yield "identity A", np.eye(k), b
    yield "A near 2^-115", a * 2.0**-115, b * 2.0**40
    yield "A denormal", a * 2.0**-130, b * 2.0**60
    yield "B denormal", a * 2.0**60, b * 2.0**-130
    yield "C denormal", a * 2.0**-66, b * 2.0**-66
    largest = float(np.finfo(np.float32).max)
    yield "largest floats", sprinkled(a, largest, -largest), b * 2.0**-20
    yield "overflow", sprinkled(np.abs(a), largest), np.abs(b) + 2
    unusual = (math.inf, -math.inf, math.nan)
    yield "inf, NaN in A", sprinkled(a, *unusual), b
    yield "inf, NaN in B", a, sprinkled(b, *unusual)
    # Some are zero, and the others have no low part.
    yield (
        "inf, NaN, integers",
        sprinkled(np.rint(4 * a), *unusual),
        sprinkled(np.rint(4 * b), *unusual),
    )


def classes_of(array: Array) -> Array:
    """0 if finite, 1 or -1 if infinite, 2 if NaN."""
    classes: Array = np.where(np.isnan(array), 2, np.isinf(array) * np.sign(array))
    return classes


def errors_of(result: Array, wanted: Array, scale: Array) -> dict[str, float]:
    finite = np.isfinite(result) & np.isfinite(wanted)
    error = np.abs(result[finite] - wanted[finite])
    whole = np.linalg.norm(error) / np.linalg.norm(wanted[finite])
    return {"whole": float(whole), "worst": float(np.max(error / (scale[finite] + 1e-300)))}


def compare(report: Report, name: str, gpu: OnGpu, routes: dict[str, Route]) -> tuple[float, int]:
    """Gives our error over cuBLAS's, and how many elements differ in being finite."""
    host = gpu.host
    scale = np.abs(host.a).astype(np.float64) @ np.abs(host.b).astype(np.float64)
    errors, classes = {}, {}
    for who, route in routes.items():
        gpu.fetch_result(route)
        errors[who], classes[who] = errors_of(host.c, host.wanted, scale), classes_of(host.c)
    line, ratios = f"{name:22}{host.shape!s:19}", []
    for measure, ours in errors["ours"].items():
        theirs = errors["cuBLAS"][measure]
        ratios.append(ours / theirs if theirs else math.inf if ours else 1)
        line += f"{measure} {ours:8.2e} {theirs:8.2e} {ratios[-1]:6.2f}x | "
    unusual = int(np.count_nonzero(classes["cuBLAS"]))
    misplaced = int(np.count_nonzero(classes["ours"] != classes["cuBLAS"]))
    line += f"{unusual} not finite, {misplaced} differ"
    report.say(line, case=name, shape=host.shape, errors=errors, misplaced=misplaced)
    return max(ratios), misplaced


def main() -> int:
    parser = parser_for(__doc__, draws_shapes=False)
    parser.add_argument("--pin", default="cuda_tensor", help="a kernel, or a candidate")
    options = parser.parse_args()
    report, ours, cublas = Report(options.log), Ours(CUDA), Cublas()
    report.begin("Accuracy", f"{options.pin}'s error, cuBLAS's, and their ratio, on {cublas}")
    np.seterr(all="ignore")
    outcomes = []
    for name, a, b in cases():
        with report.surviving(name):
            shape = Shape(len(a), b.shape[1], len(b))
            gpu = OnGpu(Operands(shape, a.astype("f4"), b.astype("f4"), np.empty(shape[:2], "f4")))
            routes = {
                "ours": ours.gemm(gpu.product, options.pin),
                "cuBLAS": cublas.sgemm(gpu.product),
            }
            outcomes.append(compare(report, name, gpu, routes))
    if outcomes:
        ratios, misplaced = zip(*outcomes, strict=True)
        report.target("our error over cuBLAS's, at its worst", max(ratios), 2, is_most=True)
        report.target("infinities and NaNs that differ", sum(misplaced), 0, is_most=True)
    return report.status


if __name__ == "__main__":
    sys.exit(main())
