"""Strategies, stop conditions, and how times are taken."""

import os
import pty
import time

import pytest
from project import DOUBLE, HANGS_THE_COMPILER, STRATEGIES

WIDE = 'MODE = "range(100)"'
SLEEP = "#include <unistd.h>"


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize(
    ("parameters", "flags"),
    [(WIDE, ["--trials", "1"]), ("MODE = [0]", []), ("MODE = 3\nONE = [true]", []), ("", [])],
)
def test_every_strategy_copes_with_one(project, strategy, parameters, flags):
    result = project.create(parameters=parameters).tune("--strategy", strategy, *flags).json
    assert result["trials"] == [result["best"]] == [result["default"]]


def test_random_is_seeded_and_never_repeats(project):
    def tried(seed, trials, store):
        flags = ["--strategy", "random", "--seed", seed, "--trials", trials, "--store", store]
        return sorted(trial["parameters"]["MODE"] for trial in project.tune(*flags).json["trials"])

    project.create(parameters=WIDE, size=10)
    first = tried("1", "30", "a.db")
    assert len(set(first)) == 30
    assert tried("2", "30", "b.db") != first
    tried("1", "10", "c.db")
    assert tried("1", "30", "c.db") == first


def test_trials_and_fraction_count_reused_trials(project):
    project.create(parameters=WIDE, size=10).tune("--trials", "5")
    result = project.tune("--fraction", "0.07").json
    assert (len(result["trials"]), result["reused"], result["stopped_by"]) == (7, 5, "fraction")


def test_the_failure_count_is_exact_and_for_this_run(project):
    body = "\n#if MODE % 4 == 1\nbad\n#elif MODE % 4 == 2\nout[n] = 0;\n#elif MODE % 4 == 0\n"
    project.create(f"{body}{DOUBLE}\n#endif\n", parameters=WIDE)
    for total in (5, 10):
        result = project.tune("--max-failures", "5", "--jobs", "8", "--strategy", "exhaustive")
        assert sum(outcome != "ok" for outcome in result.outcomes().values()) == total
        assert result.json["stopped_by"] == "max_failures"
    assert project.query("SELECT count(*) FROM trials WHERE outcome != 'ok'") == [(10,)]


@pytest.mark.parametrize(
    ("flags", "name", "trials"),
    [
        (["--target", "10s"], "target", 1),
        (["--target", "1ns", "--trials", "3"], "trials", 3),
        (["--target", "10s", "--trials", "4", "--stop-when", "all"], "target+trials", 4),
        (["--max-failure-fraction", "0.5"], "exhausted", 100),
    ],
)
def test_stops(project, flags, name, trials):
    result = project.create(parameters=WIDE, size=1000).tune(*flags).json
    assert (result["stopped_by"], len(result["trials"])) == (name, trials)


@pytest.mark.parametrize(
    ("flags", "trials"), [(["--plateau", "3"], 3), (["--max-failure-fraction", "0.5"], 10)]
)
def test_when_every_candidate_fails_there_is_no_best(project, flags, trials):
    result = project.create("", parameters=WIDE).tune(*flags, status=1).json
    assert (result["best"], len(result["trials"])) == (None, trials)


@pytest.mark.parametrize("hang", [HANGS_THE_COMPILER, "pause();"], ids=["compile", "run"])
def test_time_holds_in_the_middle_of_a(project, hang):
    project.create_modes(DOUBLE, hang, before=SLEEP)
    start = time.monotonic()
    result = project.tune("--time", "3s", "--timeout", "100s")
    assert time.monotonic() - start < 30  # Far below either deadline.
    assert (result.json["stopped_by"], result.outcomes()) == ("time", {0: "ok"})


def test_with_no_budget_one_is_chosen_and_named(project):
    result = project.create(parameters='MODE = "range(300)"', size=10).tune("--strategy=random")
    assert "No budget given: stopping after 200 trials, or after 5 minutes" in result.err
    assert len(result.json["trials"]) == 200
    assert "stopping when little is left to gain" in project.tune().err


def test_a_lucky_first_timing_does_not_win(project):
    # MODE 1 is the faster only until its code has been loaded a second time.
    loads = project.folder / "loads"
    project.create_modes(
        f"usleep(20000); {DOUBLE}",
        f'static bool seen = mkdir("{loads}", 0700) != 0; usleep(seen ? 60000 : 15000); {DOUBLE}',
        before=f"{SLEEP}\n#include <sys/stat.h>",
        size=1,
    )
    result = project.tune()
    assert result.json["best"]["parameters"] == {"MODE": 0}
    assert result.by()[1]["time_ms"] >= 60
    assert all(trial["finalist"] and trial["spread_ms"] >= 0 for trial in result.by().values())


