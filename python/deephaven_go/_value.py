"""Values of the formula language that Python has no exact type for."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from deephaven_go import _core
from deephaven_go.dherror import DHError


@functools.total_ordering
class Value:
    """An immutable value. It has the methods that it has in a formula, and a formula can name it as a variable."""

    __slots__ = ("_handle",)
    _handle: _core.Handle

    def __init__(self) -> None:
        raise DHError(message="this value comes from a function of deephaven_go.time or deephaven_go.calendar")

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if not name.isidentifier() or not _core.has_method(self._handle, name):
            raise AttributeError(f"{type(self).__name__} has no method {name!r}")

        def method(*args: object) -> Any:
            arguments = ", ".join(f"a{n + 1}" for n in range(len(args)))
            return _core.evaluate(f"a0.{name}({arguments})", self, *args)

        return method

    def __str__(self) -> str:
        return str(_core.evaluate("a0.toString()", self))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"

    def __hash__(self) -> int:
        return hash(str(self))

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and str(other) == str(self)

    def __lt__(self, other: Value) -> bool:
        return bool(_core.evaluate("a0 < a1", self, other))

    def __copy__(self) -> Value:
        return self

    def __deepcopy__(self, memo: object) -> Value:
        return self


class Instant(Value):
    """A moment, in nanoseconds."""


class ZonedDateTime(Value):
    """A moment in a time zone."""


class LocalDate(Value):
    """A date without a zone."""


class LocalTime(Value):
    """A time of day without a zone."""


class Duration(Value):
    """A length of time, in nanoseconds."""


class Period(Value):
    """A number of years, months and days."""


class ZoneId(Value):
    """A time zone."""


class BusinessCalendar(Value):
    """The business days and hours of a market."""


_CLASSES = {cls.__name__: cls for cls in Value.__subclasses__()}


def wrap(type_name: str, handle: _core.Handle) -> Value:
    """Return the value that owns the handle."""
    if type_name not in _CLASSES:
        _CLASSES[type_name] = type(type_name, (Value,), {})
    value = object.__new__(_CLASSES[type_name])
    value._handle = handle
    return value
