"""An application of libburnish_ops, which knows only what <burnish/ops.h> says."""

import ctypes as c
import functools

import application as app
import numpy as np
from application import Candidate, Pointer, Text
from conv2d_oracle import BORDERS

LIBRARY = app.LIBRARY.with_name("libburnish_ops.so.1")
TYPES = [np.float32, np.uint8]
STRIDES = ["pitch", "channel_stride", "batch_stride"]

Request = app.sized(
    **dict.fromkeys(["width", "height", "rank", "channels", "batch"], c.c_int64),
    **{f"{side}_{stride}": c.c_int64 for side in ("image", "out") for stride in STRIDES},
    **dict.fromkeys(["image_type", "out_type"], c.c_int),
    **dict.fromkeys(["filter_width", "filter_height"], c.c_int64),
    weights=Pointer,
    **dict.fromkeys(["weights_are_on_device", "flip"], c.c_uint32),
    fill=c.c_double,
    **dict.fromkeys(["border", "backend", "device", "threads"], c.c_int),
    **dict.fromkeys(["context", "queue"], Pointer),
    pin=Text,
    launches=c.c_int64,
    bundle=Pointer,
)


@functools.cache
def library():
    return c.CDLL(LIBRARY)


def call(name, *arguments):
    app.call(f"conv2d_{name}", *arguments, within=library())


def request_for(host, shape, taps, border="valid", **fields):
    """`taps` must outlive it."""
    usual = dict(zip(["width", "height", "channels", "batch"], reversed(shape), strict=False))
    usual |= {
        "rank": len(shape),
        "filter_height": taps.shape[0],
        "filter_width": taps.shape[1],
        "weights": taps.ctypes.data,
        "border": BORDERS.index(border) if isinstance(border, str) else border,
        "backend": host.backend,
        "queue": host.queue,
    }
    return Request(**usual | fields)


def candidates(request):
    """Each one's name, and why it is excluded."""
    return app.visited_by(lambda visitor: call("explain", c.byref(request), visitor, None))


def output_size(request):
    height, width = c.c_int64(), c.c_int64()
    call("output_size", c.byref(request), c.byref(width), c.byref(height))
    return height.value, width.value


class Conv2d:
    def __init__(self, host, shape, taps, **fields):
        self.host, self.handle = host, Pointer()
        request = request_for(host, shape, taps, **fields)
        call("prepare", c.byref(request), c.byref(self.handle))
        self.out_shape = (*shape[:-2], *output_size(request))
        self.out_type = TYPES[request.out_type]

    def __del__(self):
        library().burnish_conv2d_release(self.handle)

    @property
    def pick(self):
        pick = Candidate()
        call("pick", self.handle, c.byref(pick))
        return pick.name

    @property
    def is_separated(self):
        return bool(library().burnish_conv2d_is_separated(self.handle))

    def set_weights(self, taps, are_on_device=False):
        data = self.host.upload(taps) if are_on_device else taps.ctypes.data
        call("set_weights", self.handle, Pointer(data), int(are_on_device))

    def launch(self, image, out):
        call("run", self.handle, Pointer(image), Pointer(out))

    def run(self, image, out=None):
        """Gives what becomes of `out`."""
        out = np.full(self.out_shape, 77, self.out_type) if out is None else out
        handle = self.host.upload(out)
        self.launch(self.host.upload(image), handle)
        return self.host.download(handle, out)
