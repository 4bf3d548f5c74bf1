"""The strategies: against made-up recordings, and live."""

import pytest
from project import DOUBLE, STRATEGIES
from tables import AXES, bowl, mean_score, replay, save, table

SLEEP = "#include <unistd.h>"


def share_of_trials(project, rows, test, *flags):
    runs = replay(project, save(project, rows), "--trials=60", "--runs=6", *flags)
    return sum(test(rows[row]) for run in runs for row in run["rows"]) / 360


@pytest.mark.parametrize("jobs", [1, 16])
def test_the_model_finds_the_optimum_in_a_few_trials(project, jobs):
    name = save(project, table())
    assert mean_score(project, name, "--trials=80", f"--jobs={jobs}") > 0.98
    assert mean_score(project, name, "--trials=80", "--strategy=random") < 0.9


@pytest.mark.parametrize("strategy", ["annealing", "genetic", "local"])
def test_classic_strategies_beat_chance(project, strategy):
    name = save(project, table())
    scores = [
        mean_score(project, name, "--trials=120", f"--strategy={s}") for s in (strategy, "random")
    ]
    assert scores[0] > scores[1] + 0.03


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_strategy_sees_only_what_it_asked_for(project, strategy):
    rows = table()
    flags = ["--trials=40", "--jobs=3", f"--strategy={strategy}"]
    asked = replay(project, save(project, rows), *flags)[0]["rows"]
    assert len(set(asked)) == 40
    for at in set(range(len(rows))) - set(asked):
        rows[at] |= {"time_ms": 0.001 * (1 + at), "compile_ms": at}
    again = replay(project, save(project, rows[::-1]), *flags)[0]["rows"]
    assert [len(rows) - 1 - row for row in again] == asked


def test_the_model_avoids_what_fails(project):
    rows = table(lambda **p: None if p["unroll"] > 4 or p["layout"] == "flat" else bowl(**p))
    assert share_of_trials(project, rows, lambda row: row["time_ms"] is None) < 0.35  # Of 0.6.


def test_by_the_clock_the_model_avoids_slow_compiles(project):
    rows = table(lambda **p: bowl(**p | {"cached": 1}), lambda **p: 20_000 if p["cached"] else 100)
    assert share_of_trials(project, rows, lambda row: row["cached"]) > 0.35
    assert share_of_trials(project, rows, lambda row: row["cached"], "--jobs=1") < 0.2


def test_the_model_favours_the_kernel_that_is_faster(project):
    slow = table(lambda **p: 3 * bowl(**p))
    fast = table(
        lambda threads, rows: bowl(threads, rows, 4, "skewed", 1),
        axes={"threads": range(8, 200, 8), "rows": range(1, 9)},
    )
    rows = [{"kernel": "slow"} | row for row in slow] + [{"kernel": "fast"} | row for row in fast]
    assert share_of_trials(project, rows, lambda row: row["kernel"] == "fast") > 0.5  # Of 0.12.
    assert mean_score(project, "run.csv", "--trials=60") > 0.98


def test_a_history_helps_and_a_false_one_does_little_harm(project):
    name = save(project, table())
    fewer = {key: values for key, values in AXES.items() if key != "cached"} | {"rows": [1, 3, 7]}
    true = save(project, table(lambda **p: 5 * bowl(**p, cached=1), axes=fewer), "true.csv")
    false = save(project, table(lambda **p: 1 / bowl(**p)), "false.csv")
    assert mean_score(project, name, "--trials=5", f"--history={true}") > 0.79
    assert mean_score(project, name, "--trials=5") < 0.7
    assert mean_score(project, name, "--trials=80", f"--history={false}") > 0.97


def test_a_search_stops_by_itself(project):
    for run in replay(project, save(project, table()), "--runs=4"):
        assert (run["stopped_by"], run["score"]) == ("converged", 1)
        assert len(run["rows"]) < 150


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_groups_are_tuned_one_after_another(project, strategy):
    rows = table()
    flags = ["--group=layout,cached", "--group=unroll", f"--strategy={strategy}", "--jobs=4"]
    [run] = replay(project, save(project, rows), *flags)
    tried = [rows[row] for row in run["rows"]]
    assert {(row["threads"], row["rows"], row["unroll"]) for row in tried[:6]} == {(8, 1, 1)}
    assert {(row["layout"], row["cached"]) for row in tried[6:]} == {("skewed", 1)}
    assert {row["unroll"] for row in tried[10:]} == {4}
    assert 40 <= len(tried) <= 6 + 4 + 47


