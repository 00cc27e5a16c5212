"""What a queue does about failures."""

from __future__ import annotations

import math
import operator
import os
from dataclasses import dataclass
from typing import Any

from deephaven_go.dherror import DHError

_LONGEST_NANOS = 2**62


@dataclass(frozen=True)
class Retry:
    """How often a failing event is tried, with waits in seconds that double from ``backoff`` to ``max_backoff``.

    After the last attempt its key is parked, or with ``dead_letter`` the event is set aside and the key goes on.
    """

    attempts: int = 5
    backoff: float = 0.01
    max_backoff: float = 10.0
    dead_letter: bool = False

    def _fields(self) -> dict[str, object]:
        return {
            "Attempts": positive("attempts", self.attempts),
            "Backoff": max(1, nanos("backoff", self.backoff)),
            "MaxBackoff": max(1, nanos("max_backoff", self.max_backoff)),
            "DeadLetter": bool(self.dead_letter),
        }


@dataclass(frozen=True)
class CircuitBreaker:
    """Stops a stage when that many ``keys`` fail with no success between, and tries one after each ``cooldown``."""

    keys: int = 5
    cooldown: float = 1.0

    def _fields(self) -> dict[str, object]:
        return {"Keys": positive("keys", self.keys), "Cooldown": max(1, nanos("cooldown", self.cooldown))}


def positive(name: str, value: Any, most: int = 2**30) -> int:
    if not hasattr(value, "__index__") or not 1 <= value <= most:
        raise DHError(message=f"{name} must be a whole number from 1 to {most:,}, not {value!r}")
    return operator.index(value)


def directory(path: object) -> str:
    """Return where a queue is stored, or "" for memory."""
    if path is not None and not (isinstance(path, str | os.PathLike) and os.fspath(path)):
        raise DHError(message=f"path names a directory, or is None for a queue in memory: {path!r}")
    return "" if path is None else os.path.abspath(path)


def nanos(name: str, seconds: Any) -> int:
    if not hasattr(seconds, "__float__") or math.isnan(seconds) or seconds < 0:
        raise DHError(message=f"{name} must be a number of seconds, and not negative: {seconds!r}")
    return int(min(seconds * 1e9, _LONGEST_NANOS))
