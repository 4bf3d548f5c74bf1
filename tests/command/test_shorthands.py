"""A recipe's own names for expressions, and tolerances that are expressions."""

import pytest
from project import DOUBLE


def test_shorthands_are_spelled_out_wherever_an_expression_can_stand(project):
    top = """[shorthands]
length = "n - 1 + 1"
cores = "2 * length // 2"
level = "2 * ('length' < 'm') + 0 * device.cores + 0 * MODE"
pair = { struct = [{ i64 = ["cores", 2] }] }
"""
    buffers = """x = { type = "f32", shape = ["length"] }
out = { type = "f32", shape = ["cores"], access = "write" }"""
    project.create(top=top, buffers=buffers, kernel='options = ["-O{level}"]', size=50)
    project.write_kernel(
        "struct Pair { long n, factor; };\n"
        "KERNEL run(float* out, float* x, Pair p) { EACH(i, p.n) out[i] = p.factor * x[i]; }"
    )
    project.edit("recipe.toml", '"x", "n"]\n\n', '"x", "pair"]\n\n')
    assert b"length" not in project.ship().read_bytes()


DOUBLING = "a0 = 'n'\n" + "".join(f"a{k + 1} = 'a{k} + a{k}'\n" for k in range(40))


@pytest.mark.parametrize(
    ("shorthands", "message"),
    [
        ("a = 'a + 1'", "only those before it, and 'a' is not"),
        ("a = 'b'\nb = 'a'", "only those before it, and 'b' is not"),
        ("n = '4'", "the name 'n' is already taken"),
        ("MODE = '4'", "the name 'MODE' is already taken"),
        ("side = '4'\nb = 'sides'", "did you mean 'side'"),
        ("a = { struct = [{ i32 = 1 }] }\nb = 'a + 1'", "'a' is a struct"),
        ("a = 'n'\nb = 'sum([a for n in range(3)])'", "the loop's 'n' clashes"),
        (DOUBLING, "longer than 8192 bytes"),
    ],
    ids=["itself", "cycle", "dimension", "parameter", "typo", "struct", "capture", "too-long"],
)
def test_a_bad_shorthand_is_refused(project, shorthands, message):
    assert message in project.create(top=f"[shorthands]\n{shorthands}").refusal()


def test_a_tolerance_follows_the_shape(project):
    top = "[tolerance]\nabsolute = '1e-5 * (n - 10)'"
    project.create(f"{DOUBLE} out[i] += 5e-4;", top=top)
    assert project.tune("--dim=n=100").outcomes() == {0: "ok"}
    assert project.tune("--dim=n=20", status=1).outcomes() == {0: "wrong_result"}
    assert "must be finite and not negative" in project.refusal("--dim=n=5")
