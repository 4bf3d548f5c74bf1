"""The matrix product's tables, targets and log, and the flags that all its benchmarks have."""

import argparse
import contextlib
import json
import statistics
import traceback
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypeVar

from gemm_cases import Shape
from timing import Times

Case = TypeVar("Case")
Contender = TypeVar("Contender")


def parser_for(description: str | None, draws_shapes: bool = True) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--log", type=Path, help="gets every figure added, as lines of JSON")
    if draws_shapes:
        parser.add_argument("--seed", type=int, default=2, help="draws the untuned shapes")
        parser.add_argument("--drawn", type=int, default=40, help="how many of those")
    return parser


@dataclass(frozen=True)
class Contest:
    ours: Times  # By interface.
    peers: Times

    def lead(self, interface: str) -> float:
        return min(self.peers.values()) / self.ours[interface]

    def __str__(self) -> str:
        best = min(self.peers, key=lambda name: self.peers[name])
        ours = (f"{name} {1e3 * ms:9.2f} {self.lead(name):5.2f}x" for name, ms in self.ours.items())
        return f"{'  '.join(ours)}  {best:14} {1e3 * self.peers[best]:9.2f}"


class Report:
    """It writes each line at once, so that a crash loses nothing before it."""

    def __init__(self, log: Path | None) -> None:
        self.log = log
        self.table = ""
        self.misses = 0

    def begin(self, table: str, legend: str = "") -> None:
        self.table = table
        self.say(f"\n{table}{': ' if legend else ''}{legend}")

    def say(self, line: str, **figures: object) -> None:
        print(line, flush=True)
        if self.log:
            with self.log.open("a") as log:
                print(json.dumps({"table": self.table} | (figures or {"text": line})), file=log)

    @contextlib.contextmanager
    def surviving(self, what: object) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.misses += 1
            expected = isinstance(error, RuntimeError)
            self.say(f"{what}: FAILED: {error if expected else traceback.format_exc()}")

    def sound(
        self, makers: Mapping[str, Callable[[], Contender]], check: Callable[[str, Contender], None]
    ) -> dict[str, Contender]:
        """The contenders that can be made, and pass the check. The others count as misses."""
        passed = {}
        for name, make in makers.items():
            with self.surviving(name):
                check(name, contender := make())
                passed[name] = contender
        return passed

    def row(self, case: object, pick: str, **contests: Contest) -> None:
        cells = " | ".join(map(str, contests.values()))
        figures = {name: asdict(contest) for name, contest in contests.items()}
        self.say(f"{case!s:22}{cells} | {pick}", case=str(case), pick=pick, ms=figures)

    def target(self, what: str, figure: float, limit: float, is_most: bool = False) -> None:
        is_met = figure <= limit if is_most else figure >= limit
        self.misses += not is_met
        bound = f"at {'most' if is_most else 'least'} {limit:g}"
        line = f"  {figure:6.3f} {'ok' if is_met else 'MISSED':6} {bound:14} {what}"
        self.say(line, target=what, figure=figure, limit=limit, is_met=is_met)

    def lead_target(
        self, what: str, contests: Mapping[Case, Contest], limit: float, by_worst: bool = False
    ) -> None:
        """For each interface: the geometric mean of its leads, or else the least."""
        for interface in dict.fromkeys(name for each in contests.values() for name in each.ours):
            leads = {
                c: each.lead(interface) for c, each in contests.items() if interface in each.ours
            }
            worst = min(leads, key=lambda case: leads[case])
            if by_worst:
                below = sum(lead < limit for lead in leads.values())
                figure, how = leads[worst], f"at {worst}; {below} of {len(leads)} below"
            else:
                figure = statistics.geometric_mean(leads.values())
                how = f"geometric mean of {len(leads)}"
            self.target(f"{what}, {interface} ({how})", figure, limit)

    def picks(self, shapes: list[Shape], time_candidates: Callable[[Shape], Times]) -> None:
        """The model's pick, which is the first that is timed, against the best."""
        losses = []
        for shape in shapes:
            with self.surviving(shape):
                times = time_candidates(shape)
                pick, best = next(iter(times)), min(times, key=lambda name: times[name])
                losses.append(times[pick] / times[best])
                line = f"{shape!s:22}{1e3 * times[pick]:9.2f} {losses[-1]:5.2f}  {pick}"
                self.say(line + f"  <  {best}" * (best != pick), case=str(shape), ms=times)
        if losses:
            what = f"the pick's time over the best's (geometric mean of {len(losses)})"
            self.target(what, statistics.geometric_mean(losses), 1.03, is_most=True)

    @property
    def status(self) -> int:
        return 1 if self.misses else 0
