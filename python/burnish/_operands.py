"""The operators' arrays, where they need making or copying. The module does the rest."""

import sys
from typing import Any

from ._arrays import readable, to_numpy
from ._errors import InputError
from ._values import is_instance


def empty_beside(array: Any, shape: tuple[int, ...], dtype: str, is_on_gpu: bool) -> Any:
    """Of the array's framework, and on its device. Any other on the host gets NumPy's."""
    numpy = sys.modules.get("numpy") or __import__("numpy")
    if type(array) is not numpy.ndarray:
        if is_instance(array, "torch", "Tensor"):
            return array.new_empty(shape, dtype=getattr(sys.modules["torch"], dtype))
        if is_instance(array, "cupy", "ndarray"):
            with array.device:
                return sys.modules["cupy"].empty(shape, dtype)
        if is_on_gpu:
            raise InputError(f"no output can be made for a {type(array).__name__}: pass out=")
    return numpy.empty(shape, dtype)


def host_filter(weights: Any) -> Any:
    """A copy, as row-major float32."""
    import numpy as np

    if is_instance(weights, "numpy.ma", "MaskedArray"):
        raise InputError("'weights' is masked: pass weights.filled(...) or weights.data")
    try:
        values = to_numpy(weights)
    except (TypeError, ValueError) as error:
        raise InputError(f"'weights' is not an array of numbers: {error}") from None
    if values.dtype.kind not in "biuf" and values.dtype.name != "bfloat16":
        raise InputError(f"'weights' must hold real numbers, and holds {values.dtype}")
    if values.ndim != 2:
        raise InputError(f"'weights' must have 2 axes, and has {values.ndim}")
    with np.errstate(over="ignore"):  # The operator refuses infinities by position.
        return values.astype(np.float32, order="C")


def is_awkward(array: Any) -> bool:
    """A NumPy array of which a copy may do better."""
    return is_instance(array, "numpy", "ndarray") and not (
        array.flags.c_contiguous and array.flags.aligned and array.dtype.isnative
    )


def is_shared(image: Any, out: Any) -> bool:
    are_numpy = all(is_instance(array, "numpy", "ndarray") for array in (image, out))
    return are_numpy and bool(sys.modules["numpy"].may_share_memory(image, out))


def row_major_copy(array: Any) -> Any:
    return array.astype(array.dtype.newbyteorder("="), order="C")


def mended(image: Any, weights: Any, out: Any) -> tuple[Any, Any, Any] | None:
    """Stand-ins for arrays that were refused. None, if there is nothing that a copy could mend."""
    source = row_major_copy(image) if is_awkward(image) or is_shared(image, out) else image
    target = row_major_copy(out) if is_awkward(out) and out.flags.writeable else out
    taps = weights if isinstance(weights, list | tuple) else readable(weights)
    return None if source is image and taps is weights and target is out else (source, taps, target)
