"""Runs handlers. The engine claims a key, and calls a turn with its next events."""

from __future__ import annotations

import copy
import datetime
import decimal
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from deephaven_go import _core
from deephaven_go._time import is_a
from deephaven_go.queue import _codec, _rows, _stored
from deephaven_go.queue._codec import Name
from deephaven_go.queue._monitor import Records

Handler: TypeAlias = Callable[[Any, Any, dict[Any, Any]], Any]

# How many events are done; whether the next is the one that failed; the error; the stored state; and for each event
# sent, whether it goes to the first stage, its key's name, its payload, and the rows if that is a block.
Outcome: TypeAlias = tuple[int, bool, str, bytes, Sequence[bool], Sequence[Name], Sequence[Any], Sequence[int]]

# A turn ends early after this long, so that slow handlers commit and let other keys have their turns.
TURN_SECONDS = 0.02

_UNCHANGING = (datetime.date, datetime.time, datetime.timedelta, decimal.Decimal)


def _copy_other(value: Any, memo: dict[int, Any]) -> Any:
    return value if is_a(value, "numpy", "number") or isinstance(value, _UNCHANGING) else copy.deepcopy(value, memo)


copy_state = _core.queue_copier(_copy_other)


@dataclass(slots=True)
class Shared:
    """What the workers of one queue have in common."""

    handle: _core.Handle
    durable: bool
    allow_pickle: bool
    rollback: bool
    records: Records
    # For each stage of a queue in memory, the committed states by the key's name.
    states: list[dict[Name, dict[Any, Any]]]
    running: bool = True
    workers: list[Worker] = field(default_factory=list)

    def payload(self, event: object) -> object:
        return _codec.encode(event, self.allow_pickle) if self.durable else event

    def event(self, payload: Any, row: int) -> Any:
        """Return one event as its handler would get it."""
        if self.durable:
            return _rows.as_events(_stored.decode_events([payload], self.allow_pickle))[0]
        return _rows.as_events(_rows.runs_of_blocks([payload], [row, row]))[0]

    def load(self, stored: bytes) -> Any:
        return _codec.decode(stored, self.allow_pickle) if stored else {}

    def store(self, state: dict[Any, Any]) -> bytes:
        return _codec.encode(state, self.allow_pickle) if state else b""


