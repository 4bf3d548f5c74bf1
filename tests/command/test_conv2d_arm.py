"""conv2d's CPU kernels are right with NEON. An emulator says nothing of speed."""

import platform
import shutil
import subprocess
from pathlib import Path

import pytest
from project import ROOT

IS_ARM = platform.machine() == "aarch64"
COMPILER = "g++" if IS_ARM else "aarch64-linux-gnu-g++"
EMULATOR = [] if IS_ARM else ["qemu-aarch64"]


def test_kernels_are_right_on_aarch64(tmp_path):
    for program in [COMPILER, *EMULATOR]:
        if not shutil.which(program):
            pytest.skip(f"no {program}; `scripts/install-packages test` installs it")
    recipe = ROOT / "ops/conv2d"
    driver = tmp_path / "driver"
    options = ["-std=c++20", "-O2", "-march=armv8-a", "-ffp-contract=fast", "-fopenmp", "-static"]
    parameters = ["-DROWS=4", "-DTILE_WIDTH=64", "-DTILE_HEIGHT=64"]
    sources = [Path(__file__).with_name("conv2d_arm.cpp"), recipe / "reference.cpp"]
    subprocess.run(
        [COMPILER, *options, *parameters, "-I", recipe, *sources, "-o", driver], check=True
    )
    subprocess.run([*EMULATOR, driver], check=True, timeout=120)
