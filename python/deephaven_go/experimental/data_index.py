"""The rows of each key, as a table. Operations build the indexes that they need, so one of these speeds up nothing."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from deephaven_go._base import apply, names
from deephaven_go.dherror import DHError
from deephaven_go.table import Table


class DataIndex:
    """An index of a table by its columns `keys`."""

    def __init__(self, table: Table, keys: list[str]) -> None:
        self._source = table.view(keys)
        self.keys = keys

    @functools.cached_property
    def table(self) -> Table:
        """A row for each key, whose vector `dh_row_set` has the keys of its rows. It ticks with a live table."""
        return apply("row_keys", self._source, name="dh_row_set").group_by(self.keys)


def data_index(table: Table, key_cols: Sequence[str], create_if_absent: bool = True) -> DataIndex | None:
    """Return the table's index by these columns, in any order.

    >>> from deephaven_go import new_table
    >>> data_index(new_table({"Sym": ["A", "B", "A"]}), ["Sym"]).table.size
    2
    """
    keys = names(key_cols)
    if not keys or not table.has_columns(keys):
        raise DHError(message=f"an index needs one or more of the columns {table.column_names}, not {keys}")
    indexes: dict[frozenset[str], DataIndex] = vars(table).setdefault("_data_indexes", {})
    if create_if_absent and frozenset(keys) not in indexes:
        indexes[frozenset(keys)] = DataIndex(table, keys)
    return indexes.get(frozenset(keys))


def has_data_index(table: Table, key_cols: Sequence[str]) -> bool:
    """Return whether `data_index` has made an index by these columns."""
    return data_index(table, key_cols, create_if_absent=False) is not None
