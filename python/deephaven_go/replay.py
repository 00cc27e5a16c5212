"""Playing historical tables back as live ones."""

from typing import Any

from deephaven_go import _core
from deephaven_go._base import encode
from deephaven_go._time import instant_nanos
from deephaven_go.dherror import DHError
from deephaven_go.table import Table
from deephaven_go.time import to_j_instant


class TableReplayer:
    """A clock that runs from one time to another, `speed` times as fast as the real one.

    >>> from deephaven_go import empty_table
    >>> history = empty_table(100).update("Time = '2024-01-02T00:00:00Z' + ii * MINUTE")
    >>> replayer = TableReplayer("2024-01-02T00:00:00Z", "2024-01-02T01:00:00Z", speed=1e6)
    >>> live = replayer.add_table(history, "Time")
    >>> replayer.start()
    >>> replayer.wait()
    >>> print(live.size, replayer.now)
    61 2024-01-02T01:00:00Z
    """

    def __init__(self, start_time: object, end_time: object, speed: float = 1.0) -> None:
        start, end = instant_nanos(start_time), instant_nanos(end_time)
        if start is None or end is None:
            raise DHError(message="a replay needs a start time and an end time")
        self.start_time, self.end_time = start_time, end_time
        self._handle = _core.new_replayer(encode({"start": start, "end": end, "speed": speed}))

    def add_table(self, table: Table, col: str) -> Table:
        """Return a live table that gains each row when the clock reaches its time. The times must not fall."""
        return _core.replay(self._handle, table, col)

    def start(self) -> None:
        """Set the clock going."""
        _core.start_replay(self._handle)

    def wait(self) -> None:
        """Wait until the clock has reached its end or was shut down, and all tables have the rows up to then."""
        _core.await_replay(self._handle)

    def shutdown(self) -> None:
        """Stop the clock for good. The tables keep the rows that they have."""
        _core.stop_replay(self._handle)

    @property
    def now(self) -> Any:
        """The Instant that the clock shows."""
        return to_j_instant(_core.replay_clock(self._handle))
