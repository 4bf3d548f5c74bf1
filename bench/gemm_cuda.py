"""Operands on the GPU, and cuBLAS's routes for them."""

import ctypes
import os
from collections.abc import Callable
from functools import partial

import torch
from gemm_calls import Contenders, Product, product_of
from gemm_cases import Operands
from timing import Route


class OnGpu:
    def __init__(self, operands: Operands) -> None:
        self.host = operands
        tensors = [torch.from_numpy(each).cuda() for each in (operands.a, operands.b, operands.c)]
        self.a, self.b, self.c = tensors
        self.product = product_of(operands, [tensor.data_ptr() for tensor in tensors])

    def fetch_result(self, route: Route) -> None:
        self.c.fill_(torch.nan)
        route(1)
        self.host.c[...] = self.c.cpu().numpy()

    def check(self, name: str, route: Route) -> None:
        self.fetch_result(route)
        self.host.require_right(f"at {self.host.shape}, {name}")


class Workspace(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("bytes", ctypes.c_size_t))


class Cublas(Contenders):
    def __init__(self) -> None:
        cuda = os.environ.get("CUDA_HOME", "/usr/local/cuda")
        folders = [f"-I{cuda}/include", f"-L{cuda}/lib64", f"-Wl,-rpath,{cuda}/lib64"]
        super().__init__("gemm_cublas.cpp", *folders, "-lcublas", "-lcublasLt")
        self.memory = torch.empty(128 << 20, dtype=torch.uint8, device="cuda")
        self.workspace = Workspace(self.memory.data_ptr(), self.memory.numel())

    def __str__(self) -> str:
        return f"{torch.cuda.get_device_name()}, cuBLAS {self.library.cublas_version()}"

    def sgemm(self, product: Product) -> Route:
        return self.route("cublas_sgemm", product, self.workspace)

    def makers(self, product: Product) -> dict[str, Callable[[], Route]]:
        makers: dict[str, Callable[[], Route]] = {"cublasSgemm": partial(self.sgemm, product)}
        given = (product, self.workspace)
        for rank in range(self.library.count_lt_heuristics(*map(ctypes.byref, given))):
            makers[f"cuBLASLt {rank}"] = partial(self.route, "cublas_lt", *given, rank)
        return makers
