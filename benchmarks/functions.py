"""The Python functions that workloads call."""

import importlib
import math
from typing import Any

import numpy as np

_DECAY = math.exp(-1 / 20)
_calls = [0]
_fresh = [0]


def fresh() -> int:
    """A number that no formula has held yet."""
    _fresh[0] += 1
    return _fresh[0]


def fee(x: float) -> float:
    if x > 50:
        return x * 0.01
    return x * 0.02 + 1


def tally(x: float) -> float:
    _calls[0] += 1
    return x + 1


def ema_step(average: float | None, x: float) -> float:
    return x if average is None else average * _DECAY + x * (1 - _DECAY)


def scope_for(words: set[str]) -> dict[str, Any]:
    """The globals of a workload whose code has these words."""
    scope = {"np": np, "fresh": fresh, "fee": fee, "tally": tally, "ema_step": ema_step}
    if "native_fee" in words:
        scope["native_fee"] = importlib.import_module("numba").vectorize(["float64(float64)"])(fee)
    return scope
