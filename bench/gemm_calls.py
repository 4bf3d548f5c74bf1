"""The matrix product's contenders in C++, as routes. The structs are those of gemm_calls.hpp."""

import ctypes
import weakref
from ctypes import c_char_p, c_int, c_int32, c_int64, c_void_p

from gemm_cases import Operands
from timing import Route, compiled

CPU, CUDA, OPENCL = range(3)  # As burnish_backend numbers them.
TYPES = ("float32", "uint8", "int8", "int32", "bfloat16")  # As burnish_type does.


class Product(ctypes.Structure):
    _fields_ = (
        *((name, c_int64) for name in "mnk"),
        *((name, c_int) for name in ("a_type", "b_type", "c_type")),
        ("is_packed", c_int32),
        *((name, c_void_p) for name in ("a", "b", "c", "scales")),
    )


class LayerSizes(ctypes.Structure):
    _fields_ = tuple(
        (name, c_int64) for name in ("side", "channels", "filter", "stride", "out_side")
    )


class Place(ctypes.Structure):
    _fields_ = (("backend", c_int), ("threads", c_int64), ("queue", c_void_p))


def product_of(
    operands: Operands, on_device: list[int] | None = None, is_packed: bool = False
) -> Product:
    """`on_device` has A, B and C there."""
    arrays = (operands.a, operands.b, operands.c)
    types = [TYPES.index(array.dtype.name) for array in arrays]
    buffers = on_device or [array.ctypes.data for array in arrays]
    scales = None if operands.scales is None else operands.scales.ctypes.data
    return Product(*operands.shape, *types, is_packed, *buffers, scales)


class Contenders:
    def __init__(self, source: str, *flags: str) -> None:
        self.library = compiled(source, *flags)
        self.library.last_failure.restype = c_char_p
        self.library.repeat_call.restype = ctypes.c_bool
        self.library.repeat_call.argtypes = (c_void_p, c_int64)
        self.library.release_call.argtypes = (c_void_p,)

    def call(self, name: str, result: type, *arguments: object) -> object:
        """Structs go by reference, and a null result is a failure."""
        function = self.library[name]
        function.restype = result
        given = (ctypes.byref(a) if isinstance(a, ctypes.Structure) else a for a in arguments)
        if (answer := function(*given)) is None:
            raise RuntimeError(f"{name}: {self.library.last_failure().decode()}")
        return answer

    def route(self, maker: str, *arguments: object) -> Route:
        """The buffers must outlive it."""
        made, repeat = self.call(maker, c_void_p, *arguments), self.library.repeat_call

        def run(count: int) -> None:
            if not repeat(made, count):
                raise RuntimeError(f"{maker}: {self.library.last_failure().decode()}")

        weakref.finalize(run, self.library.release_call, made).atexit = False
        return run

    def text(self, name: str, *arguments: object) -> str:
        answer = self.call(name, c_char_p, *arguments)
        assert isinstance(answer, bytes)
        return answer.decode()


class Ours(Contenders):
    def __init__(self, backend: int, threads: int = 0, queue: int | None = None) -> None:
        super().__init__("gemm_ours.cpp")
        self.place = Place(backend, threads, queue)

    def gemm(self, product: Product, pin: str | None = None) -> Route:
        return self.route("our_gemm", product, self.place, pin and pin.encode())

    def candidates(self, product: Product) -> list[str]:
        """The pick first."""
        names = dict.fromkeys(self.text("candidates", product, self.place).splitlines())
        if not names:
            raise RuntimeError("there is no candidate")
        return list(names)
