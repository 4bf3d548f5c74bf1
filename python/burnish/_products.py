"""The matrix product, and the convolution that is built on it. burnish.ops exports them."""

import functools
import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack

from . import _core
from ._bundles import MATCHES, Bundle
from ._errors import InputError
from ._operands import bias_array, name_of_dtype, own_copy
from ._values import FilePath, is_instance

Pair = int | Sequence[int]
Padding = Literal["valid", "same"] | int | Sequence[Pair]

_LONGEST_STEP = 2_000_000_000


class Options(TypedDict, total=False):
    alpha: float
    beta: float
    activation: Literal["relu"] | None
    clamp: tuple[float | None, float | None] | None
    a_zero: int
    b_zero: int
    out_zero: int
    scale: Any
    dtype: Any
    bundle: Bundle | FilePath | None
    pin: str | None
    threads: int | None


if TYPE_CHECKING:

    def gemm(
        a: Any,
        b: Any,
        out: Any = None,
        *,
        bias: Any = None,
        stream: object = None,
        **options: Unpack[Options],
    ) -> Any: ...

else:
    gemm = _core.make_gemm()


def _frozen(value: Any) -> Any:
    """With tuples for sequences and NumPy's arrays, which their owner could change."""
    if is_instance(value, "numpy", "ndarray"):
        value = value.tolist()
    is_sequence = isinstance(value, Sequence) and not isinstance(value, str)
    return tuple(map(_frozen, value)) if is_sequence else value


def _two(name: str, value: Any) -> tuple[Any, Any]:
    if not isinstance(value, Sequence):
        return value, value
    if len(value) != 2:
        raise InputError(f"{name} must be one value or two, not {value!r}")
    return value[0], value[1]


def _lengths(name: str, value: Any, least: int) -> list[int]:
    both = _two(name, value)
    if not all(hasattr(each, "__index__") and least <= each <= _LONGEST_STEP for each in both):
        raise InputError(f"{name} must be whole, from {least} to {_LONGEST_STEP}, not {value!r}")
    return [operator.index(each) for each in both]


def _window(stride: Pair, padding: Padding, dilation: Pair) -> _core.Window:
    stride, padding, dilation = _frozen((stride, padding, dilation))
    if isinstance(padding, str) and padding not in ("valid", "same"):
        raise InputError(f"padding must be 'valid', 'same' or numbers, not {padding!r}")
    axes = _two("padding", 0 if isinstance(padding, str) else padding)
    return _core.Window(
        stride=_lengths("stride", stride, 1),
        dilation=_lengths("dilation", dilation, 1),
        padding=[side for axis in axes for side in _lengths("padding", axis, 0)],
        pads_to_same=padding == "same",
    )


_recent_window = functools.lru_cache(maxsize=32, typed=True)(_window)


def conv_nhwc(
    image: Any,
    weights: Any,
    out: Any = None,
    *,
    stride: Pair = 1,
    padding: Padding = 0,
    dilation: Pair = 1,
    bias: Any = None,
    **options: Unpack[Options],
) -> Any:
    """Correlates an image of (batch,) height, width and channels, on the CPU; returns the output.

    The weights' axes are the filter's height and width, the image's channels and the output's.
    `stride`, `padding` and `dilation` are each one number, or one for the height and one for the
    width. Padding may also be "same", or ((top, bottom), (left, right)). The rest is as in gemm,
    with the image for `a` and the weights for `b`.
    """
    try:
        window = _recent_window(stride, padding, dilation)
    except TypeError:  # A list has no hash.
        window = _window(stride, padding, dilation)
    return _core.conv_nhwc(image, weights, bias, out, window, dict(options))


