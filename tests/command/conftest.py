import functools
import json
import os
import subprocess

import numpy as np
import operators
import products
import pytest
from application import host_for
from project import BURNISH, Device, Project

# Tests on a GPU have "gpu" in their id, and tests on the CPU do not.
TARGETS = ["cpu", "opencl", "opencl-gpu", "cuda-gpu"]


@functools.cache
def devices():
    listing = subprocess.run([BURNISH, "devices", "--json"], capture_output=True, check=True)
    return json.loads(listing.stdout)["devices"]


def find_device(target):
    is_gpu = target.endswith("-gpu")
    for device in devices():
        if device["backend"] == target.removesuffix("-gpu") and device["is_gpu"] == is_gpu:
            return Device(device["id"], is_gpu)
    if not is_gpu or os.environ.get("BURNISH_REQUIRE_GPU"):
        pytest.fail(f"no {target} device; see `burnish devices`")
    pytest.skip(f"no {target} device; `make test-gpu` runs these on a GPU")


@pytest.fixture(scope="session", params=TARGETS)
def device(request):
    return find_device(request.param)


def served(device, recipe, offered):
    """The device, if the built-in bundle has a candidate for it."""
    if all(exclusion for _, exclusion in offered):
        is_required = os.environ.get("BURNISH_REQUIRE_GPU") if device.is_gpu else device.id == "cpu"
        (pytest.fail if is_required else pytest.skip)(f"the built-in {recipe} has no {device.id}")
    return device


@pytest.fixture(scope="session")
def conv2d_device(device):
    taps = np.ones((3, 3), np.float32)
    request = operators.request_for(host_for(device), (64, 64), taps)
    return served(device, "conv2d", operators.candidates(request))


@pytest.fixture(scope="session")
def gemm_device(device):
    return served(device, "gemm", products.gemm_candidates(host_for(device), m=64, n=64, k=64))


@pytest.fixture
def anywhere(tmp_path, device):
    """A project for each backend in turn."""
    return Project(tmp_path, device)


@pytest.fixture(params=["cuda-gpu"])
def cuda(tmp_path, request):
    return Project(tmp_path, find_device(request.param))


@pytest.fixture(params=["opencl", "opencl-gpu"])
def opencl(tmp_path, request):
    return Project(tmp_path, find_device(request.param))


@pytest.fixture(params=["cpu", "cuda-gpu"])
def with_cpp_features(tmp_path, request):
    """For templates, and for state that lasts between launches."""
    return Project(tmp_path, find_device(request.param))


@pytest.fixture(params=["opencl", "opencl-gpu", "cuda-gpu"])
def t1(tmp_path, request):
    """For the languages that T1 has."""
    return Project(tmp_path, find_device(request.param))


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
