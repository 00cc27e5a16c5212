"""Times of Python, numpy and pandas as the engine's numbers. None and NaT give None.

A value that is not numpy's or pandas' imports neither.
"""

from __future__ import annotations

import datetime
import sys
from typing import Any

from deephaven_go import _core
from deephaven_go._value import Duration, Instant, LocalDate, LocalTime, ZonedDateTime
from deephaven_go.dherror import DHError

DAY = 86_400 * 10**9
EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)

_UNIT_NANOS = {"W": 7 * DAY, "D": DAY, "h": DAY // 24, "m": 60 * 10**9, "s": 10**9, "ms": 10**6, "us": 1000, "ns": 1}
_UNIT_NANOS |= {"Y": 3_652_425 * DAY // 10_000, "M": 3_652_425 * DAY // 120_000}
_UNITS_PER_NANO = {"ps": 10**3, "fs": 10**6, "as": 10**9}


def is_a(value: object, module: str, name: str) -> bool:
    """Test for a class of a module that need not be imported."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_missing(value: Any) -> bool:
    if is_a(value, "numpy", "datetime64") or is_a(value, "numpy", "timedelta64"):
        return bool(value != value)
    return value is None or value is getattr(sys.modules.get("pandas"), "NaT", None)


def wrong_type(value: object, wanted: str) -> DHError:
    error = DHError(message=f"expected {wanted}, not {type(value).__name__}")
    error.__cause__ = TypeError(str(error))
    return error


def numpy_amount(value: Any) -> tuple[int, str]:
    """Return the count and the unit of a datetime64 or a timedelta64."""
    unit, step = sys.modules["numpy"].datetime_data(value.dtype)
    return int(value.astype("int64")) * step, unit


def _numpy_nanos(value: Any) -> int:
    count, unit = numpy_amount(value)
    if unit in _UNITS_PER_NANO:
        return count // _UNITS_PER_NANO[unit]
    if unit in ("Y", "M") and value.dtype.kind == "M":
        return _numpy_nanos(value.astype("datetime64[D]"))
    return count * _UNIT_NANOS.get(unit, 1)


def _timedelta_nanos(value: datetime.timedelta) -> int:
    nanos: int = getattr(value, "nanoseconds", 0)
    return value.days * DAY + value.seconds * 10**9 + value.microseconds * 1000 + nanos


def _is_integer(value: object) -> bool:
    return hasattr(value, "__index__") and not isinstance(value, bool)


def _in_range(nanos: int, value: object) -> int:
    if not -(2**63) < nanos < 2**63:
        raise DHError(message=f"{value} does not fit in 64 bits of nanoseconds (292 years each way)")
    return nanos


def instant_nanos(value: Any) -> int | None:
    """Return nanoseconds since 1970. A datetime without a zone is local time; numpy's and pandas' are UTC."""
    if is_missing(value):
        return None
    if isinstance(value, str):
        return int(_core.evaluate("epochNanos(parseInstant(a0))", str(value)))
    if isinstance(value, Instant | ZonedDateTime):
        return int(_core.evaluate("epochNanos(a0)", value))
    if is_a(value, "pandas", "Timestamp"):
        return _in_range(_numpy_nanos(value.to_datetime64()), value)
    if is_a(value, "numpy", "datetime64"):
        return _in_range(_numpy_nanos(value), value)
    if isinstance(value, datetime.datetime):
        whole = _timedelta_nanos((value if value.tzinfo else value.astimezone()) - EPOCH)
        return _in_range(whole + getattr(value, "nanosecond", 0), value)
    if _is_integer(value):
        return None if value == -(2**63) else _in_range(int(value), value)
    raise wrong_type(value, "an instant: a string, a datetime or a count of nanoseconds")


def duration_nanos(value: Any) -> int | None:
    """Return the nanoseconds of a duration."""
    if is_missing(value):
        return None
    if isinstance(value, str):
        return int(_core.evaluate("parseDuration(a0).toNanos()", str(value)))
    if isinstance(value, Duration):
        return int(value.toNanos())
    if is_a(value, "numpy", "timedelta64"):
        return _in_range(_numpy_nanos(value), value)
    if isinstance(value, datetime.timedelta):
        return _in_range(_timedelta_nanos(value), value)
    if _is_integer(value):
        return None if value == -(2**63) else _in_range(int(value), value)
    raise wrong_type(value, "a duration: a string such as 'PT1s', a timedelta or a count of nanoseconds")


def local_time_nanos(value: Any) -> int | None:
    """Return the nanoseconds since midnight on a wall clock."""
    if is_missing(value):
        return None
    if isinstance(value, str):
        return int(_core.evaluate("nanosOfDay(parseLocalTime(a0))", str(value)))
    if isinstance(value, LocalTime):
        return int(_core.evaluate("nanosOfDay(a0)", value))
    if is_a(value, "numpy", "datetime64"):
        return _numpy_nanos(value) % DAY
    if isinstance(value, datetime.time | datetime.datetime):
        nanos: int = getattr(value, "nanosecond", 0)
        return (value.hour * 3600 + value.minute * 60 + value.second) * 10**9 + value.microsecond * 1000 + nanos
    if not _is_integer(value):
        raise wrong_type(value, "a time of day: a string, a time or a count of nanoseconds")
    if not 0 <= value < DAY:
        raise DHError(message=f"{value} nanoseconds is not a time of day")
    return int(value)


def epoch_days(value: Any) -> int | None:
    """Return the days from 1970 to a date."""
    if is_missing(value):
        return None
    if isinstance(value, str):
        return int(_core.evaluate("epochDays(parseLocalDate(a0))", str(value)))
    if isinstance(value, LocalDate):
        return int(_core.evaluate("epochDays(a0)", value))
    if is_a(value, "numpy", "datetime64"):
        return _numpy_nanos(value) // DAY
    if isinstance(value, datetime.date):
        return value.toordinal() - EPOCH.toordinal()
    raise wrong_type(value, "a date: a string or a date")
