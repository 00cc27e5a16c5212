"""The queue that users hold."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Sequence
from typing import Any, Literal, Self

from deephaven_go import _core
from deephaven_go._base import encode, names
from deephaven_go._definition import TableDefinitionLike
from deephaven_go.dherror import DHError
from deephaven_go.queue import _monitor, _rows, _stored
from deephaven_go.queue._codec import key_of, name_of
from deephaven_go.queue._feed import Feed
from deephaven_go.queue._lifetime import Lifetime
from deephaven_go.queue._monitor import DeadLetter
from deephaven_go.queue._settings import CircuitBreaker, Retry, directory, nanos, positive
from deephaven_go.queue._worker import Handler, Shared, Worker, copy_state, current_worker
from deephaven_go.table import Table
from deephaven_go.table_listener import _check_arguments

_PRIORITIES = {"low": -1, "normal": 0, "high": 1}
_TURN_EVENTS, _TURN_ROWS = 256, 8192
_STORED_ROWS = 1 << 14  # encoded and logged at a time
_MOST_WORKERS = 1024


class VirtualQueue:
    """Handles events in order for each key and in parallel across keys; with a ``path``, on disk.

    ``capacity`` bounds the events that wait, and ``key_capacity`` those of one key (half of it by default).
    ``results`` names and types the columns of what the last stage returns. Without ``rollback``, a queue in memory does
    not copy states, so a handler that fails keeps its changes. ``allow_pickle`` lets a durable queue store any object,
    and lets whoever can write to its directory run code here.

    >>> def add(key, size, state):
    ...     state["volume"] = state.get("volume", 0) + size
    >>> with VirtualQueue() as trades:
    ...     trades.consume(add, workers=2)
    ...     trades.put("AAPL", 100)
    ...     trades.put("AAPL", 20)
    ...     trades.join()
    ...     trades.state("AAPL")
    {'volume': 120}
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        stages: int = 1,
        capacity: int = 1 << 21,
        key_capacity: int | None = None,
        retry: Retry | None = None,
        breaker: CircuitBreaker | None = None,
        results: TableDefinitionLike | None = None,
        rollback: bool = True,
        allow_pickle: bool = False,
        snapshot_bytes: int = 64 << 20,
    ) -> None:
        if not isinstance(retry, Retry | None) or not isinstance(breaker, CircuitBreaker | None):
            raise DHError(message="retry takes a Retry, and breaker a CircuitBreaker")
        records = _monitor.Records(results)
        settings = {
            "Path": directory(path),
            "Stages": positive("stages", stages, 8),
            "Capacity": positive("capacity", capacity),
            "KeyCapacity": 0 if key_capacity is None else positive("key_capacity", key_capacity),
            "Retry": (retry or Retry())._fields(),
            "Breaker": breaker._fields() if breaker else {},
            "SnapshotBytes": positive("snapshot_bytes", snapshot_bytes, 2**60),
            "AllowPickle": bool(allow_pickle),
        }
        self._handle, self._offer = _core.queue_open(encode(settings))
        states: list[Any] = [{} for _ in range(stages)]
        self._shared = Shared(self._handle, path is not None, bool(allow_pickle), bool(rollback), records, states)
        self._lifetime = Lifetime(self._shared)

    def put(self, key: Any, event: Any, timeout: float | None = None) -> None:
        """Add an event, waiting for room for up to ``timeout`` seconds. A durable queue returns when it is on disk.

        A put by one of the queue's own handlers never waits, and takes effect only if the handler succeeds.
        """
        if self._offer(key, event):
            return
        if worker := current_worker(self._shared):
            worker.send(True, name_of(key), event)
            return
        with self._lifetime.putting():
            if not _core.queue_put(self._handle, [name_of(key)], [self._shared.payload(event)], _limit(timeout)):
                raise TimeoutError("the queue or the key is full")

    def put_table(self, table: Table, by: str | Sequence[str], timeout: float | None = None) -> Feed | None:
        """Add each row as an event, keyed by a column or by a tuple of several. A live table goes on feeding."""
        columns = list(dict.fromkeys(names(by)))
        if not isinstance(table, Table) or not columns:
            raise DHError(message="put_table takes a Table, and the names of one or more key columns")
        table.definition._empty_table().sort(columns)  # refuses wrong columns now, and not on the feed's thread
        if not table.is_refreshing:
            with contextlib.nullcontext() if current_worker(self._shared) else self._lifetime.putting():
                self._put_rows(table, columns, _limit(timeout))
            return None
        with self._lifetime.putting():
            self._lifetime.add(feed := Feed(table, lambda rows: self._put_rows(rows, columns, -1)))
        return feed

    def _put_rows(self, table: Table, by: list[str], limit: int) -> None:
        shared, worker, deadline = self._shared, current_worker(self._shared), time.monotonic_ns() + limit
        for block in _rows.blocks(table, by, _STORED_ROWS if shared.durable else table.size or 1):
            left = max(deadline - time.monotonic_ns(), 0) if limit >= 0 else -1
            if worker:
                for name, row in zip(block.each_name(), _rows.rows_of(block.arrays), strict=True):
                    worker.send(True, name, row)
            elif not (
                _core.queue_put(
                    self._handle, block.each_name(), _stored.encode_rows(block.arrays, shared.allow_pickle), left
                )
                if shared.durable
                else _core.queue_put_rows(self._handle, block.names, block.counts.tobytes(), block, left)
            ):
                raise TimeoutError("the queue or a key is full; each key has got a first part of its rows")

    def emit(self, key: Any, event: Any) -> None:
        """In a handler, send an event to the next stage under any key. It takes effect only if the handler succeeds."""
        worker = current_worker(self._shared)
        if worker is None or worker.stage + 1 == len(self._shared.states):
            raise DHError(message="only a handler of this queue can emit, and only if another stage follows its own")
        worker.send(False, name_of(key), event)

    def consume(
        self,
        handler: Handler | Sequence[Handler],
        workers: int = 4,
        batch: bool | Sequence[bool] = False,
        batch_size: int | None = None,
    ) -> None:
        """Start threads that call ``handler(key, event, state)``; a pipeline takes a list of them, one for each stage.

        With ``batch``, a handler gets several events of its key as arrays. What it returns, unless None, goes to the
        next stage, or from the last to ``results``. ``batch_size`` is the most events that a key gets in one turn.
        """
        shared = self._shared
        handlers = list(handler) if isinstance(handler, Sequence) else [handler]
        batched = list(batch) if isinstance(batch, Sequence) else [bool(batch)] * len(handlers)
        if not len(handlers) == len(batched) == len(shared.states):
            raise DHError(message=f"the queue was made with stages={len(shared.states)}, and takes a handler for each")
        for each in handlers:
            _check_handler(each)
        count = positive("workers", workers, _MOST_WORKERS)
        size = None if batch_size is None else positive("batch_size", batch_size)
        _core.queue_consume(self._handle, [size or (_TURN_ROWS if b else _TURN_EVENTS) for b in batched])
        for _ in range(count):
            shared.workers.append(worker := Worker(shared, handlers, batched, self._lifetime))
            try:
                worker.start()
            except RuntimeError:
                shared.workers.pop()
                raise

    def state(self, key: Any, stage: int = -1) -> dict[Any, Any]:
        """Return a copy of a key's committed state, by default in the last stage. It is empty for an unknown key."""
        shared = self._shared
        if not isinstance(stage, int) or not -len(shared.states) <= stage < len(shared.states):
            raise DHError(message=f"the queue has no stage {stage!r}")
        if shared.durable:
            state = shared.load(_core.queue_state(self._handle, stage % len(shared.states), name_of(key)))
        else:
            state = (copy_state if shared.rollback else dict)(shared.states[stage].get(name_of(key), {}))
        return dict(state)

    def join(self, timeout: float | None = None) -> None:
        """Wait until all events are handled. Raise if parked or paused keys hold some back, or if a feed has failed."""
        shared, limit = self._shared, _limit(timeout)
        if current_worker(shared):
            raise DHError(message="a handler cannot join its own queue: it would wait for itself")
        if not shared.workers and shared.running and self._lifetime.backlog():
            raise DHError(message="nothing handles the queue's events: call consume before join")
        held = self._lifetime.join(limit)
        if held is None:
            raise TimeoutError("the queue still has events")
        if held:
            raise DHError(message=f"{held}; see backlog(), resume() and skip()") from shared.records.cause

    def close(self, drain: bool = True) -> None:
        """Handle the events that wait, unless ``drain`` is false, and stop. A durable queue keeps those that are left.

        In a handler or a listener, it refuses further puts and returns at once; the rest happens in the background.
        """
        self._offer = lambda key, event: False
        self._lifetime.close(drain)

    def pause(self, key: Any) -> None:
        """Handle no more events of a key, after its running turn, until ``resume``."""
        _core.queue_pause(self._handle, name_of(key), True)

    def resume(self, key: Any) -> None:
        """Let a paused key go on, or give a parked one all its attempts again."""
        _core.queue_pause(self._handle, name_of(key), False)

    def skip(self, key: Any) -> None:
        """Make a dead letter of the event that parked a key, and let the key go on."""
        if not _core.queue_skip(self._handle, name_of(key)):
            raise DHError(message=f"the key {key!r} is not parked")

    def set_priority(self, key: Any, priority: Literal["low", "normal", "high"]) -> None:
        """Serve a key before or after the others."""
        if not isinstance(priority, str) or priority not in _PRIORITIES:
            raise DHError(message=f"a priority is 'low', 'normal' or 'high', not {priority!r}")
        _core.queue_set_priority(self._handle, name_of(key), _PRIORITIES[priority])

    def results(self) -> Table:
        """Return the append-only table of what the last stage has returned."""
        _core.flush()
        return self._shared.records.results

    def failures(self) -> Table:
        """Return a live table of the latest failed attempts."""
        _core.flush()
        return self._shared.records.failures

    def backlog(self) -> Table:
        """Return a live table of the keys that have events, the longest waiting first."""
        return _monitor.backlog(self._handle)

    def lag(self) -> Table:
        """Return a live table with a row for each stage: its events, and the age of the oldest in seconds."""
        return _monitor.lag(self._handle)

    def dead_letters(self) -> Table:
        """Return a live table of the events that were set aside."""
        return _monitor.dead_letters(self._handle, self._shared.event)

    def take_dead_letters(self) -> list[DeadLetter]:
        """Remove the dead letters and return them, oldest first."""
        if self._shared.durable and not self._shared.running:
            raise DHError(message="the queue is closed; open it again to take its dead letters")
        event = self._shared.event
        letters = _core.queue_take_dead_letters(self._handle)
        return [DeadLetter(s, key_of(name), event(data, row), n, error) for s, name, data, row, n, error in letters]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self.close(drain=error is None)


def _limit(timeout: float | None) -> int:
    return -1 if timeout is None else nanos("timeout", timeout)


def _check_handler(handler: Any) -> None:
    import inspect

    if inspect.iscoroutinefunction(handler) or inspect.isgeneratorfunction(handler):
        raise DHError(message="a handler is a plain function: one with async or yield would never run")
    try:
        _check_arguments("a handler", handler, "key", "event", "state")
    except ValueError as error:
        raise DHError(message=str(error)) from None
