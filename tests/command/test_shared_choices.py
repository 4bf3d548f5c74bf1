"""Choices that one configuration serves, and the other shapes of a recipe with many dimensions."""

import itertools
import shlex

from project import DOUBLE, SIGNATURE

CHOICES = """[choices]
side = { alternatives = ["left", "middle", "right"], shared = true }
negated = { alternatives = [false, true], shared = true }
"""
TOLD = {
    "top": CHOICES,
    "signature": f"{SIGNATURE}, int is_right, int is_negated",
    "arguments": """["out", "x", "n", "side == 'right'", "negated"]""",
    "size": 100,
}
RIGHT = "out[i] = (is_negated ? -2 : 2) * x[i] + is_right;"


def staged(*whens):
    return "".join(
        f'[[kernel.k.stage]]\nname = "s{at}"\nwhen = "{when}"\n' for at, when in enumerate(whens)
    )


def offers(project, *settings):
    flags = [f"--dim={setting}" for setting in settings]
    return project.run("explain", "a.bundle", *flags).status == 0


def test_a_probe_sees_every_combination_that_the_constraints_allow(project):
    rule = """constraints = ["side != 'middle' or not negated"]"""
    tried = project.create(RIGHT, reference=RIGHT, kernel=rule, **TOLD).probe("--shapes=16")
    seen = {(shape["side"], shape["negated"]) for shape in tried["shapes"]["tried"]}
    every = set(itertools.product(["left", "middle", "right"], [False, True]))
    assert seen == every - {("middle", True)}


def test_a_failure_names_its_alternative_and_a_bundle_keeps_to_what_was_tuned(project):
    project.create(RIGHT.replace("+ is_right", ""), reference=RIGHT, **TOLD)
    failure = project.probe(status=1)["failure"]
    assert failure["dimensions"] == {"side": "right", "negated": False, "n": 1}
    assert project.run(*shlex.split(failure["reproduce"])[1:]).status == 1
    project.ship()
    assert offers(project, "side=left")
    assert not offers(project, "side=right")


def test_an_entry_serves_every_alternative_unless_it_is_compiled_for_one(project):
    fixed = 'defines = { SIZE = "n", SIGN = "negated" }'
    project.create(RIGHT, reference=RIGHT, kernel=fixed, **TOLD).ship()
    assert offers(project, "side=right")
    assert not offers(project, "negated=true")


def test_a_stage_for_another_alternative_ships_too(project):
    stages = staged("negated", "not negated")
    project.create(RIGHT, reference=RIGHT, kernel=stages, **TOLD).tune()
    assert project.bundle("--calibrate=0")["warnings"] == []
    assert offers(project, "negated=true", "n=7")


def test_a_when_that_an_entry_cannot_change_is_no_limit(project):
    rules = """constraints = ["n < 2**30", "kind == 'wide' or side != 'middle'"]\n"""
    stages = staged("n < 2**30", "n > 5 and negated and kind == 'wide'", "side == 'middle'")
    told = TOLD | {"top": f'{CHOICES}kind = ["narrow", "wide"]'}
    project.create(RIGHT, reference=RIGHT, kernel=rules + stages, **told).tune()
    assert project.bundle("--calibrate=0")["warnings"] == []


def test_the_checks_reach_a_when_that_wants_several_things_at_once(project):
    flags = "abcdef"
    top = CHOICES + "".join(
        f"{flag} = {{ alternatives = [false, true], shared = true }}\n" for flag in flags
    )
    rare = f"gap == 0 and side == 'right' and {' and '.join(flags)}"
    told = TOLD | {"top": top, "size": "100\ngap = { default = 9, range = [0, 99] }"}
    project.create(RIGHT, reference=RIGHT, kernel=staged("True", rare), **told).tune()
    tried = project.probe("--shapes=8")["shapes"]["tried"]
    assert len(tried) == 8
    assert any(s["gap"] == 0 and s["side"] == "right" and all(map(s.get, flags)) for s in tried)
    assert project.bundle("--calibrate=0")["warnings"] == []


def test_rounding_is_allowed_for_at_each_alternatives_own_scale(project):
    buffers = """x = { type = "f32", shape = ["n"], range = [0, "1e-6 if negated else 1"] }
out = { type = "f32", shape = ["n"], access = "write" }"""
    project.create(f"{DOUBLE} if (is_negated) out[i] += 1e-7;", buffers=buffers, **TOLD)
    assert project.probe(status=1)["failure"]["dimensions"]["negated"] is True


def test_many_dimensions_vary_together_and_stay_cheap(project):
    sizes = """60
rows = { default = 60, range = [1, "inf"] }
taps = { default = 3, range = [1, 256] }
planes = { default = 1, range = [1, "inf"] }
gap = 0
[work]
flops = "planes * rows * n * taps ** 2"
"""
    buffers = """x = { type = "f32", shape = ["planes * rows", "n"], strides = ["n + gap", 1] }
out = { type = "f32", shape = ["n"], access = "write" }"""
    told = '["out", "x", "n + 0 * (rows + taps + planes + gap)"]'
    shapes = project.create(size=sizes, buffers=buffers, arguments=told).probe("--shapes=48")
    tried = shapes["shapes"]["tried"]
    assert shapes["shapes"]["held"] == {}
    assert {0, 1, 2, 3} <= {shape["gap"] for shape in tried}
    assert max(shape["taps"] for shape in tried) == 256
    assert sum(min(s["n"], s["rows"], s["taps"]) > 2 and s["planes"] > 1 for s in tried) > 5
    assert max(s["planes"] * s["rows"] * s["n"] * s["taps"] ** 2 for s in tried) <= 1e8
