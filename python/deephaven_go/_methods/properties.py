"""What a table says about itself."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from deephaven_go import _core, dtypes, update_graph
from deephaven_go._base import TableBase, names
from deephaven_go._definition import TableDefinition
from deephaven_go.column import ColumnDefinition
from deephaven_go.update_graph import UpdateGraph

if TYPE_CHECKING:
    from deephaven_go.table import Table


class Properties(TableBase):
    @property
    def size(self) -> int:
        """The number of rows now."""
        return _core.size(self._handle)

    @property
    def column_names(self) -> list[str]:
        """The names of the columns, in order."""
        return _core.column_names(self._handle)

    @property
    def columns(self) -> list[ColumnDefinition]:
        """The definitions of the columns, in order."""
        return [
            ColumnDefinition(name, dtypes.from_name(kind), dtypes.from_name(component) if component else None)
            for name, kind, component in _core.column_types(self._handle)
        ]

    @property
    def definition(self) -> TableDefinition:
        """The definitions of the columns, by name."""
        return TableDefinition(self.columns)

    @property
    def meta_table(self) -> Table:
        """A table with a row for each column."""
        return self._apply("meta_table")

    @property
    def is_refreshing(self) -> bool:
        """Whether the table is live."""
        return _core.is_refreshing(self._handle)

    @property
    def is_blink(self) -> bool:
        """Whether the table holds only the rows of its latest delivery."""
        return _core.is_blink(self._handle)

    @property
    def is_flat(self) -> bool:
        """Whether each row's key, `k`, is its position."""
        return _core.is_flat(self._handle)

    @property
    def is_failed(self) -> bool:
        """Whether an error has stopped the table. Reading it raises that error."""
        return _core.is_failed(self._handle)

    @property
    def update_graph(self) -> UpdateGraph:
        """The graph in which live tables tick."""
        return update_graph.get_update_graph()

    def has_columns(self, cols: str | Sequence[str]) -> bool:
        """Whether the table has all of these columns."""
        return set(names(cols)) <= set(self.column_names)

    def explain(self) -> None:
        """Print the steps that made the table, the order of its filters and how each function is called."""
        print(_core.explain(self._handle), end="")

    def coalesce(self) -> Self:
        """Return the table itself: every table is ready to be read."""
        return self

    def snapshot(self) -> Table:
        """Return a static copy of the rows as they are now."""
        return _core.snapshot(self._handle)

    def await_update(self, timeout: int | None = None) -> bool:
        """Wait until the live table has changed since this thread last read it or waited for it.

        Return False if ``timeout`` milliseconds pass first. A lock on the update graph is let go meanwhile.
        """
        with update_graph._unlocked():
            return _core.await_update(self._handle, -1 if timeout is None else int(min(max(timeout, 0), 2**42) * 1e6))