def test_groups_share_a_budget(project):
    rows = table()
    [run] = replay(project, save(project, rows), "--group=threads,rows", "--trials=20")
    assert len(run["rows"]) == 20
    assert sum(rows[row]["unroll"] > 1 for row in run["rows"]) >= 5


def test_a_small_group_leaves_its_share_to_the_others(project):
    [run] = replay(
        project, save(project, table()), "--group=threads,rows,unroll,layout", "--trials=90"
    )
    assert (len(run["rows"]), run["stopped_by"]) == (90, "trials")
    [run] = replay(project, "run.csv", "--group=threads,rows,unroll,layout")
    assert run["stopped_by"] == "last_group"


def test_a_changed_recipe_is_not_taken_as_converged(project):
    body = f"usleep(WORK); {DOUBLE}"
    parameters = 'A = "range(100)"\nWORK = [3000, 2000]'
    project.create(body, before=SLEEP, parameters=parameters, size=1).tune()
    project.edit("recipe.toml", "[3000, 2000]", "[3000, 1, 2000]")
    result = project.tune().json
    assert (result["stopped_by"], result["best"]["parameters"]["WORK"]) == ("converged", 1)
    assert project.tune().json["reused"] == len(result["trials"])

    other = (
        '[kernel.other]\nsource = "reference.cpp"\nentry = "run"\narguments = ["out", "x", "n"]\n'
    )
    project.edit("recipe.toml", "[kernel.k]", other + "[kernel.k]")
    assert project.tune().json["best"]["kernel"] == "other"


def test_a_recipes_groups_resume(project):
    parameters = "A = [3, 1, 2]\nB = [3, 2, 1]"
    body = f"usleep(2000 * (A + B)); {DOUBLE}"
    project.create(
        body, before=SLEEP, parameters=parameters, size=1, kernel='groups = [["A"], ["B"]]'
    )
    first = project.tune().json
    assert (len(first["trials"]), first["stopped_by"]) == (5, "exhausted")
    again = project.tune().json
    assert (len(again["trials"]), again["reused"]) == (5, 5)
    project.edit("recipe.toml", '["B"]', '["C"]')
    assert "unknown parameter 'C'" in project.refusal()


def test_a_live_search_converges_and_then_guides_others(project):
    project.create(
        f"usleep(100 + 400 * (abs(a - 11) + abs(b - 5))); {DOUBLE}",
        before=f"{SLEEP}\n#include <stdlib.h>",
        signature="float* out, float* x, long n, int a, int b",
        arguments='["out", "x", "n", 0, 0]',
        parameters='A = "range(1, 17)"\nB = "range(1, 17)"',
        size=1,
    )
    recipe = (project.folder / "recipe.toml").read_text()  # As arguments, they share one binary.
    project.write("recipe.toml", '"A", "B"'.join(recipe.rsplit("0, 0", 1)))
    first = project.tune().json
    assert (first["stopped_by"], first["guided_by"]) == ("converged", 0)
    assert project.tune().json["reused"] == len(first["trials"]) < 256

    def nearest(result):
        assert (result["reused"], len(result["trials"])) == (0, 3)
        return min(
            abs(t["parameters"]["A"] - 11) + abs(t["parameters"]["B"] - 5) for t in result["trials"]
        )

    other_shape = project.tune("--dim=n=2", "--trials=3").json
    assert (other_shape["guided_by"], nearest(other_shape) <= 2) == (len(first["trials"]), True)
    assert project.tune("--dim=n=3", "--trials=3", "--no-warm-start").json["guided_by"] == 0
    project.edit("kernel.cpp", "100 + ", "101 + ")
    edited = project.tune("--trials=3").json
    assert (edited["guided_by"], nearest(edited) <= 2) == (len(first["trials"]), True)
