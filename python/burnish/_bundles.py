"""Bundles in use."""

import functools
import os
from typing import Any, TypedDict, Unpack

from . import _core
from ._arrays import readable
from ._core import Stage
from ._errors import InputError
from ._values import FilePath, Values, plain_option, plain_options

OPERATORS = {"conv2d", "gemm"}  # The ids of their recipes.
MATCHES = ("exact", "predicted", "fallback")  # As burnish_match numbers them.


class Request(TypedDict, total=False):
    device: object
    recipe: str | None
    pin: str | None
    alignment: int | None
    launches: int | None
    threads: int | None


def readable_arrays(arrays: Values | None) -> dict[str, Any]:
    return {name: readable(array) for name, array in (arrays or {}).items()}


class Bundle:
    """A file of tuned kernels. It is code: open only those that you trust."""

    def __init__(self, file: FilePath) -> None:
        self._core = _core.Bundle(file)
        # They run on another library, which must read the file before it can change.
        serves_operators = not OPERATORS.isdisjoint(self.recipes)
        self._for_operators = _core.OperatorBundle(file) if serves_operators else None

    @property
    def recipes(self) -> list[str]:
        """Their ids."""
        return self._core.recipes()

    def prepare(
        self,
        dimensions: Values | None = None,
        *,
        fixed: Values | None = None,
        stream: object = None,
        **request: Unpack[Request],
    ) -> Stage:
        """Picks and loads the best kernel for those dimensions and choices.

        The `fixed` arrays are copied. With a `stream`, launches use it and not the current one.
        Other options: device, recipe, pin, alignment, launches, threads.
        """
        given = plain_options(request, Request)
        given["dimensions"] = plain_option("dimensions", dimensions)
        return self._core.prepare(given | {"fixed": readable_arrays(fixed), "stream": stream})

    def __repr__(self) -> str:
        return f"<burnish.Bundle {', '.join(self.recipes)}>"


@functools.lru_cache(maxsize=8)
def bundle_at(file: str, version: tuple[int, ...]) -> Bundle:
    return Bundle(file)


def operator_bundle(bundle: Bundle | FilePath) -> _core.OperatorBundle | None:
    """A file is read again when it has changed."""
    if not isinstance(bundle, Bundle):
        file = os.fspath(bundle)
        try:
            status = os.stat(file)
        except OSError as error:
            raise InputError(f"{file}: {error.strerror}") from None
        bundle = bundle_at(file, (status.st_dev, status.st_ino, status.st_ctime_ns))
    return bundle._for_operators
