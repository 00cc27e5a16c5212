"""Python code that runs when live tables change.

Listeners run in turn on the graph's thread, once all tables are up to date. They may read and build tables and write
to input tables. One that raises is stopped, and nothing else is.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from deephaven_go import _core, liveness_scope, update_graph
from deephaven_go._table_update import TableUpdate as TableUpdate
from deephaven_go.dherror import DHError, report
from deephaven_go.table import Table

_Dependencies: TypeAlias = Table | Sequence[Table] | None
_OnError: TypeAlias = Callable[[Exception], None] | None


class TableListener(ABC):
    """A listener to one table, as a class."""

    @abstractmethod
    def on_update(self, update: TableUpdate, is_replay: bool) -> None:
        """Handle one cycle's changes."""

    def on_error(self, e: Exception) -> None:
        """Handle the failure of the table or of ``on_update``. The default logs it."""
        report(type(self).__name__, e)


class MergedListener(ABC):
    """A listener to several tables, as a class."""

    @abstractmethod
    def on_update(self, updates: dict[Table, TableUpdate | None], is_replay: bool) -> None:
        """Handle one cycle's changes. A table that did not change maps to None."""

    def on_error(self, e: Exception) -> None:
        """Handle the failure of a table or of ``on_update``. The default logs it."""
        report(type(self).__name__, e)


class _Handle(ABC):
    def __init__(
        self, tables: Sequence[Table], listener: Any, description: str | None, dependencies: object, on_error: _OnError
    ) -> None:
        if not tables or not all(map(_core.is_refreshing, tables)):
            raise DHError(message="only live tables can be listened to")
        if isinstance(listener, TableListener | MergedListener):
            if on_error is not None:
                raise DHError(message="a listener object handles errors in its own on_error method")
            listener, on_error = listener.on_update, listener.on_error
        _check_arguments("the listener", listener, "update", "is_replay")
        if on_error is not None:
            _check_arguments("on_error", on_error, "error")
        self.description: str = description or getattr(listener, "__qualname__", None) or type(listener).__name__
        self._tables = tuple(tables)
        self._on_update: Callable[[Any, bool], None] = listener
        self._on_error = on_error
        self._dependencies = dependencies
        self._running: _core.Handle | None = None

    def start(self, do_replay: bool = False) -> None:
        """Start listening, until ``stop``. A replay first presents the existing rows as added, on this thread."""
        if self._running is not None:
            raise RuntimeError("the listener has already been started")
        with update_graph.shared_lock(None):
            self._running = _core.listen(self._tables, self._hear, self._fail, str(self.description))
            try:
                if do_replay:
                    self._deliver([True] * len(self._tables), True)
            except BaseException as error:
                self.stop()
                if not isinstance(error, Exception):
                    raise
                raise DHError(error, "the listener failed on the existing rows") from error
        liveness_scope._manage(self)

    def stop(self) -> None:
        """Stop listening. No call begins after this, and ``start`` may be called again."""
        self._running = None

    @abstractmethod
    def _argument(self, updates: list[TableUpdate | None]) -> object: ...

    def _deliver(self, changed: Sequence[bool], is_replay: bool) -> None:
        updates = [TableUpdate(t, is_replay) if fired else None for t, fired in zip(self._tables, changed, strict=True)]
        try:
            self._on_update(self._argument(updates), is_replay)
        finally:
            for update in filter(None, updates):
                update._expired = True

    def _hear(self, *changed: bool) -> None:
        try:
            if self._running is not None:
                self._deliver(changed, False)
        except BaseException as error:
            self._fail(error)

    def _fail(self, error: BaseException) -> None:
        self.stop()
        report(f"the listener {self.description}", error, self._on_error)


class TableListenerHandle(_Handle):
    """Starts and stops a listener to one table."""

    def __init__(
        self,
        t: Table,
        listener: Callable[[TableUpdate, bool], None] | TableListener,
        description: str | None = None,
        dependencies: _Dependencies = None,
        on_error: _OnError = None,
    ) -> None:
        super().__init__([t], listener, description, dependencies, on_error)

    def _argument(self, updates: list[TableUpdate | None]) -> object:
        return updates[0]


class MergedListenerHandle(_Handle):
    """Starts and stops a listener to several tables."""

    def __init__(
        self,
        tables: Sequence[Table],
        listener: Callable[[dict[Table, TableUpdate | None], bool], None] | MergedListener,
        description: str | None = None,
        dependencies: _Dependencies = None,
        on_error: _OnError = None,
    ) -> None:
        super().__init__(tables, listener, description, dependencies, on_error)

    def _argument(self, updates: list[TableUpdate | None]) -> object:
        return dict(zip(self._tables, updates, strict=True))


def listen(
    t: Table,
    listener: Callable[[TableUpdate, bool], None] | TableListener,
    description: str | None = None,
    do_replay: bool = False,
    dependencies: _Dependencies = None,
    on_error: _OnError = None,
) -> TableListenerHandle:
    """Call ``listener(update, is_replay)`` in each cycle that changes the table, until the handle is stopped.

    >>> from deephaven_go import dtypes, input_table, new_table
    >>> sizes = input_table({"Size": dtypes.long})
    >>> handle = listen(sizes, lambda update, is_replay: print(update.added()))
    >>> sizes.add(new_table({"Size": [10, 20]}))
    {'Size': array([10, 20])}
    >>> handle.stop()
    """
    handle = TableListenerHandle(t, listener, description, dependencies, on_error)
    handle.start(do_replay)
    return handle


def merged_listen(
    tables: Sequence[Table],
    listener: Callable[[dict[Table, TableUpdate | None], bool], None] | MergedListener,
    do_replay: bool = False,
    description: str | None = None,
    dependencies: _Dependencies = None,
    on_error: _OnError = None,
) -> MergedListenerHandle:
    """Call ``listener(updates, is_replay)`` once in each cycle that changes any of the tables."""
    handle = MergedListenerHandle(tables, listener, description, dependencies, on_error)
    handle.start(do_replay)
    return handle


def _check_arguments(role: str, function: Callable[..., object], *arguments: str) -> None:
    import inspect

    try:
        inspect.signature(function).bind(*arguments)
    except TypeError:
        raise ValueError(f"{role} must be callable with ({', '.join(arguments)})") from None
    except ValueError:
        pass  # some built-in functions do not state their arguments