def test_a_far_slower_candidate_gets_one_sample(project):
    project.create_modes(DOUBLE, f"usleep(50000); {DOUBLE}", before=SLEEP, size=1)
    trials = project.tune("--jobs", "1", "--strategy", "exhaustive").by()
    assert len(trials[1]["samples_ms"]) == 1
    assert len(trials[0]["samples_ms"]) > 5


def test_the_cache_state_is_part_of_the_key(anywhere):
    usual, other = ("cold", "warm") if anywhere.device.is_gpu else ("warm", "cold")
    assert anywhere.create().tune().json["cache"] == usual
    assert anywhere.tune("--cache", usual).json["reused"] == 1
    result = anywhere.tune("--cache", other).json
    assert (result["cache"], result["reused"]) == (other, 0)


def test_no_compiler_runs_while_the_cpu_is_timed(project):
    # Each call notes whether a compiler of this run can be scheduled; timed calls come in between
    # the first and the last of a trial.
    log = project.folder / "log"
    probe = project.write(
        "probe",
        f"for p in $(grep -l {project.folder}/tm[p] /proc/[0-9]*/cmdline 2>/dev/null); do\n"
        "  cut -d' ' -f2,3 ${p%cmdline}stat 2>/dev/null\n"
        f"done | grep cc1plus | tr -d '\\n' >> {log}; echo >> {log}\n",
    )
    project.create_modes(
        f'system("sh {probe}"); {DOUBLE}', HANGS_THE_COMPILER, before="#include <stdlib.h>", size=1
    )
    project.tune("--jobs", "2", "--compile-timeout", "3s")
    calls = log.read_text().splitlines()
    [(samples,)] = project.query("SELECT samples_ms FROM trials WHERE outcome = 'ok'")
    timed = calls[1 : 2 + samples.count(",")]
    assert set(timed) == {"(cc1plus) T"}


def test_a_shared_device_is_flagged_and_still_reported(project):
    def one_core():
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

    # It competes with its own spinning thread for one core.
    project.create(
        "std::atomic<bool> done{false}; std::thread rival([&] { while (!done) {} });"
        "for (volatile int k = 0; k < 20000000; k = k + 1) {} done = true; rival.join();" + DOUBLE,
        before="#include <atomic>\n#include <thread>",
        size=1,
    )
    result = project.tune(preexec_fn=one_core).json
    assert result["best"]["shared_device"]
    assert any("shared" in warning for warning in result["warnings"])


def test_a_terminal_gets_a_live_progress_line(project):
    project.create(f"usleep(20000); {DOUBLE}", before=SLEEP, parameters="MODE = [0, 1, 2]", size=1)
    project.environment["TERM"] = "xterm"
    screen, terminal = pty.openpty()
    project.tune(stderr=terminal)
    shown = os.read(screen, 1 << 16).decode()
    os.close(screen)
    os.close(terminal)
    assert "\r1 done, 0 failed, best " in shown or "\r2 done, 0 failed, best " in shown
    assert " left (" in shown


def test_a_time_budget_leaves_room_for_the_final(project):
    project.create(f"usleep(50000); {DOUBLE}", before=SLEEP, parameters=WIDE, size=1)
    result = project.tune("--time", "5s").json
    assert (result["stopped_by"], result["best"]["finalist"]) == ("time", True)


def test_time_holds_while_the_space_is_counted(project):
    parameters = "\n".join(f'{name} = "range(95)"' for name in "ABCD")
    project.create(
        parameters=parameters, kernel='constraints = ["prod([p for p in [A, B, C, D]]) == 7"]'
    )
    assert project.refusal("--time", "0.2s") == "stopped by time while counting the space"


def test_a_parameter_that_nothing_uses_is_pointed_out(project):
    parameters = "MODE = [0]\nTHREADS = [1]\nUNROL = [1]"
    project.create(
        "out[i] = (2 + MODE) * x[i];", parameters=parameters, kernel='threads = "THREADS"'
    )
    notes = [
        line.split()[1] for line in project.tune().err.splitlines() if "changes nothing" in line
    ]
    assert notes == ["UNROL"]
