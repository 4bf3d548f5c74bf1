"""How well a bundle picks at shapes that it has never seen.

Tunes 24 shapes, bundles them, and times every entry at 200 other shapes through the C ABI.
"""

import argparse
import itertools
import json
import math
import random
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from harness import ROOT, run_json, run_program

TUNED = 24
PASSES = 3  # Over all the shapes. An entry's time is the least of its medians.
MOST_PASSES = 15
SEED = 20270105  # Of the shapes that are tried. Develop with another.

Sizes = dict[str, int]
Candidate = dict[str, Any]


@dataclass(frozen=True)
class Workload:
    recipe: Path
    ranges: dict[str, tuple[int, int]]
    fixed: tuple[str, int]  # A buffer, and the most bytes that it has.

    def shape_at(self, fractions: list[float]) -> Sizes:
        return {
            name: round(low * (high / low) ** fraction)
            for (name, (low, high)), fraction in zip(self.ranges.items(), fractions, strict=False)
        }

    def tuned_shapes(self) -> list[Sizes]:
        """The corners, and then a Halton sequence."""
        corners = [list(c) for c in itertools.product([0.0, 1.0], repeat=len(self.ranges))]
        inner = [[halton(at, base) for base in (2, 3, 5)] for at in range(1, TUNED + 1)]
        distinct = {tuple(self.shape_at(point).items()): None for point in corners + inner}
        return [dict(shape) for shape in distinct][:TUNED]

    def tried_shapes(self, count: int, seed: int) -> list[Sizes]:
        draws = random.Random(seed)
        return [self.shape_at([draws.random() for _ in self.ranges]) for _ in range(count)]


