"""Chooses the model's settings without one kernel family, and scores them on that family."""

import argparse
import random
from pathlib import Path

import numpy as np
from recorded import Recorded, on_every_core, read_all

from search import MARKS, scores_on, show

LEVELS = {
    "exploration": [2.0, 3.3, 5.0],
    "emphasis": [1.0, 2.5, 6.0],
    "rank_share": [0.1, 0.5, 0.9],
    "roundness": [0.01, 1.0, 2.5],
    "roughness": [0.25, 0.7, 2.0],
}
Settings = dict[str, float]


def flags_for(settings: Settings) -> list[str]:
    return [f"--setting={name}={value}" for name, value in settings.items()]


def choose(tried: list[Settings], scores: np.ndarray) -> Settings:
    """Each setting's best level, by least squares over all the tries."""
    terms = [(name, level) for name, levels in LEVELS.items() for level in levels]
    design = np.array([[each[name] == level for name, level in terms] for each in tried], float)
    fitted = np.linalg.lstsq(design - design.mean(0), scores - scores.mean(), rcond=None)[0]
    effects = dict(zip(terms, fitted, strict=True))
    return {name: max((effects[name, x], x) for x in levels)[1] for name, levels in LEVELS.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with recorded/FAMILY-DEVICE.csv.gz")
    parser.add_argument("--tries", type=int, default=200, help="random settings, one run each")
    parser.add_argument("--seeds", type=int, default=20, help="for the family left out")
    arguments = parser.parse_args()
    spaces = read_all(arguments.data)
    draw = random.Random(0)
    tried = [{k: draw.choice(v) for k, v in LEVELS.items()} for _ in range(arguments.tries)]

    def try_all(space: Recorded, at: int) -> float:
        seed = f"--seed={arguments.seeds + at}"  # None that the scoring uses.
        return float(np.mean(space.scores(MARKS, seed, *flags_for(tried[at]))))

    scores = np.array(on_every_core(lambda at: [try_all(s, at) for s in spaces], range(len(tried))))
    print(f"With every family: {choose(tried, scores.mean(1))}\nAfter {MARKS} trials")
    held_out = []
    for family in sorted({space.family for space in spaces}):
        chosen = choose(tried, scores[:, [space.family != family for space in spaces]].mean(1))
        members = [space for space in spaces if space.family == family]
        held_out.append(scores_on(members, MARKS, f"--runs={arguments.seeds}", *flags_for(chosen)))
        print(f"Without {family}: {chosen}")
        show(f"on {family}", held_out[-1].mean((0, 1)))
    show("mean over the spaces", np.concatenate(held_out).mean((0, 1)))


if __name__ == "__main__":
    main()
