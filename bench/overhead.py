"""What a trial costs when compiling is free, and whether memory grows with the trials."""

import argparse
import contextlib
import functools
import tempfile
import time
from pathlib import Path

from harness import tune

KERNELS = {
    "cpu": (".cpp", 'extern "C" void add(int* out, int add)', ""),
    "opencl": (".cl", "__kernel void add(__global int* out, int add)", "grid = [1]\nblock = [1]"),
    "cuda": (".cu", "__global__ void add(int* out, int add)", "grid = [1]\nblock = [1]"),
}
BINARIES = 100  # Each trial loads its own, from the cache on disk.

RECIPE = """
[scalars]
value = {{ default = 1, range = [0, 1000] }}
[buffers]
out = {{ type = "i32", shape = [1], access = "write" }}
[kernel.add]
source = "add{extension}"
entry = "add"
arguments = ["out", "value"]
{launch}
[kernel.add.parameters]
UNUSED = "range({repeats})"
VARIANT = "range({binaries})"
"""


def resident_mib(tuner: int) -> float:
    """Of the tuner and its helpers together."""
    kib = 0
    for path in Path("/proc").glob("[0-9]*/status"):
        with contextlib.suppress(OSError):
            fields = dict(line.split(":", 1) for line in path.read_text().splitlines())
            if tuner in (int(fields["Pid"]), int(fields["PPid"])):
                kib += int(fields.get("VmRSS", "0").split()[0])
    return kib / 1024


def record_memory(readings: list[float], tuner: int) -> None:
    while Path(f"/proc/{tuner}").exists():
        readings.append(resident_mib(tuner))
        time.sleep(0.25)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=KERNELS)
    parser.add_argument("--trials", type=int, nargs="+", default=[1000, 10_000, 100_000])
    arguments = parser.parse_args()
    extension, signature, launch = KERNELS[arguments.device]

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / f"add{extension}").write_text(f"{signature} {{ *out = add + VARIANT * 0; }}\n")
        recipe = folder / "add.toml"
        repeats = max(arguments.trials) // BINARIES + 1
        recipe.write_text(
            RECIPE.format(extension=extension, launch=launch, repeats=repeats, binaries=BINARIES)
        )
        flags = [f"--device={arguments.device}", "--strategy=exhaustive"]
        tune(recipe, [*flags, f"--trials={BINARIES}"], folder / "cache")

        lines = []
        for trials in arguments.trials:
            readings: list[float] = []
            watch = functools.partial(record_memory, readings)
            run = tune(recipe, [*flags, f"--trials={trials}"], folder / "cache", watch)
            outcomes = [trial["outcome"] for trial in run.result["trials"]]
            if run.result["compiled"] > 0 or outcomes != ["ok"] * trials:
                raise RuntimeError("the cache was not warm, or a trial failed")
            lines.append(f"{trials:>8} {1000 * run.seconds / trials:>12.3f} {max(readings):>10.1f}")
    print(f"{run.result['device']['name']}, the whole command's time and memory")
    print("  trials   ms a trial   peak MiB", *lines, sep="\n")


if __name__ == "__main__":
    main()
