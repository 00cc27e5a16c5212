"""A table as text, as HTML and as an Arrow stream."""

from __future__ import annotations

from collections.abc import Sequence

from deephaven_go import _core, _files
from deephaven_go._base import TableBase, names
from deephaven_go._shown import Shown
from deephaven_go.dherror import DHError


class Exchange(TableBase, Shown):
    def to_string(self, num_rows: int = 10, cols: str | Sequence[str] | None = None) -> str:
        """Return the first rows as text, with every value in full."""
        from deephaven_go import _display

        return _display.grid(self, num_rows, names(cols))

    def __repr__(self) -> str:
        from deephaven_go import _display

        try:
            return _display.summary(self)
        except DHError as error:  # a debugger or a traceback must be able to show a failed table
            return f"Table that cannot be read: {error}"

    def _shown(self) -> TableBase:
        return self

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Export the rows of now, so that `polars.DataFrame(table)`, pyarrow and DuckDB can read the table."""
        return _files.loading(_core.to_arrow, self, (), False)
