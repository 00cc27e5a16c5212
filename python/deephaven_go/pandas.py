"""Tables to and from pandas frames."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from deephaven_go import _frames
from deephaven_go.dherror import DHError

if TYPE_CHECKING:
    from deephaven_go.table import Table

_NULLABLE: dict[Any, Any] = {
    pa.type_for_alias(name.lower().removesuffix("ean")): pd.api.types.pandas_dtype(name)
    for name in ("boolean", "Int8", "Int16", "UInt16", "Int32", "Int64", "Float32", "Float64")
}


def to_pandas(
    table: Table,
    cols: Sequence[str] | None = None,
    dtype_backend: Literal["pyarrow", "numpy_nullable"] | None = "numpy_nullable",
    conv_null: bool = True,
) -> pd.DataFrame:
    """Return the table's rows of now as a frame, which may be changed freely.

    With `dtype_backend=None` and `conv_null=False` the columns are plain numpy arrays, with sentinels for null.

    >>> to_pandas(to_table(pd.DataFrame({"Size": pd.array([5, None], "Int32")})))
       Size
    0     5
    1  <NA>
    """
    if dtype_backend not in (None, "pyarrow", "numpy_nullable"):
        raise DHError(message=f'dtype_backend must be "numpy_nullable", "pyarrow" or None, not {dtype_backend!r}')
    if dtype_backend is not None and not conv_null:
        raise DHError(message="conv_null=False needs dtype_backend=None")
    columns = _frames.export(table, cols)
    return pd.DataFrame({name: _series(data, dtype_backend, conv_null) for name, data in columns.items()}, copy=False)


def to_table(df: pd.DataFrame, cols: Sequence[str] | None = None, infer_objects: bool = True) -> Table:
    """Return a static table with a copy of the frame's columns, after those levels of its index that have a name.

    NaN stays NaN in a float column. Object columns get the type of their values, unless `infer_objects` is false.
    """
    if not isinstance(df, pd.DataFrame):
        raise DHError(message=f"expected a DataFrame, not {type(df).__name__}")
    levels = [(name, level) for level, name in enumerate(df.index.names) if name is not None and name not in df.columns]
    columns: list[tuple[Any, Any]] = [(name, df.index.get_level_values(level)) for name, level in levels]
    columns += df.items()
    if cols:
        by_label = dict(columns)
        wanted = [cols] if isinstance(cols, str) else list(cols)
        if missing := [label for label in wanted if label not in by_label]:
            raise DHError(message=f"the frame has no column {missing[0]!r}; it has {list(by_label)}")
        columns = [(label, by_label[label]) for label in wanted]
    labels = ["_".join(map(str, label)) if isinstance(label, tuple) else str(label) for label, _ in columns]
    return _frames.assemble(labels, [_values(column) for _, column in columns], infer_objects)


def _values(column: Any) -> Any:
    if isinstance(column.dtype, np.dtype | pd.SparseDtype):
        return column.to_numpy()
    if isinstance(column.dtype, pd.PeriodDtype):  # Arrow would give the bare ordinal
        return column.astype("string").array
    return column.array


def _series(data: Any, backend: str | None, conv_null: bool) -> Any:
    if not isinstance(data, pa.Array):
        return pd.Series(data, dtype=object)
    kind = data.type
    is_text = kind in (pa.string(), pa.large_string())
    if backend == "pyarrow" and (kind in _NULLABLE or is_text or pa.types.is_timestamp(kind)):
        return pd.Series(data, dtype=pd.ArrowDtype(kind))
    if is_text:
        return data.to_pandas(types_mapper={kind: pd.StringDtype()}.get if backend else None)
    if conv_null and kind in _NULLABLE:
        return pd.Series(_NULLABLE[kind].__from_arrow__(data), copy=False)
    values = np.require(_frames.as_numpy(data), requirements="W")
    series = pd.Series(values, dtype=values.dtype, copy=False)
    return series.dt.tz_localize("UTC") if backend and pa.types.is_timestamp(kind) else series
