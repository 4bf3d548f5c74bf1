"""An application of libburnish_rt, which knows only what <burnish/runtime.h> says."""

import ctypes as c
import functools
import struct
from pathlib import Path

import numpy as np
import pytest
from project import BURNISH

LIBRARY = Path(BURNISH).parent.parent / "lib/libburnish_rt.so.1"
OK, ABI_MISMATCH, INVALID_ARGUMENT, BAD_BUNDLE, NO_ENTRY, DEVICE_ERROR, SYSTEM_ERROR = range(7)
EXACT, PREDICTED, FALLBACK = range(3)
Size, Text, Pointer = c.c_size_t, c.c_char_p, c.c_void_p


def sized(**fields):
    class Struct(c.Structure):
        _fields_ = (("struct_size", Size), *fields.items())

        def __init__(self, **values):
            super().__init__(**{"struct_size": c.sizeof(self)} | values)

    return Struct


Error = sized(status=c.c_int, message=c.c_char * 1012)
Source = sized(path=Text, data=Text, bytes=Size, is_static=c.c_uint64)
Dimension = sized(name=Text, size=c.c_int64, alternative=Text)
Fixed = sized(name=Text, data=Pointer, bytes=Size, is_on_device=c.c_uint64)
Request = sized(
    recipe=Text,
    dimensions=c.POINTER(Dimension),
    dimension_count=Size,
    fixed=c.POINTER(Fixed),
    fixed_count=Size,
    backend=c.c_int,
    device=c.c_int32,
    context=Pointer,
    queue=Pointer,
    pin=Text,
    alignment=Size,
    launches=c.c_int64,
    threads=c.c_int64,
    will_set_fixed=c.c_uint64,
)
Candidate = sized(
    **dict.fromkeys(["name", "device", "reason", "exclusion"], Text),
    match=c.c_int,
    has_stated_rates=c.c_uint32,
    alignment=Size,
    **dict.fromkeys(["estimated_seconds", "measured_seconds", "once_seconds"], c.c_double),
    work_and_rates=c.c_double * 10,
)
Signature = sized(buffer_count=Size, scalar_count=Size, names=c.POINTER(Text), owned_bytes=Size)
Buffer = sized(name=Text, type=Text, bytes=Size, alignment=c.c_uint32, access=c.c_int)


class RefusedError(Exception):
    def __init__(self, status, message):
        super().__init__(message)
        self.status = status


@functools.cache
def library():
    return c.CDLL(LIBRARY)


def call(name, *arguments, within=None):
    error = Error()
    if status := getattr(within or library(), f"burnish_{name}")(*arguments, c.byref(error)):
        assert status == error.status
        raise RefusedError(status, error.message.decode(errors="replace"))


def refusal(status, action, *arguments, **options):
    with pytest.raises(RefusedError) as caught:
        action(*arguments, **options)
    assert caught.value.status == status, caught.value
    return str(caught.value)


def visited_by(explain):
    """Each candidate's name, and why it is excluded."""
    seen = []
    kind = c.CFUNCTYPE(None, c.POINTER(Candidate), Pointer)
    explain(kind(lambda each, _: seen.append((each.contents.name, each.contents.exclusion))))
    return seen


def filled_by(name, kind, *arguments):
    result = kind()
    call(name, *arguments, c.byref(result))
    return result


def patch(path, old, new):
    """Rewrites a bundle as if it had been made with other text of the same length."""

    class Hash(c.Structure):
        _fields_ = (("low", c.c_uint64), ("high", c.c_uint64))

    function = c.CDLL("libxxhash.so.0").XXH3_128bits
    function.restype = Hash
    whole = path.read_bytes()
    assert old in whole[40:]
    assert len(old) == len(new)
    payload = whole[40:].replace(old, new)
    checksum = function(payload, Size(len(payload)))
    path.write_bytes(whole[:24] + struct.pack("<QQ", checksum.high, checksum.low) + payload)


class Cpu:
    backend, queue = 0, None

    def __init__(self):
        self.arrays = []

    def make_queue(self):
        return None

    def upload(self, array, offset=0):
        """To `offset` bytes past a multiple of 256."""
        room = np.empty(array.nbytes + 512, np.uint8)
        start = -room.ctypes.data % 256 + offset
        room[start : start + array.nbytes] = array.reshape(-1).view(np.uint8)
        self.arrays.append(room)
        return room.ctypes.data + start

    def download(self, handle, like):
        return np.frombuffer(c.string_at(handle, like.nbytes), like.dtype).reshape(like.shape)


class Cuda:
    backend = 1

    def __init__(self):
        self.driver = c.CDLL("libcuda.so.1")
        context = Pointer()
        self.do("cuInit", 0)
        self.do("cuDevicePrimaryCtxRetain", c.byref(context), 0)
        self.do("cuCtxSetCurrent", context)
        self.queue = self.make_queue()

    def make_queue(self):
        queue = Pointer()
        self.do("cuStreamCreate", c.byref(queue), 1)
        return queue

    def do(self, name, *arguments):
        assert getattr(self.driver, name)(*arguments) == 0, name

    def upload(self, array, offset=0):
        memory = Pointer()
        self.do("cuMemAlloc_v2", c.byref(memory), Size(array.nbytes + offset))
        handle = memory.value + offset
        self.do("cuMemcpyHtoD_v2", Pointer(handle), array.tobytes(), Size(array.nbytes))
        self.do("cuCtxSynchronize")
        return handle

    def download(self, handle, like):
        result = np.empty_like(like)
        self.do("cuStreamSynchronize", self.queue)
        self.do("cuMemcpyDtoH_v2", Pointer(result.ctypes.data), Pointer(handle), Size(like.nbytes))
        return result


