"""Moves single columns between tables and numpy or pandas, by way of Arrow."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from deephaven_go import _core, arrow
from deephaven_go.dherror import DHError

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from deephaven_go.table import Table


def export(table: Table, cols: Sequence[str] | None = None) -> dict[str, Any]:
    """Return an Arrow array for each column, all from one cycle."""
    exported = arrow._export(table, cols)
    return {
        name: column.chunk(0) if column.num_chunks else pa.array([], column.type)
        for name, column in zip(exported.column_names, exported.columns, strict=True)
    }


def arrays(table: Table, cols: Sequence[str] | None = None) -> dict[str, NDArray[Any]]:
    """Return `as_numpy` of each column."""
    return {name: as_numpy(column) for name, column in export(table, cols).items()}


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
    """Return a table with a copy of each numpy or pandas array."""
    converted = [_as_arrow(label, column) for label, column in zip(labels, columns, strict=True)]
    return _core.from_arrow(pa.Table.from_arrays(converted, list(labels)).__arrow_c_stream__(), (), False)


def _as_arrow(label: str, values: Any) -> Any:
    kind = values.dtype
    try:
        if isinstance(kind, np.dtype) and kind.kind in "mM" and np.datetime_data(kind)[0] in "YMWhm":
            values = values.astype(f"{kind.kind}8[s]")
        elif isinstance(kind, np.dtype) and not kind.isnative:
            values = values.astype(kind.newbyteorder())
        return pa.array(values, from_pandas=kind == np.dtype(object))
    except (pa.ArrowException, OverflowError, TypeError, ValueError) as error:
        raise DHError(error, f"cannot convert column {label!r}") from error
