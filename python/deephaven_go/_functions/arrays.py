"""Between the engine's values and numpy arrays. Importing this imports numpy."""

from types import SimpleNamespace
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]

DTYPES: dict[str, np.dtype[Any]] = {
    name: np.dtype(code)
    for name, code in {
        "boolean": "?",
        "byte": "i1",
        "char": "u2",
        "short": "i2",
        "int": "i4",
        "long": "i8",
        "float": "f4",
        "double": "f8",
        "Instant": "M8[ns]",
        "Duration": "m8[ns]",
    }.items()
}
_STORED = {**DTYPES, "boolean": DTYPES["byte"], "LocalDate": DTYPES["int"], "LocalTime": DTYPES["Duration"]}
_NULLS: dict[str, Any] = {"u2": 2**16 - 1} | {f"i{size}": -(2 ** (8 * size - 1)) for size in (1, 2, 4, 8)}
_NULLS |= {f"f{size}": np.finfo(f"f{size}").min for size in (4, 8)}
_TYPES = {dtype.str[1:]: name for name, dtype in DTYPES.items()}
_TYPES |= {"u1": "short", "u2": "int", "u4": "long", "f2": "float", "M8[D]": "LocalDate"}


def type_of_dtype(dtype: np.dtype[Any]) -> str | None:
    """Return the narrowest of the engine's types that holds a dtype's values."""
    return _TYPES.get(dtype.str[1:]) or {"M": "Instant", "m": "Duration"}.get(dtype.kind)


def type_of_class(class_: type[np.generic]) -> str | None:
    """Return the type that a hint such as np.int32 names. Deephaven's char is np.uint16."""
    if class_ in (np.uint16, np.str_):
        return "char" if class_ is np.uint16 else "String"
    return type_of_dtype(np.dtype(class_)) if class_ in np.sctypeDict.values() else None


def dtype_of(type_name: str) -> np.dtype[Any]:
    return DTYPES[type_name]


def shared_memory(address: int, size: int, owner: object) -> Array:
    """Return read-only bytes of the engine's, which stay where they are while the owner lives."""
    interface = {"data": (address, True), "shape": (size,), "typestr": "|u1", "version": 3}
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=owner))


def array_of(memory: Any, type_name: str, has_nulls: bool) -> Array:
    """Return stored values as a read-only array. It is a masked array if some are null, except that times have NaT."""
    values = stored = np.frombuffer(memory, _STORED[type_name])
    if type_name == "LocalDate":
        values = np.where(stored == _NULLS["i4"], np.datetime64("NaT", "D"), stored.astype("M8[D]"))
    elif type_name == "boolean":
        values = stored == 1
    if has_nulls and values.dtype.kind not in "mM":
        return np.ma.MaskedArray(values, stored == _NULLS[stored.dtype.str[1:]])
    return values


def object_array(items: list[object]) -> Array:
    return np.fromiter(items, object, len(items))


def pack(array: Any, type_name: str) -> tuple[str | None, object]:
    """Do `values.pack` for a numpy, pandas or Arrow array."""
    if hasattr(array, "null_count") and hasattr(array, "to_pylist") and array.null_count:
        return None, array.to_pylist()
    values = np.asanyarray(array)
    if values.ndim != 1:
        raise TypeError(f"expected an array with one dimension, not {values.ndim}")
    natural = type_of_dtype(values.dtype)
    type_name = type_name or natural or ""
    if values.dtype.kind in "mM":
        if type_name not in DTYPES or values.dtype != DTYPES[type_name] or type(values) is not np.ndarray:
            return None, [None if time is np.ma.masked else time for time in values]
        return type_name, np.ascontiguousarray(values).view("i8")
    wanted = DTYPES.get(type_name)
    if wanted is None or wanted.kind in "mM" or not np.can_cast(values.dtype, wanted):
        return None, values.tolist()
    stored = values.astype(_STORED[type_name], copy=False)
    if type(stored) is not np.ndarray:
        stored = np.ma.filled(stored, _NULLS[stored.dtype.str[1:]])
    return type_name, np.ascontiguousarray(stored)
