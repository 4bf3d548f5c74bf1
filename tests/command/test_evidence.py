"""What a probe saves, and `--check`."""

import hashlib
import json
import struct
import zlib
from xml.etree import ElementTree

import numpy as np
import pytest
from project import BUFFERS, ROOT, mutation

IMAGE = """x = { type = "f32", shape = ["n"] }
out = { type = "f32", shape = ["n // 50", 50], access = "write" }"""


@pytest.fixture
def image(project):
    return project.create(buffers=IMAGE, size="{ default = 1000, multiple = 50 }")


def red_pixels(png):
    """Undoes PNG's filters, by its specification."""
    width, height = struct.unpack(">II", png[16:24])
    data = zlib.decompress(png[png.index(b"IDAT") + 4 : png.index(b"IEND") - 8])
    rows = np.zeros((height + 1, 3 * width + 3), int)
    for y in range(height):
        kind, *line = data[y * (3 * width + 1) : (y + 1) * (3 * width + 1)]
        for x, byte in enumerate(line):
            left, up, corner = rows[y + 1, x], rows[y, x + 3], rows[y, x]
            paeth = min((left, up, corner), key=lambda each: abs(left + up - corner - each))
            rows[y + 1, x + 3] = (byte + [0, left, up, (left + up) // 2, paeth][kind]) % 256
    pixels = rows[1:, 3:].reshape(height, width, 3)
    return np.argwhere((pixels == [255, 0, 0]).all(axis=2)).tolist()


def test_every_kind_of_evidence_meets_the_schema(image):
    jsonschema = pytest.importorskip("jsonschema")
    schema = json.loads((ROOT / "docs/evidence.schema.json").read_text())
    passed = image.probe("--artifacts=saved", "--mutate")
    absent = image.probe("--device=cuda:63", status=2)
    image.edit("kernel.cpp", "2 * x[i]", '__builtin_nanf("")')
    for evidence in (passed, absent, image.probe(status=1)):
        jsonschema.validate(evidence, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(passed | {"verdict": "fine"}, schema)


def test_artifacts_show_where_it_is_wrong(image):
    image.edit("kernel.cpp", "2 * x[i]", "2 * x[i] + (i == 157)")
    evidence = image.probe("--artifacts=a/b", status=1)
    folder = image.folder / "a/b"
    for record in evidence["artifacts"]:
        contents = (folder / record["path"]).read_bytes()
        assert (len(contents), hashlib.sha256(contents).hexdigest()) == (
            record["bytes"],
            record["sha256"],
        )
    error = np.load(folder / "out.observed.npy") - np.load(folder / "out.expected.npy")
    assert (error.shape, np.argwhere(error).tolist()) == ((20, 50), [[3, 7]])
    assert red_pixels((folder / "out.error.png").read_bytes()) == [[3, 7]]
    assert json.loads((folder / "evidence.json").read_text()) == evidence


def test_artifacts_keep_within_their_bounds_and_their_folder(image):
    image.edit("recipe.toml", "[dimensions]", "bounds = { artifact_bytes = 5000 }\n[dimensions]")
    precious = image.write("precious.txt", "mine")
    (image.folder / "saved").mkdir()
    for name in ("out.error.png", "evidence.json", "junit.xml"):
        (image.folder / "saved" / name).symlink_to(precious)
    evidence = image.probe("--artifacts=saved")
    assert [each["path"] for each in evidence["artifacts"]] == ["out.error.png"]
    assert evidence["omitted_artifacts"] == ["out.expected.npy", "out.observed.npy"]
    assert precious.read_text() == "mine"
    for victim in ("recipe.toml", "kernel.cpp"):
        assert "would destroy" in image.probe("-o", victim, status=2)["error"]


def test_the_signature_follows_what_defines_the_run(image):
    image.write("extra.h", "// One.\n")
    image.edit("kernel.cpp", "#define GLOBAL", '#include "extra.h"\n#define GLOBAL')
    first = image.probe()
    digests = {each["path"]: each["sha256"] for each in first["sources"]}
    assert digests == {
        name: hashlib.sha256((image.folder / name).read_bytes()).hexdigest()
        for name in ("recipe.toml", "extra.h", "kernel.cpp", "reference.cpp")
    }
    others = [image.probe(flag) for flag in ("--seed=1", "--dim=n=500", "--set=MODE=1")]
    image.write("extra.h", "// Two.\n")
    assert len({each["signature"] for each in [first, *others, image.probe()]}) == 5


def test_check_notices_any_change(image):
    evidence = image.probe("--artifacts=saved")

    def check(*recipe):
        result = image.run("probe", *recipe, "--check=saved/evidence.json", "--json")
        return result.status, " ".join(result.json.get("problems", [result.json.get("error")]))

    def saved_as(changed):
        image.write("saved/evidence.json", "\ufeff" + json.dumps(changed, sort_keys=True))
        return check()

    assert check() == check("recipe.toml") == saved_as(evidence) == (0, "")
    assert "signature" in saved_as(evidence | {"seed": 5})[1]
    assert saved_as(evidence | {"verdict": "fail"}) == (1, "it has been edited")
    outside = [evidence["artifacts"][0] | {"path": "../recipe.toml"}]
    assert saved_as(evidence | {"artifacts": outside})[0] == 2
    assert saved_as(evidence | {"version": 2})[0] == 2

    saved_as(evidence)
    (image.folder / "saved/out.error.png").unlink()
    image.edit("reference.cpp", "2 *", "3 *")
    assert check() == (1, "reference.cpp has changed saved/out.error.png is missing")


def test_check_fails_a_recorded_failure_and_a_header_that_hides_another(image):
    image.write("lib/scale.h", "#define SCALE 2\n")
    image.edit("recipe.toml", "[kernel.k]", '[kernel.k]\nincludes = ["lib"]')
    image.edit("kernel.cpp", "#define GLOBAL", '#include "scale.h"\n#define GLOBAL')
    assert "would destroy" in image.probe("--junit=lib/scale.h", status=2)["error"]
    image.probe("-opassed.json")
    image.write("scale.h", "")
    assert "scale.h is new" in image.run("probe", "--check=passed.json").out

    image.edit("kernel.cpp", "2 *", "3 *")
    image.probe("-ofailed.json", status=1)
    checked = image.run("probe", "--check=failed.json", "--json")
    assert (checked.status, checked.json["intact"]) == (1, True)


def test_artifacts_never_replace_an_expected_file(project):
    np.save(project.folder / "out.expected.npy", np.full(10, 6.0))
    buffers = BUFFERS.replace('["n"] }', '["n"], fill = 3 }')
    buffers = buffers.replace('"write"', '"write", expected = "out.expected.npy"')
    project.create(buffers=buffers, reference=None, size=10)
    assert project.probe()["shapes"]["held"] == {"n": "fixed by a file"}
    assert "would destroy" in project.probe("--artifacts=.", status=2)["error"]
    assert np.load(project.folder / "out.expected.npy").dtype == np.float64


def test_junit_holds_each_pass_and_control_as_text(project):
    name = 'a <b> & \\"c\\" \\u0001]]>'
    evidence = project.create(top=mutation(name, "<absent>", "")).probe("--junit=j.xml", status=2)
    suite = ElementTree.parse(project.folder / "j.xml").find("testsuite")
    cases = suite.findall("testcase")
    assert int(suite.get("tests")) == len(cases) == len(evidence["passes"] + evidence["controls"])
    (error,) = (case for case in cases if case.find("error") is not None)
    assert error.get("name") == 'a <b> & "c"  ]]>'
    assert "<absent>" in error.find("error").get("message")
    assert (suite.get("errors"), suite.get("failures")) == ("1", "0")
