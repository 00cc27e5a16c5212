"""Matching the rows of two tables by key."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from typing import TYPE_CHECKING

from deephaven_go._base import TableBase, names
from deephaven_go._methods.aggregating import specs

if TYPE_CHECKING:
    from deephaven_go.agg import Aggregation
    from deephaven_go.table import Table


class NaturalJoinType(Enum):
    """What `natural_join` does about a left row with several matches, or with none."""

    ERROR_ON_DUPLICATE = "error_on_duplicate"
    FIRST_MATCH = "first_match"
    LAST_MATCH = "last_match"
    EXACTLY_ONE_MATCH = "exactly_one_match"


class Joins(TableBase):
    """`on` has matches, as `Name` or `Left = Right`. `joins` has the right columns to add, as `Name` or `New = Old`."""

    def natural_join(
        self,
        table: Table,
        on: str | Sequence[str],
        joins: str | Sequence[str] | None = None,
        type: NaturalJoinType = NaturalJoinType.ERROR_ON_DUPLICATE,
    ) -> Table:
        """Add to each row the columns of its one match in `table`, or nulls. `joins` defaults to all but the keys.

        >>> from deephaven_go import empty_table
        >>> squares = empty_table(2).update(["K = i", "Square = i * i"])
        >>> [row.Square for row in empty_table(3).update("K = i").natural_join(squares, "K").iter_tuple()][:2]
        [0, 1]
        """
        return self._apply("natural_join", table, on=names(on), joins=names(joins), type=type)

    def exact_join(self, table: Table, on: str | Sequence[str], joins: str | Sequence[str] | None = None) -> Table:
        """Like `natural_join`, but a row without a match is an error."""
        return self.natural_join(table, on, joins, NaturalJoinType.EXACTLY_ONE_MATCH)

    def join(
        self, table: Table, on: str | Sequence[str] | None = None, joins: str | Sequence[str] | None = None
    ) -> Table:
        """Return a row for each pair of rows that match. Without `on`, all pairs do."""
        return self._apply("join", table, on=names(on), joins=names(joins))

    def aj(self, table: Table, on: str | Sequence[str], joins: str | Sequence[str] | None = None) -> Table:
        """Add to each row the last matching row of `table` at or before its stamp.

        The last item of `on` names the stamps: `Name`, `Left >= Right`, or `Left > Right` to pass over equal ones.

        >>> from deephaven_go import empty_table
        >>> quotes = empty_table(2).update(["Time = 2 * i", "Bid = 10 + i"])
        >>> [row.Bid for row in empty_table(4).update("Time = i").aj(quotes, "Time").iter_tuple()]
        [10, 10, 11, 11]
        """
        return self._apply("aj", table, on=names(on), joins=names(joins))

    def raj(self, table: Table, on: str | Sequence[str], joins: str | Sequence[str] | None = None) -> Table:
        """Like `aj`, for the first row at or after the stamp: `Name`, `Left <= Right` or `Left < Right`."""
        return self._apply("aj", table, on=names(on), joins=names(joins), reverse=True)

    def range_join(self, table: Table, on: str | Sequence[str], aggs: Aggregation | Sequence[Aggregation]) -> Table:
        """Add to each row vectors, made by `agg.group`, of the matching rows of `table` that lie in its range.

        The last item of `on` is the range, such as `Start < Time <= End`. A null start or end is no limit.
        """
        return self._apply("range_join", table, on=names(on), aggs=specs(aggs, {}))

    def where_in(self, filter_table: Table, cols: str | Sequence[str]) -> Table:
        """Keep the rows that have a match in `filter_table`."""
        return self._apply("where_in", filter_table, cols=names(cols))

    def where_not_in(self, filter_table: Table, cols: str | Sequence[str]) -> Table:
        """Keep the rows that have no match in `filter_table`."""
        return self._apply("where_in", filter_table, cols=names(cols), inverted=True)
