"""A table of tables."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from deephaven_go import _core, filters
from deephaven_go._base import TableBase, apply, names
from deephaven_go._definition import TableDefinition, TableDefinitionLike
from deephaven_go._scope import Scope
from deephaven_go.column import ColumnDefinition
from deephaven_go.dherror import DHError
from deephaven_go.execution_context import ExecutionContext, get_exec_ctx
from deephaven_go.filters import Filters
from deephaven_go.update_graph import UpdateGraph

if TYPE_CHECKING:
    from deephaven_go._proxy import PartitionedTableProxy
    from deephaven_go.table import SortDirection, Table

CONSTITUENT = "__CONSTITUENT__"
_OTHER = "__OTHER_CONSTITUENT__"


class PartitionedTable:
    """Tables with the same columns, one in each row of `table`. `partition_by` and the `from_` methods make them."""

    def __init__(
        self,
        table: Table,
        key_columns: list[str],
        unique_keys: bool,
        constituent_column: str,
        constituent_changes_permitted: bool,
        blank: Callable[[], Table],
    ) -> None:
        self.table = table
        self.key_columns = key_columns
        self.unique_keys = unique_keys
        self.constituent_column = constituent_column
        self.constituent_changes_permitted = constituent_changes_permitted
        self._blank = blank  # stands in for a constituent while there is none

    def __repr__(self) -> str:
        return f"PartitionedTable(key_columns={self.key_columns}, constituents={self.table.size})"

    @classmethod
    def from_partitioned_table(
        cls,
        table: Table,
        key_cols: str | Sequence[str] | None = None,
        unique_keys: bool | None = None,
        constituent_column: str | None = None,
        constituent_table_columns: TableDefinitionLike | None = None,
        constituent_changes_permitted: bool | None = None,
    ) -> PartitionedTable:
        """Wrap a table that has a column of tables. By default that is the first such one, and the others are keys."""
        holders = (name for name, kind, _ in _core.column_types(table) if kind.endswith(".Table"))
        if (column := constituent_column or next(holders, None)) is None:
            raise DHError(message="the table has no column of tables")
        keys = [name for name in table.column_names if name != column] if key_cols is None else names(key_cols)
        table.drop_columns(keys)  # refuses an unknown name
        changes = table.is_refreshing if constituent_changes_permitted is None else constituent_changes_permitted

        def blank() -> Table:
            if constituent_table_columns is None:
                raise DHError(message="with no constituents, constituent_table_columns must say what they look like")
            return TableDefinition(constituent_table_columns)._empty_table()

        result = cls(table, keys, bool(unique_keys), column, changes, blank)
        like = result._sample() if constituent_table_columns is None else blank()
        table._apply("merge_constituents", like, column=column, check_only=True)
        result._blank = like.definition._empty_table if constituent_table_columns is None else blank
        return result

    @classmethod
    def from_constituent_tables(
        cls, tables: Sequence[Table], constituent_table_columns: TableDefinitionLike | None = None
    ) -> PartitionedTable:
        """Wrap tables that have the same columns. There are no keys."""
        listed = apply("constituent_list", *tables, column=CONSTITUENT)
        return cls.from_partitioned_table(listed, constituent_table_columns=constituent_table_columns)

    @property
    def is_refreshing(self) -> bool:
        """Whether the constituents, or the list of them, can change."""
        return self.table.is_refreshing or any(part.is_refreshing for part in self.constituent_tables)

    @property
    def update_graph(self) -> UpdateGraph:
        """The graph in which live tables tick."""
        return self.table.update_graph

    @property
    def constituent_tables(self) -> list[Table]:
        """The constituents now, in order."""
        return _core.constituents(self.table, self.constituent_column)

    @property
    def constituent_table_definition(self) -> TableDefinition:
        """The columns of each constituent, by name."""
        return self._sample().definition

    @property
    def constituent_table_columns(self) -> list[ColumnDefinition]:
        """The columns of each constituent, in order."""
        return self._sample().columns

    def keys(self) -> Table:
        """Return a table of the distinct keys."""
        return self.table.view(self.key_columns) if self.unique_keys else self.table.select_distinct(self.key_columns)

    def get_constituent(self, key_values: Any) -> Table | None:
        """Return the constituent with a value for each key column, or None if there is none now."""
        values = list(key_values) if isinstance(key_values, list | tuple) else [key_values]
        if len(values) != len(self.key_columns):
            raise DHError(message=f"expected a value for each of the keys {self.key_columns}, but got {values}")
        matches = [filters.in_(name, [value]) for name, value in zip(self.key_columns, values, strict=True)]
        found = _core.constituents(self.table.where(matches), self.constituent_column)
        if len(found) > 1:
            raise DHError(message=f"{len(found)} constituents have the key {values}")
        return found[0] if found else None

    def merge(self) -> Table:
        """Stack the constituents in order. The result follows them as they tick, come and go."""
        return self.table._apply("merge_constituents", self._sample(), column=self.constituent_column)

    def filter(self, filters: Filters) -> PartitionedTable:
        """Keep the constituents whose keys pass the filters."""
        return self._with(self.table.where(filters), self._blank)

    def sort(
        self, order_by: str | Sequence[str], order: SortDirection | Sequence[SortDirection] | None = None
    ) -> PartitionedTable:
        """Put the constituents in the order of their keys."""
        if self.constituent_column in names(order_by):
            raise DHError(message="the constituents themselves have no order; sort by a key")
        return self._with(self.table.sort(order_by, order), self._blank)

    def transform(
        self, func: Callable[[Table], Table], dependencies: Sequence[Table | PartitionedTable] | None = None
    ) -> PartitionedTable:
        """Apply a function to each constituent, now and as more appear.

        It may use other live tables, which are brought up to date first: `dependencies` need not list them.

        >>> from deephaven_go import empty_table
        >>> parts = empty_table(10).update("Key = i % 3").partition_by("Key")
        >>> parts.transform(lambda part: part.head(2)).merge().size
        6
        """
        call = _in_callers_scope(func)
        table = _core.transform(self.table, [self.constituent_column], call)
        return self._with(table, lambda: call(self._sample()))._checked()

    def partitioned_transform(
        self,
        other: PartitionedTable,
        func: Callable[[Table, Table], Table],
        dependencies: Sequence[Table | PartitionedTable] | None = None,
    ) -> PartitionedTable:
        """Apply a function to each pair of constituents that have the same key here and in `other`."""
        call = _in_callers_scope(func)
        pairs = self.table.join(other.table, self._matches(other), f"{_OTHER} = {other.constituent_column}")
        table = _core.transform(pairs, [self.constituent_column, _OTHER], call).drop_columns(_OTHER)
        result = self._with(table, lambda: call(self._sample(), other._sample()))
        result.unique_keys = self.unique_keys and other.unique_keys
        result.constituent_changes_permitted |= other.constituent_changes_permitted
        return result._checked()

    def proxy(self, require_matching_keys: bool = True, sanity_check_joins: bool = True) -> PartitionedTableProxy:
        """Return an object whose table methods apply to every constituent."""
        from deephaven_go._proxy import PartitionedTableProxy

        return PartitionedTableProxy(self, require_matching_keys, sanity_check_joins)

    def _matches(self, other: PartitionedTable) -> list[str]:
        """Pair the keys by name, or else by position."""
        if not isinstance(other, PartitionedTable):
            raise DHError(message=f"expected a PartitionedTable, not {type(other).__name__}")
        if len(self.key_columns) != len(other.key_columns):
            raise DHError(message=f"the keys {self.key_columns} do not match {other.key_columns}")
        theirs = self.key_columns if set(self.key_columns) == set(other.key_columns) else other.key_columns
        return [f"{left} = {right}" for left, right in zip(self.key_columns, theirs, strict=True)]

    def _with(self, table: Table, blank: Callable[[], Table]) -> PartitionedTable:
        changes = self.constituent_changes_permitted
        return PartitionedTable(table, self.key_columns, self.unique_keys, self.constituent_column, changes, blank)

    def _sample(self) -> Table:
        first = _core.constituents(self.table, self.constituent_column, 1)
        return first[0] if first else self._blank()

    def _checked(self) -> PartitionedTable:
        """Make a wrong function fail now, even if it has not yet had a constituent."""
        self._sample()
        return self


def _in_callers_scope(func: Callable[..., Table]) -> Callable[..., Table]:
    """Let a nested function's formulas see the caller's locals, which Python captures only for its code."""
    if not callable(func):
        raise DHError(message=f"expected a function, not {type(func).__name__}")
    scope, variables = Scope(), dict(get_exec_ctx()._variables)
    if (code := getattr(func, "__code__", None)) and func.__globals__ is scope._frame.f_globals:
        for name in set(re.findall(r"\w+", repr(code.co_consts))):
            if name in scope and scope[name] is not func.__globals__.get(name):
                variables[name] = scope[name]

    def call(*tables: Table) -> Table:
        with ExecutionContext(variables):
            result = func(*tables)
        if not isinstance(result, TableBase):
            raise DHError(message=f"the function must return a Table, not {type(result).__name__}")
        return result

    return call
