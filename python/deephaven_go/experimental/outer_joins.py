"""Joins that keep the rows without a match."""

from collections.abc import Sequence

from deephaven_go._base import apply, names
from deephaven_go.table import Table


def left_outer_join(
    l_table: Table, r_table: Table, on: str | Sequence[str] | None = None, joins: str | Sequence[str] | None = None
) -> Table:
    """Like `Table.join`, but a left row without a match stays, with nulls in the added columns."""
    return apply("join", l_table, r_table, on=names(on), joins=names(joins), keep_left=True)


def full_outer_join(
    l_table: Table, r_table: Table, on: str | Sequence[str] | None = None, joins: str | Sequence[str] | None = None
) -> Table:
    """Like `left_outer_join`, followed by the right rows without a match."""
    return apply("join", l_table, r_table, on=names(on), joins=names(joins), keep_left=True, keep_right=True)
