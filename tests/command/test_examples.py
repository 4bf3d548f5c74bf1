"""What we ship to start from."""

import pytest
from project import ROOT

LANGUAGES = {"cpp": "cpp", "cl": "opencl", "cu": "cuda"}


def tune_cleanly(project, recipe, *flags):
    result = project.run("tune", str(recipe), "--device", project.device.id, "--json", *flags)
    assert result.status == 0, result.out + result.err
    assert result.json["failures"] == []
    assert result.json["best"]["verified"]
    return result.json


def test_new_writes_a_recipe_that_tunes_as_it_is(anywhere):
    name = 'my dir/50% "é" $x'
    language = LANGUAGES[anywhere.device.extension]
    assert anywhere.run("new", name, "--language", language).status == 0
    assert tune_cleanly(anywhere, f"{name}.toml", "--trials", "4")["recipe"] == '50% "é" $x'


def test_new_overwrites_nothing(project):
    project.write("mine.cpp", "precious")
    result = project.run("new", "mine")
    assert (result.status, "mine.cpp: already exists" in result.err) == (2, True)
    assert (project.folder / "mine.cpp").read_text() == "precious"
    assert not (project.folder / "mine.toml").exists()


@pytest.mark.parametrize("shape", [(517, 131, 5), (3, 1, 4)], ids=["ragged", "tiny"])
def test_the_convolution(anywhere, shape):
    sizes = [f"--dim={n}={v}" for n, v in zip(("width", "height", "filter"), shape, strict=True)]
    recipe = ROOT / "examples/convolution/convolution.toml"
    assert tune_cleanly(anywhere, recipe, "--trials", "6", *sizes)["speedup"] >= 1


def test_the_reduction(anywhere):
    recipe = ROOT / "examples/reduction/reduction.toml"
    assert len(tune_cleanly(anywhere, recipe, "--trials", "5", "--dim=n=100003")["trials"]) == 5


def test_devices_says_why_a_backend_is_unavailable(project):
    project.environment.pop("OCL_ICD_FILENAMES", None)
    project.environment |= {"OCL_ICD_VENDORS": str(project.folder), "CXX": "no-such-compiler"}
    reasons = {
        u["backend"]: u["reason"] for u in project.run("devices", "--json").json["unavailable"]
    }
    assert "no OpenCL driver" in reasons["opencl"]
    assert "no C++ compiler named 'no-such-compiler'" in reasons["cpu"]
