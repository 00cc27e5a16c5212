"""Filters as objects, for `where`. Their values are never read as formula text.

>>> from deephaven_go import empty_table
>>> from deephaven_go.filters import ColumnName, gt, in_, or_
>>> empty_table(10).update("X = i").where(or_([in_("X", [1, 2]), gt(ColumnName("X"), 7)])).size
4
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import Enum
from typing import Any, TypeAlias

from deephaven_go._base import names
from deephaven_go.concurrency_control import ConcurrencyControl
from deephaven_go.dherror import DHError


class ColumnName(str):
    """In a comparison, a column as opposed to a string value."""

    __slots__ = ()


class PatternMode(Enum):
    """Whether a pattern must match a whole string, or any part of it."""

    MATCHES = "matches"
    FIND = "find"


class Filter(ConcurrencyControl):
    """A condition on rows. The functions of this module make them."""

    def __init__(self, kind: str, *parts: Any) -> None:
        self._kind, self._parts = kind, parts

    def __repr__(self) -> str:
        return f"Filter({self._kind!r}, {', '.join(map(repr, self._parts))})"

    def not_(self) -> Filter:
        """Return the filter that passes exactly the other rows."""
        return not_(self)

    @classmethod
    def from_(cls, conditions: str | Sequence[str]) -> Filter | Sequence[Filter]:
        """Return a filter for one condition, or a list for several."""
        filters = [Filter("text", text) for text in names(conditions)]
        return filters[0] if len(filters) == 1 else filters

    def _spec(self, variables: dict[str, object]) -> dict[str, object]:
        """Return the engine's fields, and add the values that they name to the variables."""
        kind, parts = self._kind, self._parts
        if kind == "release":
            raise DHError(message="incremental_release can only be given directly to where")
        if kind == "template":
            return {"text": parts[0].format(*(_operand(part, variables) for part in parts[1:])), "serial": self._serial}
        inner = specs(parts, variables)
        return {kind: inner[0] if kind in ("text", "not") else inner, "serial": self._serial}


Filters: TypeAlias = str | Filter | Sequence[str | Filter]
_Operand: TypeAlias = bool | int | float | str | ColumnName


def listed(filters: Filters | None) -> list[str | Filter]:
    """Return none, one or several filters as a list."""
    if filters is None:
        return []
    items = list(filters) if isinstance(filters, Iterable) and not isinstance(filters, str) else [filters]
    for item in items:
        if not isinstance(item, str | Filter):
            raise DHError(message=f"expected a condition's text or a Filter, not {type(item).__name__}")
    return items


def specs(filters: Filters | None, variables: dict[str, object]) -> list[object]:
    """Return the engine's form of the filters, and add the values that they name to the variables."""
    return [item if isinstance(item, str) else item._spec(variables) for item in listed(filters)]


def _operand(value: object, variables: dict[str, object]) -> str:
    if not isinstance(value, ColumnName):
        variables[name := f"__value_{len(variables)}"] = value
        return name
    if not value.replace("$", "_").isidentifier():
        raise DHError(message=f"{value!r} is not a column's name")
    return value


def and_(filters: Filters) -> Filter:
    """Pass the rows that pass all the filters."""
    return Filter("all", *listed(filters))


def or_(filters: Filters) -> Filter:
    """Pass the rows that pass any of the filters."""
    return Filter("any", *listed(filters))


def not_(filter_: Filter) -> Filter:
    """Pass the rows that the filter does not."""
    return Filter("not", filter_)


def is_null(col: str) -> Filter:
    """Pass the rows in which the column is null."""
    return Filter("template", "isNull({})", ColumnName(col))


def is_not_null(col: str) -> Filter:
    """Pass the rows in which the column is not null."""
    return Filter("template", "!isNull({})", ColumnName(col))


def in_(col: str, values: Sequence[object]) -> Filter:
    """Pass the rows in which the column has one of the values."""
    return Filter("template", "{} in {}", ColumnName(col), [values] if isinstance(values, str) else list(values))


def pattern(mode: PatternMode, col: str, regex: str, invert_pattern: bool = False) -> Filter:
    """Pass the strings that a regular expression matches, or with invert_pattern those it does not. Null fails both."""
    if not isinstance(mode, PatternMode):
        raise DHError(message=f"mode is PatternMode.MATCHES or PatternMode.FIND, not {mode!r}")
    finds = "java.util.regex.Pattern.compile({1}).matcher({0}).find()"
    test = "{0}.matches({1})" if mode is PatternMode.MATCHES else finds
    return Filter("template", f"!{test}" if invert_pattern else test, ColumnName(col), regex)


def eq(left: _Operand, right: _Operand) -> Filter:
    """Pass the rows in which left equals right. A side is a value unless it is a ColumnName."""
    return Filter("template", "{} == {}", left, right)


def ne(left: _Operand, right: _Operand) -> Filter:
    """Pass the rows in which left differs from right."""
    return Filter("template", "{} != {}", left, right)


def lt(left: _Operand, right: _Operand) -> Filter:
    """Pass the rows in which left is below right. Null is below every value."""
    return Filter("template", "{} < {}", left, right)


def le(left: _Operand, right: _Operand) -> Filter:
    """Pass the rows in which left is at most right."""
    return Filter("template", "{} <= {}", left, right)


def gt(left: _Operand, right: _Operand) -> Filter:
    """Pass the rows in which left is above right."""
    return Filter("template", "{} > {}", left, right)


def ge(left: _Operand, right: _Operand) -> Filter:
    """Pass the rows in which left is at least right."""
    return Filter("template", "{} >= {}", left, right)


def incremental_release(initial_rows: int, increment: int) -> Filter:
    """Make a static table live: it starts with its first rows and, once it is read, gains more in each cycle."""
    return Filter("release", initial_rows, increment)
