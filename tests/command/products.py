"""An application of gemm and conv_nhwc, which knows only what <burnish/ops.h> says."""

import ctypes as c

import application as app
import numpy as np
from application import Candidate, Pointer, Text
from operators import library

F32, U8, I8, I32, BF16 = range(5)
RELU, CLAMP = 1, 2


def each(kind, names):
    return dict.fromkeys(names.split(), kind)


Epilogue = app.sized(
    alpha=c.POINTER(c.c_float),
    beta=c.c_float,
    has_bias=c.c_uint32,
    **each(c.c_double, "low high"),
    **each(c.c_int32, "activation a_zero b_zero c_zero"),
    scales=c.POINTER(c.c_float),
    scale_count=c.c_int64,
)
GemmRequest = app.sized(
    **each(c.c_int64, "m n k rank batch a_pitch b_pitch c_pitch"),
    **each(c.c_int64, "a_batch_stride b_batch_stride c_batch_stride"),
    **each(c.c_uint32, "transpose_a transpose_b one_a one_b a_type b_type c_type"),
    weights_are_on_device=c.c_uint32,
    weights=Pointer,
    will_set_weights=c.c_uint64,
    epilogue=c.POINTER(Epilogue),
    **each(c.c_int32, "backend device"),
    threads=c.c_int64,
    **each(Pointer, "context queue"),
    pin=Text,
    launches=c.c_int64,
    bundle=Pointer,
)
ConvRequest = app.sized(
    **each(c.c_int64, "width height channels out_channels rank batch"),
    **each(c.c_int64, "image_pixel_stride image_batch_stride out_pixel_stride out_batch_stride"),
    **each(c.c_int64, "filter_width filter_height stride_x stride_y dilation_x dilation_y"),
    **each(c.c_int64, "pad_left pad_right pad_top pad_bottom"),
    **each(c.c_uint32, "image_type weights_type out_type transpose_weights"),
    weights=Pointer,
    will_set_weights=c.c_uint64,
    epilogue=c.POINTER(Epilogue),
    threads=c.c_int64,
    pin=Text,
    launches=c.c_int64,
    bundle=Pointer,
)


def epilogue(alpha=None, scales=None, **fields):
    if alpha is not None:
        fields["alpha"] = c.pointer(c.c_float(alpha))
    if scales is not None:
        fields = {"scales": (c.c_float * len(scales))(*scales), "scale_count": len(scales)} | fields
    return c.pointer(Epilogue(**fields))


def gemm_candidates(host, **fields):
    request = GemmRequest(**{"backend": host.backend, "queue": host.queue} | fields)
    return app.visited_by(
        lambda visitor: app.call("gemm_explain", c.byref(request), visitor, None, within=library())
    )


class Operator:
    name = ""

    def __init__(self, host, request):
        self.host, self.handle = host, Pointer()
        app.call(f"{self.name}_prepare", c.byref(request), c.byref(self.handle), within=library())

    def __del__(self):
        getattr(library(), f"burnish_{self.name}_release")(self.handle)

    def call(self, function, *arguments):
        app.call(f"{self.name}_{function}", self.handle, *arguments, within=library())

    @property
    def pick(self):
        pick = Candidate()
        self.call("pick", c.byref(pick))
        return pick.name

    @property
    def owned_bytes(self):
        return getattr(library(), f"burnish_{self.name}_owned_bytes")(self.handle)

    def launch(self, *handles):
        self.call("run", *map(Pointer, handles))

    def run(self, *arrays):
        """Gives what becomes of the last."""
        dense = [None if array is None else np.ascontiguousarray(array) for array in arrays]
        handles = [None if array is None else self.host.upload(array) for array in dense]
        self.launch(*handles)
        return self.host.download(handles[-1], dense[-1])


class Gemm(Operator):
    name = "gemm"

    def __init__(self, host, m, n, k, **fields):
        usual = {"m": m, "n": n, "k": k, "backend": host.backend, "queue": host.queue}
        super().__init__(host, GemmRequest(**usual | fields))


class ConvNhwc(Operator):
    name = "conv_nhwc"

    def __init__(self, host, **fields):
        super().__init__(host, ConvRequest(**fields))
