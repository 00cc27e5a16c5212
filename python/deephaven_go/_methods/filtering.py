"""Keeping the rows that pass a condition."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from deephaven_go._base import TableBase, names

if TYPE_CHECKING:
    from deephaven_go.table import Table


class Filtering(TableBase):
    """Filters share the table's columns and keep its order."""

    def where(self, filters: str | Sequence[str] | None = None) -> Table:
        """Keep the rows that pass every filter."""
        return self._apply("where", filters=names(filters))

    def where_one_of(self, filters: str | Sequence[str] | None = None) -> Table:
        """Keep the rows that pass at least one filter."""
        return self._apply("where", filters=[{"any": names(filters)}])
