"""Puts the rows of a live table into a queue."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable

from deephaven_go import _core, update_graph
from deephaven_go.dherror import report
from deephaven_go.table import Table
from deephaven_go.table_factory import merge


class Feed:
    """Puts a live table's present rows, and then each row that is added or modified, until it is stopped.

    It puts on a thread of its own, so a full queue does not hold up the update graph: the rows wait here.
    """

    def __init__(self, table: Table, put: Callable[[Table], None]) -> None:
        self._put = put
        self._waiting: list[Table] = []
        self._busy = self._abandoned = False
        self._error: BaseException | None = None
        self._changed = threading.Condition()
        self._table: Table | None = table
        with update_graph.shared_lock(None):
            self._listening: _core.Handle | None = _core.listen((table,), self._hear, self._fail, "put_table")
            self._add([_core.frozen(table._handle, ())])
        threading.Thread(target=self._run, name="queue-feed", daemon=True).start()

    def stop(self) -> None:
        """Take no more rows from the table. Those already taken are still put."""
        self._listening = self._table = None
        self._add([])

    def _hear(self, changed: bool) -> None:
        try:
            if (table := self._table) is not None:
                self._add([_core.changed_rows(table, True), _core.changed_rows(table, False)])
        except BaseException as error:
            self._fail(error)

    def _add(self, tables: list[Table | None]) -> None:
        with self._changed:
            self._waiting.extend(table for table in tables if table is not None)
            self._changed.notify_all()

    def _fail(self, error: BaseException) -> None:
        self._error = error
        self.stop()
        report("a live table's feed into a queue", error)

    def _run(self) -> None:
        while tables := self._take():
            try:
                self._put(tables[0] if len(tables) == 1 else merge(tables))
            except (Exception, SystemExit) as error:
                if not self._abandoned:
                    self._fail(error)
                self._abandon()
            del tables

    def _take(self) -> list[Table]:
        with self._changed:
            self._busy = False
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._waiting or self._table is None)
            tables, self._waiting = self._waiting, []
            self._busy = bool(tables)
            return tables

    def _abandon(self) -> None:
        """Stop, and forget the rows that wait: putting later ones after a gap would break their order."""
        self.stop()
        with self._changed:
            dropped = not self._abandoned and (self._waiting or self._busy)
            self._abandoned, self._waiting = True, []
        if dropped:
            logging.getLogger("deephaven_go").warning("a live table's feed ended before all its rows were in the queue")

    def _has_put_all(self, seconds: float) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: not self._waiting and not self._busy, seconds)

    def _has_ended(self) -> bool:
        return self._table is None and self._error is None and self._has_put_all(0)
