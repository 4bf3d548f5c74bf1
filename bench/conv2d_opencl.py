"""The built-in convolution's OpenCL pick beside its CUDA pick, in ms, at the direct sizes.

`burnish bench` times both on one GPU. Run it after `make`:  python3 bench/conv2d_opencl.py
"""

import argparse
import sys
from pathlib import Path

from harness import BURNISH, run_json

LIMIT = 1.25
SIDE = 4096


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bundle", default=Path(BURNISH).parent.parent / "ops/conv2d.bundle")
    bundle = parser.parse_args().bundle
    worst = 0.0
    for size in (3, 5, 7, 9):
        sizes = {"width": SIDE - size + 1, "height": SIDE - size + 1, "filter": size}
        shape = [f"--dim={name}={value}" for name, value in sizes.items()]
        times = {}
        for device in ("cuda", "opencl"):
            pick = run_json("explain", bundle, f"--device={device}", *shape)["pick"]
            pins = [f"--set={name}={value}" for name, value in pick["parameters"].items()]
            flags = [f"--device={device}", f"--kernel={pick['kernel']}", "--no-ceilings"]
            row = run_json("bench", "conv2d", *flags, *pins, *shape)["rows"][0]
            times[device] = row["time_ms"]
            print(f"{size}: {row['time_ms']:.4f} {pick['name']}")
        ratio = times["opencl"] / times["cuda"]
        worst = max(worst, ratio)
        print(
            f"{size}: {ratio:.2f} times CUDA's {'ok' if ratio <= LIMIT else 'MISSED'}", flush=True
        )
    return 1 if worst > LIMIT else 0


if __name__ == "__main__":
    sys.exit(main())
