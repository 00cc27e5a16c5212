"""Functions that make tables."""

from deephaven_go._base import apply
from deephaven_go.table import Table


def empty_table(size: int) -> Table:
    """Return a static table with that many rows and no columns.

    >>> empty_table(3).size
    3
    """
    return apply("empty_table", size=size)
