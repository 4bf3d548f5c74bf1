"""Replays strategies on recorded runs, and scores them from the rows that they asked for."""

import csv
import gzip
import json
import math
import os
import subprocess
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from harness import BURNISH

Item = TypeVar("Item")
Result = TypeVar("Result")


def replay(file: Path, *flags: str) -> list[dict[str, Any]]:
    command = [BURNISH, "replay", str(file), "--json", *flags]
    runs: list[dict[str, Any]] = json.loads(subprocess.check_output(command))["runs"]
    return runs


def on_every_core(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(function, items))


@dataclass(frozen=True)
class Recorded:
    file: Path
    rows: list[dict[str, str]]
    shares: list[float]  # For each row, the optimum over its time; zero if it failed.

    @staticmethod
    def read(file: Path) -> "Recorded":
        with (gzip.open if file.suffix == ".gz" else open)(file, "rt") as stream:
            rows = list(csv.DictReader(stream))
        times = [float(row["time_ms"] or math.inf) for row in rows]
        optimum = min(times)
        return Recorded(file, rows, [optimum / time for time in times])

    @property
    def name(self) -> str:
        return self.file.name.split(".")[0]

    @property
    def family(self) -> str:
        return self.name.split("-")[0]

    def score(self, rows: list[int]) -> float:
        return max((self.shares[row] for row in rows), default=0)

    def scores(self, marks: list[int], *flags: str) -> list[list[float]]:
        """For each run, the optimum over the best found by each of those numbers of trials."""
        runs = replay(self.file, f"--trials={max(marks)}", *flags)
        return [[self.score(run["rows"][:mark]) for mark in marks] for run in runs]


def read_all(data: Path) -> list[Recorded]:
    spaces = [Recorded.read(file) for file in sorted((data / "recorded").glob("*.csv*"))]
    if not spaces:
        raise SystemExit(f"{data}/recorded holds no .csv or .csv.gz file")
    return spaces


def write_rows(file: Path, rows: list[dict[str, str]]) -> Path:
    with file.open("w", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return file
