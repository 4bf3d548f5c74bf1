"""The files that `burnish replay` reads, and its clock."""

import gzip
import json

import pytest
from project import DOUBLE
from tables import replay, save, table

CSV = "a,b,time_ms,status\n1,x,2.5,ok\n2,x,,compile_failed\n1,y,1.5,ok\n"


def everything(project, name, *flags):
    [run] = replay(project, name, "--strategy=exhaustive", *flags)
    return run["rows"], run["best"]["parameters"], run["best"]["time_ms"]


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace(",", ";").replace(".", ","),
        CSV.replace(",", "\t"),
        "A title\n\n" + CSV.replace("\n", ",\n,,,\n"),
        CSV.replace("x", '"x,\n""x"').replace(",", " , ").replace("ok", "OK").rstrip(),
        ",a,b,time_ms\n0,1.0,x,2.5\n1,2.0,x,\n2,1.0,y,1.5\n",
    ],
    ids=["plain", "windows", "semicolons", "tabs", "margins", "quotes", "data frame"],
)
def test_csv_as_people_save_it(project, text):
    (project.folder / "run.csv").write_bytes(text.encode())
    (project.folder / "packed").write_bytes(gzip.compress(text.encode()))
    for name in ("run.csv", "packed"):
        assert everything(project, name) == ([0, 2, 1], {"a": 1, "b": "y"}, 1.5)


@pytest.mark.parametrize(
    ("contents", "words"),
    [
        (CSV.replace("2.5", "fast"), "run:2: time_ms is 'fast'"),
        (CSV.replace("2.5", ""), "run:2: a trial that did not fail needs"),
        (CSV.replace("2.5", "2,5"), "run:2: has 5 cells"),
        (CSV.replace("compile_failed", "maybe"), "run:3: the status 'maybe'"),
        (CSV.replace("status", "gflops"), "is 'gflops' a parameter?"),
        (CSV.replace("b,", "a,"), "two columns are called 'a'"),
        (CSV.replace("y", '"y'), "never closed"),
        ("a,time_ms\n", "holds no trials"),
        ("", "a column called time_ms"),
        (gzip.compress(CSV.encode())[:-12], "damaged or cut short"),
        (
            '{"results": [{"invalidity": "correct", "configuration": {}}]}',
            "results[0]: is correct, but",
        ),
        ('{"cache": {}}', "needs the key 'results'"),
        ('{"results": ' + "[" * 100_000, "nest at most"),
    ],
    ids=range(13),
)
def test_a_bad_recording_is_refused_with_its_cause(project, contents, words):
    (project.folder / "run").write_bytes(
        contents.encode() if isinstance(contents, str) else contents
    )
    result = project.run("replay", "run")
    assert (result.status, words in result.err) == (2, True), result.err


def result_of(size, invalidity, value, unit=""):
    return {
        "configuration": {"size": size},
        "times": {"compilation": 7000, "runtimes": [1000, 2000]},
        "invalidity": invalidity,
        "correctness": 1,
        "measurements": [
            {"name": "energy", "value": 1},
            {"name": "time", "value": value, "unit": unit},
        ],
    }


def test_t4_as_other_tuners_write_it(project):
    results = [
        result_of("128", "correct", 2, "miliseconds"),
        result_of("1", "constraints", "InvalidConfig"),
        result_of("16", "runtime", "RuntimeFailedConfig"),
        result_of("32", "correct", 1500),
        result_of("64", "correctness", 1),
    ]
    project.write(
        "run.json", json.dumps({"results": results, "metadata": {"timeunit": "microseconds"}})
    )
    assert everything(project, "run.json") == ([2, 3, 4, 0], {"size": 32}, 1.5)
    assert replay(project, "run.json")[0]["clock_ms"] == pytest.approx([10, 20, 30, 40])


def test_our_own_store_and_exports(project):
    best = project.create_modes(DOUBLE, "out[i] = 1;").tune().json["best"]
    for name in ("t4", "csv"):
        assert project.run("export", "--format", name, "-o", name).status == 0
    (project.folder / "packed").write_bytes(
        gzip.compress((project.folder / "burnish.db").read_bytes())
    )
    for name in ("burnish.db", "packed", "t4", "csv"):
        rows, *winner = everything(project, name)
        assert (sorted(rows), winner) == ([0, 1], [best["parameters"], best["time_ms"]])


def test_compiles_overlap_and_measurements_do_not(project):
    name = save(project, table())  # Each takes 100 ms to compile, and 10 to measure.

    def clock(jobs):
        return replay(project, name, "--trials=6", f"--jobs={jobs}")[0]["clock_ms"]

    assert clock(1) == [110, 220, 330, 440, 550, 660]
    assert clock(3) == [110, 120, 130, 220, 230, 240]
    [run] = replay(project, name, "--jobs=3", "--time=225ms")
    assert (len(run["rows"]), run["stopped_by"]) == (4, "time")


def test_runs_differ_by_seed_and_repeat_by_it(project):
    name = save(project, table())
    first, second = replay(project, name, "--trials=20", "--runs=2")
    assert first["rows"] != second["rows"]
    assert replay(project, name, "--trials=20", "--seed=1")[0]["rows"] == second["rows"]


def test_a_recording_of_failures_has_no_optimum(project):
    result = project.run("replay", save(project, table(lambda **_: None)), "--trials=30", "--json")
    assert (result.status, result.json["optimum"], result.json["runs"][0]["best"]) == (
        1,
        None,
        None,
    )