class _Layer(_core.Layer):
    def _take(self, name: str, weights: Any, window: _core.Window | None, **keywords: Any) -> None:
        self._weights = own_copy(name, weights)
        bias = bias_array(keywords.pop("bias"), self._weights)
        stream = keywords.pop("stream", None)
        self._bias = None if bias is None else own_copy("bias", bias)
        super().__init__(self._weights, self._bias, window, keywords, stream)
        self._keywords = keywords | {"bias": self._bias, "clamp": _frozen(keywords.get("clamp"))}
        if keywords.get("scale") is not None:
            self._keywords["scale"] = own_copy("scale", keywords["scale"])

    def _check(self, in_shape: tuple[int, ...], out_shape: tuple[int, ...]) -> None:
        """An empty call has the bias and the options checked now, and packs nothing."""
        import numpy as np

        weights, options = self._weights, self._keywords
        if is_instance(weights, "cupy", "ndarray") or getattr(weights, "is_cuda", False):
            return
        if "int8" in str(weights.dtype):
            # Later arrays may be signed or not, so these are whichever their zero points allow.
            source = np.empty(in_shape, "int8" if (options.get("a_zero") or 0) < 0 else "uint8")
            if options.get("scale") is None:
                out_type = "int32"
            elif options.get("dtype") is None:
                out_type = "int8" if (options.get("out_zero") or 0) < 0 else "uint8"
            else:
                out_type = "int8" if name_of_dtype(options["dtype"]) in ("int8", "i8") else "uint8"
        else:
            source, out_type = weights.reshape(-1)[:0].reshape(in_shape), "float32"
        self(source, np.empty(out_shape, out_type))

    @property
    def pick(self) -> str | None:
        """The kernel and parameters of the latest call, if that ran any."""
        latest = self.latest_pick()
        return None if latest is None else latest[0]

    @property
    def match(self) -> str | None:
        """Of that pick: 'exact', 'predicted' or 'fallback'."""
        latest = self.latest_pick()
        return None if latest is None else MATCHES[latest[1]]

    def __reduce__(self) -> tuple[Any, ...]:
        kind: Any = type(self)
        return functools.partial(kind, **self._keywords), (self._weights,)

    def __repr__(self) -> str:
        picked = "" if self.pick is None else f": {self.pick}, {self.match}"
        return f"<burnish.ops.{type(self).__name__} {tuple(self._weights.shape)}{picked}>"


class Gemm(_Layer):
    """gemm with its own copy of `b`: call it as (a, out=None, *, stream=None).

    `a` may have any number of rows, and must be where `b` was. Threads may share it.
    """

    def __init__(
        self, b: Any, *, bias: Any = None, stream: object = None, **options: Unpack[Options]
    ) -> None:
        self._take("b", b, None, bias=bias, stream=stream, **options)
        self._keywords["stream"] = stream
        shape = tuple(self._weights.shape)
        if not shape:
            raise InputError("'b' must have at least one axis")
        *batch, depth, columns = shape if len(shape) > 1 else (*shape, 1)
        self._check((0, depth), (*batch, 0, columns) if len(shape) > 1 else (0,))

    if TYPE_CHECKING:

        def __call__(self, a: Any, out: Any = None, *, stream: object = None) -> Any: ...


class ConvNhwc(_Layer):
    """conv_nhwc with its own packed copy of the weights: call it as (image, out=None).

    Images may have any size. Threads may share it.
    """

    def __init__(
        self,
        weights: Any,
        *,
        stride: Pair = 1,
        padding: Padding = 0,
        dilation: Pair = 1,
        bias: Any = None,
        **options: Unpack[Options],
    ) -> None:
        stride, padding, dilation = _frozen((stride, padding, dilation))
        self._take("weights", weights, _window(stride, padding, dilation), bias=bias, **options)
        self._keywords |= {"stride": stride, "padding": padding, "dilation": dilation}
        shape = tuple(self._weights.shape)
        if len(shape) != 4:
            raise InputError(
                f"'weights' has the shape {shape}, and must have "
                "(filter height, filter width, channels, output channels)"
            )
        self._check((0, 0, shape[2]), (0, 0, shape[3]))

    if TYPE_CHECKING:

        def __call__(self, image: Any, out: Any = None) -> Any: ...
