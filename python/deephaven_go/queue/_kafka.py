"""A virtual queue that several processes share through Kafka."""

from __future__ import annotations

import atexit
import json
import os
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, Self

from deephaven_go import _base, _core
from deephaven_go.dherror import DHError
from deephaven_go.queue._codec import decode, encode
from deephaven_go.queue._settings import nanos
from deephaven_go.queue._worker import TURN_SECONDS

Handler = Callable[[str, Any, dict[Any, Any]], Any]

_MOST_WORKERS = 1024
_to_json = json.JSONEncoder(separators=(",", ":")).encode
# A queue that consumes lives until it is closed.
_consuming: set[KafkaQueue] = set()
_worker = threading.local()


class KafkaQueue:
    """One member of a group that handles a topic's events: in order for each key, and each with effect once.

    Keys are strings, and events JSON. A dead member's keys move, with their states, after ``session_timeout``
    seconds. An event is tried ``attempts`` times, from ``backoff`` seconds apart; then its key is parked, or the event
    goes to ``dead_letter_topic``.
    """

    def __init__(
        self,
        kafka_config: Mapping[str, Any],
        topic: str,
        group: str,
        *,
        session_timeout: float = 10,
        attempts: int = 5,
        backoff: float = 0.01,
        dead_letter_topic: str | None = None,
    ) -> None:
        from deephaven_go.stream.kafka import _properties

        if min(session_timeout, attempts, backoff) <= 0:
            raise DHError(message="session_timeout, attempts and backoff must be above zero")
        names = {"topic": topic, "group": group, "dead_letter_topic": dead_letter_topic or ""}
        limits = {"session_timeout": int(session_timeout * 1e9), "attempts": attempts, "backoff": int(backoff * 1e9)}
        self._handle = _core.kafka_queue(_base.encode({"config": _properties(kafka_config), **names, **limits}))

    def put(self, key: str, event: Any) -> None:
        """Add an event, and return when the brokers have it."""
        self.put_many([(key, event)])

    def put_many(self, items: Iterable[tuple[str, Any]]) -> None:
        """Add (key, event) pairs, with one wait for all."""
        pairs = list(items)
        _core.kafka_queue_put(self._handle, [key for key, _ in pairs], [_json(event) for _, event in pairs])

    def consume(self, handler: Handler, workers: int | None = None, output_topic: str | None = None) -> None:
        """Join the group, and call ``handler(key, event, state)`` in the background for this member's keys.

        ``state`` is the key's own dict. What the handler returns, unless None, goes to ``output_topic`` under the
        same key, in the transaction that commits the state.
        """
        if not callable(handler):
            raise DHError(message="the handler must be a function of key, event and state")
        if workers is not None and not 1 <= workers <= _MOST_WORKERS:
            raise DHError(message=f"workers must be from 1 to {_MOST_WORKERS}, not {workers}")
        turn = partial(_run_turn, handler, bool(output_topic))
        _core.kafka_queue_consume(self._handle, turn, output_topic or "", workers or 0)
        _consuming.add(self)

    def state(self, key: str) -> dict[Any, Any]:
        """Return a copy of a key's committed state, whichever member has the key."""
        return _state_of(_core.kafka_queue_state(self._handle, key))

    @property
    def partitions(self) -> list[int]:
        """The partitions that this member has now."""
        return _core.kafka_queue_status(self._handle)[0]

    @property
    def parked(self) -> dict[str, str]:
        """This member's parked keys, each with its last error."""
        return dict(_core.kafka_queue_status(self._handle)[1])

    def resume(self, key: str) -> None:
        """Give a parked key of this member all its attempts again."""
        _core.kafka_queue_resume(self._handle, key)

    def join(self, timeout: float | None = None) -> None:
        """Wait until the group has committed all that the topic has now. Raise if a key of this member is parked."""
        _refuse_in_handler("join")
        if not _core.kafka_queue_join(self._handle, -1 if timeout is None else nanos("timeout", timeout)):
            raise TimeoutError("the group has not yet committed all events")

    def close(self) -> None:
        """Finish and commit the running handlers, and hand this member's keys to the others."""
        _refuse_in_handler("close")
        _consuming.discard(self)
        _core.kafka_queue_close(self._handle)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _json(value: Any) -> bytes:
    """Events and results are plain JSON, which other programs can write and read."""
    try:
        return _to_json(value).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise DHError(error, "an event or a result on Kafka must be JSON") from error


def _state_of(stored: bytes) -> dict[Any, Any]:
    return decode(stored) if stored else {}


def _run_turn(handler: Handler, keeps_results: bool, key: bytes, stored: bytes, events: list[bytes]) -> list[bytes]:
    """Return the state, a result for each event that was handled, and why the next one failed."""
    results, failure = [], b""
    _worker.handling = True
    try:
        name, state = key.decode(), _state_of(stored)
        end = time.monotonic() + TURN_SECONDS
        for event in events:
            result = handler(name, json.loads(event) if event else None, state)
            result = _json(result) if keeps_results and result is not None else b""
            stored = encode(state) if state else b""
            results.append(result)
            if time.monotonic() > end:  # the next turn checks that this member still has the key
                break
    except BaseException as error:
        failure = "".join(traceback.format_exception_only(error)).strip().encode(errors="replace")
    finally:
        _worker.handling = False
    return [stored, *results, failure]


def _refuse_in_handler(method: str) -> None:
    if getattr(_worker, "handling", False):
        raise DHError(message=f"a handler cannot call {method}, which would wait for it")


@atexit.register
def _close_all() -> None:
    for member in list(_consuming):
        _core.kafka_queue_leave(member._handle)


os.register_at_fork(after_in_child=_consuming.clear)