def halton(index: int, base: int) -> float:
    return 0 if index == 0 else (index % base + halton(index // base, base)) / base


def workload(name: str, device: str) -> Workload:
    recipe = ROOT / f"examples/{name}/{name}.toml"
    if name == "convolution":
        side = (16, 2048) if device == "cpu" else (32, 8192)
        return Workload(recipe, {"width": side, "height": side, "filter": (7, 7)}, ("weights", 196))
    most = 1024 if device == "cpu" else 2048
    ranges = {"m": (1, most), "n": (16, most), "k": (16, most)}
    return Workload(recipe, ranges, ("b", 4 * most * most))


def time_in_passes(
    time: Callable[[list[Sizes]], list[list[Candidate]]], shapes: list[Sizes]
) -> tuple[list[list[Candidate]], int]:
    """A pass of a shape is repeated if the CPU's cores were far apart. Counts those too."""
    passes: list[list[list[Candidate]]] = [[] for _ in shapes]
    for _ in range(MOST_PASSES):
        barriers = [each[0]["barrier"] for taken in passes for each in taken]
        limit = 1.5 * min(barriers, default=0)
        near = [sum(each[0]["barrier"] <= limit for each in taken) for taken in passes]
        wanted = [at for at, count in enumerate(near) if count < PASSES]
        if not wanted:
            break
        for at, candidates in zip(wanted, time([shapes[at] for at in wanted]), strict=True):
            passes[at].append(candidates)
    for taken in passes:
        taken.sort(key=lambda each: each[0]["barrier"])
        for at, candidate in enumerate(taken[0]):
            candidate["passes"] = [each[at]["seconds"] for each in taken[:PASSES]]
            candidate["seconds"] = min(candidate["passes"])
    return [taken[0] for taken in passes], sum(map(len, passes)) - PASSES * len(shapes)


def measure(name: str, arguments: argparse.Namespace, folder: Path) -> dict[str, Any]:
    load = workload(name, arguments.device)
    tuned = load.tuned_shapes()
    shapes = folder / f"{name}.csv"
    rows = [list(load.ranges), *(shape.values() for shape in tuned)]
    shapes.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    common = [load.recipe, f"--device={arguments.device}", f"--store={folder}/{name}.db"]
    run_json("tune", *common, f"--shapes={shapes}", f"--trials={arguments.trials}")

    def rank(bundle: Path, at: list[Sizes], times: bool) -> list[list[Candidate]]:
        job = {"bundle": str(bundle), "device": arguments.device, "fixed": load.fixed}
        return list(run_program("time_entries", job | {"shapes": at, "times": times}))

    # The same entries with the same times at the tuned shapes, with calibration and without.
    bundle, bare = folder / f"{name}.bundle", folder / f"{name}-uncalibrated.bundle"
    made = run_json("bundle", *common, "-o", bundle)
    run_json("bundle", *common, "-o", bare, "--calibrate=0")
    tried = load.tried_shapes(arguments.shapes, arguments.seed)
    at_tried, repeats = time_in_passes(lambda at: rank(bundle, at, times=True), tried)
    return {
        "made": made,
        "tuned": tuned,
        "tried": tried,
        "at_tuned": rank(bundle, tuned, times=False),
        "at_tried": at_tried,
        "repeats": repeats,
        "uncalibrated": rank(bare, tried, times=False),
    }


def fastest(candidates: list[Candidate], time: Callable[[Candidate], float]) -> str:
    return str(min(candidates, key=time)["name"])


def nearest_picks(run: dict[str, Any]) -> list[str]:
    """The best entry at the nearest tuned shape, dimension by dimension on a log scale."""
    picks = []
    for shape in run["tried"]:
        distances = [sum(math.log(shape[n] / t[n]) ** 2 for n in shape) for t in run["tuned"]]
        there = run["at_tuned"][distances.index(min(distances))]
        picks.append(fastest(there, lambda candidate: candidate["measured"] or math.inf))
    return picks


def three_term_picks(run: dict[str, Any]) -> list[str]:
    """By the formula alone, with rates fitted at the tuned shapes to the least relative error."""
    cores = run["made"]["recipes"][0]["targets"][0]["cores"]

    def terms(candidate: Candidate) -> Any:  # noqa: ANN401
        *amounts, parallel_work = candidate["work"]
        units = 1 if "THREADS=1" in candidate["name"].split() else cores
        return np.array(amounts) * max(1, units / parallel_work)

    costs = {}
    for name in (candidate["name"] for candidate in run["at_tuned"][0]):
        own = [c for there in run["at_tuned"] for c in there if c["name"] == name and c["measured"]]
        shares = np.array([terms(c) / c["measured"] for c in own])
        fits = []
        for mask in itertools.product([1], [0, 1], [0, 1]):
            fit = np.linalg.lstsq(shares * mask, np.ones(len(own)), rcond=None)[0] * mask
            if (fit >= 0).all():
                fits.append((float(np.sum((shares @ fit - 1) ** 2)), fit))
        costs[name] = min(fits, key=lambda each: each[0])[1]
    return [fastest(there, lambda c: costs[c["name"]] @ terms(c)) for there in run["at_tried"]]


def report(name: str, run: dict[str, Any]) -> None:
    target = run["made"]["recipes"][0]["targets"][0]
    print(
        f"{name} on {target['device']}: {len(target['entries'])} entries; cross-validated, "
        f"estimates are off by {target['time_error']:.1%} and picks lose {target['pick_loss']:.1%}"
    )

    def show(method: str, picks: list[str], time: Callable[[Candidate], float]) -> None:
        ratios = [
            next(time(c) for c in there if c["name"] == pick) / min(map(time, there))
            for pick, there in zip(picks, run["at_tried"], strict=True)
        ]
        mean = math.expm1(float(np.mean(np.log(ratios))))
        over = sum(ratio > 1.15 for ratio in ratios)
        print(f"  {method:34}{mean:7.2%} mean {max(ratios) - 1:7.1%} worst {over:4} over 15%")

    for method, picks in {
        "Burnish": [there[0]["name"] for there in run["at_tried"]],
        "Burnish, --calibrate 0": [there[0]["name"] for there in run["uncalibrated"]],
        "Nearest tuned shape": nearest_picks(run),
        "Plain three-term model": three_term_picks(run),
    }.items():
        show(method, picks, lambda candidate: candidate["seconds"])
    by_first = [fastest(there, lambda c: c["passes"][0]) for there in run["at_tried"]]
    show("Noise: one pass judged by others", by_first, lambda c: min(c["passes"][1:]))
    print(f"  {run['repeats']} passes of a shape were repeated")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--workloads", nargs="+", default=["convolution", "matmul"])
    parser.add_argument("--trials", type=int, default=60, help="for each tuned shape")
    parser.add_argument("--shapes", type=int, default=200)
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--keep", type=Path, help="a folder for the stores, bundles and times")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for name in arguments.workloads:
            run = measure(name, arguments, folder)
            (folder / f"{name}.json").write_text(json.dumps(run))
            report(name, run)


if __name__ == "__main__":
    main()
