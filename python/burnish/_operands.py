"""The operators' arrays, where they need making or copying. The module does the rest."""

import sys
from typing import Any

from ._arrays import converted, readable, to_numpy
from ._errors import InputError
from ._values import dtype_name, is_instance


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


def stand_in(source: Any, out: Any) -> Any:
    return row_major_copy(source) if is_awkward(source) or is_shared(source, out) else source


def out_stand_in(out: Any) -> Any:
    return row_major_copy(out) if is_awkward(out) and out.flags.writeable else out


def mended(image: Any, weights: Any, out: Any) -> tuple[Any, Any, Any] | None:
    """Stand-ins for arrays that were refused. None, if there is nothing that a copy could mend."""
    source, target = stand_in(image, out), out_stand_in(out)
    taps = weights if isinstance(weights, list | tuple) else readable(weights)
    return None if source is image and taps is weights and target is out else (source, taps, target)


def name_of_dtype(dtype: Any) -> str:
    return dtype_name(dtype) or str(dtype)


def scale_bytes(scale: Any) -> bytes:
    """As float32."""
    import numpy as np

    values = to_numpy(scale)
    if values.dtype.kind not in "iuf" or values.ndim > 1:
        raise InputError("scale must be a real number, or one for each column of the output")
    with np.errstate(over="ignore"):  # The operator refuses infinities by position.
        return bytes(values.astype(np.float32).tobytes())


def bias_array(bias: Any, factor: Any) -> Any:
    """A list becomes an array of the type that goes with the factor's."""
    if not isinstance(bias, list | tuple):
        return bias
    is_integer = "int8" in str(getattr(factor, "dtype", ""))
    return converted("bias", bias, "i32" if is_integer else "f32")


def mended_product(a: Any, b: Any, bias: Any, out: Any) -> tuple[Any, ...] | None:
    """As `mended`, for gemm and conv_nhwc."""
    stand_ins = (*(stand_in(each, out) for each in (a, b, bias_array(bias, a))), out_stand_in(out))
    are_same = all(new is old for new, old in zip(stand_ins, (a, b, bias, out), strict=True))
    return None if are_same else stand_ins


def own_copy(name: str, array: Any) -> Any:
    """Row-major, where the array is. On a GPU it waits, so that any stream can use the copy."""
    if is_instance(array, "torch", "Tensor"):
        torch = sys.modules["torch"]
        copy = array.detach().resolve_neg().clone(memory_format=torch.contiguous_format)
        if copy.is_cuda:
            torch.cuda.current_stream(copy.device).synchronize()
        return copy
    if is_instance(array, "cupy", "ndarray"):
        with array.device:
            copy = array.copy(order="C")
            sys.modules["cupy"].cuda.get_current_stream().synchronize()
        return copy
    import numpy as np

    if is_instance(array, "numpy.ma", "MaskedArray"):
        raise InputError(f"'{name}' is masked: pass array.filled(...) or array.data")
    try:
        is_foreign = hasattr(array, "__dlpack__") and not isinstance(array, np.ndarray)
        return row_major_copy(np.from_dlpack(array) if is_foreign else np.asarray(array))
    except (TypeError, ValueError, BufferError, RuntimeError) as error:
        raise InputError(f"'{name}' cannot be copied: {error}") from None
