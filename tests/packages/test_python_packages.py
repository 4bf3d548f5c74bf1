"""`pip install git+file://` of the last commit, and the wheel that pip builds on the way."""

import shutil
import sys
from pathlib import Path

import pytest
from outsider import BUILD, ROOT, VERSION, Outsider, cmake_setting

PIP_INSTALL = ["-m", "pip", "install", "--quiet", "--no-compile"]


def new_environment(packager, name):
    packager.run(sys.executable, "-m", "venv", name)
    return packager.folder / name


@pytest.fixture(scope="module")
def packager(tmp_path_factory):
    return Outsider(tmp_path_factory.mktemp("packager"))


@pytest.fixture(scope="module")
def from_git(packager):
    environment = new_environment(packager, "from git")
    commit = packager.run("git", "-C", ROOT, "rev-parse", "HEAD").strip()
    packager.run(
        environment / "bin/python",
        *PIP_INSTALL,
        "--cache-dir=pip",
        f"git+{ROOT.as_uri()}@{commit}",
        # So that neither the sources nor the operators' kernels are compiled a second time.
        CXX=cmake_setting(BUILD, "CMAKE_CXX_COMPILER"),
        CMAKE_CXX_COMPILER_LAUNCHER=f"{sys.executable};{Path(__file__).with_name('reuse_object.py')}",
        BURNISH_CACHE_DIR=BUILD / "cache/burnish",
    )
    return environment


@pytest.fixture(scope="module")
def from_wheel(packager, from_git):
    # pip keeps the wheel of a pinned commit, and has by now removed its clone and build folder.
    (wheel,) = (packager.folder / "pip/wheels").rglob(f"burnish-{VERSION}-*.whl")
    environment = new_environment(packager, "from wheel")
    packager.run(environment / "bin/python", *PIP_INSTALL, "--cache-dir=pip", wheel)
    return environment


@pytest.fixture(scope="module", params=["from_git", "from_wheel"])
def environment(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def outsider(tmp_path):
    shutil.copytree(ROOT / "examples/convolution", tmp_path, dirs_exist_ok=True)
    shutil.copy(Path(__file__).parent / "consumer/main_job.py", tmp_path)
    return Outsider(tmp_path)


def check_the_module(outsider, python):
    assert outsider.run(python, "main_job.py", "convolution.toml") == f"{VERSION}: ok, 49\n"
    assert "convolution.v1" in (outsider.folder / "report.html").read_text()


def test_the_script_does_the_main_job(outsider, environment):
    outsider.do_the_main_job(environment / "bin/burnish", "convolution.toml")


def test_the_script_has_its_templates(outsider, environment):
    outsider.tune_the_template(environment / "bin/burnish")


def test_the_module_does_the_main_job(outsider, environment):
    check_the_module(outsider, environment / "bin/python")


def test_the_module_works_after_a_move(outsider, from_wheel):
    moved = from_wheel.rename(outsider.folder / "moved")
    try:
        check_the_module(outsider, moved / "bin/python")
    finally:
        moved.rename(from_wheel)


def test_the_wheel_holds_its_own_binaries_and_no_headers(outsider, from_wheel):
    (package,) = from_wheel.glob("lib/python*/site-packages/burnish")
    (module,) = package.glob("_core*.so")
    binaries = [module, package / "bin/burnish", *package.glob("lib/*")]
    assert {file.name: outsider.library_search_paths(file) for file in binaries} == {
        module.name: ["$ORIGIN/lib"],
        "burnish": [],
        "libburnish.so.0": [],
        "libburnish_rt.so.1": [],
        "libburnish_ops.so.1": ["$ORIGIN"],
    }
    assert list(package.parent.rglob("burnish.hpp")) == []
