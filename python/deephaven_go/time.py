"""The clock, time zones, and conversions between the engine's times and those of Python, numpy and pandas.

Every conversion gives None for None and for NaT.

>>> to_j_instant("2024-03-01T09:30 ET").plusSeconds(5)
Instant('2024-03-01T14:30:05Z')
>>> to_timedelta(to_j_duration("PT1m"))
datetime.timedelta(seconds=60)
"""

from __future__ import annotations

import datetime
import importlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypeVar, cast

from deephaven_go import _core, _time
from deephaven_go._value import Duration, Instant, LocalDate, LocalTime, Period, Value, ZonedDateTime, ZoneId
from deephaven_go.dherror import DHError

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

_T = TypeVar("_T")

TimeZone: TypeAlias = ZoneId
TimeZoneLike: TypeAlias = "ZoneId | str | datetime.tzinfo | datetime.datetime"
LocalDateLike: TypeAlias = "LocalDate | str | datetime.date | np.datetime64"
LocalTimeLike: TypeAlias = "LocalTime | int | str | datetime.time | datetime.datetime | np.datetime64"
InstantLike: TypeAlias = "Instant | int | str | datetime.datetime | np.datetime64"
ZonedDateTimeLike: TypeAlias = "ZonedDateTime | str | datetime.datetime | np.datetime64"
DurationLike: TypeAlias = "Duration | int | str | datetime.timedelta | np.timedelta64"
PeriodLike: TypeAlias = "Period | str | datetime.timedelta | np.timedelta64"


def dh_now(system: bool = False, resolution: Literal["ns", "ms"] = "ns") -> Instant:
    """Return the current time. The engine's clock is the system's, so `system` changes nothing."""
    if resolution not in ("ns", "ms"):
        raise DHError(message=f"the resolution is 'ns' or 'ms', not {resolution!r}")
    return cast(Instant, _core.evaluate("now()" if resolution == "ns" else "nowMillisResolution()"))


def dh_today(tz: TimeZoneLike | None = None) -> str:
    """Return today's date in a zone, by default the local one."""
    return str(_core.evaluate("today(a0)", to_j_time_zone(tz) or dh_time_zone()))


def dh_time_zone() -> ZoneId:
    """Return the local time zone."""
    return cast(ZoneId, _core.evaluate("timeZone()"))


def time_zone_alias_add(alias: str, tz: str) -> None:
    """Give a zone another name."""
    _core.evaluate("timeZoneAliasAdd(a0, a1)", alias, tz)


def time_zone_alias_rm(alias: str) -> bool:
    """Remove an alias, and return whether it existed."""
    return bool(_core.evaluate("timeZoneAliasRm(a0)", alias))


def _convert(convert: Callable[[Any], _T], value: object) -> _T:
    """Raise TypeError for a value of the wrong type, as Deephaven does here."""
    try:
        return convert(value)
    except DHError as error:
        if isinstance(error.__cause__, TypeError):
            raise error.__cause__ from None
        raise


def _zone_name(tz: object) -> str:
    if isinstance(tz, str):
        return str(tz)
    if not isinstance(tz, datetime.tzinfo):
        raise _time.wrong_type(tz, "a time zone: a string, a tzinfo or a datetime that has one")
    if name := getattr(tz, "key", None) or getattr(tz, "zone", None):  # zoneinfo, pytz
        return str(name)
    if (offset := tz.utcoffset(None)) is None:
        raise DHError(message=f"{tz!r} has neither a name nor a fixed offset; use zoneinfo.ZoneInfo")
    return str(datetime.timezone(offset))


def to_j_time_zone(tz: TimeZoneLike | None) -> ZoneId | None:
    """Return a zone. A datetime gives its own."""
    if _time.is_missing(tz) or isinstance(tz, ZoneId):
        return tz if isinstance(tz, ZoneId) else None
    name = _convert(_zone_name, tz.tzinfo if isinstance(tz, datetime.datetime) else tz)
    return cast(ZoneId, _core.evaluate("parseTimeZone(a0)", name))


def to_j_local_date(dt: LocalDateLike | None) -> LocalDate | None:
    """Return a date."""
    return cast(LocalDate | None, _core.evaluate("epochDaysToLocalDate(a0)", _convert(_time.epoch_days, dt)))


def to_j_local_time(dt: LocalTimeLike | None) -> LocalTime | None:
    """Return a time of day. An int counts nanoseconds since midnight."""
    return cast(LocalTime | None, _core.evaluate("nanosOfDayToLocalTime(a0)", _convert(_time.local_time_nanos, dt)))


def to_j_instant(dt: InstantLike | None) -> Instant | None:
    """Return an instant. An int counts nanoseconds since 1970, and a datetime without a zone is local time."""
    return cast(Instant | None, _core.evaluate("epochNanosToInstant(a0)", _convert(_time.instant_nanos, dt)))


def to_j_zdt(dt: ZonedDateTimeLike | None) -> ZonedDateTime | None:
    """Return a time with its zone, which is the local one if it has none."""
    if isinstance(dt, ZonedDateTime):
        return dt
    if isinstance(dt, str):
        return cast(ZonedDateTime, _core.evaluate("parseZonedDateTime(a0)", str(dt)))
    zone = to_j_time_zone(getattr(dt, "tzinfo", None)) or dh_time_zone()
    return cast(ZonedDateTime | None, _core.evaluate("toZonedDateTime((Instant)a0, a1)", to_j_instant(dt), zone))


