"""Remembers what was worked out about a function, since that takes longer than calling it for 100,000 rows."""

import sys
import types
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")
_MOST_ENTRIES = 256


def is_at_top_level(function: object) -> bool:
    """Whether keeping the function keeps nothing that its module does not: no closure, default or instance."""
    return (
        type(function) is types.FunctionType
        and function.__closure__ is None
        and function.__globals__ is getattr(sys.modules.get(function.__module__), "__dict__", None)
        and function.__globals__.get(function.__name__) is function
        and all(type(value) in (type(None), bool, int, float, str) for value in _defaults(function))
    )


def _defaults(function: types.FunctionType) -> tuple[object, ...]:
    return (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())


def unedited(function: types.FunctionType) -> Callable[[], bool]:
    """Return a test of whether the function still has its code and defaults, which autoreload replaces."""
    code, defaults, keyword_defaults = function.__code__, function.__defaults__, function.__kwdefaults__
    return lambda: (
        function.__code__ is code and function.__defaults__ is defaults and function.__kwdefaults__ is keyword_defaults
    )


class Cache(Generic[T]):
    """Answers, each with a test of whether it is still right."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, tuple[T, Callable[[], bool]]] = {}

    def get(self, key: Hashable) -> T | None:
        entry = self._entries.get(key)
        return entry[0] if entry and entry[1]() else None

    def put(self, key: Hashable, answer: T, still_right: Callable[[], bool]) -> None:
        if len(self._entries) >= _MOST_ENTRIES:
            self._entries.clear()
        self._entries[key] = answer, still_right
