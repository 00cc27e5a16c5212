"""What rollups and trees share: recorded operations on their nodes."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from enum import Enum
from typing import TYPE_CHECKING, Self, TypeVar

from deephaven_go._base import names
from deephaven_go._methods.formatting import NODE, PARENT_NODE, conditional_rule
from deephaven_go.dherror import DHError
from deephaven_go.filters import Filter, Filters, listed

if TYPE_CHECKING:
    from deephaven_go.table import Table

DEPTH = "__DEPTH__"
_T = TypeVar("_T")


class NodeType(Enum):
    """The kinds of row in a rollup."""

    AGGREGATED = 1
    CONSTITUENT = 2


class _Recorder:
    """Each method returns a new recorder with one more operation."""

    _steps: tuple[tuple[str, list[str]], ...] = ()

    def sort(self, order_by: str | Sequence[str]) -> Self:
        """Sort the children of each node."""
        return self._then("sort", order_by)

    def sort_descending(self, order_by: str | Sequence[str]) -> Self:
        """Sort the children of each node, from highest to lowest."""
        return self._then("sort_descending", order_by)

    def format_column(self, formulas: str | Sequence[str]) -> Self:
        """Give columns colours or patterns, as Table.format_columns does."""
        return self._then("format_columns", formulas)

    def format_column_where(self, col: str, cond: str, formula: str) -> Self:
        """Colour a column's cells in the rows where the condition holds."""
        return self.format_column(conditional_rule(col, cond, formula))

    def format_row_where(self, cond: str, formula: str) -> Self:
        """Colour the rows where the condition holds."""
        return self.format_column_where("*", cond, formula)

    def _then(self, method: str, arguments: str | Sequence[str]) -> Self:
        return changed(self, _steps=(*self._steps, (method, names(arguments))))

    def _replay(self, table: Table) -> Table:
        for method, arguments in self._steps:
            table = getattr(table, method)(arguments)
        return table


class RollupNodeOperationsRecorder(_Recorder):
    """Operations for RollupTable.with_node_operations."""

    def __init__(self, node_type: NodeType) -> None:
        if not isinstance(node_type, NodeType):
            raise DHError(message=f"expected NodeType.AGGREGATED or NodeType.CONSTITUENT, not {node_type!r}")
        self._node_type = node_type

    def update_view(self, formulas: str | Sequence[str]) -> Self:
        """Add computed columns."""
        return self._then("update_view", formulas)


class TreeNodeOperationsRecorder(_Recorder):
    """Operations for TreeTable.with_node_operations."""

    _conditions: tuple[str | Filter, ...] = ()

    def where(self, filters: Filters) -> Self:
        """Leave out the nodes that fail a filter, with their descendants."""
        return changed(self, _conditions=(*self._conditions, *listed(filters)))


def changed(original: _T, **attributes: object) -> _T:
    """Return a shallow copy with other attributes."""
    result = copy.copy(original)
    vars(result).update(attributes)
    return result


def linked(outline: Table, ids: Sequence[str], parents: Sequence[str]) -> Table:
    """Add each row's key and that of its parent, by which a grid opens and closes nodes."""
    keyed = outline._apply("row_keys", name=NODE)
    matches = [f"{parent} = {own}" for parent, own in zip(parents, ids, strict=True)]
    return keyed.natural_join(keyed.where(f"!isNull({ids[0]})"), matches, f"{PARENT_NODE} = {NODE}")


def check_depth(depth: int, deepest: int | None = None) -> int:
    """Return the depth, if there can be such a level."""
    if not isinstance(depth, int) or depth < 1 or (deepest is not None and depth > deepest):
        raise DHError(message=f"depths go from 1{f' to {deepest}' if deepest else ''}, and {depth!r} is not one")
    return depth
