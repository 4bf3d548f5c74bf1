"""Small recipes for the tests of the Python package."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

import burnish

HERE = Path(__file__).resolve().parent
SLOW_CYCLES = 200_000_000  # Long enough that a launch on the wrong stream would overtake it.

AXPY = {
    "cpp": {
        "code": """void axpy(float* y, const float* x, float alpha, float beta, long n) {
          for (long i = 0; i < n; ++i) y[i] += alpha * x[i] + beta;
        }"""
    },
    "cuda": {
        "code": """__global__ void axpy(float* y, const float* x, float alpha, float beta, long n) {
          const long i = blockIdx.x * 64L + threadIdx.x;
          if (i < n) y[i] += alpha * x[i] + beta;
        }""",
        "grid": ["ceil_div(rows * columns, 64)"],
        "block": [64],
    },
}


def axpy(language="cpp"):
    """y += alpha * x + beta"""
    shape = ["rows", "columns"]
    return burnish.Recipe(
        "axpy",
        dimensions={"rows": 3, "columns": 4},
        scalars={"alpha": 1.0, "beta": 0.0},
        buffers={
            "x": {"type": "f32", "shape": shape},
            "y": {"type": "f32", "shape": shape, "access": "readwrite"},
        },
        reference=lambda x, y, alpha, beta: y + alpha * x + beta,
    ).kernel(
        "loop",
        language=language,
        entry="axpy",
        arguments=["y", "x", "alpha", "beta", "rows * columns"],
        **AXPY[language],
    )


def doubling(reference=lambda x: 2 * x, **parameters):
    """Right where FACTOR is 2."""
    return burnish.Recipe(
        "doubling",
        dimensions={"n": 100},
        buffers={
            "x": {"type": "f32", "shape": ["n"]},
            "out": {"type": "f32", "shape": ["n"], "access": "write"},
        },
        reference=reference,
    ).kernel(
        "loop",
        code="""void scale(float* out, const float* x, long n) {
          for (long i = 0; i < n; ++i) out[i] = FACTOR * x[i];
        }""",
        language="cpp",
        entry="scale",
        arguments=["out", "x", "n"],
        parameters={"FACTOR": [2]} | parameters,
    )


def outcomes(result, parameter="FACTOR"):
    return {row[parameter]: row["outcome"] for row in result.trials}


def ramp(*shape):
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


def zeros(*shape):
    return np.zeros(shape, np.float32)


def misaligned(array):
    copy = np.ndarray(array.shape, array.dtype, bytearray(array.nbytes + 1), 1)
    copy[...] = array
    return copy


def python_environment():
    """For an interpreter that is to import this file, and the same burnish."""
    folders = [Path(burnish.__file__).parent.parent, HERE]
    return os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))}


def run_python(*arguments, status=0):
    finished = subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=python_environment(),
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert finished.returncode == status, finished.stderr
    return finished
