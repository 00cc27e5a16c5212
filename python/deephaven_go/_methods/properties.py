"""What a table says about itself."""

from __future__ import annotations

from typing import TYPE_CHECKING

from deephaven_go import _core
from deephaven_go._base import TableBase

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
    def is_refreshing(self) -> bool:
        """Whether the table is live."""
        return _core.is_refreshing(self._handle)

    def explain(self) -> None:
        """Print the steps that made the table, the order of its filters and how each function is called."""
        print(_core.explain(self._handle), end="")

    def snapshot(self) -> Table:
        """Return a static copy of the rows as they are now."""
        return _core.snapshot(self._handle)
