"""Kernel Tuner on the convolution example, by its fastest route: unchecked, with nothing cached."""

import os
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from harness import Parameters, Shape, cuda_launch

# Kernel Tuner's C functions time themselves.
TIMED_ENTRY = """
extern "C" double omp_get_wtime();
extern "C" float timed(float* out, const float* image, const float* weights, long w, long h) {
  const double start = omp_get_wtime();
  convolve(out, image, weights, w, h);
  return (omp_get_wtime() - start) * 1000;
}
"""


def options_for(language: str, source: str, shape: Shape) -> dict[str, Any]:
    random = np.random.default_rng(0)
    side = shape.size + shape.filter - 1
    out = np.zeros((shape.size, shape.size), np.float32)
    image = random.uniform(-1, 1, (side, side)).astype(np.float32)
    weights = random.uniform(-1, 1, (shape.filter, shape.filter)).astype(np.float32)
    options: dict[str, Any] = {
        "kernel_name": "convolve",
        "kernel_source": source,
        "problem_size": (shape.size, shape.size),
        "arguments": [out, image, weights, np.int64(shape.size), np.int64(shape.size)],
        "lang": language,
    }
    if language == "C":
        return options | {
            "kernel_name": "timed",
            "kernel_source": source + TIMED_ENTRY,
            "compiler_options": ["-std=c++20", "-O3", "-march=native", "-fopenmp"],
        }
    options["block_size_names"] = ["BLOCK_X", "BLOCK_Y"]
    if language == "OpenCL":
        return options | {"grid_div_x": ["BLOCK_X", "LANES"], "grid_div_y": ["BLOCK_Y", "ROWS"]}
    return options | {
        "arguments": [out, image, np.int32(shape.size), np.int32(shape.size)],
        "problem_size": lambda p: (cuda_launch(p, shape)[0], 1),
        "grid_div_x": [],
        "grid_div_y": [],
        "smem_args": {"size": lambda p: cuda_launch(p, shape)[1]},
        "cmem_args": {"weights": weights},
        "compiler_options": ["--std=c++20", "-default-device"],
    }


def rate(language: str, source: str, shape: Shape, listed: list[Parameters], cache: Path) -> float:
    """Configurations a second."""
    os.environ |= {
        "CUDA_CACHE_DISABLE": "1",
        "CUPY_CACHE_DIR": str(cache / "cupy"),
        "POCL_CACHE_DIR": str(cache / "pocl"),
        "XDG_CACHE_HOME": str(cache),
    }
    import kernel_tuner  # After those, which drivers read as they load.

    warnings.simplefilter("ignore")

    names = list(listed[0])
    wanted = {tuple(parameters.values()) for parameters in listed}
    values = {name: sorted({parameters[name] for parameters in listed}) for name in names}
    options = options_for(language, source, shape)
    start = time.perf_counter()
    results, _ = kernel_tuner.tune_kernel(
        **options,
        tune_params=values | {"filter": [shape.filter]},
        restrictions=[f"({', '.join(names)}) in {wanted}"],
        quiet=True,
    )
    seconds = time.perf_counter() - start
    if len(results) != len(listed) or any("__error__" in result for result in results):
        raise RuntimeError("Kernel Tuner did not time every configuration")

    # Only its own account of each configuration counts: not its start-up or its warm-up run.
    parts = ("compile_time", "verification_time", "benchmark_time")
    charged = sum(float(result[part]) for result in results for part in parts) / 1000
    compiling = sum(float(result["compile_time"]) for result in results) / 1000
    print(f"  Kernel Tuner {kernel_tuner.__version__} ({language}): {len(results)} configurations")
    print(f"    {seconds:.1f} s, of which {charged:.1f} s count")
    print(f"    {compiling / len(results):.2f} s a compile, alone on the machine")
    return len(results) / charged
