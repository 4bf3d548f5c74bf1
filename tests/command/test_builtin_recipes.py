"""Built-in recipes, by name."""

import pytest
from project import ROOT

SPACE = ["space", "conv2d", "--device=cpu", "--json"]


def test_they_are_listed_shown_and_copied(project):
    assert "conv2d       2-D convolution" in project.run("recipes").out
    listed = {each["name"]: each for each in project.run("recipes", "--json").json["recipes"]}
    assert project.run("recipes", "conv2d").out == (ROOT / "ops/conv2d/conv2d.toml").read_text()

    assert project.run("recipes", "conv2d", "--copy=mine").status == 0
    for name in listed["conv2d"]["files"]:
        assert not name.startswith(("api/", "defaults/"))
        original = ROOT / "ops/conv2d" / name
        assert (project.folder / "mine" / name).read_bytes() == original.read_bytes()
    assert project.run("space", "mine/conv2d.toml", "--device=cpu").status == 0

    (project.folder / "mine/conv2d.toml").unlink()
    assert "nothing was written" in project.run("recipes", "conv2d", "--copy=mine").err
    assert not (project.folder / "mine/conv2d.toml").exists()


@pytest.mark.parametrize("command", [["recipes"], ["tune"], ["space"], ["bundle", "-o", "b"]])
def test_a_mistyped_name_gets_the_nearest(project, command):
    result = project.run(*command, "conv2")
    assert result.status == 2
    assert "did you mean 'conv2d'" in result.err


def test_a_file_of_that_name_wins_and_a_folder_does_not(project):
    (project.folder / "conv2d").mkdir()
    assert project.run(*SPACE).json["recipe"] == "conv2d"
    (project.folder / "conv2d").rmdir()
    (project.create(top='id = "mine"').folder / "recipe.toml").rename(project.folder / "conv2d")
    assert project.run(*SPACE).json["recipe"] == "mine"


def test_many_processes_unpack_at_once_and_damage_is_repaired(project):
    processes = [project.start(*SPACE) for _ in range(16)]
    for process in processes:
        _, err = process.communicate()
        assert process.returncode == 0, err
    (folder,) = (project.folder / "cache/recipes").iterdir()
    (folder / "conv2d.toml").write_text("damaged")
    (folder / "reference.cpp").unlink()
    assert project.run(*SPACE).status == 0


@pytest.mark.parametrize("setting", [{"BURNISH_CACHE_MB": "0"}, {"BURNISH_CACHE_DIR": "/dev/null"}])
def test_they_need_no_cache_and_leave_nothing_behind(project, setting):
    project.environment |= setting
    assert project.run(*SPACE).status == 0
    assert [path.name for path in project.folder.rglob("*")] == ["tmp"]


def test_evidence_names_the_recipe_and_not_its_folder(project):
    absent = "--device=cuda:99"  # So that nothing is compiled.
    evidence = project.run("probe", "conv2d", absent, "--json", "-o", "e.json").json
    assert evidence["recipe"]["path"] == "conv2d"
    assert project.run("probe", "--check=e.json", "--json").json["intact"]
