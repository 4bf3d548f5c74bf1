"""What the runtime costs an application: to launch, to select, to open, and in bytes."""

import argparse
import subprocess
import tempfile
from pathlib import Path

from harness import BURNISH, ROOT, run_json, run_program
from selection import workload


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kept", type=Path, help="the folder of selection.py --keep")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        axpy = f"{folder}/axpy.bundle"
        common = [
            ROOT / "bench/runtime/axpy.toml",
            f"--device={arguments.device}",
            f"--store={folder}/axpy.db",
        ]
        run_json("tune", *common)
        run_json("bundle", *common, "-o", axpy)
        for name in ("convolution", "matmul"):
            bundle = arguments.kept / f"{name}.bundle"
            shapes = workload(name, arguments.device).tried_shapes(200, seed=0)
            job = {
                "device": arguments.device,
                "bundle": str(bundle),
                "shapes": shapes,
                "axpy": axpy,
            }
            print(f"{name}: {bundle.stat().st_size / 1000:.0f} KB")
            for figure, seconds in run_program("time_calls", job).items():
                print(f"  {figure:24}{seconds * 1e9:12,.0f} ns")

        library = Path(BURNISH).parent.parent / "lib/libburnish_rt.so.1"
        stripped = Path(folder) / "stripped.so"
        subprocess.run(["strip", "-o", stripped, library], check=True)
        print(f"libburnish_rt: {stripped.stat().st_size / 1000:.0f} KB stripped")


if __name__ == "__main__":
    main()
