"""Splitting a table by key."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from deephaven_go import agg
from deephaven_go._base import TableBase, names
from deephaven_go._partitioned import CONSTITUENT, PartitionedTable
from deephaven_go.agg import Aggregation

if TYPE_CHECKING:
    from deephaven_go.table import Table


class Partitioning(TableBase):
    """Constituents share the table's columns and keep its order."""

    def partition_by(self, by: str | Sequence[str], drop_keys: bool = False) -> PartitionedTable:
        """Make a table for each key. In a live table one appears with its first row, and stays when it is empty.

        >>> from deephaven_go import empty_table
        >>> parts = empty_table(10).update("Key = i % 3").partition_by("Key")
        >>> [part.size for part in parts.constituent_tables]
        [4, 3, 3]
        """
        table = self._apply("partition_by", by=names(by), column=CONSTITUENT, drop_keys=drop_keys)
        return self._partitioned(table, names(by), CONSTITUENT, drop_keys)

    def partitioned_agg_by(
        self,
        aggs: Aggregation | Sequence[Aggregation],
        by: str | Sequence[str] | None = None,
        preserve_empty: bool = False,
        initial_groups: Table | None = None,
    ) -> PartitionedTable:
        """Like `agg_by`, with a table of each group's rows beside its aggregations."""
        listed = list(aggs) if isinstance(aggs, Sequence) else [aggs]
        if not any(map(is_partition, listed)):
            listed.append(agg.partition(CONSTITUENT))
        fields = next(filter(is_partition, listed))._fields
        table = cast("Table", self).agg_by(listed, by, preserve_empty, initial_groups)
        return self._partitioned(table, names(by), _column_of(fields), bool(fields["drop_keys"]))

    def _partitioned(self, table: Table, by: list[str], column: str, drop_keys: bool) -> PartitionedTable:
        def blank() -> Table:
            return self._apply("where", filters=["false"]).drop_columns(by if drop_keys else [])

        return PartitionedTable(table, by, True, column, table.is_refreshing, blank)


def is_partition(aggregation: object) -> bool:
    return isinstance(aggregation, Aggregation) and aggregation._fields["kind"] == "partition"


def _column_of(fields: dict[str, object]) -> str:
    return cast("list[str]", fields["columns"])[0]
