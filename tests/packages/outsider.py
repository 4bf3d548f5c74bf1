"""Someone with a package and no checkout, and what every package must let them do."""

import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
VERSION = re.search(r"project\(burnish VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]

# Any of these could lead to the checkout, or to another Burnish.
SEARCH_PATHS = {"LD_LIBRARY_PATH", "PYTHONPATH", "CMAKE_PREFIX_PATH", "PKG_CONFIG_PATH", "CPATH"}


def cmake_setting(build, name):
    return re.search(rf"^{name}:\w+=(.*)", (build / "CMakeCache.txt").read_text(), re.MULTILINE)[1]


@dataclass(frozen=True)
class Outsider:
    folder: Path

    def attempt(self, *command, **variables):
        environment = {name: os.environ[name] for name in os.environ.keys() - SEARCH_PATHS}
        environment |= {"BURNISH_CACHE_DIR": self.folder / "cache"} | variables
        return subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True, timeout=900
        )

    def run(self, *command, **variables):
        done = self.attempt(*command, **variables)
        assert done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
        return done.stdout

    def do_the_main_job(self, command, recipe):
        """Tunes, bundles and reports with that command, and gives the bundle."""
        shape = ["--dim=width=100", "--dim=height=50", "--device=cpu"]
        tuned = json.loads(self.run(command, "tune", recipe, "--trials=3", "--json", *shape))
        assert [trial["outcome"] for trial in tuned["trials"]] == ["ok"] * 3
        self.run(command, "bundle", recipe, "-o", "convolution.bundle")
        self.run(command, "explain", "convolution.bundle", *shape)
        assert "Pick: cpu_" in self.run(command, "explain", "gemm", "--device=cpu")
        self.run(command, "report", "--no-ceilings", "-o", "report.html")
        assert "convolution.v1" in (self.folder / "report.html").read_text()
        return self.folder / "convolution.bundle"

    def tune_the_template(self, command):
        self.run(command, "new", "mine", "--language=cpp")
        tuned = json.loads(self.run(command, "tune", "mine.toml", "--trials=1", "--json"))
        assert tuned["best"]["verified"]

    def library_search_paths(self, binary):
        dynamic = self.run("readelf", "--dynamic", binary)
        return re.findall(r"\((?:RPATH|RUNPATH)\).*\[(.*)\]", dynamic)
