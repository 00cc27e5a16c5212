"""Live tables that a program writes to."""

from __future__ import annotations

import atexit
import functools
import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Self

from deephaven_go import _core
from deephaven_go._base import names
from deephaven_go._definition import TableDefinition, TableDefinitionLike
from deephaven_go.dherror import DHError, report
from deephaven_go.table import Table

if TYPE_CHECKING:
    from queue import SimpleQueue

_STARTING = threading.Lock()
_SECONDS_AT_EXIT = 2


class InputTable(Table):
    """A live table to add rows to and, if it has keys, to delete rows from. Make one with ``input_table``."""

    _input: _core.Handle
    _keys: list[str]

    @property
    def key_names(self) -> list[str]:
        """The names of the key columns."""
        return list(self._keys)

    @property
    def value_names(self) -> list[str]:
        """The names of the other columns."""
        return [name for name in self.column_names if name not in self._keys]

    def add(self, table: Table) -> None:
        """Add the rows, each in place of any with its key, and wait until all tables and listeners have seen them.

        A listener, or a thread that holds the graph's lock, does not wait: its rows enter the next cycle.
        """
        _core.write_input(self._input, table, False, True, self)

    def delete(self, table: Table) -> None:
        """Delete the rows that have the keys of these rows, and wait as ``add`` does."""
        _core.write_input(self._input, table, True, True, self)

    def add_async(
        self,
        table: Table,
        on_success: Callable[[], None] | None = None,
        on_error: Callable[[Exception], None] | None = None,
    ) -> None:
        """Add the rows without waiting. One of the callbacks runs later, on another thread."""
        self._write_async(table, False, on_success, on_error)

    def delete_async(
        self,
        table: Table,
        on_success: Callable[[], None] | None = None,
        on_error: Callable[[Exception], None] | None = None,
    ) -> None:
        """Delete rows without waiting. One of the callbacks runs later, on another thread."""
        self._write_async(table, True, on_success, on_error)

    def _write_async(
        self,
        table: Table,
        deletes: bool,
        on_success: Callable[[], None] | None,
        on_error: Callable[[Exception], None] | None,
    ) -> None:
        _core.write_input(self._input, table, deletes, False, self)
        cycle = _core.due_cycle()

        def confirm() -> None:
            try:
                _core.await_cycle(cycle, self)
                if on_success:
                    on_success()
            except Exception as error:
                report("a write to an input table", error, on_error)

        if on_success or on_error:
            with _STARTING:
                _confirmations().put(confirm)


@functools.cache
def _confirmations() -> SimpleQueue[Callable[[], None] | None]:
    """Start the thread that runs callbacks in turn. An executor would hang the exit if their cycle never came."""
    from queue import SimpleQueue

    tasks: SimpleQueue[Callable[[], None] | None] = SimpleQueue()

    def serve() -> None:
        for task in iter(tasks.get, None):
            task()
            del task  # it holds a table

    thread = threading.Thread(target=serve, name="input_table", daemon=True)
    thread.start()
    atexit.register(thread.join, _SECONDS_AT_EXIT)
    atexit.register(tasks.put, None)
    return tasks


def input_table(
    col_defs: TableDefinitionLike | None = None,
    init_table: Table | None = None,
    key_cols: str | Sequence[str] | None = None,
) -> InputTable:
    """Return a live table with the given columns, or with a table's columns and rows. Without keys it only appends.

    >>> from deephaven_go import new_table
    >>> prices = input_table(init_table=new_table({"Sym": ["A"], "Price": [1.0]}), key_cols="Sym")
    >>> prices.add(new_table({"Sym": ["A", "B"], "Price": [1.5, 7.0]}))
    >>> [row.Price for row in prices.iter_tuple()]
    [1.5, 7.0]
    """
    if col_defs is not None and init_table is None:
        init_table = TableDefinition(col_defs)._empty_table()
    elif col_defs is not None or init_table is None:
        raise DHError(message="an input table takes either col_defs or init_table")
    result = object.__new__(InputTable)
    result._keys = names(key_cols)
    result._handle, result._input = _core.new_input(init_table, result._keys)
    return result


class DynamicTableWriter:
    """Appends to the live table ``table`` one row at a time, from any thread.

    >>> from deephaven_go import dtypes
    >>> with DynamicTableWriter({"Sym": dtypes.string, "Size": dtypes.int32}) as writer:
    ...     writer.write_row("A", 100)
    >>> writer.table.size
    1
    """

    def __init__(self, col_defs: TableDefinitionLike) -> None:
        self.table, self._writer = _core.new_writer(TableDefinition(col_defs)._empty_table(), 0)
        self._closed = False

    def write_row(self, *values: Any) -> None:
        """Queue one row, with a value for each column, for the next cycle."""
        if self._closed:
            raise DHError(message="the writer is closed")
        _core.write_row(self._writer, values)

    def close(self) -> None:
        """Wait until the table shows all rows, and refuse further ones."""
        self._closed = True
        _core.flush(self.table)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
