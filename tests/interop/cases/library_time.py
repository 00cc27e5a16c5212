"""Time functions, java.time, business calendars, and the time and calendar modules."""

import re

parts = [
    "Z = toZonedDateTime(T, 'ET')",
    "D = toLocalDate(T, 'ET')",
    "C = toLocalTime(T, 'ET')",
    "W = toLocalDateTime(T, 'ET')",
]
moments = times.update([*parts, "E = '2025-01-31T16:00:00.25Z'"])
known = moments.where("!isNull(T)").update("U = Duration.ofNanos((Id - 3) * 40_000_123_456_789L)")


def as_text(expressions):
    """One formula a line, for the text of each expression, with the packages that Deephaven needs."""
    expressions = re.sub(r"\b(ZoneId|ZoneOffset|DayOfWeek|Month|LocalDateTime)\.", r"java.time.\1.", expressions)
    expressions = expressions.replace("ChronoUnit", "java.time.temporal.ChronoUnit")
    expressions = expressions.replace("DateTimeFormatter", "java.time.format.DateTimeFormatter")
    return "\n".join(f"`` + ({x})" for x in expressions.strip().replace("\n", "; ").split("; "))


# %% fields
dates = "year yearOfCentury monthOfYear dayOfMonth dayOfYear dayOfWeekValue formatDate"
clocks = "hourOfDay minuteOfDay secondOfDay millisOfDay nanosOfDay"
smaller = "minuteOfHour secondOfMinute millisOfSecond microsOfSecond nanosOfSecond"
calls = [f"{name}({x})" for name in dates.split() for x in ["T, 'JP'", "Z", "D", "W"]]
calls += [f"{name}({x})" for name in clocks.split() for x in ["T, 'ET', false", "Z, true", "C", "W"]]
calls += [f"{name}({x})" for name in smaller.split() for x in ["T, 'Asia/Kolkata'", "Z"]]
calls += [
    f"{name}({x})"
    for name in ["nanosOfMilli", "microsOfMilli", "epochNanos", "epochMicros", "epochMillis", "epochSeconds"]
    for x in "TZ"
]
check_formulas(moments, "\n".join(calls))

# %% conversions
units = ["Nanos", "Micros", "Millis", "Seconds"]
calls = [f"{a.lower()}To{b}(I)" for a in units for b in units if a != b]
calls += [f"epoch{unit}ToInstant(I)" for unit in [*units, "Auto"]]
check_formulas(numbers, "\n".join(calls))
calls = [f"diff{unit}(T, E)" for unit in [*units, "Minutes", "Days", "Years365", "YearsAvg"]]
calls += [f"{name}(T, T_[i - 1])" for name in ["isBefore", "isBeforeOrEqual", "isAfter", "isAfterOrEqual", "minus"]]
check_formulas(moments, "\n".join(calls))
check_formulas(
    moments,
    """
    epochDays(D)
    epochDaysAsInt(D)
    epochDaysToLocalDate(Id)
    epochDaysAsIntToLocalDate(Id)
    epochAutoToEpochNanos(epochMillis(E))
    millisOfDayToLocalTime(Id)
    microsOfDayToLocalTime(Id)
    nanosOfDayToLocalTime(Id)
    atMidnight(T, 'ET')
    toInstant(Z)
    toInstant(D, '02:30', 'ET')
    toInstant(W, 'LON')
    formatDateTime(T, 'UTC')
    formatDateTime(Z)
    formatDurationNanos(E - T)
    plusDays(D, 40)
    minusDays(D, 40)
    diffMillis(Z, Z_[i - 1])
    Z - Z_[i - 1]
    """,
)

# %% zoned and local times
check_formulas(
    known,
    as_text("""
Z; W; U; dayOfWeek(Z); atMidnight(Z); atMidnight(D, 'PT'); lowerBin(Z, DAY); upperBin(Z, 'PT1h', 'PT1m')
toExcelTime(T, 'ET'); excelToInstant(45361.25 + Id, 'ET'); excelToZonedDateTime(45361.5, 'JP')
epochMillisToZonedDateTime(Id, 'HK'); Z + 'P1D'; Z - 'P1M'; Z + 'PT1h'; Z - HOUR; D + 'P1Y1M1D'; D - 'P1M'
plus(W, 'P1D'); T + 'P2D'; U + 'PT1s'; U * 3; U / 7; 'P1Y2M' * Id; 'P1Y' - 'P2D'; toZonedDateTime(D, C, 'JP')
toZonedDateTime(W, 'ET'); toLocalDateTime(Z); toLocalDateTime(D, '09:30'); timeZone(`UTC+1`); timeZone(`-0530`)
timeZone(`+00:00`); timeZone(`LON`); parseZonedDateTime(`2024-3-1T9:30:00.5 CT`)
parseZonedDateTime(`2024-03-01T09:30-05:00[Asia/Tokyo]`); parseInstant(`1700000000`); parseInstant(`2024-03-01 ET`)
parseEpochNanos(`2024-03-01T09:30Z`); parseInstantQuiet(`x`); parseLocalDateQuiet(`2024-1-` + Id)
parseLocalTime(`9:30:1`); parseLocalDateTime(`2024-03-01`); parseDuration(`-PT1:30:00.5`); parseDurationNanos(`P1DT-1H`)
parseDurationQuiet(`P1W`); parsePeriod(`-P1Y2W`); parsePeriodQuiet(`P`); parseTimeZoneQuiet(`EST`)
parseZonedDateTimeQuiet(`2024`); parseLocalTimeQuiet(`9`)
"""),
)

