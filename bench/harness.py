"""Runs the burnish command for the benchmarks, each time with a store of its own."""

import json
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BURNISH = os.environ.get("BURNISH", str(ROOT / "build/bin/burnish"))
CONVOLUTION = ROOT / "examples/convolution"
CORPUS = ROOT / "bench/corpus"

Parameters = dict[str, int]


@dataclass(frozen=True)
class Shape:
    size: int
    filter: int

    def flags(self) -> list[str]:
        sizes = {"width": self.size, "height": self.size, "filter": self.filter}
        return [f"--dim={name}={value}" for name, value in sizes.items()]


@dataclass(frozen=True)
class Run:
    result: dict[str, Any]
    seconds: float  # From starting the process to its exit.


def tune(
    recipe: Path,
    flags: list[str],
    cache: Path,
    watch: Callable[[int], None] | None = None,
    store: str | None = None,
) -> Run:
    """`watch` runs on a thread of its own, and gets the tuner's process id. `store` is a flag."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "result.json"
        command = [
            BURNISH,
            "tune",
            str(recipe),
            "--json",
            store or f"--store={folder}/store.db",
            *flags,
        ]
        environment = {**os.environ, "BURNISH_CACHE_DIR": str(cache)}
        with output.open("w") as stream:
            start = time.perf_counter()
            process = subprocess.Popen(
                command, stdout=stream, stderr=subprocess.DEVNULL, env=environment
            )
            if watch:
                threading.Thread(target=watch, args=[process.pid], daemon=True).start()
            process.wait()
            seconds = time.perf_counter() - start
        if process.returncode != 0:
            raise RuntimeError(f"burnish failed: {output.read_text()[:2000]}")
        return Run(json.loads(output.read_text()), seconds)


def run_json(*arguments: object) -> dict[str, Any]:
    """Whatever the exit status, unless the command refuses its input."""
    command = [BURNISH, *map(str, arguments), "--json"]
    finished = subprocess.run(command, capture_output=True, check=False)
    result: dict[str, Any] = json.loads(finished.stdout)
    if "error" in result:
        raise RuntimeError(f"burnish failed: {result['error']}")
    return result


def run_program(name: str, job: dict[str, Any]) -> Any:  # noqa: ANN401
    """One of those in runtime/, which `make bench-programs` builds."""
    program = Path(BURNISH).with_name(name)
    output = subprocess.check_output([program], input=json.dumps(job), text=True)
    return json.loads(output)


def cuda_launch(parameters: Parameters, shape: Shape) -> tuple[int, int]:
    """The blocks and the shared bytes that the example's recipe gives its CUDA kernel."""
    tile_width = parameters["BLOCK_X"] * parameters["COLUMNS"]
    tile_height = parameters["BLOCK_Y"] * parameters["ROWS"]
    blocks = -(-shape.size // tile_width) * -(-shape.size // tile_height)
    pitch = (tile_width + shape.filter + 2) // 4 * 4
    return blocks, 4 * pitch * (tile_height + shape.filter - 1)
