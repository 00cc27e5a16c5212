"""Rollups and trees."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from deephaven_go._base import TableBase
from deephaven_go._rollup import RollupTable, roll_up
from deephaven_go._tree import TreeTable

if TYPE_CHECKING:
    from deephaven_go.agg import Aggregation
    from deephaven_go.table import Table


class Hierarchies(TableBase):
    """The results are read with their methods `level` and `expanded`, which give tables."""

    def rollup(
        self,
        aggs: Aggregation | Sequence[Aggregation],
        by: str | Sequence[str] | None = None,
        include_constituents: bool = False,
    ) -> RollupTable:
        """Aggregate by no key, by the first, by the first two and so on, with the rows themselves last if asked."""
        return roll_up(cast("Table", self), aggs, by, include_constituents)

    def tree(self, id_col: str, parent_col: str, promote_orphans: bool = False) -> TreeTable:
        """Put each row under the one whose id_col is its parent_col.

        A null parent makes a root. A row whose parent does not exist is left out, or with promote_orphans is a root.
        """
        return TreeTable(cast("Table", self), id_col, parent_col, promote_orphans)
