"""What agg.custom and updateby.custom do alike with a function that carries a state."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import Any

from deephaven_go.dherror import DHError

_NEVER_NONE = (int, float, "int", "float")


def check_step(step: Callable[..., Any], initial: object, *optional: object) -> None:
    """Refuse what is no function, and a step that cannot take its first state."""
    if not callable(step) or not all(function is None or callable(function) for function in optional):
        raise DHError(message="the step and the result of a custom operation must be functions")
    if initial is None and _first_hint(step) in _NEVER_NONE:
        raise DHError(message="this step cannot take None as its first state: pass `initial`, or hint `float | None`")


def _first_hint(function: Callable[..., Any]) -> object:
    code = getattr(function, "__code__", None)
    return function.__annotations__.get(code.co_varnames[0]) if code and code.co_argcount else None


def boxed(step: Callable[..., Any], initial: object, copying: bool = False) -> Callable[..., object]:
    """Return the step for an opaque state, which starts as None and then as each group's own copy of initial."""

    def next_state(state: object, *values: Any) -> object:
        if state is None:
            state = copy.deepcopy(initial)
        elif copying:
            state = copy.deepcopy(state)
        return step(state, *values)

    return next_state
