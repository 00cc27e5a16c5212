"""Moves single columns between tables and numpy or pandas, by way of Arrow."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date, datetime, time
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from deephaven_go import _columns, _core, arrow, dtypes
from deephaven_go._base import names
from deephaven_go.dherror import DHError

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from deephaven_go.table import Table


_OBJECT_TYPES = {"org.jpy.PyObject", "java.lang.Object", "io.deephaven.engine.table.Table", "java.time.ZoneId"}


def export(table: Table, cols: Sequence[str] | None = None) -> dict[str, Any]:
    """Return an Arrow array for each column, or a numpy array if it holds objects, all from one cycle."""
    types = {name: {kind, element} for name, kind, element in _core.column_types(table)}
    chosen = names(cols) or list(types)
    objects = [name for name in chosen if types.get(name, set()) & _OBJECT_TYPES]
    columns: dict[str, Any] = dict.fromkeys(chosen)
    if objects:
        table = _core.frozen(table, chosen)
        columns |= _columns.arrays(table, objects)
    if others := [name for name in chosen if name not in objects]:
        exported = arrow._export(table, others)
        for name, column in zip(others, exported.columns, strict=True):
            columns[name] = column.chunk(0) if column.num_chunks else pa.array([], column.type)
    return columns


def as_numpy(column: Any) -> NDArray[Any]:
    """Return an exported column. Numbers and times are read-only views, with a sentinel or NaT for null."""
    if not isinstance(column, pa.Array):
        return np.asarray(column)
    kind = column.type
    if kind == pa.uint64() or pa.types.is_date(kind) or pa.types.is_time(kind) or pa.types.is_interval(kind):
        return np.fromiter(column.to_pylist(), object, len(column))
    if pa.types.is_primitive(kind) and kind not in (pa.bool_(), pa.null()):
        plain = "datetime64[ns]" if pa.types.is_timestamp(kind) else kind.to_pandas_dtype()
        values = np.frombuffer(column.buffers()[1] or b"", plain, len(column))
        values.flags.writeable = False
        return values
    converted: NDArray[Any] = column.to_numpy(zero_copy_only=False)
    return converted


def assemble(labels: Sequence[str], columns: Sequence[Any], infer_objects: bool = True) -> Table:
    """Return a table with a copy of each numpy or pandas array. Values that Arrow cannot type stay Python objects."""
    arrays = [_as_arrow(label, column, infer_objects) for label, column in zip(labels, columns, strict=True)]
    filled = [pa.nulls(len(column)) if array is None else array for array, column in zip(arrays, columns, strict=True)]
    table = _core.from_arrow(pa.Table.from_arrays(filled, list(labels)).__arrow_c_stream__(), (), False)
    if all(array is not None for array in arrays):
        return table
    parts = [
        _columns.from_values(dtypes.PyObject, None, list(column)) if array is None else table.view(name)
        for name, array, column in zip(table.column_names, arrays, columns, strict=True)
    ]
    return _core.new_table(table.column_names, parts)


def _as_arrow(label: str, values: Any, infer_objects: bool) -> Any:
    kind = values.dtype
    if kind == np.dtype(object):
        return _from_objects(values) if infer_objects else None
    try:
        if isinstance(kind, np.dtype) and kind.kind in "mM" and np.datetime_data(kind)[0] in "YMWhm":
            values = values.astype(f"{kind.kind}8[s]")
        elif isinstance(kind, np.dtype) and kind.kind in "SU":  # Arrow would end each value at its first zero
            return pa.array(values.tolist(), pa.binary() if kind.kind == "S" else pa.string())
        elif isinstance(kind, np.dtype) and not kind.isnative:
            values = values.astype(kind.newbyteorder())
        return pa.array(values)
    except (pa.ArrowException, OverflowError, TypeError, ValueError) as error:
        raise DHError(error, f"cannot convert column {label!r}") from error


def _from_objects(values: Any) -> Any:
    try:
        array = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError, ValueError):
        return None
    kinds = set() if array.type == pa.string() else set(map(type, values))
    if pa.types.is_timestamp(array.type) and array.type.unit != "ns" and any(hasattr(k, "nanosecond") for k in kinds):
        return pa.array(values, pa.timestamp("ns", array.type.tz), from_pandas=True)
    if pa.types.is_duration(array.type) and any(hasattr(k, "nanoseconds") for k in kinds):
        exact = [value.to_timedelta64() if hasattr(value, "nanoseconds") else value for value in values]
        return pa.array([pa.scalar(value, from_pandas=True).cast(pa.duration("ns")) for value in exact])
    if time in kinds and any(getattr(value, "tzinfo", None) for value in values):  # Arrow would drop the zone
        return None
    if pa.types.is_list(array.type):
        if pa.types.is_struct(array.type.value_type):
            return None
        if pa.types.is_floating(array.type.value_type):  # a NaN inside a list is a value
            return pa.array(
                [v if valid else None for v, valid in zip(values, array.is_valid().to_pylist(), strict=True)]
            )
    # Arrow would give dicts each other's keys, turn text beside bytes into bytes, and cut a datetime beside dates.
    changes_values = kinds >= {str, bytes} or kinds >= {date, datetime} or (bool in kinds and array.type != pa.bool_())
    return None if changes_values or dict in kinds or array.type == pa.null() else array
