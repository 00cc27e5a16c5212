"""Ctrl-C for calls into a driver."""

from __future__ import annotations

import _thread
from collections.abc import Callable
from contextlib import suppress
from typing import Any

_POLL_SECONDS = 0.05


def interruptibly(call: Callable[[], Any], cancel: Callable[[], object] | None = None) -> Any:
    """Make a blocking call on another thread, since on the main one the driver swallows Ctrl-C.

    An interrupted call has ended, or will never begin, when this raises, so its cursor can be closed. Without `cancel`
    it is left to end alone. Only bare locks are used: an interrupt can leave a Future or a Thread half changed.
    """
    outcome: list[tuple[Any, BaseException | None]] = []
    claim, running = _thread.allocate_lock(), _thread.allocate_lock()
    running.acquire()

    def work() -> None:
        if claim.acquire(blocking=False):
            try:
                outcome.append((call(), None))
            except BaseException as error:
                outcome.append((None, error))
            running.release()

    try:
        _thread.start_new_thread(work, ())
        while not outcome:
            running.acquire(timeout=_POLL_SECONDS)  # a signal that another thread takes ends no wait
    finally:
        if not claim.acquire(blocking=False) and cancel:
            while not outcome:  # again and again, since the query may not have reached the server
                with suppress(Exception, KeyboardInterrupt):  # not every driver can cancel
                    cancel()
                with suppress(KeyboardInterrupt):
                    running.acquire(timeout=_POLL_SECONDS)
    result, failure = outcome.pop()
    if failure:
        raise failure
    return result
