"""Conversions between blink tables, which hold only their latest delivery, and tables that keep their rows."""

from deephaven_go._base import apply
from deephaven_go.table import Table


def blink_to_append_only(table: Table) -> Table:
    """Return a table that keeps every row that the blink table shows from now on."""
    return apply("blink_to_append_only", table)


def stream_to_append_only(table: Table) -> Table:
    """An older name for ``blink_to_append_only``."""
    return blink_to_append_only(table)


def add_only_to_blink(table: Table) -> Table:
    """Return a blink table of the rows that are added to a table that only adds."""
    return apply("add_only_to_blink", table)
