"""An OpenCL queue that times calls of several kernels. It needs the loader, and no headers."""

import ctypes
import statistics
from collections.abc import Mapping
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p
from typing import Any

from numpy.typing import NDArray
from timing import Route, Times

ALL_DEVICES, GPUS = 0xFFFFFFFF, 4
DEVICE_NAME = 0x102B
PROFILING, STARTED, ENDED = 2, 0x1282, 0x1283
READ_WRITE = 1

SPIN = b"""__kernel void spin(__global float* value, int count) {
  float x = *value;
  for (int i = 0; i < count; ++i) x = x * x + 0.125f;
  *value = x;
}"""


def require(status: int, what: str) -> None:
    if status != 0:
        raise RuntimeError(f"{what} gave status {status}")


class Queue:
    """On the first GPU, or else on the first device."""

    def __init__(self) -> None:
        self.loader = ctypes.CDLL("libOpenCL.so.1")
        gpus = self.devices(GPUS)
        self.is_gpu = bool(gpus)
        device = (gpus or self.devices(ALL_DEVICES))[0]
        name = ctypes.create_string_buffer(256)
        self.call("clGetDeviceInfo", device, DEVICE_NAME, c_size_t(len(name)), name, None)
        self.name = name.value.decode()
        self.context = self.create("clCreateContext", None, 1, byref(device), None, None)
        self.handle = self.create("clCreateCommandQueue", self.context, device, c_uint64(PROFILING))
        source = byref(c_char_p(SPIN))
        program = self.create("clCreateProgramWithSource", self.context, 1, source, None)
        self.call("clBuildProgram", program, 0, None, b"", None, None)
        self.spinner = self.create("clCreateKernel", program, b"spin")
        self.set_argument(0, self.allocate(4))

    def call(self, name: str, *arguments: object) -> None:
        require(self.loader[name](*arguments), name)

    def create(self, name: str, *arguments: object) -> c_void_p:
        function, status = self.loader[name], c_int()
        function.restype = c_void_p
        made = function(*arguments, byref(status))
        require(status.value, name)
        return c_void_p(made)

    def devices(self, kind: int) -> list[c_void_p]:
        platforms, count, found = (c_void_p * 16)(), c_uint(), []
        self.call("clGetPlatformIDs", len(platforms), platforms, byref(count))
        for platform in map(c_void_p, platforms[: count.value]):
            device = c_void_p()
            if self.loader.clGetDeviceIDs(platform, c_uint64(kind), 1, byref(device), None) == 0:
                found.append(device)
        return found

    def allocate(self, size: int) -> c_void_p:
        flags = c_uint64(READ_WRITE)
        return self.create("clCreateBuffer", self.context, flags, c_size_t(size), None)

    def release(self, buffer: c_void_p) -> None:
        self.call("clReleaseMemObject", buffer)

    def copy(self, buffer: c_void_p, array: NDArray[Any], to_device: bool) -> None:
        name = "clEnqueueWriteBuffer" if to_device else "clEnqueueReadBuffer"
        span = (c_size_t(0), c_size_t(array.nbytes), c_void_p(array.ctypes.data))
        self.call(name, self.handle, buffer, True, *span, 0, None, None)

    def set_argument(self, index: int, value: c_void_p | c_int) -> None:
        size = c_size_t(ctypes.sizeof(value))
        self.call("clSetKernelArg", self.spinner, index, size, byref(value))

    def spin(self, count: int) -> c_void_p:
        one, event = byref(c_size_t(1)), c_void_p()
        self.set_argument(1, c_int(count))
        launch = (self.handle, self.spinner, 1, None, one, one, 0, None, byref(event))
        self.call("clEnqueueNDRangeKernel", *launch)
        return event

    def nanoseconds(self, event: c_void_p, moment: int) -> int:
        """It releases the event."""
        value = c_uint64()
        self.call("clGetEventProfilingInfo", event, moment, c_size_t(8), byref(value), None)
        self.call("clReleaseEvent", event)
        return value.value

    def sample(self, route: Route) -> float:
        """From the end of a kernel before the call to the start of one after it.

        The first spins until all of the call is queued, so that the host's time does not count.
        """
        before = self.spin(500_000)
        route(1)
        after = self.spin(0)
        self.call("clFinish", self.handle)
        return 1e-6 * (self.nanoseconds(after, STARTED) - self.nanoseconds(before, ENDED))

    def milliseconds(self, routes: Mapping[str, Route], rounds: int = 15) -> Times:
        """Medians, with warm caches. The routes take turns, and stop early if they are slow."""
        samples: dict[str, list[float]] = {name: [] for name in routes}
        for turn in range(rounds):
            if turn < 3 or sum(map(sum, samples.values())) < 1000:
                for name, route in routes.items():
                    samples[name].append(self.sample(route))
        return {name: statistics.median(each) for name, each in samples.items()}
