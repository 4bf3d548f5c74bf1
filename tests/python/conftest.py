import os

import pytest

import burnish

from .samples import axpy


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session", autouse=True)
def shared_cache(tmp_path_factory):
    """Most tests compile the same few kernels."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BURNISH_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


def bundle_of_axpy(folder, language):
    recipe, store = axpy(language), folder / "burnish.db"
    burnish.tune(recipe, store=store)
    burnish.bundle(recipe, folder / "axpy.bundle", store=store, calibrate=0)
    return burnish.Bundle(folder / "axpy.bundle")


@pytest.fixture(scope="session")
def cpu_bundle(tmp_path_factory):
    return bundle_of_axpy(tmp_path_factory.mktemp("cpu"), "cpp")


@pytest.fixture
def stage(cpu_bundle):
    return cpu_bundle.prepare({"rows": 3, "columns": 4})


@pytest.fixture(scope="session", params=["cuda-gpu"])
def cuda():
    if not any(device["backend"] == "cuda" for device in burnish.devices().devices):
        if os.environ.get("BURNISH_REQUIRE_GPU"):
            pytest.fail("no cuda-gpu device; see `burnish devices`")
        pytest.skip("no cuda-gpu device; `make test-gpu` runs these on a GPU")


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def cupy(cuda):
    return pytest.importorskip("cupy")


@pytest.fixture(scope="session")
def cuda_bundle(cuda, tmp_path_factory):
    return bundle_of_axpy(tmp_path_factory.mktemp("cuda"), "cuda")
