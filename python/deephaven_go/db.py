"""Tables that outlive the process, in one folder or on a cluster. docs/db.md is the manual."""

from __future__ import annotations

import atexit
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Self, TypeVar

from deephaven_go import _core, dtypes
from deephaven_go._base import names
from deephaven_go._definition import TableDefinition, TableDefinitionLike
from deephaven_go._input_table import InputTable
from deephaven_go.column import ColumnType, col_def
from deephaven_go.table import Table

if TYPE_CHECKING:
    from deephaven_go._partitioned import PartitionedTable

__all__ = ["Appender", "Database", "open"]

_T = TypeVar("_T")

atexit.register(_core.db_close_all)
os.register_at_fork(after_in_child=lambda: atexit.unregister(_core.db_close_all))


def open(location: str | os.PathLike[str], service: str = "default") -> Database:
    """Open the database in a folder, which is made if need be, or the cluster at ``etcd://host:port``.

    ``service`` names the table data service to read from.

    >>> import tempfile
    >>> from deephaven_go import new_table
    >>> folder = tempfile.TemporaryDirectory()
    >>> trades = new_table({"Sym": ["A", "B"], "Price": [1.5, 7.0]})
    >>> with open(folder.name) as db:
    ...     _ = db.add_partitioned_table_schema("Market", "Trades", "Date", trades)
    ...     db.append_live_table("Market", "Trades", "2026-01-05", trades)
    >>> with open(folder.name) as db:
    ...     db.live_table("Market", "Trades").where("Date = `2026-01-05`").size
    2
    >>> folder.cleanup()
    """
    return Database(_core.db_open(os.fspath(location), service))


class _Closing:
    def __init__(self, handle: _core.Handle) -> None:
        self._handle = handle

    def close(self) -> None:
        """Stop writing, and wait until all rows so far are on disk. Raises if some are not."""
        _core.db_close(self._handle)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Appender(_Closing):
    """Appends a live table's rows until it, or its database, is closed."""


