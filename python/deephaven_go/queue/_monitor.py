"""A queue's live tables."""

from __future__ import annotations

import reprlib
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from deephaven_go import _core, dtypes
from deephaven_go._definition import TableDefinition, TableDefinitionLike
from deephaven_go.column import InputColumn
from deephaven_go.dherror import DHError, report
from deephaven_go.queue._codec import key_of
from deephaven_go.queue._rows import Arrays, rows_of, values_of
from deephaven_go.table import Table
from deephaven_go.table_factory import function_generated_table, new_table

_REFRESH_MS = 200
_MOST_ROWS = 10_000
_MOST_FAILURES = 100_000

_WHERE = {"Stage": dtypes.int32, "Key": dtypes.string}
_FAILURE = _WHERE | {"Event": dtypes.string, "Attempts": dtypes.int32, "Error": dtypes.string}
_BACKLOG = _WHERE | {"Events": dtypes.long, "Status": dtypes.string, "Priority": dtypes.int32}
_BACKLOG |= {"Attempts": dtypes.int32, "Lag": dtypes.double, "Error": dtypes.string}
_LAG = {"Stage": dtypes.int32, "Events": dtypes.long, "Handled": dtypes.long, "BreakerOpen": dtypes.bool_}
_LAG |= {"Lag": dtypes.double}

_brief = reprlib.Repr()
_brief.maxdict = _brief.maxlist = _brief.maxtuple = 20
_brief.maxstring = _brief.maxother = 200


class DeadLetter(NamedTuple):
    """An event that was set aside."""

    stage: int
    key: Any
    event: Any
    attempts: int
    error: str


class Records:
    """The tables that workers write to. They never wait for the update graph, since a listener may wait for them."""

    def __init__(self, results: TableDefinitionLike | None) -> None:
        self._declared = None if results is None else {n: c.data_type for n, c in TableDefinition(results).items()}
        if self._declared is not None and "Key" in self._declared:
            raise DHError(message="the results have a column Key already; give yours another name")
        self.results, self._results = _writer({"Key": dtypes.string} | (self._declared or {"Result": dtypes.PyObject}))
        self.failures, self._failures = _writer(
            {"Time": dtypes.Instant, **_FAILURE, "Outcome": dtypes.string}, _MOST_FAILURES
        )
        # The exception that last parked a key.
        self.cause: BaseException | None = None

    def add_results(self, key: object, results: list[Any]) -> None:
        """Write all the results, or raise and write none."""
        if len(results) == 1:
            _core.write_row(self._results, (_text(key), *self._row(results[0])), True)
        elif results:
            self._write(key, len(results), zip(*map(self._row, results), strict=True))

    def add_columns(self, key: object, arrays: Arrays) -> None:
        """``add_results`` for the rows of some arrays."""
        names, count = self._declared, len(next(iter(arrays.values())))
        if not names or not arrays.keys() <= names.keys():
            self.add_results(key, rows_of(arrays))
        else:
            self._write(key, count, (values_of(arrays[name]) if name in arrays else [None] * count for name in names))

    def _write(self, key: object, count: int, columns: Iterable[Sequence[Any]]) -> None:
        _core.write_columns(self._results, count, [[_text(key)] * count, *columns])

    def _row(self, result: Any) -> tuple[Any, ...]:
        names = self._declared
        if not names:
            return (result,)
        if isinstance(result, (dict, Mapping)) and result.keys() <= names.keys():
            return tuple(map(result.get, names))
        if isinstance(result, tuple) and len(result) == len(names):
            return result
        if len(names) == 1 and not isinstance(result, Mapping):
            return (result,)
        raise DHError(message=f"a result is a dict or a tuple of {', '.join(names)}, not {_brief.repr(result)}")

    def add_failure(
        self,
        stage: int,
        key: object,
        event: object,
        attempts: int,
        outcome: str,
        text: str,
        error: BaseException | None,
    ) -> None:
        row = (time.time_ns(), stage, _text(key), _text(_brief.repr(event)), attempts, text, outcome)
        _core.write_row(self._failures, row, True)
        if outcome == "parked":
            self.cause = error
            report(f"the queue's key {key!r} is parked: its handler", error or DHError(message=text))


def _text(value: object) -> str:
    text = str(value)
    return text if text.isascii() else text.encode(errors="replace").decode()


def _writer(columns: Mapping[str, dtypes.DType], capacity: int = 0) -> tuple[Table, _core.Handle]:
    return _core.new_writer(TableDefinition(columns)._empty_table(), capacity)


def _refreshed(columns: Mapping[str, dtypes.DType], read: Callable[[], Sequence[Sequence[Any]]]) -> Table:
    def generate() -> Table:
        rows = read()
        return new_table(
            [InputColumn(n, t, input_data=[row[i] for row in rows]) for i, (n, t) in enumerate(columns.items())]
        )

    return function_generated_table(generate, refresh_interval_ms=_REFRESH_MS)


def backlog(queue: _core.Handle) -> Table:
    def read() -> list[tuple[Any, ...]]:
        return [(stage, _text(key_of(name)), *rest) for stage, name, *rest in _core.queue_backlog(queue, _MOST_ROWS)]

    return _refreshed(_BACKLOG, read)


def lag(queue: _core.Handle) -> Table:
    def read() -> list[tuple[Any, ...]]:
        oldest = {key[0]: key[6] for key in _core.queue_backlog(queue, 1)}
        return [(stage, *status, oldest.get(stage, 0.0)) for stage, status in enumerate(_core.queue_stages(queue))]

    return _refreshed(_LAG, read)


def dead_letters(queue: _core.Handle, event: Callable[[Any, int], Any]) -> Table:
    def read() -> list[tuple[Any, ...]]:
        return [
            (stage, _text(key_of(name)), _text(_brief.repr(event(payload, row))), attempts, error)
            for stage, name, payload, row, attempts, error in _core.queue_dead_letters(queue, _MOST_ROWS)
        ]

    return _refreshed(_FAILURE, read)