class Worker(threading.Thread):
    """A thread of the pool."""

    def __init__(self, shared: Shared, handlers: Sequence[Handler], batched: Sequence[bool], owner: object) -> None:
        super().__init__(name=f"queue-worker-{len(shared.workers)}", daemon=True)
        self.shared = shared
        self.stage = 0
        # Thread.join will not do: after Ctrl-C it takes a running thread for dead.
        self.ended = threading.Event()
        self._owner = owner  # kept alive, so that the exit finds the queue
        self._stages = list(zip(handlers, batched, strict=True))
        self._sent: list[tuple[bool, Name, object, int]] = []
        self._error: BaseException | None = None

    def run(self) -> None:
        turns = [self._turn_of(stage, *rest) for stage, rest in enumerate(self._stages)]
        try:
            _core.queue_work(self.shared.handle, turns, self._on_failure)
        finally:
            self._owner = None
            self.ended.set()

    def send(self, to_first_stage: bool, name: Name, event: object) -> None:
        """Add an event to the running transaction."""
        self._sent.append((to_first_stage, name, self.shared.payload(event), 0))

    def _send_rows(self, name: Name, arrays: _rows.Arrays) -> None:
        if self.shared.durable:
            self._sent.extend((False, name, row, 0) for row in _stored.encode_rows(arrays, self.shared.allow_pickle))
        elif (block := _rows.Block(arrays)).size:
            self._sent.append((False, name, block, block.size))

    def _turn_of(self, stage: int, handler: Handler, batched: bool) -> Callable[[Name, Any, bytes], Outcome | None]:
        shared, sent, states, durable = self.shared, self._sent, self.shared.states[stage], self.shared.durable
        save: Callable[[Any], Any] = shared.store if durable else copy_state if shared.rollback else lambda same: same
        clock, detach = time.monotonic, copy_state if durable else save

        def turn(name: Name, events: Any, extra: bytes) -> Outcome | None:
            """``extra`` is a durable queue's state; in memory it is the spans, if there are rows."""
            self.stage = stage
            saved: Any = extra if durable else states.get(name)
            done = kept = 0
            failure, stepping, cut_short = "", False, False
            try:
                key = _codec.decode(name) if type(name) is bytes else name
                state = shared.load(extra) if durable else save(saved) if saved else {}
                step = 1
                if extra or durable or batched:
                    step, events = self._prepare(events, extra, batched)
                stepping, exposed, end = not batched, False, clock() + TURN_SECONDS
                for event in events:
                    if cut_short := not shared.running or (done > 0 and clock() > end):
                        break
                    if exposed:  # what the last event passed on may be a part of the state, and must stay as it is
                        state = detach(state)
                    result = handler(key, event, state)
                    changed = save(state)
                    exposed = result is not None or len(sent) > kept
                    if result is not None:
                        self._pass_on(name, key, copy_state(state) if result is state else result, batched)
                    saved, done, kept = changed, done + step, len(sent)
            except BaseException as error:
                failure = self._note(error)
            if durable:
                return self._outcome(done, stepping, failure, saved, kept)
            if saved:
                states[name] = saved
            else:
                states.pop(name, None)
            if failure or sent or cut_short:
                return self._outcome(done, stepping, failure, b"", kept)
            return None

        return turn

    def _prepare(self, payloads: list[Any], extra: bytes, batched: bool) -> tuple[int, list[Any]]:
        """Return the arguments for the handler, and how many events each stands for."""
        count, parts = len(payloads), payloads
        if self.shared.durable:
            parts = _stored.decode_events(payloads, self.shared.allow_pickle)
        elif extra:
            spans = memoryview(extra).cast("i")
            if not batched:
                runs = zip(payloads, spans[::2], spans[1::2], strict=True)
                return 1, [event for p, first, last in runs for event in ([p] if first < 0 else p.rows(first, last))]
            if count == 1:
                first, stop = spans[0], spans[1] + 1
                return stop - first, [{name: array[first:stop] for name, array in payloads[0].arrays.items()}]
            count, parts = count + sum(spans[1::2]) - sum(spans[::2]), _rows.runs_of_blocks(payloads, spans)
        return (count, [_rows.as_batch(parts)]) if batched else (1, _rows.as_events(parts))

    def _pass_on(self, name: Name, key: object, result: object, batched: bool) -> None:
        results = _rows.returned_by_batch(result) if batched else [result]
        last = self.stage == len(self._stages) - 1
        if isinstance(results, _rows.Run):
            if last:
                self.shared.records.add_columns(key, results.arrays)
            else:
                self._send_rows(name, results.arrays)
        elif last:
            self.shared.records.add_results(key, results)
        else:
            for event in results:
                self.send(False, name, event)

    def _note(self, error: BaseException) -> str:
        self._error = error
        try:
            return f"{type(error).__name__}: {error}".encode(errors="replace").decode()
        except Exception:
            return type(error).__name__

    def _outcome(self, done: int, stepping: bool, failure: str, state: bytes, kept: int) -> Outcome:
        destinations, names, payloads, rows = zip(*self._sent[:kept], strict=True) if kept else ((), (), (), ())
        self._sent.clear()
        return done, stepping, failure, state, destinations, names, payloads, rows

    def _on_failure(self, stage: int, name: Name, payload: Any, row: int, attempts: int, text: str, then: str) -> None:
        error, self._error = self._error, None
        event = self.shared.event(payload, row)
        self.shared.records.add_failure(stage, _codec.key_of(name), event, attempts, then, text, error)


def current_worker(shared: Shared) -> Worker | None:
    """Return the calling thread if it is one of the queue's workers."""
    thread = threading.current_thread()
    return thread if isinstance(thread, Worker) and thread.shared is shared else None
