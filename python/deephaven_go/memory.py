"""Seeing, limiting and returning memory."""

import gc
from typing import NamedTuple

from deephaven_go import _core
from deephaven_go.dherror import DHError


class MemoryStats(NamedTuple):
    """Where the memory is. All but `python_objects`, `handles` and `goroutines` are bytes."""

    engine: int
    """The columns and the state of all tables."""
    engine_idle: int
    """Freed buffers that wait about a second for reuse."""
    go_heap: int
    """Small buffers, array cells and the engine's own structures, garbage included."""
    python_objects: int
    """How many Python objects are held by columns and formulas."""
    python_bytes: int
    """Their size by `sys.getsizeof`, with up to 31 parts of each that nothing else refers to."""
    resident: int
    """The physical memory of the whole process, or 0 where the system does not tell."""
    limit: int
    """See `set_memory_limit`."""
    handles: int
    """How many tables and other objects of the engine are held by Python."""
    goroutines: int
    """How many goroutines exist."""


def memory_stats() -> MemoryStats:
    """Return the current use of memory.

    >>> memory_stats().engine <= memory_stats().limit
    True
    """
    return MemoryStats(*_core.memory_stats())


def garbage_collect() -> None:
    """Collect garbage in Python and in the engine, and return free memory to the system."""
    while True:  # an object that the engine gives up may own a table that holds further objects
        held = memory_stats().python_objects
        gc.collect()
        _core.garbage_collect()
        if memory_stats().python_objects >= held:
            return


def set_memory_limit(limit: int | None) -> None:
    """Make an operation raise MemoryError if tables would then hold more bytes than this.

    None restores the default, which is four fifths of the machine's or the cgroup's memory.
    """
    if limit is not None and limit <= 0:
        raise DHError(message=f"a memory limit must be above zero, not {limit}")
    _core.set_memory_limit(limit or 0)
