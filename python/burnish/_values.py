"""Turns what users write into the built-in values that the module takes."""

import operator
import os
import sys
from collections.abc import Iterable, Mapping
from datetime import timedelta
from itertools import islice
from typing import Any, TypedDict

from ._errors import InputError

FilePath = str | os.PathLike[str]
Values = Mapping[str, Any]
Names = str | Iterable[str]
Time = float | timedelta  # Seconds.

LONGEST_LIST = 1_000_000

# Burnish's element types, and what NumPy and PyTorch call them.
DTYPES = {"f16": "float16", "bf16": "bfloat16", "f32": "float32", "f64": "float64"} | {
    f"{word[0]}{bits}": f"{word}{bits}" for word in ("int", "uint") for bits in (8, 16, 32, 64)
}


class Limits(TypedDict, total=False):
    """On one candidate."""

    jobs: int | None
    timeout: Time | None
    compile_timeout: Time | None
    compile_memory_mb: int | None


def is_instance(value: object, library: str, *types: str) -> bool:
    """It imports nothing: a library that has made a value is loaded already."""
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, t) for t in types))


def is_array(value: object) -> bool:
    return hasattr(value, "__dlpack__")


def dtype_name(value: Any) -> str | None:
    """If it is a dtype of NumPy, CuPy or PyTorch."""
    if is_instance(value, "torch", "dtype"):
        return str(value).removeprefix("torch.")
    if is_instance(value, "numpy", "dtype") or (
        isinstance(value, type) and hasattr(value, "dtype")
    ):
        import numpy as np

        return str(np.dtype(value).name)
    return None


def plain(value: Any) -> Any:
    """None, a bool, a number, a str, bytes, or a list or a dict of those."""
    if value is None or isinstance(value, bool | int | float | str | bytes):
        return value
    if isinstance(value, Mapping):
        return {name: plain(item) for name, item in value.items()}
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, bytearray) or is_instance(value, "ctypes", "Structure", "Union", "Array"):
        return bytes(value)
    if is_instance(value, "numpy", "void") or (is_array(value) and is_one_struct(value)):
        return struct_bytes(value)
    if dtype := dtype_name(value):
        return next((ours for ours, theirs in DTYPES.items() if theirs == dtype), dtype)
    if isinstance(value, timedelta):
        return value.total_seconds()
    if hasattr(value, "__index__") and not hasattr(value, "tolist"):
        return operator.index(value)
    if hasattr(value, "tolist") and type(listed := value.tolist()) is not type(value):
        return plain(listed)
    if isinstance(value, Iterable):
        return plain_list(value)
    raise InputError(f"{value!r} is not a number, a string, a list or a dict")


def plain_list(values: Iterable[Any]) -> list[Any]:
    items = [plain(item) for item in islice(values, LONGEST_LIST + 1)]
    if len(items) > LONGEST_LIST:
        raise InputError(f"a list may have at most {LONGEST_LIST:,} items")
    # A set's own order may differ from run to run.
    return sorted(items) if isinstance(values, set | frozenset) else items


def is_one_struct(array: Any) -> bool:
    return is_instance(array, "numpy", "ndarray") and array.dtype.names and array.shape == ()


def struct_bytes(value: Any) -> bytes:
    """In this machine's byte order, and with padding that is the same in every run."""
    import numpy as np

    def copy_fields(to: Any, source: Any) -> None:
        if to.dtype.names is None:
            to[...] = source
        for name in to.dtype.names or ():
            copy_fields(to[name], source[name])

    if value.dtype.hasobject:
        raise InputError("a struct that is passed by value cannot hold Python objects")
    clean = np.zeros((), value.dtype.newbyteorder("="))
    copy_fields(clean, value)
    return clean.tobytes()


def plain_option(name: str, value: Any) -> Any:
    if name == "device" and value is not None:
        return str(value)  # Perhaps a torch.device.
    is_list = name in ("devices", "kernels", "mutants", "merge", "from_manifests")
    if is_list and isinstance(value, str | os.PathLike):
        value = [value]
    try:
        return plain(value)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def plain_options(given: Values, declared: type) -> dict[str, Any]:
    """`declared` is the TypedDict of those that a job takes."""
    for name in given:
        if name not in declared.__annotations__:
            from difflib import get_close_matches

            nearest = get_close_matches(name, declared.__annotations__, n=1)
            hint = f"; did you mean '{nearest[0]}'?" if nearest else ""
            raise TypeError(f"unknown option '{name}'{hint}")
    return {name: plain_option(name, value) for name, value in given.items()}
