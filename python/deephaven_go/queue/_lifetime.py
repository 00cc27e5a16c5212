"""How a queue is waited for and closed, by its user or at the interpreter's exit."""

from __future__ import annotations

import atexit
import contextlib
import logging
import os
import threading
import time
import weakref
from collections.abc import Iterator

from deephaven_go import _core
from deephaven_go.dherror import DHError
from deephaven_go.queue._feed import Feed
from deephaven_go.queue._worker import Shared, current_worker

_SECONDS_AT_EXIT = 2.0
_POLL_SECONDS = 0.02


class Lifetime:
    """Outlives its VirtualQueue for as long as it has workers."""

    def __init__(self, shared: Shared) -> None:
        self.shared = shared
        self.closing = False
        self.feeds: list[Feed] = []
        self._puts: set[tuple[int, object]] = set()
        self._finished, self._adding = threading.Lock(), threading.Lock()
        _open.add(self)

    @contextlib.contextmanager
    def putting(self) -> Iterator[None]:
        """Refuse a put if the queue is closing, and else have ``close`` wait for it."""
        put = threading.get_ident(), object()
        try:
            self._puts.add(put)
            if self.closing:
                raise DHError(message="the queue is closed")
            yield
        finally:
            self._puts.discard(put)

    def add(self, feed: Feed) -> None:
        """Note a feed, and forget those that have ended."""
        with self._adding:
            self.feeds = [*(old for old in self.feeds if not old._has_ended()), feed]

    def _have_all_put(self, puts_too: bool) -> bool:
        # A signal handler may close the queue in the middle of its own thread's put.
        if puts_too and any(thread != threading.get_ident() for thread, _ in self._puts.copy()):
            time.sleep(_POLL_SECONDS / 10)
            return False
        return all(feed._has_put_all(_POLL_SECONDS) for feed in self.feeds)

    def backlog(self) -> int:
        return sum(stage[0] for stage in _core.queue_stages(self.shared.handle))

    def settle(self, nanos: int, puts_too: bool = False) -> str | None:
        """Wait until nothing more can be handled. Return what is held back, or None if the time runs out first."""
        deadline = time.monotonic_ns() + nanos
        if self.feeds:
            _core.flush()
        stuck_since = None
        while not self._have_all_put(puts_too):
            # A put waits for ever if a key that is held back has no room left.
            held = _core.queue_join(self.shared.handle, 0)
            progress = _core.queue_stages(self.shared.handle) if held else None
            if progress and progress == stuck_since and self._is_full():
                return held
            stuck_since = progress
            if nanos >= 0 and time.monotonic_ns() > deadline:
                return None
        return _core.queue_join(self.shared.handle, max(deadline - time.monotonic_ns(), 0) if nanos >= 0 else -1)

    def join(self, nanos: int) -> str | None:
        """``settle``, which raises once for each feed that has failed."""
        try:
            held = self.settle(nanos)
        except DHError:
            if self.shared.running or self.backlog():
                raise
            held = ""  # it was closed with nothing left
        for feed in self.feeds:
            if (error := feed._error) is not None:
                feed._error = None
                raise DHError(error, "a live table has stopped feeding the queue") from error
        return held

    def _is_full(self) -> bool:
        return _core.queue_blocked_puts(self.shared.handle) > 0

    def close(self, drain: bool) -> None:
        was_closing, self.closing = self.closing, True
        if not drain:
            self.stop()
        if not (current_worker(self.shared) or _core.holds_lock()):
            self._close()
        elif not was_closing:  # the handlers that it would wait for may be waiting for this thread
            threading.Thread(target=self._close, name="queue-close", daemon=True).start()

    def _close(self) -> None:
        if self.shared.running:
            self._drain()
        self.stop()
        self.finish()

    def _drain(self) -> None:
        if self.feeds:
            _core.flush()
        for feed in self.feeds:
            feed.stop()
        try:
            if self.shared.workers:
                self.settle(-1, puts_too=True)
            while not self._have_all_put(True) and not self._is_full():
                pass
        except DHError:
            if self.shared.running:  # else another thread closed it meanwhile
                self.stop()
                self.finish()
                raise

    def stop(self) -> None:
        self.closing, self.shared.running = True, False
        for feed in self.feeds:
            feed._abandon()
        _core.queue_stop(self.shared.handle)

    def finish(self, deadline: float | None = None) -> None:
        """Wait for the running handlers, and free what the queue holds."""
        for worker in self.shared.workers:
            worker.ended.wait(None if deadline is None else max(deadline - time.monotonic(), 0))
        if self._finished.acquire(blocking=False) and not self.shared.durable and (lost := self.backlog()):
            logging.getLogger("deephaven_go").warning("a queue in memory closed with %d events unhandled", lost)
        if all(worker.ended.is_set() for worker in self.shared.workers):
            _core.queue_close(self.shared.handle)
            _open.discard(self)


_open: weakref.WeakSet[Lifetime] = weakref.WeakSet()


@atexit.register
def _close_all() -> None:
    queues, deadline = list(_open), time.monotonic() + _SECONDS_AT_EXIT
    for queue in queues:
        queue.stop()
    for queue in queues:
        queue.finish(deadline)


os.register_at_fork(after_in_child=_open.clear)
