"""Colours and number formats, which travel as columns for a display to read."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from deephaven_go import _core
from deephaven_go._base import TableBase, names
from deephaven_go.dherror import DHError

if TYPE_CHECKING:
    from deephaven_go.table import Table

# A grid finds the parent of each row of a hierarchy by these columns.
NODE, PARENT_NODE = "__NODE__", "__PARENT_NODE__"
_STYLE = "__TABLE_STYLE_FORMAT"
_PATTERNS = {"Decimal": "__TABLE_NUMBER_FORMAT", "Date": "__TABLE_DATE_FORMAT"}
_RULE = re.compile(r"\s*(?P<column>[\w$]+|\*)\s*=(?!=)(?:\s*(?P<kind>Decimal|Date)\s*(?=\())?(?P<value>.+)", re.DOTALL)


def format_columns_of(table: TableBase) -> list[str]:
    """Return the names of the columns that hold formats."""
    return [name for name in _core.column_names(table) if name.endswith((_STYLE, *_PATTERNS.values()))]


def shown_columns_of(table: TableBase) -> list[str]:
    """Return the names of the columns, without those that only serve to show the others."""
    hidden = {*format_columns_of(table), NODE, PARENT_NODE}
    return [name for name in _core.column_names(table) if name not in hidden]


def conditional_rule(column: str, condition: str, colour: str) -> str:
    """Return the rule that colours the cells for which a condition holds."""
    return f"{column} = ({condition}) ? toLong({colour}) : toLong(NO_FORMATTING)"


def _formula(rule: str, columns: Sequence[str]) -> str:
    parts = _RULE.fullmatch(rule)
    if parts is None:
        raise DHError(
            message=f"a format is 'Column = colour', 'Column = Decimal(...)' or 'Column = Date(...)': {rule!r}"
        )
    column, kind, value = parts.groups()
    if column == "*":
        column = "__ROW"
    elif column not in columns:
        raise DHError(message=f"cannot format {column!r}: the columns are {list(columns)}")
    return f"{column}{_PATTERNS[kind]} = {value}" if kind else f"{column}{_STYLE} = toLong({value})"


class Formatting(TableBase):
    """A format is a further column, named after the one that it describes. No value changes."""

    def format_columns(self, formulas: str | Sequence[str]) -> Table:
        """Give each column a colour, a `Decimal` pattern or a `Date` pattern. The column `*` is the whole row.

        >>> from deephaven_go import empty_table
        >>> empty_table(1).update("X = 0.5").format_columns("X = Decimal(`0.00`)").column_names
        ['X', 'X__TABLE_NUMBER_FORMAT']
        """
        columns = _core.column_names(self)
        return self._apply("update_view", formulas=[_formula(rule, columns) for rule in names(formulas)])

    def format_column_where(self, col: str, cond: str, formula: str) -> Table:
        """Colour a column's cells in the rows where the condition holds."""
        return self.format_columns(conditional_rule(col, cond, formula))

    def format_row_where(self, cond: str, formula: str) -> Table:
        """Colour the rows where the condition holds."""
        return self.format_column_where("*", cond, formula)
