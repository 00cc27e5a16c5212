"""The conversions that the extension's C loops leave to Python. Types go by their names in formulas."""

import datetime as dt
import importlib
import sys
from collections.abc import Callable, Iterable, KeysView, ValuesView
from decimal import Decimal
from enum import Enum
from typing import Any

from deephaven_go import _time
from deephaven_go._value import Value

_EPOCH_DAY = _time.EPOCH.toordinal()
_CONVERTERS = {"Period": "to_j_period", "ZonedDateTime": "to_j_zdt", "ZoneId": "to_j_time_zone"}
_MICROSECOND = dt.timedelta(microseconds=1)
_COLLECTIONS = (list, tuple, set, frozenset, range, KeysView, ValuesView)
_NUMBERS = ("byte", "short", "int", "long", "float", "double")
_BY_CLASS: tuple[tuple[type, str], ...] = (
    (Enum, "PyObject"),
    (bool, "boolean"),
    (float, "double"),
    (str, "String"),
    (dt.datetime, "Instant"),
    (dt.date, "LocalDate"),
    (dt.timedelta, "Duration"),
)


# These three remember the digits that the module datetime has no room for, under the names that pandas gives them.
class _FineDatetime(dt.datetime):
    nanosecond = 0


class _FineTime(dt.time):
    nanosecond = 0


class _FineTimedelta(dt.timedelta):
    nanoseconds = 0


def instant(nanos: int) -> dt.datetime:
    """Return an instant as a datetime in UTC."""
    value = _time.EPOCH + nanos // 1000 * _MICROSECOND
    if nanos % 1000 == 0:
        return value
    fine = _FineDatetime.combine(value, value.timetz())
    vars(fine)["nanosecond"] = nanos % 1000
    return fine


def _duration(nanos: int) -> dt.timedelta:
    if nanos % 1000 == 0:
        return nanos // 1000 * _MICROSECOND
    value = _FineTimedelta(microseconds=nanos // 1000)
    value.nanoseconds = nanos % 1000
    return value


def _local_time(nanos: int) -> dt.time:
    clock = instant(nanos).time()
    if nanos % 1000 == 0:
        return clock
    value = _FineTime(clock.hour, clock.minute, clock.second, clock.microsecond)
    value.nanosecond = nanos % 1000
    return value


_TIMES: dict[str, Callable[[int], object]] = {
    "Instant": instant,
    "Duration": _duration,
    "LocalTime": _local_time,
    "LocalDate": lambda days: dt.date.fromordinal(_EPOCH_DAY + days),
}


def times_from_numbers(numbers: list[int | None], type_name: str) -> list[object]:
    convert = _TIMES[type_name]
    return [None if number is None else convert(number) for number in numbers]


_NUMBERS_OF_TIMES = {
    "Instant": _time.instant_nanos,
    "Duration": _time.duration_nanos,
    "LocalTime": _time.local_time_nanos,
    "LocalDate": _time.epoch_days,
}


def _is_missing(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    return value is None or (pandas is not None and (value is pandas.NA or value is pandas.NaT))


def _unwrapped(value: Any) -> Any:
    """Functions such as np.where give an array without dimensions for scalars."""
    return value[()] if _time.is_a(value, "numpy", "ndarray") and value.ndim == 0 and value.dtype.kind != "O" else value


def _plain_number(value: Any, type_name: str) -> object:
    value = _unwrapped(value)
    if _is_missing(value):
        return None
    if type_name in _NUMBERS_OF_TIMES:
        return _NUMBERS_OF_TIMES[type_name](value)
    if type_name == "char" and isinstance(value, str) and len(value) == 1:
        return ord(value)
    return bool(value) if _time.is_a(value, "numpy", "bool_") else value


def plain_numbers(items: list[object], type_name: str) -> list[object]:
    """Return the numbers that stand for the items in that type. Items that have none stay as they are."""
    return [_plain_number(item, type_name) for item in items]


def engine_form(value: Any, type_name: str) -> object:
    """Return a big number as its digits in hex and its scale, and a time as a Value. Anything else gives None."""
    if type_name in ("BigInteger", "BigDecimal") and isinstance(value, int):
        return hex(value), 0
    if type_name == "BigDecimal" and isinstance(value, Decimal) and value.is_finite():
        sign, digits, exponent = value.as_tuple()
        return hex(int(Decimal((sign, digits, 0)))), -int(exponent)
    if type_name in _CONVERTERS:
        return getattr(importlib.import_module("deephaven_go.time"), _CONVERTERS[type_name])(value)
    return value if isinstance(value, Value) else None


def type_of(value: Any, collections: bool) -> str:
    """Return the type that holds a value. Collections count as arrays only if asked."""
    if _time.is_a(scalar := _unwrapped(value), "numpy", "number") or _time.is_a(scalar, "numpy", "bool_"):
        value = scalar
    for class_, type_name in _BY_CLASS:
        if isinstance(value, class_):
            return type_name
    if isinstance(value, int):
        return "long" if -(2**63) <= value < 2**63 else "PyObject"
    if isinstance(value, dt.time):
        return "PyObject" if value.tzinfo else "LocalTime"
    if isinstance(value, Decimal):
        return "BigDecimal" if value.is_finite() else "PyObject"
    if isinstance(value, Value):
        name = type(value).__name__
        return name if name in _TIMES or name in _CONVERTERS else "PyObject"
    if _time.is_a(value, "numpy", "generic") or (
        collections and _time.is_a(value, "numpy", "ndarray") and value.ndim == 1
    ):
        from deephaven_go._functions import arrays

        if (element := arrays.type_of_dtype(value.dtype)) is not None:
            return element + "[]" if value.ndim else element
        if value.ndim == 0:
            return type_of(int(value), False) if value.dtype.kind == "u" else "PyObject"
        value = value.tolist()
    if collections and isinstance(value, dt.tzinfo):
        return "ZoneId"
    if collections and isinstance(value, _COLLECTIONS):
        return common_type(value, False) + "[]"
    return "PyObject"


def common_type(items: Iterable[Any], collections: bool) -> str:
    """Return the type that holds all the items exactly."""
    found: set[str] = set()
    for item in items:
        if not _is_missing(item):
            found.add(type_name := type_of(item, collections))
            if type_name == "PyObject":
                return type_name
    if len(found) < 2:
        return found.pop() if found else "Object"
    if found.issubset(_NUMBERS[:4]):
        return max(found, key=_NUMBERS.index)
    if found.issubset(_NUMBERS) and all(
        _is_missing(item) or type_of(item, False) != "long" or abs(item) <= 2**53 for item in items
    ):
        return "double"
    return "PyObject"


def pack(array: Any, type_name: str) -> tuple[str | None, object]:
    """Return an array's element type with the bytes of its values, or else None with a new list of them."""
    if isinstance(array, bytes | bytearray) and type_name in ("byte", ""):
        return "byte", array
    if isinstance(array, str | dict) or not isinstance(array, Iterable):
        raise TypeError(f"expected an array or a sequence, not {type(array).__name__}")
    if hasattr(array, "__array__"):
        from deephaven_go._functions import arrays

        return arrays.pack(array, type_name)
    return None, list(array)
