"""A summary of a result that does not depend on the engine, on rounding or, unless asked, on row order."""

import math
import zlib
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from benchmarks.data import START_NANOS

Checksum = dict[str, list[float]]
_TOLERANCE = 1e-8


def checksum(table: Any, ordered_by: str = "") -> Checksum:
    """For each column: the rows, those that are not null or NaN, their sum and their sum of squares."""
    columns = {name: _as_doubles(table[name]) for name in table.column_names}
    if ordered_by:
        columns["order"] = columns[ordered_by] * (np.arange(table.num_rows) % 1009 - 504)
    present = {name: values[~np.isnan(values)] for name, values in columns.items()}
    return {name: [table.num_rows, len(v), float(v.sum()), float((v * v).sum())] for name, v in present.items()}


def agree(a: Checksum, b: Checksum) -> bool:
    return a.keys() == b.keys() and all(_columns_agree(a[name], b[name]) for name in a)


def _columns_agree(a: list[float], b: list[float]) -> bool:
    _, count, total, squares = a
    return (
        a[:2] == b[:2]
        and math.isclose(total, b[2], abs_tol=_TOLERANCE * math.sqrt(count * squares))
        and math.isclose(squares, b[3], rel_tol=_TOLERANCE)
    )


def _as_doubles(column: Any) -> NDArray[np.float64]:
    kind = column.type
    if pa.types.is_timestamp(kind):
        return _as_doubles(column.cast(pa.timestamp("ns", kind.tz)).cast(pa.int64())) - START_NANOS
    if not (pa.types.is_integer(kind) or pa.types.is_floating(kind)):
        codes = column.combine_chunks().dictionary_encode()
        hashes = [zlib.crc32(str(text).encode()) for text in codes.dictionary.to_pylist()]
        column = pa.array(hashes, pa.int64()).take(codes.indices)
    return np.asarray(column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))
