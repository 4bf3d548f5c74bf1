"""A launch reads each array as it is, or refuses it by name."""

import array
import ctypes
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import burnish

from .samples import doubling, ramp, zeros


class OnlyDlpack:
    def __init__(self, inner):
        self.__dlpack__ = inner.__dlpack__


class Unversioned:
    def __init__(self, inner):
        self.inner = inner

    def __dlpack__(self, stream=None):
        return self.inner.__dlpack__()


class Handmade(ctypes.Structure):
    """A DLManagedTensorVersioned, for what NumPy never exports."""

    _fields_ = (
        ("major", ctypes.c_uint32),
        ("minor", ctypes.c_uint32),
        ("manager", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("rank", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.c_void_p),
        ("strides", ctypes.c_void_p),
        ("byte_offset", ctypes.c_uint64),
    )


class Exporter:
    def __init__(self, **changes):
        self.memory, self.shape = ramp(32), np.array([3, 4])
        fields = {"major": 1, "device_type": 1, "rank": 2, "code": 2, "bits": 32, "lanes": 1}
        addresses = {"data": self.memory.ctypes.data, "shape": self.shape.ctypes.data}
        self.tensor = Handmade(**fields | addresses | changes)

    def __dlpack__(self, max_version):
        prototype = ctypes.PYFUNCTYPE(ctypes.py_object, *[ctypes.c_void_p] * 3)
        new_capsule = prototype(("PyCapsule_New", ctypes.pythonapi))
        return new_capsule(ctypes.addressof(self.tensor), b"dltensor_versioned", None)


def test_buffers_go_by_position_or_name_and_scalars_have_defaults(stage):
    x, y = ramp(3, 4), zeros(3, 4)
    stage(x, y)
    stage(x, y=y, beta=1)
    stage(alpha=np.float32(2), y=y, x=x)
    stage.__call__(x, y, alpha=3)
    assert (y == 7 * x + 1).all()


def test_a_stage_describes_itself(stage, cpu_bundle):
    assert cpu_bundle.recipes == ["axpy"]
    assert (stage.buffers, stage.scalars) == (["x", "y"], {"alpha": 1, "beta": 0})
    assert stage.layout("y") == {"type": "f32", "shape": (3, 4), "strides": (4, 1)}
    assert repr(stage) == "<burnish.Stage loop on cpu, exact>"
    with pytest.raises(TypeError, match="prepare"):
        burnish.Stage()


@pytest.mark.parametrize(
    "view",
    [
        memoryview,
        OnlyDlpack,
        Unversioned,
        np.ravel,
        np.ctypeslib.as_ctypes,
        lambda x: x.view(np.recarray),
    ],
)
def test_other_views_of_the_same_memory(stage, view):
    x, y = ramp(3, 4), zeros(3, 4)
    stage(view(x), view(y))
    assert (y == x).all()


def test_an_array_of_the_standard_library(stage):
    y = array.array("f", [1] * 12)
    stage(ramp(3, 4), y)
    assert y.tolist() == list(range(1, 13))


def test_dlpack_with_an_offset_and_no_strides(stage):
    y = zeros(12)
    stage(Exporter(byte_offset=16, flags=1), y)
    assert y.tolist() == list(range(4, 16))


def test_pinned_memory_is_the_hosts(stage):
    y = zeros(12)
    stage(Exporter(device_type=3), y)
    assert y.tolist() == list(range(12))


def test_bare_handles(stage):
    x, y = ramp(3, 4), zeros(3, 4)
    stage.launch_handles(x.ctypes.data, y=y.ctypes.data, alpha=2)
    assert (y == 2 * x).all()
    with pytest.raises(burnish.InputError, match="'y' must be an int"):
        stage.launch_handles(x.ctypes.data, y)


WRONG_ARRAYS = {
    "f64": lambda: np.zeros((3, 4)),
    "i32": lambda: np.zeros((3, 4), np.int32),
    "f16": lambda: np.zeros((3, 4), np.float16),
    "bf16": lambda: Exporter(code=4, bits=16),
    "u8": lambda: np.zeros((3, 4), bool),
    "complex64": lambda: np.zeros((3, 4), np.complex64),
    "datetime64": lambda: np.zeros((3, 4), "datetime64[s]"),
    "does not share": lambda: np.zeros((3, 4), "datetime64[s]").view(np.recarray),
    "object": lambda: np.zeros((3, 4), object),
    "'real'": lambda: np.zeros((3, 4), [("real", "f4")]),
    "masked": lambda: np.ma.masked_all((3, 4), np.float32),
    "big-endian": lambda: np.zeros((3, 4), ">f4"),
    "aligned": lambda: np.zeros(49, np.uint8)[1:].view(np.float32),
    "whole elements": lambda: np.zeros(12, "f4, u1")["f0"],
    "shape": lambda: zeros(4, 3),
    "9 axes": lambda: zeros(*[1] * 7, 3, 4),
    "strides": lambda: zeros(4, 3).T,
    "stride": lambda: zeros(3, 4)[::-1],
    "strid": lambda: np.broadcast_to(zeros(4), (3, 4)),
    "list": lambda: [0.0] * 12,
    "int": lambda: 4096,
    "no buffer can": lambda: Exporter(lanes=4),
    "no buffer": lambda: Exporter(code=10, bits=8),
    "device type 10": lambda: Exporter(device_type=10),
    "(?i)cuda": lambda: Exporter(device_type=2),
    "DLPack 0 or 1": lambda: Exporter(major=2),
    "no memory": lambda: Exporter(data=None),
}


@pytest.mark.parametrize("reason", WRONG_ARRAYS)
def test_a_wrong_array_is_refused_by_name(stage, reason):
    y = zeros(3, 4)
    with pytest.raises(burnish.InputError, match=reason) as raised:
        stage(WRONG_ARRAYS[reason](), y, beta=1)
    assert "'x'" in str(raised.value)
    assert not y.any()


@pytest.mark.parametrize(
    "make", [lambda: np.frombuffer(bytes(48), "f4"), lambda: Exporter(flags=1)]
)
def test_what_is_read_only_can_only_be_read(stage, make):
    stage(make(), zeros(3, 4))
    with pytest.raises(burnish.InputError, match=r"'y'.*read-only"):
        stage(zeros(3, 4), make())


def test_an_exported_copy_is_no_output(stage):
    with pytest.raises(burnish.InputError, match=r"'y'.*copy of itself"):
        stage(zeros(3, 4), Exporter(flags=2))


@pytest.mark.parametrize(
    ("count", "named", "reason"),
    [
        (1, {}, "'y'"),
        (3, {}, r"too many; a launch takes \(x, y, \*, alpha, beta, stream\)"),
        (2, {"x": zeros(3, 4)}, "'x' is given twice"),
        (2, {"alfa": 1}, "no buffer or scalar 'alfa'"),
        (2, {"alpha": "1"}, "'alpha' must be a real number"),
        (2, {"alpha": np.complex64(1j)}, "'alpha' is complex"),
        (2, {"alpha": 2**53 + 1}, "'alpha' is an integer that a double cannot hold"),
        (2, {"stream": "main"}, "stream must be"),
    ],
)
def test_a_wrong_call_is_refused(stage, count, named, reason):
    with pytest.raises(ValueError, match=reason):
        stage(*[zeros(3, 4) for _ in range(count)], **named)


def test_a_launch_keeps_no_reference(stage):
    x, y = ramp(3, 4), zeros(3, 4)
    before = sys.getrefcount(x)
    stage(x, y)
    stage(OnlyDlpack(x), y)
    with pytest.raises(burnish.InputError):
        stage(x, x)
    assert sys.getrefcount(x) == before


def test_many_buffers_with_fixed_and_absent_ones():
    names = [f"in{number}" for number in range(10)]
    recipe = doubling(lambda x, absent=None, **others: x + sum(others[name] for name in names))
    for name in names:
        recipe.buffer(name, type="f32", shape=["n"], fixed=name == "in0")
    recipe.buffer("absent", type="f32", shape=[1], when="n < 0").kernel(
        "loop",
        code=f"""void scale(float* out, float* x, long n, float* {", float* ".join(names)}) {{
          for (long i = 0; i < n; ++i) out[i] = x[i] + {"[i] + ".join(names)}[i];
        }}""",
        arguments=["out", "x", "n", *names],
    )
    burnish.tune(recipe)
    burnish.bundle(recipe, "many.bundle", calibrate=0)
    stage = burnish.Bundle("many.bundle").prepare({"n": 5}, fixed={"in0": ramp(5).astype(">f4")})
    out = zeros(5)
    stage(ramp(5), out, *[ramp(5)] * 9)
    assert (out == 11 * ramp(5)).all()


def test_threads_take_turns_on_one_stage(cpu_bundle):
    stage = cpu_bundle.prepare({"rows": 100, "columns": 100})
    x, y = np.ones((100, 100), np.float32), zeros(100, 100)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: stage(x, y), range(2000)))
    assert (y == 2000).all()


def test_errors_have_classes(cpu_bundle, tmp_path):
    with pytest.raises(burnish.InputError, match="columns"):
        cpu_bundle.prepare({"rows": 3})
    with pytest.raises(burnish.NoEntry):
        cpu_bundle.prepare({"rows": 3, "columns": 4}, pin="other")
    with pytest.raises(burnish.Error, match="absent"):
        burnish.Bundle(tmp_path / "absent")
