"""`burnish space`, and through it the expression language."""

import json
import random

import pytest


def space(project, *flags):
    result = project.run("space", "recipe.toml", "--json", *flags)
    assert result.status == 0, result.err
    return result.json


def test_counts_and_what_each_constraint_removes(project):
    constraints = 'constraints = ["A % 2 == 0", "A < B"]'
    project.create(parameters='A = "range(10)"\nB = "range(10)"\nC = [1, 2]', kernel=constraints)
    result = space(project, "--samples", "1000")
    assert (result["cartesian"], result["valid"]) == (200, 50)
    assert [each["removes"] for each in result["kernels"][0]["constraints"]] == [100, 50]
    assert len({str(sample) for sample in result["samples"]}) == 50
    assert "removes      100 (50.0%)  A % 2 == 0" in project.run("space", "recipe.toml").out


@pytest.mark.parametrize("rule", ["A != 0", "A + B > 1", "B > 5 or A"])
def test_division_by_zero_that_another_constraint_rules_out(project, rule):
    constraints = f'constraints = ["12 % A == 0", "{rule}"]'
    project.create(parameters="A = [0, 2, 5]\nB = [0, 1]", kernel=constraints)
    assert space(project)["valid"] == 2


def test_a_huge_unconstrained_space_costs_nothing(project):
    project.create(parameters="\n".join(f'P{k} = "range(100)"' for k in range(7)), size=10)
    assert space(project)["valid"] == 10**14
    assert len(project.tune("--trials", "3").json["trials"]) == 3


def test_an_estimate_says_that_it_is_one(project):
    parameters = "\n".join(f'{name} = "range(100)"' for name in "ABCDEF")
    project.create(
        parameters=parameters, kernel='constraints = ["max([p for p in [A, B, C, D, E, F]]) % 2"]'
    )
    assert space(project)["estimated"]
    assert "about 5.1" in project.run("space", "recipe.toml").out
    result = project.tune("--trials", "8").json
    assert result["estimated"]
    assert [max(trial["parameters"].values()) % 2 for trial in result["trials"]] == [1] * 8


def test_a_space_needs_no_device_unless_it_asks_about_one(project):
    project.create(parameters="A = [1, 2]", kernel="grid = [1]\nblock = [1]")
    project.write("kernel.cu", "")
    project.edit("recipe.toml", "kernel.cpp", "kernel.cu")
    assert space(project, "--device", "cuda:99")["valid"] == 2
    project.edit("recipe.toml", "[1, 2]", '"range(device.cores)"')
    assert project.run("space", "recipe.toml", "--device", "cuda:99").status == 2


def random_expression(rng, depth):
    if depth == 0:
        return rng.choice(["0", "1", "2", "3", "7", "-5", "2.5", "0.25", "True"])
    a, b, c = (random_expression(rng, rng.randrange(depth)) for _ in range(3))
    operator = rng.choice([*"+-*/%&|^<>", "//", ">>", "<=", "==", "!=", "and", "or"])
    forms = [f"{a} {operator} {b}", f"({a} {operator} {b})"] * 4
    forms += [f"({a} if {b} else {c})", f"(not {a})", f"-{a}", f"({a})**2", f"max({a}, {b})"]
    return rng.choice(forms)


def test_expressions_agree_with_python(project):
    rng = random.Random(1)
    cases = {}
    while len(cases) < 250:
        text = random_expression(rng, 4)
        try:
            cases[f"P{len(cases)}"] = (text, eval(text))
        except (ArithmeticError, TypeError, ValueError):
            continue
    project.create(parameters="\n".join(f"{k} = {json.dumps(t)}" for k, (t, _) in cases.items()))
    values = space(project)["samples"][0]["parameters"]
    for name, (text, expected) in cases.items():
        got = values[name]
        assert (got, isinstance(got, float)) == (expected, isinstance(expected, float)), text
