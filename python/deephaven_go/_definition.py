"""The columns of a table, without its rows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, TypeAlias

from deephaven_go import _columns, _core
from deephaven_go._base import apply
from deephaven_go.column import ColumnDefinition
from deephaven_go.dherror import DHError
from deephaven_go.dtypes import DType

if TYPE_CHECKING:
    from deephaven_go.table import Table


class TableDefinition(Mapping[str, ColumnDefinition]):
    """Column definitions by name, in order. It is made from types by name or from column definitions."""

    def __init__(self, table_definition: TableDefinitionLike) -> None:
        if isinstance(table_definition, Mapping):
            columns = [
                kind if isinstance(kind, ColumnDefinition) and kind.name == name else ColumnDefinition(name, kind)  # type: ignore[arg-type]
                for name, kind in table_definition.items()
            ]
        else:
            columns = list(table_definition) if isinstance(table_definition, Iterable) else [table_definition]
        self._columns: dict[str, ColumnDefinition] = {}
        for column in columns:
            if not isinstance(column, ColumnDefinition):
                raise DHError(message=f"expected types by name or column definitions, not {type(column).__name__}")
            if column.name in self._columns:
                raise DHError(message=f"the column {column.name} is defined twice")
            self._columns[column.name] = column

    @property
    def table(self) -> Table:
        """A table with a row for each column."""
        return apply("meta_table", self._empty_table())

    def _empty_table(self) -> Table:
        columns = [_columns.from_values(column.data_type, column.component_type, ()) for column in self.values()]
        return _core.new_table(list(self), columns)

    def __getitem__(self, name: str) -> ColumnDefinition:
        return self._columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TableDefinition) and list(self.values()) == list(other.values())

    def __hash__(self) -> int:
        return hash(tuple(self.values()))

    def __repr__(self) -> str:
        return f"TableDefinition({ {name: column.data_type for name, column in self.items()} })"


TableDefinitionLike: TypeAlias = TableDefinition | Mapping[str, DType] | Iterable[ColumnDefinition]


def typed_columns(definition: TableDefinitionLike) -> list[dict[str, str]]:
    """Return each column's name and type as the engine's readers take them."""
    columns = TableDefinition(definition).values()
    return [{"name": c.name, "type": _columns.type_names(c.data_type, c.component_type)[0]} for c in columns]
