"""Blink tables that a program feeds with batches of rows."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable

from deephaven_go import _core
from deephaven_go._definition import TableDefinition, TableDefinitionLike
from deephaven_go.dherror import report
from deephaven_go.table import Table
from deephaven_go.update_graph import UpdateGraph


class TablePublisher:
    """Feeds a blink table, from any thread. It does not keep the table alive."""

    def __init__(self, handle: _core.Handle) -> None:
        self._publisher = handle

    @property
    def is_alive(self) -> bool:
        """Whether the table still exists and has not failed."""
        return _core.publisher_alive(self._publisher)

    def add(self, table: Table) -> None:
        """Queue the table's rows, as they are now, for the next cycle."""
        _core.publish(self._publisher, table)

    def publish_failure(self, failure: Exception) -> None:
        """Fail the table and all that derive from it, after the rows that were added before."""
        _core.publish_failure(self._publisher, failure)


class _Shutdown:
    """Runs a callback once: when the engine says so, or when it is collected together with the table."""

    def __init__(self, name: str, callback: Callable[[], None] | None) -> None:
        self._name = name
        self._callback = callback

    def __call__(self) -> None:
        callback, self._callback = self._callback, None
        try:
            if callback:
                callback()
        except Exception as error:
            report(f"the shutdown callback of {self._name}", error)

    def __del__(self) -> None:
        if not sys.is_finalizing():
            self()


def table_publisher(
    name: str,
    col_defs: TableDefinitionLike,
    on_flush_callback: Callable[[TablePublisher], None] | None = None,
    on_shutdown_callback: Callable[[], None] | None = None,
    update_graph: UpdateGraph | None = None,
    chunk_size: int = 2048,
) -> tuple[Table, TablePublisher]:
    """Return a blink table and its publisher.

    ``on_flush_callback`` may add rows; it runs before each delivery, and ten times a second. ``on_shutdown_callback``
    runs once, when the table fails or is freed. ``update_graph`` and ``chunk_size`` have no effect.

    >>> from deephaven_go import dtypes, new_table
    >>> ticks, publisher = table_publisher("ticks", {"Size": dtypes.long})
    >>> publisher.add(new_table({"Size": [10, 20]}))
    >>> ticks.await_update(), ticks.size
    (True, 2)
    """
    table, handle = _core.new_publisher(name, TableDefinition(col_defs)._empty_table())
    publisher = TablePublisher(handle)
    if on_flush_callback or on_shutdown_callback:
        on_flush = None if on_flush_callback is None else functools.partial(on_flush_callback, publisher)
        _core.set_publisher_callbacks(handle, on_flush, _Shutdown(name, on_shutdown_callback))
    return table, publisher
