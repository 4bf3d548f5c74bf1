"""Time and memory to build a space from its T1 text, beside Kernel Tuner."""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

from harness import BURNISH, tune

KERNEL = """extern "C" void run(float* out) {{ out[0] = 1 + 0 * ({}); }}"""
RECIPE = """[buffers]
out = {{ type = "f32", shape = [1], access = "write" }}
[kernel.k]
source = "kernel.cpp"
entry = "run"
arguments = ["out"]
constraints = {constraints}
[kernel.k.parameters]
{parameters}
"""
NAMES = [f"p{index}" for index in range(9)]
# Each leaves over 10^12 of the 32^9 combinations. The last two defeat counting.
HUGE = {
    "a chain": [f"p{index} * p{index + 1} <= 512" for index in range(8)],
    "one sum": [" + ".join(NAMES) + " <= 140"],
    "a tight product": [" * ".join(NAMES) + " <= 2 * 10**9"],
    "no structure": [f"sum([p * p for p in [{', '.join(NAMES)}]]) % 7 == 0"],
}


def ours(file: Path) -> tuple[dict[str, Any], float]:
    """The result, and the command's peak memory in MB."""
    command = [BURNISH, "space", str(file), "--json"]
    done = subprocess.run(["/usr/bin/time", "-f%M", *command], capture_output=True, check=True)
    return json.loads(done.stdout), int(done.stderr) / 1000


def theirs(file: Path) -> tuple[int, float]:
    from kernel_tuner.searchspace import Searchspace

    warnings.simplefilter("ignore")
    space = json.loads(file.read_text())["ConfigurationSpace"]
    # As Kernel Tuner itself reads a T1 file's values.
    values = {each["Name"]: eval(each["Values"]) for each in space["TuningParameters"]}
    conditions = [each["Expression"] for each in space["Conditions"]]
    start = time.perf_counter()
    size = Searchspace(values, conditions, max_threads=2**30).size
    return size, (time.perf_counter() - start) * 1000


def compare(file: Path) -> None:
    builds = [ours(file) for _ in range(15)]
    our_ms = statistics.median(result["build_ms"] for result, _ in builds)
    peers = [theirs(file) for _ in range(3)]
    their_ms = statistics.median(ms for _, ms in peers)
    if peers[0][0] != builds[0][0]["valid"]:
        raise RuntimeError(f"{file.name}: {builds[0][0]['valid']} valid, but it has {peers[0][0]}")
    print(
        f"{file.stem:<20}{peers[0][0]:>9} valid {our_ms:7.2f} ms {builds[0][1]:5.1f} MB; "
        f"Kernel Tuner {their_ms:7.1f} ms: {their_ms / our_ms:.0f} times"
    )


def first_trial(label: str, constraints: list[str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "kernel.cpp").write_text(KERNEL.format(" + ".join(NAMES)))
        parameters = "\n".join(f'{name} = "range(1, 33)"' for name in NAMES)
        recipe = folder / "huge.toml"
        recipe.write_text(RECIPE.format(constraints=json.dumps(constraints), parameters=parameters))
        run = tune(recipe, ["--trials=2"], folder / "cache")
    size = f"{'about ' if run.result['estimated'] else ''}{run.result['valid']:.3g}"
    print(f"{label:<14}{size:>16} valid: two trials and their final in {run.seconds:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with t1/*.json")
    arguments = parser.parse_args()
    for label, constraints in HUGE.items():
        first_trial(label, constraints)
    for file in sorted((arguments.data / "t1").glob("*.json")):
        if json.loads(file.read_text())["ConfigurationSpace"].get("Conditions"):
            compare(file)


if __name__ == "__main__":
    main()
