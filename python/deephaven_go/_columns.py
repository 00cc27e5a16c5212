"""Moves whole columns between tables and Python lists or numpy arrays."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from deephaven_go import _core, dtypes
from deephaven_go.dherror import DHError
from deephaven_go.dtypes import DType

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from deephaven_go._base import TableBase
    from deephaven_go.table import Table

_WIDENED = {"uint8": dtypes.short, "uint32": dtypes.long, "uint64": dtypes.long, "float16": dtypes.float32}


def type_names(dtype: DType, component: DType | None) -> tuple[str, str]:
    """Return what the engine calls a type and, if it has any, its elements."""
    if not isinstance(dtype, DType):
        raise DHError(message=f"a column's type is one of deephaven_go.dtypes, not {dtype!r}")
    return dtype._name, component._name if component else ""


def from_values(dtype: DType | None, component: DType | None, values: Any) -> Table:
    """Return a table of one column with a copy of the values. Without a type, the values decide."""
    values = _without_pandas(values)
    if _is_array(values) and values.ndim == 1:
        if dtype is None and values.dtype.kind != "O":
            dtype = _WIDENED.get(values.dtype.name) or dtypes.from_np_dtype(values.dtype)
    elif not isinstance(values, Iterable) or (isinstance(values, str) and dtype is not dtypes.char):
        raise DHError(message=f"expected a sequence of values, not {type(values).__name__}")
    elif type(values) is not list:
        values = values.to_pylist() if hasattr(values, "to_pylist") else list(values)
    dtype = dtype or dtypes.from_name(_core.common_type(values if type(values) is list else list(values)))
    return _core.new_column(*type_names(dtype, component), values, len(values))


def arrays(
    table: TableBase, cols: Sequence[str] = (), rows: int | tuple[int, int] | None = None
) -> dict[str, NDArray[Any]]:
    """Return columns as numpy arrays. The rows are a range of positions or a part of the running cycle's delta."""
    import numpy as np

    result = {}
    for name, type_name, values in _read(table, cols, rows, True):
        dtype = dtypes.from_name(type_name)
        if isinstance(values, bytearray):
            result[name] = np.frombuffer(values, dtype._numpy_code)
        else:
            result[name] = np.fromiter(values, bool if dtype is dtypes.bool_ and None not in values else object)
    return result


def lists(table: TableBase, cols: Sequence[str], rows: tuple[int, int]) -> Mapping[str, Iterable[Any]]:
    """Return columns as Python values, with the null constants in primitive columns."""
    result = {}
    for name, type_name, values in _read(table, cols, rows, False):
        code: Any = dtypes.from_name(type_name)._numpy_code.replace("int64", "q")
        result[name] = memoryview(values).cast(code) if isinstance(values, bytearray) else values
    return result


def _read(
    table: TableBase, cols: Sequence[str], rows: int | tuple[int, int] | None, raw_instants: bool
) -> list[tuple[str, str, bytearray | list[Any]]]:
    if isinstance(rows, int):
        return _core.read_changes(table._handle, cols, raw_instants, rows)
    return _core.read_rows(table._handle, cols, raw_instants, *(rows or (0, sys.maxsize)))


def _is_array(values: object) -> bool:
    # Another thread may be halfway through importing numpy.
    return isinstance(values, getattr(sys.modules.get("numpy"), "ndarray", ()))


def _without_pandas(values: Any) -> Any:
    if not type(values).__module__.startswith("pandas") or not hasattr(values, "to_numpy"):
        return values
    is_numpy = isinstance(values.dtype, sys.modules["numpy"].dtype)
    return values.to_numpy() if is_numpy else values.to_numpy(object, na_value=None)