class Database(_Closing):
    """Stored tables by namespace and name. Make one with ``open``. Its tables stay readable after ``close``."""

    def _call(
        self,
        entry: Callable[..., _T],
        namespace: str,
        table_name: str,
        *rows: Table,
        text: str = "",
        flag: bool = False,
        texts: Sequence[str] = (),
    ) -> _T:
        return entry(self._handle, namespace, table_name, text, flag, texts, *rows)

    def catalog_table(self) -> Table:
        """Return a row for each table, with its Namespace, TableName, NamespaceSet and Kind."""
        return self._call(_core.db_catalog, "", "")

    def namespaces(self) -> list[str]:
        """Return the namespaces that have a table, in order."""
        return list(dict.fromkeys(row["Namespace"] for row in self.catalog_table().iter_dict()))

    def table_names(self, namespace: str) -> list[str]:
        """Return the names of a namespace's tables, in order."""
        return [row["TableName"] for row in self.catalog_table().iter_dict() if row["Namespace"] == namespace]

    def table_definition(self, namespace: str, table_name: str) -> TableDefinition:
        """Return a table's columns, the partition column first and marked as partitioning."""
        empty, partition_column = self._call(_core.db_definition, namespace, table_name)
        columns = dict(empty.definition)
        if partition_column:
            columns[partition_column] = col_def(partition_column, dtypes.string, column_type=ColumnType.PARTITIONING)
        return TableDefinition(columns.values())

    def live_table(self, namespace: str, table_name: str, is_refreshing: bool = True) -> Table:
        """Return a table's intraday rows, and those that come later if it refreshes. Rows load when first used."""
        return self._call(_core.db_live_table, namespace, table_name, flag=is_refreshing)

    def historical_table(self, namespace: str, table_name: str) -> Table:
        """Return a table's history as it is now. Rows load when first used."""
        return self._call(_core.db_historical_table, namespace, table_name)

    def live_partitioned_table(self, namespace: str, table_name: str, is_refreshing: bool = True) -> PartitionedTable:
        """Return ``live_table`` with a constituent for each value of the partition column."""
        column = self._call(_core.db_partition_column, namespace, table_name)
        return self.live_table(namespace, table_name, is_refreshing).partition_by(column)

    def historical_partitioned_table(self, namespace: str, table_name: str) -> PartitionedTable:
        """Return ``historical_table`` with a constituent for each value of the partition column."""
        column = self._call(_core.db_partition_column, namespace, table_name)
        return self.historical_table(namespace, table_name).partition_by(column)

    def add_partitioned_table_schema(
        self, namespace: str, table_name: str, partition_column_name: str, prototype: Table | TableDefinitionLike
    ) -> bool:
        """Define a table with the prototype's columns, and a String column for the partition.

        Returns False if the table has that schema already, and raises if it has another.
        """
        like = _as_table(prototype)
        return self._call(_core.db_define_partitioned, namespace, table_name, like, text=partition_column_name)

    def update_partitioned_table_schema(
        self, namespace: str, table_name: str, prototype: Table | TableDefinitionLike
    ) -> bool:
        """Add the prototype's new columns, which are null in earlier rows, and return whether there were any."""
        return self._call(_core.db_define_partitioned, namespace, table_name, _as_table(prototype), flag=True)

    def append_live_table(self, namespace: str, table_name: str, partition_column_value: str, table: Table) -> None:
        """Add the rows that the table has now to an intraday partition, all or none, and wait for the disk."""
        self._call(_core.db_append, namespace, table_name, table, text=partition_column_value)

    def append_live_table_incremental(
        self, namespace: str, table_name: str, partition_column_value: str, table: Table
    ) -> Appender:
        """Add the table's rows, and all that it gains until the result is closed. It must not change or lose any."""
        return Appender(self._call(_core.db_log, namespace, table_name, table, text=partition_column_value))

    def add_table_partition(self, namespace: str, table_name: str, partition_column_value: str, table: Table) -> None:
        """Write a partition of history. It must not exist yet."""
        self._call(_core.db_add_partition, namespace, table_name, table, text=partition_column_value)

    def merge_partition(
        self,
        namespace: str,
        table_name: str,
        partition_column_value: str,
        sort_by: str | Sequence[str] | None = None,
        keep_live: bool = False,
    ) -> int:
        """Move an intraday partition into history, and return the number of rows. It can be run again."""
        value, order = partition_column_value, names(sort_by)
        return self._call(_core.db_merge, namespace, table_name, text=value, flag=keep_live, texts=order)

    def add_unpartitioned_table(self, namespace: str, table_name: str, table: Table) -> None:
        """Store a table under a new name, for ``historical_table`` to read."""
        self._call(_core.db_add_unpartitioned, namespace, table_name, table)

    def add_input_table_schema(
        self,
        namespace: str,
        table_name: str,
        prototype: Table | TableDefinitionLike,
        key_column_names: str | Sequence[str] | None = None,
    ) -> bool:
        """Define an input table, which only appends if it has no keys. Returns False if it is defined so already."""
        like, keys = _as_table(prototype), names(key_column_names)
        return self._call(_core.db_define_input, namespace, table_name, like, texts=keys)

    def update_input_table_schema(
        self, namespace: str, table_name: str, prototype: Table | TableDefinitionLike
    ) -> bool:
        """Add the prototype's new columns, which are null in earlier rows, and return whether there were any."""
        return self._call(_core.db_define_input, namespace, table_name, _as_table(prototype), flag=True)

    def input_table(
        self,
        namespace: str,
        table_name: str,
        prototype: Table | TableDefinitionLike | None = None,
        key_column_names: str | Sequence[str] | None = None,
    ) -> InputTable:
        """Return an input table whose edits are on disk before they show. A prototype defines it if it is new."""
        if prototype is not None:
            self.add_input_table_schema(namespace, table_name, prototype, key_column_names)
        result = object.__new__(InputTable)
        result._handle, result._input, result._keys = self._call(_core.db_input_table, namespace, table_name)
        return result

    def delete_table_partition(self, namespace: str, table_name: str, partition_column_value: str) -> bool:
        """Delete a partition of history, and return whether there was one."""
        return self._call(_core.db_delete_partition, namespace, table_name, text=partition_column_value)

    def delete_live_table_partition(self, namespace: str, table_name: str, partition_column_value: str) -> bool:
        """Delete an intraday partition, and return whether there was one."""
        return self._call(_core.db_delete_partition, namespace, table_name, text=partition_column_value, flag=True)

    def delete_partitioned_table(self, namespace: str, table_name: str) -> bool:
        """Delete a table's schema, history and intraday rows, and return whether there was such a table."""
        return self._call(_core.db_delete_table, namespace, table_name, text="partitioned")

    def delete_unpartitioned_table(self, namespace: str, table_name: str) -> bool:
        """Delete a table, and return whether there was one."""
        return self._call(_core.db_delete_table, namespace, table_name, text="unpartitioned")

    def delete_input_table(self, namespace: str, table_name: str) -> bool:
        """Delete an input table, and return whether there was one."""
        return self._call(_core.db_delete_table, namespace, table_name, text="input")


def _as_table(prototype: Table | TableDefinitionLike) -> Table:
    return prototype if isinstance(prototype, Table) else TableDefinition(prototype)._empty_table()
