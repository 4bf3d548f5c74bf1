"""How long the model takes to choose a trial, in made-up spaces of a million configurations."""

import itertools
import math
import random
import statistics
import tempfile
from pathlib import Path

from recorded import replay

SPACES: dict[str, list[list[int]]] = {
    "6 parameters of 10 values": [list(range(1, 11))] * 6,
    "10 parameters of 4 values": [[1, 2, 3, 4]] * 10,
    "2 parameters of 1,000 values": [list(range(1, 1001))] * 2,
}


def write_space(file: Path, axes: list[list[int]]) -> None:
    """A noisy bowl in each product of neighbouring parameters."""
    noise = random.Random(0)
    with file.open("w") as stream:
        print(*(f"p{at}" for at in range(len(axes))), "time_ms", sep=",", file=stream)
        for values in itertools.product(*axes):
            time = 1 + sum(math.log(a * b / 6) ** 2 for a, b in itertools.pairwise(values))
            print(*values, time * noise.uniform(1, 1.1), sep=",", file=stream)


def main() -> None:
    for label, axes in SPACES.items():
        with tempfile.TemporaryDirectory() as folder:
            write_space(Path(folder) / "space.csv", axes)
            times = replay(Path(folder) / "space.csv", "--trials=5100")[0]["propose_ms"]
        print(label)
        for done in (50, 200, 5000):
            next_hundred = times[done : done + 100]
            median, slowest = statistics.median(next_hundred), max(next_hundred)
            print(
                f"  the 100 after {done:>4} trials: median {median:.1f} ms, slowest {slowest:.1f}"
            )


if __name__ == "__main__":
    main()
