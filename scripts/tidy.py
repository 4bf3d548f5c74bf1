#!/usr/bin/python3
"""Runs clang-tidy on all that a unity build compiles:  tidy.py CLANG_TIDY BUILD_FOLDER [PATTERN]

Most of a source's time goes to its headers. So the checks read each unity file's sources as one
text. Each source is then only parsed on its own, for what its neighbours could hide: a missing
include, or an unused `using`.
"""

import bisect
import functools
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
INCLUDE = re.compile(r'^#include [<"](.+?)[>"]', re.MULTILINE)
USING = re.compile(r"^\s*(using [\w:]+;|namespace \w+ =)", re.MULTILINE)
KERNELS = re.compile(r"^examples/|/axpy\.cpp$")  # `lint` gives these other checks.
# A precompiled header and its users must agree on these.
ALIKE = ["-std=c++20", "-DNDEBUG", "-O2", "-fPIC", "-fno-openmp", "-fno-stack-protector"]
STANDARD_HEADERS = ROOT / "cmake/precompiled.hpp"


@dataclass(frozen=True)
class Unit:
    sources: list[Path]
    flags: list[str]


def units_of(build: Path) -> list[Unit]:
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        is_unity = file.suffix == ".cxx"
        sources = [Path(each) for each in INCLUDE.findall(file.read_text())] if is_unity else [file]
        sources = [s for s in sources if s.suffix == ".cpp" and not s.is_relative_to(build)]
        sources = [s for s in sources if s.is_relative_to(ROOT) and "/python-venv/" not in str(s)]
        words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        if sources and not KERNELS.search(sources[0].relative_to(ROOT).as_posix()):
            units.append(
                Unit(sources, [w for w in words if w.startswith(("-I", "-is", "-D", "-W"))])
            )
    return units


class Tidy:
    def __init__(self, program: str, build: Path, units: list[Unit]) -> None:
        self.program, self.compiler, self.build = program, program.replace("-tidy", "++"), build
        self.folders = sorted({f for u in units for f in u.flags if f.startswith(("-I", "-is"))})
        self.closure = functools.cache(self.find_closure)

    def find_closure(self, file: Path) -> frozenset[Path]:
        """All that it includes. A system header stands for its own includes, by its bare name."""
        found: set[Path] = set()
        for name in INCLUDE.findall(file.read_text()):
            places = (folder / name for folder in (file.parent, ROOT / "src", ROOT / "include"))
            header = next((place for place in places if place.exists()), None)
            found |= {header, *self.closure(header)} if header else {Path(name)}
        return frozenset(found)

    def choose_headers(self, sources: list[Path]) -> dict[Path, Path]:
        """For each source, a header to precompile that it includes anyway, and others do too."""
        standard = self.closure(STANDARD_HEADERS)

        @functools.cache
        def cost(header: Path) -> int:
            return len(self.closure(header) - standard)

        chosen = dict.fromkeys(sources, STANDARD_HEADERS)
        headers = sorted({h for s in sources for h in self.closure(s) if h.is_absolute()})

        def gainers(header: Path) -> list[Path]:
            return [
                s for s in sources if header in self.closure(s) and cost(header) > cost(chosen[s])
            ]

        def gain(header: Path) -> int:
            return sum(cost(header) - cost(chosen[s]) for s in gainers(header)) - 2 * cost(header)

        while headers and gain(best := max(headers, key=gain)) > 10:
            chosen |= dict.fromkeys(gainers(best), best)
        return chosen

    def precompiled(self, header: Path) -> Path:
        return self.build / f"{header.relative_to(ROOT).as_posix().replace('/', '-')}.pch"

    def using(self, header: Path) -> list[str]:
        return [*ALIKE, "-include-pch", str(self.precompiled(header))]

    def precompile(self, header: Path) -> str:
        flags = ALIKE if header == STANDARD_HEADERS else self.using(STANDARD_HEADERS)
        stub = self.precompiled(header).with_suffix(".stub")  # So that `#pragma once` counts.
        stub.write_text(f'#include "{header}"\n')
        form = ["-fpch-instantiate-templates", "-x", "c++-header"]
        return run(
            self.compiler, *flags, *self.folders, *form, stub, "-o", self.precompiled(header)
        )

    def check(self, number: int, unit: Unit) -> str:
        """A text, and not a file of includes, since some checks look only at the main file."""
        flags = [*unit.flags, *self.using(STANDARD_HEADERS)]
        if len(unit.sources) == 1:
            return run(self.program, "--quiet", unit.sources[0], "--", *flags)
        lines: list[str] = []
        starts, included = [], set[str]()
        for source in unit.sources:
            starts.append(len(lines))
            repeats = included.copy()
            for line in source.read_text().splitlines():
                if match := INCLUDE.match(line):
                    line += "  // NOLINT(readability-duplicate-include)" * (match[1] in repeats)
                    repeats.discard(match[1])
                    included.add(match[1])
                lines.append(line)
        joined = self.build / f"joined_{number}.cpp"
        joined.write_text("\n".join(lines) + "\n")

        def true_place(match: re.Match[str]) -> str:
            at = bisect.bisect_left(starts, int(match[1])) - 1
            return f"{unit.sources[at]}:{int(match[1]) - starts[at]}"

        folders = dict.fromkeys(f"-iquote{source.parent}" for source in unit.sources)
        findings = run(self.program, "--quiet", joined, "--", *flags, *folders)
        return re.sub(rf"{re.escape(str(joined))}:(\d+)", true_place, findings)

    def parse_alone(self, source: Path, unit: Unit, header: Path) -> str:
        flags = [*unit.flags, *self.using(header)]
        if USING.search(source.read_text()):
            checks = "--checks=-*,misc-unused-using-decls,misc-unused-alias-decls"
            return run(self.program, "--quiet", checks, source, "--", *flags)
        return run(self.compiler, "-fsyntax-only", "-w", *flags, source)


def run(*command: object) -> str:
    """Gives its output if it fails."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    return f"{done.stdout}{done.stderr}{command[0]} failed\n" if done.returncode else ""


def main(program: str, folder: str, pattern: str = "") -> int:
    build = Path(folder).resolve()
    units = [u for u in units_of(build) if any(pattern in str(source) for source in u.sources)]
    tidy = Tidy(program, build, units)
    joined = [(source, unit) for unit in units for source in unit.sources if len(unit.sources) > 1]
    headers = tidy.choose_headers([source for source, _ in joined])
    findings = tidy.precompile(STANDARD_HEADERS)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        findings += "".join(pool.map(tidy.precompile, set(headers.values()) - {STANDARD_HEADERS}))
        if not findings:
            jobs = [pool.submit(tidy.check, *each) for each in enumerate(units)]
            jobs += [pool.submit(tidy.parse_alone, s, unit, headers[s]) for s, unit in joined]
            findings = "".join(job.result() for job in jobs)
    print(findings, end="")
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
