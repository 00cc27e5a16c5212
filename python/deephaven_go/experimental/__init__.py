"""What Deephaven keeps under this name."""

from deephaven_go._base import apply
from deephaven_go._time import duration_nanos
from deephaven_go.table import Table


def time_window(table: Table, ts_col: str, window: object, bool_col: str) -> Table:
    """Add a column that is true while a row's time is less than `window` (nanoseconds, or a duration) ago."""
    return apply("time_window", table, ts_col=ts_col, window=duration_nanos(window), bool_col=bool_col)