class OpenCl:
    backend = 2

    def __init__(self, is_gpu):
        self.driver = c.CDLL("libOpenCL.so.1")
        platforms, count, device = (Pointer * 8)(), c.c_uint(), Pointer()
        assert self.driver.clGetPlatformIDs(8, platforms, c.byref(count)) == 0
        kind = c.c_uint64(4 if is_gpu else 2)
        assert any(
            self.driver.clGetDeviceIDs(Pointer(platform), kind, 1, c.byref(device), None) == 0
            for platform in platforms[: count.value]
        )
        self.context = self.make("clCreateContext", None, 1, c.byref(device), None, None)
        self.device = device
        self.queue = self.make_queue()

    def make_queue(self):
        return self.make("clCreateCommandQueue", self.context, self.device, c.c_uint64(0))

    def make(self, name, *arguments):
        function = getattr(self.driver, name)
        function.restype = Pointer
        handle = function(*arguments, None)
        assert handle, name
        return Pointer(handle)

    def upload(self, array):
        copied = c.c_uint64(1 << 5)
        size = Size(array.nbytes)
        return self.make("clCreateBuffer", self.context, copied, size, array.tobytes()).value

    def download(self, handle, like):
        result = np.empty_like(like)
        span = (Size(0), Size(like.nbytes), Pointer(result.ctypes.data))
        read = self.driver.clEnqueueReadBuffer
        assert read(self.queue, Pointer(handle), 1, *span, 0, None, None) == 0
        return result


@functools.cache
def host_for(device):
    return {"cpp": Cpu, "cu": Cuda, "cl": lambda: OpenCl(device.is_gpu)}[device.extension]()


class Stage:
    def __init__(self, handle, host):
        self.handle, self.host = handle, host

    def __del__(self):
        library().burnish_release(self.handle)

    @property
    def pick(self):
        return filled_by("stage_pick", Candidate, self.handle)

    @property
    def signature(self):
        return filled_by("stage_signature", Signature, self.handle)

    def buffer(self, index):
        return filled_by("stage_buffer", Buffer, self.handle, Size(index))

    def set_fixed(self, name, array, is_on_device=False):
        data = self.host.upload(array) if is_on_device else array.ctypes.data
        fixed = Fixed(name=name.encode(), data=data, bytes=array.nbytes, is_on_device=is_on_device)
        call("set_fixed", self.handle, c.byref(fixed), Size(1))

    def lend_fixed(self, name, handle, size):
        fixed = Fixed(name=name.encode(), data=handle, bytes=size, is_on_device=2)
        call("set_fixed", self.handle, c.byref(fixed), Size(1))

    def launch(self, handles, scalars=()):
        buffers = ((Pointer * len(handles))(*handles), Size(len(handles)))
        values = ((c.c_double * len(scalars))(*scalars), Size(len(scalars)))
        call("launch", self.handle, *buffers, *values)

    def run(self, *arrays, scalars=()):
        """Gives what becomes of the last array."""
        handles = [None if array is None else self.host.upload(array) for array in arrays]
        self.launch(handles, scalars)
        return self.host.download(handles[-1], arrays[-1])


class Bundle:
    def __init__(self, source, device):
        self.handle, self.host = Pointer(), host_for(device)
        where = (
            Source(path=bytes(source))
            if isinstance(source, Path)
            else Source(data=source, bytes=len(source))
        )
        call("open_unchecked", c.byref(where), c.byref(self.handle))

    def __del__(self):
        library().burnish_close(self.handle)

    def request(self, shape, fixed=None, **fields):
        dimensions = [
            Dimension(name=name.encode(), alternative=value.encode())
            if isinstance(value, str)
            else Dimension(name=name.encode(), size=value)
            for name, value in shape.items()
        ]
        buffers = [
            Fixed(name=name.encode(), data=array.ctypes.data, bytes=array.nbytes)
            for name, array in (fixed or {}).items()
        ]
        usual = {
            "dimensions": (Dimension * len(dimensions))(*dimensions),
            "dimension_count": len(dimensions),
            "fixed": (Fixed * len(buffers))(*buffers),
            "fixed_count": len(buffers),
            "backend": self.host.backend,
            "queue": self.host.queue,
        }
        return Request(**usual | fields)

    def select(self, shape, **fields):
        return filled_by("select", Candidate, self.handle, c.byref(self.request(shape, **fields)))

    def explain(self, shape, **fields):
        request = c.byref(self.request(shape, **fields))
        return visited_by(lambda visitor: call("explain", self.handle, request, visitor, None))

    def prepare(self, shape, **fields):
        request = self.request(shape, **fields)
        return Stage(filled_by("prepare", Pointer, self.handle, c.byref(request)), self.host)
