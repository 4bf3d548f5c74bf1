"""Made-up recorded runs, whose optimum is known."""

import csv
import itertools
import math

AXES = {
    "threads": [8, 16, 24, 32, 48, 64, 96, 128],
    "rows": [1, 2, 3, 4, 5, 6],
    "unroll": [1, 2, 4, 8, 16],
    "layout": ["flat", "tiled", "skewed"],
    "cached": [0, 1],
}


def bowl(threads, rows, unroll, layout, cached):
    """Least, at 1, for 96, 3, 4, skewed, 1: not where a liking for powers of two would look."""
    slope = math.log2(threads * rows / 288) ** 2 / 4 + abs(rows - 3) / 8
    return (
        (1 + slope + abs(math.log2(unroll / 4)) / 4)
        * (1 if layout == "skewed" else 1.4)
        / (0.8 + cached / 5)
    )


def table(time=bowl, compile_ms=lambda **_: 100, axes=AXES):
    """`time` gives None for a failure."""
    rows = []
    for values in itertools.product(*axes.values()):
        row = dict(zip(axes, values, strict=True))
        ms = time(**row)
        status = "ok" if ms else "compile_failed"
        rows.append(
            row
            | {"time_ms": ms, "status": status, "compile_ms": compile_ms(**row), "benchmark_ms": 10}
        )
    return rows


def save(project, rows, name="run.csv", **dialect):
    with (project.folder / name).open("w", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]), restval="", **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return name


def replay(project, name, *flags):
    result = project.run("replay", name, "--json", *flags)
    assert result.status == 0, result.err
    return result.json["runs"]


def mean_score(project, name, *flags):
    runs = replay(project, name, "--runs=8", *flags)
    return sum(run["score"] for run in runs) / len(runs)
