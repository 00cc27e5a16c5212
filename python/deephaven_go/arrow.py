"""Tables to and from Arrow."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from deephaven_go import _core, _files
from deephaven_go._base import names
from deephaven_go.dherror import DHError

if TYPE_CHECKING:
    import pyarrow as pa

    from deephaven_go.table import Table


class ArrowStream(Protocol):
    """Anything that exports Arrow data: a pyarrow table, batch or reader, a Polars frame, a DuckDB relation."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


def to_table(pa_table: ArrowStream, cols: Sequence[str] | None = None) -> Table:
    """Return a static table of Arrow data. Numeric columns without nulls share its memory, which must not change.

    >>> import pyarrow as pa
    >>> table = to_table(pa.table({"Sym": ["A", "B"], "Price": [1.5, None]}))
    >>> to_arrow(table).to_pydict()
    {'Sym': ['A', 'B'], 'Price': [1.5, None]}
    """
    if not hasattr(pa_table, "__arrow_c_stream__"):
        raise DHError(message=f"expected an Arrow table, or an object that exports one, not {type(pa_table).__name__}")
    mutable = type(pa_table).__module__.partition(".")[0] == "pandas"
    return _core.from_arrow(pa_table.__arrow_c_stream__(), names(cols), not mutable)


def to_arrow(table: Table, cols: Sequence[str] | None = None) -> pa.Table:
    """Return the table's rows of now. Stored numeric columns of a static table are shared, not copied."""
    return _export(table, cols, date64=True)


def read_feather(path: _files.Place, cols: Sequence[str] | None = None) -> Table:
    """Return the table in a Feather (Arrow IPC) file or stream."""
    with _files.source(path) as local, _files.progress("Reading Feather") as progress:
        return _core.read_feather(progress, local, names(cols))


def write_feather(table: Table, path: _files.Place, compression: str | None = None) -> None:
    """Save the table's rows of now as a Feather file. The compression is "lz4", "zstd" or none."""
    with _files.target(path) as local, _files.progress("Writing Feather") as progress:
        _core.write_feather(progress, table, local, compression or "")


def _export(table: Table, cols: Sequence[str] | None, date64: bool = False) -> pa.Table:
    import pyarrow as pa

    capsule = _files.loading(_core.to_arrow, table, names(cols), date64)
    return pa.RecordBatchReader.from_stream(_Exported(capsule)).read_all()


class _Exported:
    def __init__(self, capsule: object) -> None:
        self._capsule = capsule

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._capsule
