"""Joining any number of tables on one key."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from deephaven_go._base import TableBase, apply, names
from deephaven_go.dherror import DHError

if TYPE_CHECKING:
    from deephaven_go.table import Table


class MultiJoinInput:
    """A table of a `multi_join`, with its keys as `Name` or `Result = Own`, and the columns that it adds."""

    def __init__(self, table: Table, on: str | Sequence[str], joins: str | Sequence[str] | None = None) -> None:
        self._table = table
        self._columns = {"on": names(on), "joins": names(joins)}


class MultiJoinTable:
    """The result of `multi_join`."""

    def __init__(
        self,
        input: Table | Sequence[Table] | MultiJoinInput | Sequence[MultiJoinInput],
        on: str | Sequence[str] | None = None,
    ) -> None:
        inputs = []
        for item in input if isinstance(input, Sequence) else [input]:
            if isinstance(item, MultiJoinInput) and on is None:
                inputs.append(item)
            elif isinstance(item, TableBase) and on is not None:
                inputs.append(MultiJoinInput(item, on))
            else:
                raise DHError(message="multi_join takes tables with on, or MultiJoinInput objects without it")
        self._table = apply("multi_join", *(i._table for i in inputs), inputs=[i._columns for i in inputs])

    @property
    def table(self) -> Table:
        """The joined table."""
        return self._table


def multi_join(
    input: Table | Sequence[Table] | MultiJoinInput | Sequence[MultiJoinInput], on: str | Sequence[str] | None = None
) -> MultiJoinTable:
    """Join tables that each have at most one row per key. The result has a row for each key of any of them."""
    return MultiJoinTable(input, on)
