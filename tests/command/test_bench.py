"""The table of `bench`. Speeds are not asserted, only what follows from the samples."""

import itertools
import json
import statistics

import pytest
from project import DOUBLE, ROOT

WORK = '[work]\nflops = "n"\nbytes = "8 * n"\n'
FEW = "--iterations=2"


def test_a_row_has_its_times_rates_and_check(anywhere):
    anywhere.create(top=WORK)
    (row,) = anywhere.bench("--iterations=5", "--device", anywhere.device.id)["rows"]
    assert (row["check"], row["origin"], len(row["samples_ms"])) == ("ok", "default", 5)
    assert row["time_ms"] == statistics.median(row["samples_ms"])
    assert row["gflops"] == pytest.approx(100_003 / row["time_ms"] / 1e6)
    assert row["gbytes"] == pytest.approx(8 * row["gflops"])
    assert min(row["ceiling_gflops"], row["ceiling_gbytes"], row["with_transfers_ms"]) > 0
    assert (row["with_transfers_ms"] == row["time_ms"]) == (anywhere.device.id == "cpu")


def test_rows_are_every_combination_and_take_turns(project):
    log = f'if (FILE* log = i ? nullptr : fopen("{project.folder}/log", "a")) '
    log += '{ fprintf(log, "%ld ", n); fclose(log); }'
    project.create(f"{log} {DOUBLE}", before="#include <cstdio>", parameters="MODE = [0, 1]")
    rows = project.bench("--dim=n=100,max(7, 200)", "--set=MODE=0,1", "--iterations=7")["rows"]
    assert [(row["dimensions"]["n"], row["parameters"]["MODE"]) for row in rows] == [
        (100, 0),
        (100, 1),
        (200, 0),
        (200, 1),
    ]
    assert rows[3]["speedup"] == pytest.approx(rows[0]["time_ms"] / rows[3]["time_ms"])
    assert rows[3]["speedup_in_shape"] == pytest.approx(rows[2]["time_ms"] / rows[3]["time_ms"])
    sizes = (project.folder / "log").read_text().split()
    assert sum(a != b for a, b in itertools.pairwise(sizes)) >= 7


@pytest.mark.parametrize("kernel", ["", 'threads = "T"'])
def test_threads_are_what_the_kernel_gets(project, kernel):
    body = "out[i] = omp_get_max_threads() == 3 ? 0 : 2 * x[i];"
    project.create(body, before="#include <omp.h>", parameters="T = [1]", kernel=kernel, size=100)
    project.environment.pop("OMP_NUM_THREADS", None)
    rows = project.bench("--threads=1,3,5", FEW, status=1)["rows"]
    assert [(row["threads"], row["check"]) for row in rows] == [
        (1, "ok"),
        (3, "wrong_result"),
        (5, "ok"),
    ]
    assert rows[1]["time_ms"] is None


def test_a_bad_row_costs_the_others_nothing(project):
    late = f"static int calls; if (i == 0 && ++calls > 2) __builtin_trap(); {DOUBLE}"
    bodies = [DOUBLE, "__builtin_trap();", late, "oops", "out[i] = x[i];", DOUBLE]
    project.create_modes(*bodies, kernel='constraints = ["MODE != 6"]')
    rows = project.bench("--set=MODE=0,1,2,3,4,5,6", "--iterations=6", status=1)["rows"]
    checks = ["ok", "crash", "crash", "compile_error", "wrong_result", "ok", "skipped"]
    assert [row["check"] for row in rows] == checks
    assert [len(row["samples_ms"]) for row in rows] == [6, 0, 0, 0, 0, 6, 0]
    assert project.bench("--set=MODE=4", "--no-check", FEW)["rows"][0]["check"] == "unchecked"


def test_with_no_reference_it_says_so_and_stops_by_itself(project):
    (row,) = project.create(reference=None).bench("--time=0.2s")["rows"]
    assert row["check"] == "unverified"
    assert len(row["samples_ms"]) >= 3


def test_a_baseline_fails_only_a_slowdown_beyond_the_noise(project):
    saved = project.create().bench("--iterations=1")

    def against(factor, status, *flags, **changes):
        row = saved["rows"][0] | changes
        row["time_ms"] *= factor
        project.write("saved.json", json.dumps(saved | {"rows": [row]}))
        flags = ["--baseline=saved.json", "--iterations=1", *flags]
        return project.bench(*flags, status=status)["rows"][0]["baseline"]

    assert against(1e-4, 1)["slower"]
    assert not against(1e4, 0)["slower"]
    assert against(1e-4, 0, spread_ms=1e9)["ratio"] > 1
    assert against(1, 2, "--dim=n=5") is None
    project.write("saved.json", json.dumps(saved | {"recipe": "other"}))
    assert "'other'" in project.bench("--baseline=saved.json", status=2)["error"]


def test_rows_of_different_scalars_are_different_rows(project):
    rows = project.create(top="[scalars]\na = 1").bench("--dim=a=1,2", FEW)["rows"]
    assert [row["dimensions"]["a"] for row in rows] == [1, 2]
    assert rows[0]["key"] != rows[1]["key"]


def test_the_study_runs_for_any_size_and_rows_switch_off(opencl):
    def kernels(*flags):
        sizes = ["--dim=width=37", "--dim=height=5", "--dim=filter=4"]
        devices = f"--device=cpu,{opencl.device.id}"
        command = ["bench", ROOT / "examples/study/study.toml", *sizes, devices, "--no-ceilings"]
        result = opencl.run(*command, FEW, *flags)
        assert result.status == 0, result.out + result.err
        return [line.split()[1] for line in result.out.splitlines() if "  ok" in line]

    on_device = ["naive", "constant", "unrolled", "float4", "local"]
    assert kernels("--threads=1,2") == ["openmp", "openmp", *on_device]
    assert kernels("--no-cpu") == on_device
    assert kernels("--no-device") == ["openmp"]


@pytest.mark.parametrize(
    ("flag", "words"),
    [
        ("--no-cpu", "no row is left"),
        ("--threads=1,,2", "--threads"),
        ("--set=MOED=1", "did you mean 'MODE'"),
        ("--dim=n=1,-1", "cannot be negative"),
        ("--device=opencl", "none is chosen"),
        ("--store=absent.db", "no such file"),
        ("--baseline=recipe.toml", "is not JSON"),
    ],
)
def test_bad_flags_are_named(project, flag, words):
    assert words in project.create().bench(flag, status=2)["error"]
