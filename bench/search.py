"""How few trials each strategy needs, on recorded runs: optimum / best found."""

import argparse
import functools
import itertools
import random
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from recorded import Recorded, on_every_core, read_all, replay, write_rows

MARKS = [25, 50, 66, 100]
STRATEGIES = ["model", "random", "annealing", "genetic", "local"]


def show(label: str, numbers: ArrayLike) -> None:
    print(f"  {label:<34}" + "".join(f"{x:8.3f}" for x in np.atleast_1d(numbers)), flush=True)


def scores_on(spaces: list[Recorded], marks: list[int], *flags: str) -> np.ndarray:
    """By space, run and mark."""
    return np.array(on_every_core(lambda space: space.scores(marks, *flags), spaces))


def cold(spaces: list[Recorded], seeds: range) -> None:
    print(f"After {MARKS} trials")
    scores = scores_on(spaces, MARKS, *runs_of(seeds))
    for space, by_run in zip(spaces, scores, strict=True):
        show(space.name, by_run.mean(0))
    show("mean", scores.mean((0, 1)))
    show("standard error", scores.mean(0).std(0, ddof=1) / len(seeds) ** 0.5)


def classic(spaces: list[Recorded], seeds: range) -> None:
    print(f"After {[*MARKS, 200]} trials")
    for name in STRATEGIES:
        scores = scores_on(spaces, [*MARKS, 200], f"--strategy={name}", *runs_of(seeds))
        show(name, scores.mean((0, 1)))


def pending(spaces: list[Recorded], seeds: range) -> None:
    print("With 16 pending, after [50, 66, 100, 120] trials")
    show("mean", scores_on(spaces, [50, 66, 100, 120], "--jobs=16", *runs_of(seeds)).mean((0, 1)))


def stopping(spaces: list[Recorded], seeds: range) -> None:
    print("Left to stop by itself: score, trials")
    for jobs in ([], ["--jobs=16"]):
        results = [
            (space.score(run["rows"]), len(run["rows"]))
            for space in spaces
            for run in replay(space.file, *jobs, *runs_of(seeds))
        ]
        show(" ".join(jobs) or "one at a time", np.mean(results, 0))


def runs_of(seeds: range) -> list[str]:
    return [f"--seed={seeds.start}", f"--runs={len(seeds)}"]


def histories_of(space: Recorded, seeds: range, folder: Path) -> list[Path]:
    """For each seed, a file of what a 200-trial run saw."""
    runs = replay(space.file, "--trials=200", *runs_of(seeds))
    return [
        write_rows(folder / f"{space.name}-{seed}.csv", [space.rows[row] for row in run["rows"]])
        for seed, run in zip(seeds, runs, strict=True)
    ]


def score_warm(space: Recorded, histories: list[Path], seeds: range, trials: int) -> float:
    pairs = zip(histories, seeds, strict=True)
    return float(
        np.mean([space.scores([trials], f"--history={file}", f"--seed={n}") for file, n in pairs])
    )


def warm(spaces: list[Recorded], seeds: range) -> None:
    print("After 25 trials, warmed by 200 on another GPU")
    pairs = [(a, b) for a, b in itertools.permutations(spaces, 2) if a.family == b.family]
    with tempfile.TemporaryDirectory() as folder:
        made = on_every_core(lambda space: histories_of(space, seeds, Path(folder)), spaces)
        files = {space.name: each for space, each in zip(spaces, made, strict=True)}
        scores = on_every_core(lambda p: score_warm(p[1], files[p[0].name], seeds, 25), pairs)
    for space in spaces:
        show(f"to {space.name}", [s for s, p in zip(scores, pairs, strict=True) if p[1] is space])
    show(f"mean of {len(pairs)} pairs", np.mean(scores))


def falsified(space: Recorded, kind: str, folder: Path) -> Recorded:
    """The same space with its times dealt out again: the slowest made the fastest, or at random."""
    timed = sorted((row for row in space.rows if row["time_ms"]), key=lambda r: float(r["time_ms"]))
    times = [row["time_ms"] for row in reversed(timed)]
    if kind == "shuffled":
        random.Random(0).shuffle(times)
    rows = [row | {"time_ms": time} for row, time in zip(timed, times, strict=True)]
    return Recorded.read(write_rows(folder / f"{space.name}-{kind}.csv", rows))


def misled(spaces: list[Recorded], seeds: range) -> None:
    print("After 100 trials, warmed by 200 of a false history")
    show("no history", scores_on(spaces, [100], *runs_of(seeds)).mean())
    with tempfile.TemporaryDirectory() as name:

        def score(kind: str, space: Recorded) -> float:
            histories = histories_of(falsified(space, kind, Path(name)), seeds, Path(name))
            return score_warm(space, histories, seeds, 100)

        for kind in ("reversed", "shuffled"):
            show(kind, np.mean(on_every_core(functools.partial(score, kind), spaces)))


PARTS: dict[str, Callable[[list[Recorded], range], None]] = {
    part.__name__: part for part in (cold, classic, pending, stopping, warm, misled)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with recorded/FAMILY-DEVICE.csv.gz")
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    spaces = read_all(arguments.data)
    for name in arguments.only or PARTS:
        PARTS[name](spaces, range(arguments.first_seed, arguments.first_seed + arguments.seeds))


if __name__ == "__main__":
    main()