# %% methods of java.time
check_formulas(
    known,
    as_text("""
T.plusSeconds(5); T.minusMillis(Id); T.plus(U); T.plus(2, ChronoUnit.HOURS); T.truncatedTo(ChronoUnit.MINUTES)
T.getEpochSecond(); T.getNano(); T.toEpochMilli(); T.isBefore(E); T.until(E, ChronoUnit.DAYS)
T.atZone(ZoneId.of(`Asia/Tokyo`)).getHour(); T.compareTo(E); T.atZone(ZoneOffset.UTC); Instant.ofEpochSecond(Id, 5)
Instant.ofEpochMilli(Id); Instant.parse(`2024-03-01T09:30:00Z`); Instant.EPOCH; Z.plusDays(1); Z.minusMonths(13)
Z.plusHours(1); Z.plusWeeks(1); Z.minusYears(1); Z.withHour(2); Z.withDayOfMonth(1); Z.withMinute(0)
Z.truncatedTo(ChronoUnit.DAYS); Z.withZoneSameInstant('JP'); Z.withZoneSameLocal('JP'); Z.getOffset()
Z.getOffset().getTotalSeconds(); Z.getZone().getId(); Z.getMonth(); Z.getDayOfWeek().getValue(); Z.toEpochSecond()
Z.toLocalDateTime(); Z.getDayOfYear(); Z.getNano(); ChronoUnit.DAYS.between(Z, E.atZone('JP'))
ChronoUnit.MONTHS.between(E.atZone('JP'), Z); ChronoUnit.HOURS.between(Z, E.atZone('JP')); D.plusMonths(Id)
D.plusYears(1); D.minusWeeks(2); D.withYear(2023); D.withMonth(2); D.withDayOfYear(60); D.with(DayOfWeek.MONDAY)
D.lengthOfMonth(); D.lengthOfYear(); D.isLeapYear(); D.toEpochDay(); D.atStartOfDay(); D.atStartOfDay('ET')
D.atTime(9, 30); D.atTime(C); D.until('2024-03-05'); Period.between('2025-01-31', D); Period.between(D, '2025-01-01')
ChronoUnit.WEEKS.between(D, '2024-06-01'); D.isAfter('2024-03-01'); D.isEqual(D); D.getDayOfWeek() == DayOfWeek.SUNDAY
D.getDayOfWeek().plus(3); D.getMonth().name(); Month.of(Id + 1); LocalDate.of(2024, 2, Id + 1)
LocalDate.ofYearDay(2024, 100); LocalTime.of(Id, 2, 3); LocalDateTime.of(2024, 1, 2, 3, Id); LocalTime.NOON
ZonedDateTime.of(2024, 3, 10, Id, 30, 0, 0, 'ET'); C.plusHours(20); C.minusNanos(1); C.plus(U); C.withSecond(1)
C.toSecondOfDay(); C.truncatedTo(ChronoUnit.HOURS); C.until('12:00', ChronoUnit.MINUTES); W.plusMinutes(-3000)
W.plusMonths(1); W.withNano(5); W.atZone('PT'); W.toInstant(ZoneOffset.ofHours(2))
W.isBefore(LocalDateTime.of(2024, 3, 10, 2, 0)); Duration.between(W, W.plusDays(1)); U.toDays(); U.toHours()
U.toMinutes(); U.getSeconds(); U.toMillis(); U.toNanos(); U.getNano(); U.toHoursPart(); U.toMinutesPart()
U.toSecondsPart(); U.toMillisPart(); U.abs(); U.negated(); U.isNegative(); U.isZero(); U.plusDays(1); U.multipliedBy(2)
U.dividedBy('PT1h'); U.truncatedTo(ChronoUnit.SECONDS); Duration.between(T, E); Duration.between(C, '12:00')
Duration.ofMinutes(Id); Duration.of(Id, ChronoUnit.MICROS); Period.of(1, 14, Id).normalized()
Period.ofWeeks(Id).getDays(); Period.ofMonths(Id).toTotalMonths(); Period.ofYears(Id).isZero()
"""),
)

