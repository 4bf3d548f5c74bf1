"""The matrix product, and the convolution that is built on it. burnish.ops exports them."""

import functools
import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack

from . import _core
from ._bundles import MATCHES, Bundle
from ._errors import InputError
from ._operands import bias_array, own_copy
from ._values import FilePath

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
        self._keywords = keywords | {"bias": self._bias}
        if keywords.get("scale") is not None:
            self._keywords["scale"] = own_copy("scale", keywords["scale"])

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
    """gemm with its own packed copy of `b`: call it as (a, out=None, *, stream=None).

    `a` may have any number of rows, and must be where `b` was. Threads may share it.
    """

    def __init__(
        self, b: Any, *, bias: Any = None, stream: object = None, **options: Unpack[Options]
    ) -> None:
        self._take("b", b, None, bias=bias, stream=stream, **options)
        self._keywords["stream"] = stream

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
        self._take("weights", weights, _window(stride, padding, dilation), bias=bias, **options)
        self._keywords |= {"stride": stride, "padding": padding, "dilation": dilation}

    if TYPE_CHECKING:

        def __call__(self, image: Any, out: Any = None) -> Any: ...
