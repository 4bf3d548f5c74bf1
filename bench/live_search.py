"""Time to reach what Kernel Tuner's best strategy reaches in 200 trials, on the convolution.

The whole space is recorded once. Kernel Tuner replays that, at the cost a trial that it really has
here. Burnish runs live, from cold, and its winner is scored by the same recording.
"""

import argparse
import json
import random
import re
import statistics
import subprocess
import tempfile
import warnings
from pathlib import Path
from typing import Any

import peer
from harness import BURNISH, Shape, tune
from tuning_rate import PEER_LANGUAGES, SHAPES, SOURCES, copy_example

PEER_STRATEGY = "adaptive_tabu_greywolf"
PEER_TRIALS = 200
PEER_SEEDS = 60
WIDER_BLOCKS = """BLOCK_X = [32, 8, 16, 24, 48, 64, 96, 128, 192, 256]
BLOCK_Y = [8, 1, 2, 3, 4, 6, 12, 16, 32]
"""

Cache = dict[str, dict[str, Any]]  # Kernel Tuner's, by the parameters' values.


def key_of(parameters: dict[str, int]) -> str:
    return ",".join(map(str, parameters.values()))


def record(recipe: Path, flags: list[str], t4: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        store = f"--store={name}/store.db"
        tune(recipe, [*flags, "--strategy=random", "--fraction=1"], Path(name), store=store)
        subprocess.run([BURNISH, "export", "--format=t4", store, f"-o{t4}"], check=True)


def share_of(cache: Cache, key: str) -> float:
    """The optimum over this configuration's recorded time."""
    times = {key: each["time"] for key, each in cache.items() if isinstance(each["time"], float)}
    return min(times.values()) / times[key] if key in times else 0


def peer_runs(t4: Path, seeds: int) -> list[list[str]]:
    """What each run tried."""
    import kernel_tuner

    warnings.simplefilter("ignore")
    recording = json.loads(t4.read_text())
    name, values = recording["kernel_name"], recording["tune_params"]
    runs = []
    for seed in range(seeds):
        random.seed(seed)
        results, _ = kernel_tuner.tune_kernel(
            name,
            f"__global__ void {name}() {{}}",
            1,
            [],
            {parameter: sorted(each) for parameter, each in values.items()},
            restrictions=[
                f"({', '.join(values)}) in {{{', '.join(f'({k})' for k in recording['cache'])}}}"
            ],
            strategy=PEER_STRATEGY,
            strategy_options={"max_fevals": PEER_TRIALS},
            cache=str(t4),
            simulation_mode=True,
            quiet=True,
        )
        runs.append(list({key_of({p: result[p] for p in values}) for result in results}))
    return runs


def peer_cost_factor(device: str, source: Path, shape: Shape, t4: Path, count: int) -> float:
    """Its seconds a trial, over the milliseconds that the recording took to compile that trial."""
    passed = [r for r in json.loads(t4.read_text())["results"] if r["invalidity"] == "correct"]
    sample = random.Random(0).sample(passed, count)
    listed = [result["configuration"] for result in sample]
    with tempfile.TemporaryDirectory() as folder:
        rate = peer.rate(PEER_LANGUAGES[device][0], source.read_text(), shape, listed, Path(folder))
    return float(1 / rate / statistics.mean(r["times"]["compilation_time"] for r in sample))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=SOURCES)
    parser.add_argument("recording", type=Path, help="a T4 file; it is made if it is not there")
    parser.add_argument(
        "--parts",
        type=float,
        nargs="+",
        default=[25, 20],
        help="give Burnish 1/N of the peer's time",
    )
    parser.add_argument("--seeds", type=int, default=10, help="live runs at each budget")
    parser.add_argument("--sample", type=int, default=16, help="trials to time the peer on")
    arguments = parser.parse_args()
    shape = SHAPES[arguments.device]
    flags = [f"--device={arguments.device}", *shape.flags()]

    with tempfile.TemporaryDirectory() as name:
        recipe = copy_example(Path(name) / "example", without_headers=False)
        widened = re.sub(r"BLOCK_X = .*\nBLOCK_Y = .*\n", WIDER_BLOCKS, recipe.read_text(), count=1)
        recipe.write_text(widened)
        if not arguments.recording.exists():
            record(recipe, flags, arguments.recording)
        cache: Cache = json.loads(arguments.recording.read_text())["cache"]

        source = recipe.parent / SOURCES[arguments.device]
        factor = peer_cost_factor(
            arguments.device, source, shape, arguments.recording, arguments.sample
        )
        runs = peer_runs(arguments.recording, PEER_SEEDS)
        goal = statistics.mean(max(share_of(cache, key) for key in run) for run in runs)
        theirs = factor * statistics.mean(
            sum(cache[key]["compile_time"] for key in run) for run in runs
        )
        tried = statistics.mean(map(len, runs))
        print(f"{len(cache)} configurations")
        print(f"  Kernel Tuner, {tried:.0f} trials: {goal:.3f} of the optimum in {theirs:.1f} s")

        for part in arguments.parts:
            live = [
                tune(
                    recipe,
                    [*flags, f"--time={theirs / part}s", f"--seed={seed}"],
                    Path(name) / f"{part}-{seed}",
                )
                for seed in range(arguments.seeds)
            ]
            # As for the peer: the best that it tried, by the recording.
            shares = [
                max(share_of(cache, key_of(trial["parameters"])) for trial in run.result["trials"])
                for run in live
            ]
            ours = statistics.mean(run.seconds for run in live)
            trials = statistics.mean(len(run.result["trials"]) for run in live)
            print(
                f"  Burnish, {trials:.0f} trials: {statistics.mean(shares):.3f} in {ours:.1f} s, "
                f"1/{theirs / ours:.1f} of its time; "
                f"{shares.count(1)} of {len(live)} found the optimum"
            )
            spent = {
                step: round(statistics.mean(run.result["spent_ms"][step] for run in live) / 1000, 2)
                for step in live[0].result["spent_ms"]
            }
            print("   ", spent)


if __name__ == "__main__":
    main()
