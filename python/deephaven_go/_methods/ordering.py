"""Changing the order of rows, and picking them by position."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from typing import TYPE_CHECKING

from deephaven_go._base import TableBase, names
from deephaven_go.dherror import DHError

if TYPE_CHECKING:
    from deephaven_go.table import Table


class SortDirection(Enum):
    """Which way a column is sorted."""

    DESCENDING = 1
    ASCENDING = 2


class Ordering(TableBase):
    """These share the table's columns: no value is copied."""

    def sort(
        self, order_by: str | Sequence[str], order: SortDirection | Sequence[SortDirection] | None = None
    ) -> Table:
        """Sort by the columns, with one direction for each. Null is lowest, NaN highest, and ties keep their order.

        >>> from deephaven_go import empty_table
        >>> t = empty_table(4).update("X = ii * 3 % 4")
        >>> t.sort("X", SortDirection.DESCENDING).head(2).where("X >= 2").size
        2
        """
        directions = list(order) if isinstance(order, Sequence) else [] if order is None else [order]
        if not all(isinstance(direction, SortDirection) for direction in directions):
            raise DHError(message=f"order takes SortDirection.ASCENDING or SortDirection.DESCENDING, not {order!r}")
        descending = [direction is SortDirection.DESCENDING for direction in directions]
        return self._apply("sort", order_by=names(order_by), descending=descending)

    def sort_descending(self, order_by: str | Sequence[str]) -> Table:
        """Sort by the columns, each from highest to lowest."""
        columns = names(order_by)
        return self.sort(columns, [SortDirection.DESCENDING] * len(columns))

    def reverse(self) -> Table:
        """Put the last row first."""
        return self._apply("reverse")

    def flatten(self) -> Table:
        """Make each row's key, `k`, its position."""
        return self._apply("flatten")

    def head(self, num_rows: int) -> Table:
        """Keep the first rows. Of a blink table, keep the first that ever pass."""
        return self._apply("head", num_rows=num_rows)

    def tail(self, num_rows: int) -> Table:
        """Keep the last rows. Of a blink table, keep the last that have passed."""
        return self._apply("tail", num_rows=num_rows)

    def slice(self, start: int, stop: int) -> Table:
        """Keep the rows from start up to stop. Negative positions count from the end, and slice(-n, 0) is tail(n)."""
        return self._apply("slice", start=start, stop=stop)

    def head_pct(self, pct: float) -> Table:
        """Keep the first share of the rows, from 0 to 1, rounded up."""
        return self._apply("head_pct", pct=pct)

    def tail_pct(self, pct: float) -> Table:
        """Keep the last share of the rows, from 0 to 1, rounded up."""
        return self._apply("tail_pct", pct=pct)

    def slice_pct(self, start_pct: float, end_pct: float) -> Table:
        """Keep the rows between two shares of the table, each from 0 to 1 and rounded down."""
        return self._apply("slice_pct", start_pct=start_pct, end_pct=end_pct)
