"""Functions of whole tables."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from enum import Enum
from typing import TYPE_CHECKING, Literal

from deephaven_go import _core
from deephaven_go._base import apply, names
from deephaven_go.agg import Aggregation
from deephaven_go.dherror import DHError

if TYPE_CHECKING:
    from deephaven_go.table import Table


class NewColumnBehaviorType(Enum):
    """What a live `keyed_transpose` does when a value comes that has no column."""

    FAIL = "fail"
    IGNORE = "ignore"


def merge(tables: Sequence[Table]) -> Table:
    """Stack tables that have the same columns. No value is copied.

    >>> from deephaven_go import empty_table, merge
    >>> merge([empty_table(2).update("X = i"), empty_table(3).update("X = -i")]).size
    5
    """
    return apply("merge", *(tables if isinstance(tables, Iterable) else [tables]))


def merge_sorted(tables: Sequence[Table], order_by: str) -> Table:
    """Merge tables in the order of a column. Equal values keep the order of the tables."""
    return merge(tables).sort(order_by)


def table_diff(
    t1: Table,
    t2: Table,
    max_diffs: int = 1,
    floating_comparison: Literal["exact", "absolute", "relative"] = "exact",
    ignore_column_order: bool = False,
) -> str:
    """Return a line for each way in which t1 differs from the expected t2, or "" if they are the same.

    "absolute" and "relative" allow a difference of 1e-4 between doubles and 5e-3 between floats.

    >>> from deephaven_go import empty_table
    >>> table_diff(empty_table(3).update("X = i"), empty_table(3).update("X = i % 2")).strip()
    'Column X first differs at row 2: it has 2, but 0 is expected'
    """
    lines = t1._apply(
        "table_diff",
        t2,
        max_diffs=max_diffs,
        floating_comparison=floating_comparison,
        ignore_column_order=ignore_column_order,
    )
    return "".join(f"{row['Difference']}\n" for row in lines.iter_dict())


def keyed_transpose(
    table: Table,
    aggs: Aggregation | Sequence[Aggregation],
    row_by_cols: str | Sequence[str],
    col_by_cols: str | Sequence[str],
    initial_groups: Table | None = None,
    new_column_behavior: NewColumnBehaviorType = NewColumnBehaviorType.FAIL,
) -> Table:
    """Aggregate into a row for each key in row_by_cols, and columns for each key in col_by_cols.

    The columns are those of the keys that exist now, in the table or in initial_groups.

    >>> from deephaven_go import agg, empty_table
    >>> t = empty_table(8).update(["Day = i % 4", "Side = i < 3 ? `Buy` : `Sell`"])
    >>> keyed_transpose(t, agg.count_("N"), "Day", "Side").column_names
    ['Day', 'Buy', 'Sell']
    """
    rows, columns = names(row_by_cols), names(col_by_cols)
    if not rows or not columns:
        raise DHError(message="keyed_transpose needs at least one column in each of row_by_cols and col_by_cols")
    if not isinstance(new_column_behavior, NewColumnBehaviorType):
        raise DHError(message=f"new_column_behavior is a NewColumnBehaviorType, not {new_column_behavior!r}")
    cells = table.agg_by(aggs, rows + columns, initial_groups is not None, initial_groups)
    outputs, several = cells.column_names[len(rows) + len(columns) :], isinstance(aggs, Sequence) and len(aggs) > 1
    parts = cells.partition_by(columns)
    present = parts.table.snapshot()
    labels = present.view("Label = `` + " + " + `_` + ".join(columns)).iter_dict()
    result, taken = parts.merge().select_distinct(rows), set(rows)
    for label, part in zip(labels, _core.constituents(present, parts.constituent_column), strict=True):
        stems = [f"{output}_{label['Label']}" if several else label["Label"] for output in outputs]
        joins = [f"{_unused_name(stem, taken)} = {output}" for stem, output in zip(stems, outputs, strict=True)]
        result = result.natural_join(part, rows, joins)
    if new_column_behavior is NewColumnBehaviorType.IGNORE or not table.is_refreshing:
        return result
    return result._require_none(parts.keys().where(f"ii >= {present.size}"), "keyed_transpose has no column for")


def _unused_name(text: str, taken: set[str]) -> str:
    stem = name = _core.legal_name(re.sub(r"[ -]", "", text))
    count = 1
    while name in taken:
        name = f"{stem}{(count := count + 1)}"
    taken.add(name)
    return name