def to_j_duration(dt: DurationLike | None) -> Duration | None:
    """Return a duration. An int counts nanoseconds."""
    return cast(Duration | None, _core.evaluate("Duration.ofNanos(a0)", _convert(_time.duration_nanos, dt)))


def to_j_period(dt: PeriodLike | None) -> Period | None:
    """Return a period. A timedelta must be a whole number of days."""
    if _time.is_missing(dt) or isinstance(dt, Period):
        return dt if isinstance(dt, Period) else None
    if _time.is_a(dt, "numpy", "timedelta64"):
        count, unit = _time.numpy_amount(dt)
        dt = f"P{count}{unit}" if unit in ("Y", "M") else dt
    if not isinstance(dt, str):
        days, rest = divmod(_convert(_time.duration_nanos, dt) or 0, _time.DAY)
        if rest or isinstance(dt, int):
            raise DHError(message=f"a period is a whole number of days, and {dt!r} is not")
        dt = f"P{days}D"
    return cast(Period, _core.evaluate("parsePeriod(a0)", str(dt)))


def _number(formula: str, dt: Value, *classes: type[Value]) -> int:
    if not isinstance(dt, classes):
        raise TypeError(f"expected {' or '.join(cls.__name__ for cls in classes)}, not {type(dt).__name__}")
    return int(_core.evaluate(formula, dt))


def _epoch_nanos(dt: Instant | ZonedDateTime) -> int:
    return _number("epochNanos(a0)", dt, Instant, ZonedDateTime)


def _length_nanos(dt: Duration | Period) -> int:
    if not isinstance(dt, Period):
        return _number("a0.toNanos()", dt, Duration, Period)
    if dt.getYears() or dt.getMonths():
        raise ValueError(f"{dt} has no fixed length")
    return int(dt.getDays()) * _time.DAY


def _library(name: str) -> Any:
    return importlib.import_module(name)


def to_date(dt: LocalDate | ZonedDateTime | None) -> datetime.date | None:
    """Return the date."""
    if dt is None:
        return None
    date = dt.toLocalDate() if isinstance(dt, ZonedDateTime) else dt
    return _time.EPOCH.date() + datetime.timedelta(_number("epochDays(a0)", date, LocalDate, ZonedDateTime))


def to_time(dt: LocalTime | ZonedDateTime | None) -> datetime.time | None:
    """Return the time of day, cut to microseconds."""
    if dt is None:
        return None
    time = dt.toLocalTime() if isinstance(dt, ZonedDateTime) else dt
    nanos = _number("nanosOfDay(a0)", time, LocalTime, ZonedDateTime)
    return (_time.EPOCH + datetime.timedelta(microseconds=nanos // 1000)).time()


def to_datetime(dt: Instant | ZonedDateTime | None) -> datetime.datetime | None:
    """Return local time without a zone, rounded to microseconds."""
    if dt is None:
        return None
    utc = _time.EPOCH + datetime.timedelta(microseconds=(_epoch_nanos(dt) + 500) // 1000)
    return utc.astimezone().replace(tzinfo=None)


def to_pd_timestamp(dt: Instant | ZonedDateTime | None) -> pd.Timestamp | None:
    """Return a pandas Timestamp in UTC, without a zone."""
    return None if dt is None else _library("pandas").Timestamp(_epoch_nanos(dt))


def to_np_datetime64(dt: Instant | ZonedDateTime | None) -> np.datetime64 | None:
    """Return a numpy datetime64 in nanoseconds."""
    return None if dt is None else _library("numpy").datetime64(_epoch_nanos(dt), "ns")


def to_timedelta(dt: Duration | Period | None) -> datetime.timedelta | None:
    """Return a timedelta, rounded down to microseconds. A period may have only days."""
    return None if dt is None else datetime.timedelta(microseconds=_length_nanos(dt) // 1000)


def to_pd_timedelta(dt: Duration | Period | None) -> pd.Timedelta | None:
    """Return a pandas Timedelta. A period may have only days."""
    return None if dt is None else _library("pandas").Timedelta(_length_nanos(dt))


def to_np_timedelta64(dt: Duration | Period | None) -> np.timedelta64 | None:
    """Return a numpy timedelta64. A period may have years, months or days, but only one of them."""
    if dt is None:
        return None
    if isinstance(dt, Period):
        amounts = [(n, unit) for n, unit in [(dt.getYears(), "Y"), (dt.getMonths(), "M"), (dt.getDays(), "D")] if n]
    else:
        amounts = [(_length_nanos(dt), "ns")]
    if len(amounts) > 1:
        raise ValueError(f"{dt} has more than one unit")
    return cast("np.timedelta64", _library("numpy").timedelta64(*(amounts or [(0, "D")])[0]))


def simple_date_format(pattern: str) -> Value:
    """Return a formatter for a pattern such as "yyyy-MM-dd", for a formula to call as `f.format(Timestamp)`."""
    return cast(Value, _core.evaluate("new SimpleDateFormat(a0)", pattern))
