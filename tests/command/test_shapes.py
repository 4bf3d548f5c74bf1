"""Tuning several shapes in one run."""

import signal
import time

import pytest


def sizes(result):
    return [problem["dimensions"]["n"] for problem in result.json["problems"]]


def test_shapes_share_their_binaries_and_each_has_its_budget(anywhere):
    anywhere.create(parameters="MODE = [0, 1, 2]", before="enum { mode = MODE };")
    result = anywhere.tune("--dim=n=10,min(200, 300),3000,10", "--trials=3")
    problems = result.json["problems"]
    assert sizes(result) == [10, 200, 3000]
    assert [len(problem["trials"]) for problem in problems] == [3, 3, 3]
    assert [problem["compiled"] for problem in problems[1:]] == [0, 0]


def test_a_specialised_dimension_gets_binaries_of_its_own(project):
    project.create(before="enum { size = SIZE };", kernel='defines = { SIZE = "n" }')
    assert project.tune("--dim=n=10,20").json["problems"][1]["compiled"] == 1


def test_a_failure_at_one_shape_is_reproduced_at_that_shape(project):
    project.create("out[i] = n == 20 ? 0 : 2 * x[i];")
    good, bad = project.tune("--dim=n=10,20", status=1).json["problems"]
    assert (good["best"] is None, bad["best"] is None) == (False, True)
    assert "--dim n=20 " in bad["failures"][0]["reproduce"]


@pytest.mark.parametrize(
    "text",
    [
        "n,weight\n10,3\n20,0.5\n",
        "N,weight,Remarks\n10,3,the first layer\n20,0.5,\n",
        '\ufeff"n";"Weight"\r\n10;3\r\n\r\n20;0,5\r\n',
        "Our shapes\n\tweight\tn\n0\t1\t10.0\n1\t0.5\t20\n2\t2\t10\n",
    ],
)
def test_a_list_as_people_save_it(project, text):
    project.create().write("shapes.csv", text)
    assert sizes(project.tune("--shapes=shapes.csv")) == [10, 20]
    project.tune("--dim=n=10")  # Leaves its weight alone.
    assert project.query("SELECT weight FROM weights ORDER BY shape") == [(3,), (0.5,)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("n,wieght\n1,2\n", "shapes.csv:1: unknown column 'wieght'; did you mean 'weight'?"),
        ("n\n10\n2.000\n", "shapes.csv:3: n is '2.000': write thousands"),
        ('n\n"1,024"\n', "write thousands"),
        ("n\n1,024\n", "has 2 cells"),
        ("n,weight\n10,-1\n", "not a plain number"),
        ("n\n10\n0\n", "shapes.csv:3:"),
        ("n\n", "no shape"),
        ("10\n20\n", "a header that names dimensions (n)"),
        ("n\n" + "5\n" * 2000, "at most 1024 shapes"),
    ],
    ids=range(9),
)
def test_a_bad_list_is_refused_before_any_trial(project, text, words):
    project.create().write("shapes.csv", text)
    assert words in project.refusal("--shapes=shapes.csv")
    assert not (project.folder / "cache").exists() or project.query("SELECT * FROM trials") == []


def test_shapes_share_the_time(project):
    project.create(parameters='MODE = "range(100000)"')
    project.tune("--trials=1")
    result = project.tune("--dim=n=10,20,30", "--time=3s", "--strategy=random")
    assert [problem["stopped_by"] for problem in result.json["problems"]] == ["time"] * 3


def test_an_interrupt_ends_all_the_shapes(project):
    project.create(parameters='MODE = "range(100000)"')
    with project.start(*project.tune_arguments("--dim=n=10,20", "--strategy=exhaustive")) as tuner:
        assert "Shape 1 of 2" in tuner.stderr.readline()
        time.sleep(0.2)
        tuner.send_signal(signal.SIGINT)
        out, _ = tuner.communicate(timeout=60)
    assert (tuner.returncode, "Stopped with 1 shape left" in out) == (2, True)
