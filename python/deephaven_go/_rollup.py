"""Aggregations at every level of a list of keys."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from deephaven_go._base import names
from deephaven_go._hierarchy import DEPTH, NodeType, RollupNodeOperationsRecorder, changed, check_depth, linked
from deephaven_go._methods.formatting import format_columns_of
from deephaven_go._reshape import merge
from deephaven_go._shown import Shown
from deephaven_go.agg import Aggregation, count_
from deephaven_go.dherror import DHError
from deephaven_go.filters import Filters

if TYPE_CHECKING:
    from deephaven_go.table import Table

_ROWS, _ID, _PARENT = "__ROWS__", "__ID__", "__PARENT__"
_NUMBERS = ("byte", "short", "int", "long", "float", "double")


class RollupTable(Shown):
    """Totals and subtotals that follow their source as it ticks. Table.rollup makes one.

    >>> from deephaven_go import agg, empty_table
    >>> rollup = empty_table(4).update(["Key = `k` + i % 2", "X = i"]).rollup(agg.sum_("X"), "Key")
    >>> [tuple(row.values()) for row in rollup.expanded().iter_dict()]
    [(1, None, 6), (2, 'k0', 2), (2, 'k1', 4)]
    """

    def __init__(self, source: Table, aggs: Sequence[Aggregation], by: list[str], include_constituents: bool) -> None:
        self.aggs, self.by, self.include_constituents = aggs, by, include_constituents
        self._source = source
        self._recorders: Sequence[RollupNodeOperationsRecorder] = ()
        self._build()

    def level(self, depth: int) -> Table:
        """Return the rows at one depth: 1 has the total, 2 the groups by the first key, and so on.

        With include_constituents, the depth after the last key has the source's rows.
        """
        return self._levels[check_depth(depth, len(self._levels)) - 1]

    def expanded(self, depth: int | None = None) -> Table:
        """Return the rows down to a depth, or all, each before its children, with their depth in `__DEPTH__`.

        Keys below a row's level are null. A constituent shows the columns that have the name of a result.
        """
        outline, _, parents = self._outline(self._levels[: None if depth is None else check_depth(depth)])
        return outline.drop_columns([_ID, *parents])

    def with_filters(self, filters: Filters) -> RollupTable:
        """Roll up only the source's rows that pass the filters."""
        rollup = changed(self, _source=self._source.where(filters))
        rollup._build()
        return rollup

    def with_update_view(self, formulas: str | Sequence[str]) -> RollupTable:
        """Add columns that are computed from the results, at every level."""
        return self.with_node_operations([self.node_operation_recorder(NodeType.AGGREGATED).update_view(formulas)])

    def node_operation_recorder(self, node_type: NodeType) -> RollupNodeOperationsRecorder:
        """Return an empty recorder for with_node_operations."""
        return RollupNodeOperationsRecorder(node_type)

    def with_node_operations(self, recorders: Sequence[RollupNodeOperationsRecorder]) -> RollupTable:
        """Apply each recorder's operations to the rows of its type."""
        listed = recorders if isinstance(recorders, Sequence) else [recorders]
        if not all(isinstance(recorder, RollupNodeOperationsRecorder) for recorder in listed):
            raise DHError(message="expected recorders from a rollup's node_operation_recorder()")
        return changed(self, _recorders=(*self._recorders, *listed), _levels=self._replayed(self._levels, listed))

    def _shown(self) -> Table:
        outline, ids, parents = self._outline(self._levels)
        shown = linked(outline, ids, parents).drop_columns([_ID, *parents])
        return shown.with_attributes({"RollupKeys": ",".join(self.by)})

    def _still(self) -> Table:
        return self.expanded(2)

    def _outline(self, levels: Sequence[Table]) -> tuple[Table, list[str], list[str]]:
        """Return the levels as one table, and its columns that identify a row and its parent."""
        template = self._levels[len(self.by)].head(0).snapshot()
        if formats := [name for name in format_columns_of(levels[-1]) if name not in template.column_names]:
            template = template.natural_join(levels[-1].head(0).snapshot(), [], formats)
        keys = [f"{_PARENT}{n}" for n in range(len(self.by))]
        rows = merge([self._linked(level, n, template, keys) for n, level in enumerate(levels)])
        ids, parents = [_ID, *self.by], [_PARENT, *keys]
        outline = rows._apply("outline", ids=ids, parents=parents, depth=DEPTH)
        return outline.view([DEPTH, *template.column_names, _ID, *parents]), ids, parents

    def _build(self) -> None:
        levels: list[Table] = []
        for count in range(len(self.by), -1, -1):
            levels.insert(0, self._aggregated(self.by[:count], levels[0] if levels else None))
        nothing = levels[-1].head(0).snapshot()  # joining it gives null columns of any type
        for count in range(len(self.by)):
            levels[count] = levels[count].natural_join(nothing, [], self.by[count:]).move_columns_up(self.by)
        self._levels = self._replayed([*levels, self._source] if self.include_constituents else levels, self._recorders)

    def _aggregated(self, by: list[str], below: Table | None) -> Table:
        """Aggregate the source, except that a reaggregating formula reads the level below."""
        again = [item for item in self.aggs if below is not None and item._fields.get("reaggregating")]
        direct = [item for item in self.aggs if item not in again]
        level = self._source.agg_by([*direct, count_(_ROWS)], by, preserve_empty=not by).drop_columns(_ROWS)
        if below is None or not again:
            return level
        results = [name for name in below.column_names if name not in self.by]
        return level.natural_join(below.agg_by(again, by, preserve_empty=not by), by).view([*by, *results])

    def _replayed(self, levels: Sequence[Table], recorders: Sequence[RollupNodeOperationsRecorder]) -> list[Table]:
        results = list(levels)
        for recorder in recorders:
            for count, level in enumerate(results):
                if (count > len(self.by)) == (recorder._node_type is NodeType.CONSTITUENT):
                    results[count] = recorder._replay(level)
        return results

    def _linked(self, level: Table, count: int, template: Table, parents: list[str]) -> Table:
        """Give a level with that many keys the template's columns, and those that tie each row to its parent."""
        is_constituent, shown = count > len(self.by), _conforming(level, template)
        named = max(count - 1, 0)
        links = [f"{parent} = {key}" for parent, key in zip(parents, self.by, strict=True)]
        marks = [f"{_ID} = {'NULL_INT' if is_constituent else count}", f"{_PARENT} = {named if count else 'NULL_INT'}"]
        level = level.view([*shown, *marks, *links[:named]])
        missing = [name for name in template.column_names if name not in level.column_names] + links[named:]
        return level.natural_join(template, [], missing) if missing else level


def _conforming(source: Table, template: Table) -> list[str]:
    """Return formulas for the source's columns that the template has, as the same type or a wider number."""
    types = {column.name: column.data_type._name for column in source.columns}
    formulas = []
    for column in template.columns:
        have, want = types.get(column.name), column.data_type._name
        if have == want:
            formulas.append(column.name)
        elif have in _NUMBERS and want in _NUMBERS[_NUMBERS.index(have) :]:
            formulas.append(f"{column.name} = ({want}){column.name}")
    return formulas


def roll_up(
    source: Table, aggs: Aggregation | Sequence[Aggregation], by: str | Sequence[str] | None, constituents: bool
) -> RollupTable:
    """Check the arguments of Table.rollup, and make its result."""
    listed = list(aggs) if isinstance(aggs, Sequence) else [aggs]
    if not all(isinstance(item, Aggregation) for item in listed):
        raise DHError(message=f"expected aggregations from deephaven_go.agg, not {aggs!r}")
    if source.is_blink and constituents:
        raise DHError(message="a rollup of a blink table cannot include constituents, since they do not stay")
    return RollupTable(source, listed, list(dict.fromkeys(names(by))), constituents)
