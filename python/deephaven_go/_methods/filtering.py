"""Keeping the rows that pass a condition."""

from __future__ import annotations

from typing import TYPE_CHECKING

from deephaven_go._base import TableBase
from deephaven_go.concurrency_control import check_barriers
from deephaven_go.filters import Filter, Filters, listed, or_, specs

if TYPE_CHECKING:
    from deephaven_go.table import Table


class Filtering(TableBase):
    """Filters share the table's columns and keep its order."""

    def where(self, filters: Filters | None = None) -> Table:
        """Keep the rows that pass every filter. Those without side effects run in the order measured to be fastest.

        >>> from deephaven_go import empty_table
        >>> empty_table(10).update("X = i").where(["X > 2", "X in 1, 3, 5"]).size
        2
        """
        items = listed(filters)
        if not any(isinstance(item, Filter) and (item._serial or item._kind == "release") for item in items):
            return self._where(items)
        check_barriers(items)
        result = self._where(items[:1])
        for item in items[1:]:  # each finishes before the next begins
            result = result._where([item])
        return result

    def where_one_of(self, filters: Filters | None = None) -> Table:
        """Keep the rows that pass at least one filter."""
        return self._where([or_(listed(filters))])

    def _where(self, items: list[str | Filter]) -> Table:
        if items and isinstance(first := items[0], Filter) and first._kind == "release":
            return self._apply("incremental_release", initial_rows=first._parts[0], increment=first._parts[1])
        variables: dict[str, object] = {}
        fields = specs(items, variables)
        return self._apply("where", variables=variables, filters=fields)
