"""Rows that name their parents."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from deephaven_go._hierarchy import DEPTH, TreeNodeOperationsRecorder, changed, check_depth, linked
from deephaven_go._shown import Shown
from deephaven_go.dherror import DHError
from deephaven_go.filters import Filter, Filters, listed, specs

if TYPE_CHECKING:
    from deephaven_go.table import Table


class TreeTable(Shown):
    """A hierarchy that follows its source as it ticks. Table.tree makes one.

    >>> from deephaven_go import empty_table
    >>> tree = empty_table(5).update(["Id = i", "Parent = i == 0 ? null : (int)((i - 1) / 2)"]).tree("Id", "Parent")
    >>> [row["Id"] for row in tree.expanded().iter_dict()]
    [0, 1, 3, 4, 2]
    """

    def __init__(self, source: Table, id_col: str, parent_col: str, promote_orphans: bool) -> None:
        self.id_col, self.parent_col = id_col, parent_col
        self._source, self._promote_orphans = source, promote_orphans
        self._pruned_by: Sequence[str | Filter] = ()
        self._matched_by: Sequence[str | Filter] = ()
        self._outline = self._build()

    def expanded(self, depth: int | None = None) -> Table:
        """Return the rows down to a depth, or all, each before its children. `__DEPTH__` is 1 for a root."""
        return self._outline if depth is None else self._outline.where(f"{DEPTH} <= {check_depth(depth)}")

    def level(self, depth: int) -> Table:
        """Return the rows at one depth. The roots are at 1."""
        return self._outline.where(f"{DEPTH} == {check_depth(depth)}").drop_columns(DEPTH)

    def with_filters(self, filters: Filters) -> TreeTable:
        """Keep the rows that pass all filters, and their ancestors."""
        return self._rebuilt(_matched_by=(*self._matched_by, *listed(filters)))

    def node_operation_recorder(self) -> TreeNodeOperationsRecorder:
        """Return an empty recorder for with_node_operations."""
        return TreeNodeOperationsRecorder()

    def with_node_operations(self, recorder: TreeNodeOperationsRecorder) -> TreeTable:
        """Apply the recorded operations to the children of every node."""
        if not isinstance(recorder, TreeNodeOperationsRecorder):
            raise DHError(message=f"expected a tree's node_operation_recorder(), not {type(recorder).__name__}")
        return self._rebuilt(
            _source=recorder._replay(self._source), _pruned_by=(*self._pruned_by, *recorder._conditions)
        )

    def _shown(self) -> Table:
        return linked(self._outline, [self.id_col], [self.parent_col])

    def _still(self) -> Table:
        return self.expanded(2)

    def _rebuilt(self, **attributes: object) -> TreeTable:
        tree = changed(self, **attributes)
        tree._outline = tree._build()
        return tree

    def _build(self) -> Table:
        variables: dict[str, object] = {}
        return self._source._apply(
            "outline",
            variables=variables,
            ids=[self.id_col],
            parents=[self.parent_col],
            depth=DEPTH,
            promote_orphans=self._promote_orphans,
            prune=specs(self._pruned_by, variables),
            match=specs(self._matched_by, variables),
        )