# %% patterns of time
check_formulas(
    known,
    as_text("""
Z.format(DateTimeFormatter.ofPattern(`yyyy-MM-dd HH:mm:ss.SSS XXX VV z`))
Z.format(DateTimeFormatter.ofPattern(`EEE EEEE d MMM MMMM yy h:mm a Z`))
D.format(DateTimeFormatter.ofPattern(`D/M/y QQQ`)); C.format(DateTimeFormatter.ofPattern(`k K SSSSSS n`))
D.format(DateTimeFormatter.BASIC_ISO_DATE); DateTimeFormatter.ofPattern(`yyyyMMdd HHmm`).withZone('JP').format(T)
W.format(DateTimeFormatter.ISO_LOCAL_DATE_TIME); Z.format(DateTimeFormatter.ISO_OFFSET_DATE_TIME)
LocalDate.parse(`3/` + (Id + 1) + `/2024`, DateTimeFormatter.ofPattern(`M/d/yyyy`))
LocalDate.parse(`20240229`, DateTimeFormatter.ofPattern(`yyyyMMdd`))
LocalTime.parse(`12:05 AM`, DateTimeFormatter.ofPattern(`hh:mm a`))
LocalDateTime.parse(`01 Mar 24 21:05:06.5`, DateTimeFormatter.ofPattern(`dd MMM yy HH:mm:ss.S`))
ZonedDateTime.parse(`2024-03-01 09:30 +0100`, DateTimeFormatter.ofPattern(`yyyy-MM-dd HH:mm Z`))
new java.text.SimpleDateFormat(`yyyy/MM/dd HH:mm:ss.SSS`).format(toDate(toInstant(W.withHour(12), timeZone())))
toLocalDateTime(new java.text.SimpleDateFormat(`yyyy/MM/dd`).parse(`2024/03/01`).toInstant(), timeZone())
"""),
)

# %% business calendars
from deephaven import new_table
from deephaven.column import datetime_col

stamps = [
    "2024-07-03T15:00:00Z",
    None,
    "2024-07-04T15:00:00Z",
    "2024-11-29T22:00:00Z",
    "2023-03-11T09:30:00Z",
    "2024-05-31T20:00:00Z",
]
days = new_table([datetime_col("T", stamps)]).update(
    [
        "c = calendar(`USNYSE_EXAMPLE`)",
        "Z = toZonedDateTime(T, 'PT')",
        "D = toLocalDate(T, 'ET')",
        "S = formatDate(D)",
        "E = '2024-12-03T16:00:00Z'",
    ]
)
methods = """
isBusinessDay(S); isBusinessDay(Z); isBusinessTime(T); plusBusinessDays(D, 0); plusBusinessDays(S, 1)
plusBusinessDays(T, 3); minusBusinessDays(D, 20); plusDays(T, 1); minusDays(S, 1); numberBusinessDates(T, E)
numberBusinessDates(E, T); numberCalendarDates(T, E, false, false); numberNonBusinessDates(T, E, false, true)
diffBusinessNanos(T, E); diffBusinessNanos(E, T); diffBusinessDays(T, E); diffBusinessDuration(T, E)
diffNonBusinessNanos(T, E); diffNonBusinessDuration(T, E); fractionBusinessDayComplete(T)
fractionBusinessDayRemaining(Z); fractionStandardBusinessDay(D); isLastBusinessDayOfMonth(T); isLastBusinessDayOfWeek(D)
isLastBusinessDayOfYear(T); standardBusinessNanos()
"""
methods = methods.strip().replace("\n", "; ").split("; ")
check_formulas(days, "\n".join([f"c.{method}" for method in methods] + methods))
check_formulas(
    days.where("!isNull(T)"),
    as_text("""
c.minusBusinessDays(Z, 2); c.plusNonBusinessDays(D, 0); c.minusNonBusinessDays(D, 2)
Arrays.toString(c.businessDates(D, D + 'P4D')); Arrays.toString(c.nonBusinessDates(S, formatDate(D + 'P9D')))
Arrays.toString(calendarDates(D, D + 'P2D', false, true)); c.dayOfWeek(T); calendarDayOfWeekValue(S); c.calendarDay(D)
c.calendarDay(D).businessStart(); c.calendarDay(S).businessEnd(); c.calendarDay(T).businessNanos()
c.calendarDay(D).businessNanosElapsed(T); c.calendarDay(D).businessDurationRemaining(T)
c.calendarDay(D).isBusinessTime(T); c.standardBusinessDay(); standardBusinessDay(); c.standardBusinessDuration()
c.timeZone(); calendarTimeZone(); c.name(); calendarName(); c.weekendDays().size(); c.firstValidDate()
c.weekendDays().contains(DayOfWeek.SATURDAY); c.weekendDays().contains(DayOfWeek.SUNDAY)
c.isBusinessDay(DayOfWeek.SUNDAY); futureDate(2) > pastDate(1); futureBusinessDate(0) <= futureDate(1)
(float)diffBusinessYears(T, E)
"""),
)

