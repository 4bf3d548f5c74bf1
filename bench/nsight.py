"""`burnish bench` beside Nsight Compute, on the same binaries, from 5 µs to 5 ms."""

import csv
import re
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

from harness import BURNISH, CONVOLUTION, CORPUS, run_json

CASES = {
    "saxpy": ["n=1000000", "n=4000000", "n=60000000"],
    "transpose": ["rows=1500 columns=1100", "rows=6000 columns=5000"],
    "softmax": ["rows=2000 columns=1000"],
    "matmul": ["m=200 n=200 k=200", "m=1000 n=1000 k=1000", "m=2850 n=2850 k=2850"],
    "convolution": ["width=1024 height=1024 filter=5", "width=4096 height=4096 filter=15"],
}


def profiled_ms(recipe: Path, flags: list[str]) -> float:
    """`probe` launches the kernel without `bench`'s gate, behind which a profiler would wait."""
    with tempfile.NamedTemporaryFile("r") as log:
        profiler = ["ncu", "--target-processes=all", "--clock-control=none", "--csv"]
        profiler += ["--metrics=gpu__time_duration.sum", "--launch-count=4"]
        profiler += ["--print-units=base", f"--log-file={log.name}"]
        command = [*profiler, BURNISH, "probe", str(recipe), *flags, "--shapes=0", "--seeds=1"]
        subprocess.run(command, check=False, capture_output=True)
        rows = csv.DictReader(line for line in log if line.startswith('"'))
        times = [float(row["Metric Value"].replace(",", "")) / 1e6 for row in rows]
    return statistics.median(times[1:])


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for source in (CORPUS, CONVOLUTION):
            shutil.copytree(source, folder, dirs_exist_ok=True)
        print(f"{'':<48}{'bench':>10}{'Nsight':>10}{'apart':>10}   (µs)")
        for operation, shapes in CASES.items():
            # With no reference, a probe runs no controls: it launches the kernel and nothing else.
            recipe = folder / f"{operation}.toml"
            recipe.write_text(re.sub(r"\[reference\]\n(.+\n)*", "", recipe.read_text()))
            for shape in shapes:
                flags = ["--device=cuda", *(f"--dim={each}" for each in shape.split())]
                table = run_json("bench", recipe, *flags, "--no-check", "--no-ceilings")
                ours = 1000 * table["rows"][0]["time_ms"]
                theirs = 1000 * profiled_ms(recipe, flags)
                agrees = abs(ours - theirs) <= max(0.03 * theirs, 1.5)
                print(
                    f"{operation + ' ' + shape:<48}{ours:10.2f}{theirs:10.2f}{ours - theirs:+10.2f}"
                    f"{ours / theirs - 1:+8.1%}{'' if agrees else '  outside 3% and 1.5 µs'}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
