"""Work must not be lost or misapplied."""

import contextlib
import json
import resource
import shutil
import signal
import sqlite3
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from project import BUFFERS, DOUBLE, HANGS_THE_COMPILER

MANY = 'MODE = "range(24)"'
DISTINCT = "out[i] = (2 + 0 * MODE) * x[i];"


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def stored(project):
    if not (project.folder / "burnish.db-wal").exists():
        return 0
    with contextlib.suppress(sqlite3.OperationalError):
        return project.query("SELECT count(*) FROM trials")[0][0]
    return 0


def descendants(project):
    """Helpers and their compilers all have the run's temporary folder in their command lines."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            if str(project.folder / "tmp").encode() in path.read_bytes():
                found.append(path.parent.name)
    return found


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_keeps_its_trials_and_leaves_nothing_behind(project, how):
    # One compile never ends by itself, so a survivor would be seen.
    hang = f"#if MODE == 4\n{HANGS_THE_COMPILER}\n#endif"
    project.create(DISTINCT, parameters=MANY, before=hang)
    flags = ["--json", "--strategy", "exhaustive", "--jobs", "2"]
    with project.start(*project.tune_arguments(*flags)) as process:
        wait_until(lambda: stored(project) >= 6)
        assert descendants(project)
        process.send_signal(how)
        out, _ = process.communicate()
    wait_until(lambda: not descendants(project) and not any((project.folder / "tmp").iterdir()))
    kept = project.query("SELECT count(*) FROM trials")[0][0]
    if how == signal.SIGINT:
        assert json.loads(out)["stopped_by"] == "interrupt"
        assert len(json.loads(out)["trials"]) == kept

    resumed = project.tune(*flags[1:], "--compile-timeout", "2s")
    assert resumed.json["reused"] == kept >= 6
    assert sorted(resumed.by()) == list(range(24))


def test_a_full_store_ends_the_run_and_loses_nothing(project):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, resource.RLIM_INFINITY))

    project.create(parameters='MODE = "range(200)"', size=100)
    assert "store burnish.db" in project.tune(status=2, preexec_fn=limit_files).json["error"]
    resumed = project.tune()
    assert 0 < resumed.json["reused"] < 200
    assert set(resumed.outcomes().values()) == {"ok"}


def test_a_compiler_out_of_disk_blames_no_candidate(project):
    wrapper = project.write(
        "full",
        '#!/bin/sh\ncase "$*" in *-O1*) echo "No space left on device" >&2; exit 1;; esac\n'
        'exec c++ "$@"\n',
    )
    wrapper.chmod(0o755)
    project.environment["CXX"] = str(wrapper)
    assert "No space left" in project.create(kernel='options = ["-O1"]').refusal()
    assert project.query("SELECT * FROM trials") == []


def test_the_same_command_runs_nothing_again(anywhere):
    first = anywhere.create(DISTINCT, parameters="MODE = [0, 1, 2]").tune().json
    second = anywhere.tune().json
    assert (second["reused"], second["compiled"], second["from_cache"]) == (3, 0, 0)
    assert second["best"] == first["best"] | {"reused": True}


def test_adding_a_value_runs_only_the_new_configurations(anywhere):
    anywhere.create(DISTINCT, parameters="MODE = [0, 1]\nOTHER = [1.5, 2.0]").tune()
    anywhere.edit("recipe.toml", "[0, 1]", "[0, 7, 1]")
    result = anywhere.tune().json
    new = [trial["parameters"]["MODE"] for trial in result["trials"] if not trial["reused"]]
    assert (result["reused"], new, result["compiled"]) == (4, [7, 7], 1)


def test_editing_one_kernel_keeps_the_trials_of_another(project):
    project.create()
    shutil.copy(project.folder / "kernel.cpp", project.folder / "other.cpp")
    other = '[kernel.other]\nsource = "other.cpp"\nentry = "run"\narguments = ["out", "x", "n"]\n'
    project.edit("recipe.toml", "[kernel.k]", other + "[kernel.k]")
    project.tune()
    project.edit("other.cpp", "2 * x[i]", "x[i] + x[i]")
    trials = project.tune().json["trials"]
    assert {trial["kernel"]: trial["reused"] for trial in trials} == {"k": True, "other": False}


def test_a_changed_header_spoils_results_and_binaries(anywhere):
    anywhere.write("some folder/outer.h", '#include "deep/inner.h"\n')
    anywhere.write("some folder/deep/inner.h", "#define FACTOR 2\n")
    body = "out[i] = FACTOR * x[i];"
    anywhere.create(body, before="#include <outer.h>", kernel='includes = ["some folder"]').tune()
    anywhere.edit("some folder/deep/inner.h", "2", "3")
    assert anywhere.tune(status=1).outcomes() == {0: "wrong_result"}


@pytest.mark.parametrize(
    ("options", "include"),
    [
        ('["-Iinc"]', "#include <factor.h>"),
        ('["-include", "inc/factor.h"]', ""),
        ("[]", '#define NAME "inc/factor.h"\n#include NAME'),
        ("""['-DNAME="inc/factor.h"']""", "#include NAME"),
        ("[]", "#define TEXT(x) #x\n#include TEXT(inc/factor.h)"),
    ],
)
def test_a_header_is_watched_however_it_comes_in(project, options, include):
    project.write("inc/factor.h", "#define FACTOR 2\n")
    project.create("out[i] = FACTOR * x[i];", before=include, kernel=f"options = {options}").tune()
    project.edit("inc/factor.h", "2", "3")
    assert project.tune(status=1).outcomes() == {0: "wrong_result"}


CHANGES = {
    "source": ("kernel.cpp", "2 * x[i]", "x[i] * 2", 1),
    "reference": ("reference.cpp", "2 * x[i]", "x[i] * 2", 1),
    "option": ("recipe.toml", "-O2", "-O1", 1),
    "compiler": ("compiler", "exec", "# upgraded\nexec", 2),
    "tolerance": ("recipe.toml", "1e-4", "1e-3", 0),
    "seed": ("recipe.toml", "seed = 1", "seed = 2", 0),
    "fill": ("recipe.toml", '["n"] }', '["n"], range = [0, 1] }', 0),
    "dimension": ("recipe.toml", "n = 100003", "n = 999", 0),
    "launch": ("recipe.toml", "threads = 1", "threads = 2", 0),
}


@pytest.mark.parametrize("change", CHANGES)
def test_results_are_not_reused_after_a_change_of(project, change):
    compiler = project.write("compiler", '#!/bin/sh\nexec c++ "$@"\n')
    compiler.chmod(0o755)
    project.environment["CXX"] = str(compiler)
    top = "seed = 1\ntolerance = { absolute = 1e-4 }"
    project.create(top=top, kernel='options = ["-O2"]\nthreads = 1').tune()
    *edit, compiles = CHANGES[change]
    project.edit(*edit)
    result = project.tune().json
    assert (result["reused"], result["compiled"]) == (0, compiles)


def test_results_are_not_reused_on_another_driver(opencl):
    if opencl.device.is_gpu:
        pytest.skip("only PoCL offers a second driver to switch to")
    opencl.create().tune()
    opencl.environment["POCL_DEVICES"] = "basic"
    result = opencl.tune().json
    assert (result["reused"], result["compiled"]) == (0, 1)


def test_results_are_not_reused_after_an_input_file_changes(project):
    np.save(project.folder / "x.npy", np.ones(4, np.float32))
    project.create(size=4, buffers=BUFFERS.replace('["n"] }', '["n"], file = "x.npy" }')).tune()
    np.save(project.folder / "x.npy", np.full(4, 2, np.float32))
    assert project.tune().json["reused"] == 0


def test_a_source_edited_during_a_run_ends_it(project):
    project.write("factor.h", "#define FACTOR 2\n")
    body = "out[i] = (FACTOR + 0 * MODE) * x[i];"
    project.create(body, before='#include "factor.h"', parameters='MODE = "range(200)"')
    with project.start(*project.tune_arguments()) as process:
        wait_until(lambda: stored(project) > 0)
        project.edit("factor.h", "2", "3")
        _, err = process.communicate()
    assert (process.returncode, "factor.h: changed during the run" in err) == (2, True)
    project.edit("factor.h", "3", "2")
    assert set(project.tune("--trials", "40").outcomes().values()) == {"ok"}


def test_a_damaged_cache_is_only_a_miss(project):
    project.create().tune()
    for path in (project.folder / "cache").rglob("*"):
        if path.is_file():
            path.write_bytes(path.read_bytes()[:-7])
    assert project.tune("--store", "other.db").json["compiled"] == 2


def test_sixteen_tuners_share_a_cache_and_a_store(project):
    project.create(DISTINCT, parameters='MODE = "range(4)"\nMORE = "range(5)"', size=1000)
    arguments = project.tune_arguments("--json")
    tuners = [project.start(*arguments, "--seed", str(seed)) for seed in range(16)]
    for tuner in tuners:
        out, err = tuner.communicate()
        assert tuner.returncode == 0, err
        assert [trial["outcome"] for trial in json.loads(out)["trials"]] == ["ok"] * 20
    assert project.tune().json["reused"] == 20
    assert project.query("PRAGMA integrity_check") == [("ok",)]


def test_the_store_holds_the_evidence(anywhere):
    anywhere.create_modes(DOUBLE, "undeclared = 1;").tune()
    [(device, driver, compiler)] = anywhere.query("SELECT device, driver, compiler FROM problems")
    assert all((device, driver, compiler))
    assert anywhere.query("PRAGMA user_version") == [(1,)]
    columns = "samples_ms, registers, shared_bytes, message, compile_log"
    good, bad = anywhere.query(f"SELECT {columns} FROM trials ORDER BY parameters")
    assert min(json.loads(good[0])) > 0
    assert (good[1] is not None) == anywhere.device.is_gpu
    assert (good[2] is not None) == (anywhere.device.id != "cpu")
    assert "undeclared" in bad[3]
    assert bad[3] in bad[4]


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("CREATE TABLE mine (x)", "some other program's database"),
        ("PRAGMA application_id = 0x4275726e; PRAGMA user_version = 99", "has format 99"),
        (None, "not a database"),
    ],
)
def test_a_file_that_is_not_our_store_is_left_alone(project, sql, words):
    path = project.create().write("burnish.db", "" if sql else "my notes\n" * 50)
    if sql:
        with contextlib.closing(sqlite3.connect(path)) as database:
            database.executescript(sql)
    before = path.read_bytes()
    assert words in project.refusal()
    assert path.read_bytes() == before


def test_a_moved_project_keeps_its_results(project, tmp_path_factory):
    project.write("factor.h", "#define FACTOR 2\n")
    project.create(before='#include "factor.h"').tune()
    project.folder = shutil.copytree(project.folder, tmp_path_factory.mktemp("moved") / "é b")
    assert project.tune().json["reused"] == 1


def test_a_header_that_a_parameter_names_is_watched(project):
    project.write("beside/factor.txt", "#define FACTOR 2\n")
    parameters = """MODE = ['"beside/factor.txt"']"""
    project.create("out[i] = FACTOR * x[i];", before="#include MODE", parameters=parameters).tune()
    project.edit("beside/factor.txt", "2", "3")
    assert project.tune(status=1).json["reused"] == 0


@pytest.mark.parametrize(
    "options", ['"-Llib", "-lmine"', '"-Wl,lib/libmine.a"', '"-l:libmine.a"', '"-lmine"']
)
def test_a_library_is_watched_however_it_comes_in(project, options):
    def build_library(factor):
        project.write("lib/g.cpp", f"float factor() {{ return {factor}; }}")
        for command in (["c++", "-fPIC", "-c", "g.cpp"], ["ar", "rc", "libmine.a", "g.o"]):
            subprocess.run(command, cwd=project.folder / "lib", check=True)

    if "-L" not in options and "/" not in options:
        project.environment["LIBRARY_PATH"] = str(project.folder / "lib")
    build_library(2)
    body = "out[i] = factor() * x[i];"
    project.create(body, before="float factor();", kernel=f"options = [{options}]").tune()
    build_library(3)
    assert project.tune(status=1).outcomes() == {0: "wrong_result"}


def test_results_are_not_reused_under_another_openmp_setting(project):
    project.create().tune()
    project.environment["OMP_SCHEDULE"] = "dynamic"
    assert project.tune().json["reused"] == 0


def test_a_timeout_stands_only_under_the_same_limit(project):
    project.create(f"usleep(700000); {DOUBLE}", before="#include <unistd.h>", size=1)
    assert project.tune("--timeout", "50ms", status=1).outcomes() == {0: "timeout"}
    assert project.tune("--timeout", "50ms", status=1).json["reused"] == 1
    with project.start(*project.tune_arguments()) as process:
        wait_until(lambda: stored(project) == 2)
        process.terminate()
        process.communicate()
    assert project.query("SELECT outcome FROM trials ORDER BY id") == [("timeout",), ("ok",)]
