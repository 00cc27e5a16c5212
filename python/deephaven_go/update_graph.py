"""The graph in which live tables tick. Every call takes the locks that it needs, so no script has to use these."""

from __future__ import annotations

import contextlib
import functools
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any, ParamSpec, TypeVar

from deephaven_go import _core, _time

_P = ParamSpec("_P")
_R = TypeVar("_R")

auto_locking = True


class UpdateGraph:
    """The one update graph of the process. A cycle starts as soon as a source has data."""

    @property
    def update_graph(self) -> UpdateGraph:
        """The graph itself, so that it can stand where a table does."""
        return self

    @property
    def cycles(self) -> int:
        """The number of cycles begun."""
        return _core.cycles()

    def set_min_interval(self, interval: object) -> None:
        """Set the least time between the starts of two cycles: a duration such as ``"PT0.1s"``, or 0 for none."""
        _core.set_min_interval(_time.duration_nanos(interval) or 0)

    @contextlib.contextmanager
    def manual(self) -> Iterator[UpdateGraph]:
        """Within the block, only ``step`` runs a cycle.

        >>> from deephaven_go import dtypes, input_table, new_table
        >>> prices = input_table({"Price": dtypes.double})
        >>> with get_update_graph().manual() as graph:
        ...     prices.add(new_table({"Price": [1.5]}))
        ...     before = prices.size
        ...     graph.step()
        ...     before, prices.size
        (0, 1)
        """
        was_manual = _core.set_manual(True)
        try:
            yield self
        finally:
            _core.set_manual(was_manual)

    def step(self) -> None:
        """Run one cycle on this thread, with all the data that has arrived."""
        _core.step()

    def flush(self) -> None:
        """Wait until all that was written before the call has reached every table and listener."""
        _core.flush()


_GRAPH = UpdateGraph()


def get_update_graph() -> UpdateGraph:
    """Return the update graph."""
    return _GRAPH


class _Hold(threading.local):
    lock: _core.Handle | None = None
    exclusive = False


_hold = _Hold()


@contextlib.contextmanager
def _locked(exclusive: bool) -> Iterator[None]:
    was_exclusive, outermost = _hold.exclusive, not _core.holds_lock()
    try:
        if outermost:
            _hold.lock = _core.lock(exclusive)
        _hold.exclusive |= exclusive
        yield
    finally:
        _hold.exclusive = was_exclusive
        if outermost:
            _unlock()


def _unlock() -> None:
    lock, _hold.lock = _hold.lock, None
    if lock is not None:
        _core.unlock(lock)


@contextlib.contextmanager
def _unlocked() -> Iterator[None]:
    """Let go of a lock that the script took, for the length of a wait."""
    if _hold.lock is None or _core.in_callback():
        yield
        return
    _unlock()
    try:
        yield
    finally:
        _hold.lock = _core.lock(_hold.exclusive)


def has_exclusive_lock(ug: object) -> bool:
    """Whether this thread is inside ``exclusive_lock``."""
    return _hold.exclusive


def has_shared_lock(ug: object) -> bool:
    """Whether this thread keeps cycles from advancing, without being inside ``exclusive_lock``."""
    return _core.holds_lock() and not _hold.exclusive


def exclusive_lock(ug: object) -> AbstractContextManager[None]:
    """Within the block no cycle advances, and no other thread reads a live table."""
    return _locked(True)


def shared_lock(ug: object) -> AbstractContextManager[None]:
    """Within the block no cycle advances, so all tables show the same moment."""
    return _locked(False)


def exclusive_locked(ug: object) -> Callable[[Callable[_P, _R]], Callable[_P, _R]]:
    """Decorate a function to run inside ``exclusive_lock``."""
    return _locked(True)


def shared_locked(ug: object) -> Callable[[Callable[_P, _R]], Callable[_P, _R]]:
    """Decorate a function to run inside ``shared_lock``."""
    return _locked(False)


def auto_locking_ctx(*args: Any, **kwargs: Any) -> AbstractContextManager[None]:
    """Return ``shared_lock`` if an argument is a live table, or a list with one."""
    values = [item for arg in (*args, *kwargs.values()) for item in (arg if isinstance(arg, list | tuple) else [arg])]
    live = any(getattr(value, "is_refreshing", False) for value in values)
    return _locked(False) if live and auto_locking else contextlib.nullcontext()


def auto_locking_op(f: Callable[_P, _R]) -> Callable[_P, _R]:
    """Decorate a function to run inside ``auto_locking_ctx`` of its arguments."""

    @functools.wraps(f)
    def locked(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        with auto_locking_ctx(*args, **kwargs):
            return f(*args, **kwargs)

    return locked