# %% the rules give the published holidays
from deephaven import empty_table

dates = empty_table(365 * 28).update("D = plusDays('2000-01-01', ii)")
# Deephaven's list lacks or misstates these days.
exchange = dates.where(["year(D) > 2001", "!inObj(`` + D, `2022-06-20`, `2024-12-24`, `2025-01-09`, `2025-12-24`)"])
check_formulas(exchange, "calendar(`USNYSE_EXAMPLE`).calendarDay(D).businessNanos()")
check_formulas(
    dates.where(["year(D) > 2012", "!inObj(`` + D, `2019-11-26`, `2019-11-28`)"]),
    "calendar(`USBANK_EXAMPLE`).isBusinessDay(D)",
)

# %% the calendar module
from deephaven import calendar

check(sorted(calendar.calendar_names()))
check(calendar.calendar_name())
nyse = calendar.calendar("usnyse_example")
check(
    [
        nyse.isBusinessDay("2024-07-04"),
        nyse.plusBusinessDays("2024-07-03", 1),
        nyse.numberBusinessDates("2024-01-01", "2024-06-30"),
    ]
)
check(times.where("Id < 5").update("Open = nyse.isBusinessTime(T)"))
check_raises(calendar.calendar, "nowhere")

# %% the time module
import datetime as dt
import zoneinfo

import numpy as np
import pandas as pd

from deephaven import time

aware = dt.datetime(2024, 3, 1, 9, 30, tzinfo=zoneinfo.ZoneInfo("America/New_York"))
offset = dt.timezone(dt.timedelta(hours=5, minutes=30))
for convert, values in [
    (time.to_j_time_zone, ["ET", aware, aware.tzinfo, offset, dt.UTC, pd.NaT]),
    (time.to_j_local_date, ["2024-03-01", aware, aware.date(), np.datetime64("2024-03-01"), pd.Timestamp(aware), None]),
    (time.to_j_local_time, ["09:30", 5, aware, dt.time(9, 30, 1, 5), pd.Timestamp("2024-03-01T09:30:00.123456789")]),
    (
        time.to_j_instant,
        ["2024-03-01T09:30 ET", 5, aware, np.datetime64("2024-03-01T09:30:00.123456789"), np.datetime64("NaT")],
    ),
    (time.to_j_zdt, ["2024-03-01T09:30 ET", aware, aware.astimezone(offset), pd.Timestamp(aware)]),
    (
        time.to_j_duration,
        ["PT1m", 5, dt.timedelta(2, 1), np.timedelta64(5, "ms"), np.timedelta64(5, "M"), pd.Timedelta("1D 5ns")],
    ),
    (time.to_j_period, ["P1Y", dt.timedelta(2), np.timedelta64(5, "M"), np.timedelta64(5, "W"), pd.Timedelta("3D")]),
]:
    check([str(convert(value)) for value in values])
    check_raises(convert, 1.5)
zoned, span = time.to_j_zdt("2024-03-01T09:30:00.123456789 ET"), time.to_j_duration("-PT1.123456789S")
check(
    [
        repr(f(zoned))
        for f in (time.to_date, time.to_time, time.to_datetime, time.to_pd_timestamp, time.to_np_datetime64)
    ]
)
check(
    [
        repr(f(x))
        for f in (time.to_timedelta, time.to_pd_timedelta, time.to_np_timedelta64)
        for x in (span, time.to_j_period("P2D"))
    ]
)
check_raises(time.to_timedelta, time.to_j_period("P1M"))
start, zone = time.to_j_instant("2024-03-01T09:30 ET"), time.to_j_time_zone("JP")
check(times.update(["Late = T > start", "Moved = T + span", "Hour = hourOfDay(T, zone, true)"]))
time.time_zone_alias_add("Somewhere", "Asia/Kolkata")
check(
    [str(time.to_j_time_zone("Somewhere")), time.time_zone_alias_rm("Somewhere"), time.time_zone_alias_rm("Somewhere")]
)
