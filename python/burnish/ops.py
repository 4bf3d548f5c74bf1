"""The built-in operators. They are tuned as installed, and run where their arrays are."""

import functools
import operator
import os
from typing import Any, Literal, get_args

from . import _core
from ._bundles import MATCHES, Bundle, operator_bundle
from ._errors import InputError
from ._operands import host_filter, mended
from ._products import ConvNhwc, Gemm, conv_nhwc, gemm
from ._values import FilePath, dtype_name

__all__ = ["Conv2d", "ConvNhwc", "Gemm", "conv2d", "conv_nhwc", "gemm"]

Mode = Literal["valid", "same"]
Border = Literal["constant", "replicate", "reflect", "reflect101", "wrap"]

_BORDERS = ("valid", *get_args(Border))  # As burnish_border numbers them.
_WRITES_BYTES = {None: None, "f32": False, "float32": False, "u8": True, "uint8": True}
_MOST_THREADS = 4096

os.register_at_fork(before=_core.end_openmp_threads)


def _border_number(mode: Mode | None, border: Border | None) -> int:
    if mode not in (None, *get_args(Mode)):
        raise InputError(f"mode must be 'valid' or 'same', not {mode!r}")
    if border is None:
        return _BORDERS.index("constant" if mode == "same" else "valid")
    if border not in get_args(Border):
        raise InputError(f"border must be one of {', '.join(get_args(Border))}, not {border!r}")
    if mode == "valid":
        raise InputError(f"border={border!r} needs mode='same': a valid output has no border")
    return _BORDERS.index(border)


@functools.lru_cache(maxsize=32)
def _options(
    mode: Mode | None,
    border: Border | None,
    fill: float,
    flip: bool,
    dtype: Any,
    bundle: _core.OperatorBundle | None,
    pin: str | None,
    threads: int | None,
) -> _core.Conv2dOptions:
    out_type = dtype_name(dtype) or dtype
    if out_type not in _WRITES_BYTES:
        raise InputError(f"dtype must be float32 or uint8, not {out_type!r}")
    if fill != 0 and mode != "same" and border is None:
        raise InputError("fill is for a constant border: pass mode='same' or border='constant'")
    count = operator.index(threads or 0)
    if not 0 <= count <= _MOST_THREADS:
        raise InputError(f"threads must be 0 to {_MOST_THREADS}, not {threads}")
    return _core.Conv2dOptions(
        border=_border_number(mode, border),
        fill=fill,
        flip=bool(flip),
        writes_bytes=_WRITES_BYTES[out_type],
        bundle=bundle,
        pin=pin or "",
        threads=count,
    )


def _run(
    cache: _core.Conv2dCache,
    image: Any,
    weights: Any,
    out: Any,
    options: _core.Conv2dOptions,
    stream: object,
) -> Any:
    try:
        return cache.run(image, weights, out, options, stream)
    except InputError:
        copies = mended(image, weights, out)
        if copies is None:
            raise
    result = cache.run(*copies, options, stream)
    if out is None or result is out:
        return result
    out[...] = result
    return out


_recent = _core.Conv2dCache()


def conv2d(
    image: Any,
    weights: Any,
    out: Any = None,
    *,
    mode: Mode | None = None,
    border: Border | None = None,
    fill: float = 0.0,
    flip: bool = False,
    dtype: Any = None,
    bundle: Bundle | FilePath | None = None,
    pin: str | None = None,
    threads: int | None = None,
    stream: object = None,
) -> Any:
    """Filters the last two axes of a float32 or uint8 image, and returns the output.

    By default it is a valid correlation. With mode="same" or a `border`, the output has the image's
    size, and a constant border holds `fill`. `flip` makes it a true convolution. The output is
    `out`, or a new array of `dtype` (by default the image's) in the image's framework.
    """
    own = None if bundle is None else operator_bundle(bundle)
    options = _options(mode, border, float(fill), flip, dtype, own, pin, threads)
    return _run(_recent, image, weights, out, options, stream)


class Conv2d:
    """conv2d with its own copy of the weights, for images of any shape. Threads may share it."""

    def __init__(
        self,
        weights: Any,
        *,
        mode: Mode | None = None,
        border: Border | None = None,
        fill: float = 0.0,
        flip: bool = False,
        dtype: Any = None,
        bundle: Bundle | FilePath | None = None,
        pin: str | None = None,
        threads: int | None = None,
        stream: object = None,
    ) -> None:
        own = None if bundle is None else operator_bundle(bundle)
        self._options = _options(mode, border, float(fill), flip, dtype, own, pin, threads)
        self._remake = functools.partial(
            Conv2d,
            mode=mode,
            border=border,
            fill=fill,
            flip=flip,
            dtype=dtype,
            bundle=bundle,
            pin=pin,
            threads=threads,
            stream=stream,
        )
        self._weights = host_filter(weights)
        self._stream = stream
        self._cache = _core.Conv2dCache()
        # An empty image has the weights and the options checked now, and prepares nothing.
        self(self._weights[:0])

    def __call__(self, image: Any, out: Any = None, *, stream: object = None) -> Any:
        chosen = self._stream if stream is None else stream
        return _run(self._cache, image, self._weights, out, self._options, chosen)

    @property
    def pick(self) -> str | None:
        """The kernel and parameters of the latest call, if that ran any."""
        latest = self._cache.latest_pick()
        return None if latest is None else latest[0]

    @property
    def match(self) -> str | None:
        """Of that pick: 'exact', 'predicted' or 'fallback'."""
        latest = self._cache.latest_pick()
        return None if latest is None else MATCHES[latest[1]]

    @property
    def is_separated(self) -> bool:
        """Whether that pick takes the filter as a row and a column."""
        latest = self._cache.latest_pick()
        return latest is not None and latest[2]

    def __reduce__(self) -> tuple[Any, ...]:
        return self._remake, (self._weights,)

    def __repr__(self) -> str:
        height, width = self._weights.shape
        picked = "" if self.pick is None else f": {self.pick}, {self.match}"
        return f"<burnish.ops.Conv2d {height}x{width}{picked}>"
