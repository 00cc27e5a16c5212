"""Arguments for generated calls. Each pool begins with three ordinary values; extremes follow, and null is added."""

import functools
import random

ROWS = 64
ORDINARY_ROWS = 12
MOST_ARGUMENTS = 8

TIME, TEMPORAL = "java.time.", "java.time.temporal."
CALENDAR = "calendar(`USNYSE_EXAMPLE`)"


def _texts(*values):
    return "String", "; ".join(f"`{value}`" for value in values)


def _constants(kind, names):
    return kind, "; ".join(f"{kind}.{name}" for name in names.split())


def _parsed(kind, *texts):
    return TIME + kind, "; ".join(f"parse{kind}(`{text}`)" for text in texts)


def _made(kind, maker, arguments):
    return kind, "; ".join(f"{maker}({argument})" for argument in arguments.split("; "))


_MOMENTS = [
    "2024-03-01T09:45:01.5 ET",
    "2024-07-03T15:30:07.123456789 ET",
    "2024-11-29T23:59:59.9999995 ET",
    "2024-03-10T03:00 ET",
    "2024-11-03T01:30 ET",
    "2024-02-29T00:00 JP",
    "2023-12-31T05:15 Asia/Kolkata",
    "1969-12-31T23:59:58.5 UTC",
    "2200-01-01T00:00 UTC",
]
_DATES = [
    "2024-03-01",
    "2024-07-05",
    "2024-02-29",
    "2024-07-04",
    "2024-03-10",
    "2023-12-31",
    "2023-12-29",
    "1969-12-31",
]

# A pool's Java type, and its values as formulas.
POOLS = {
    "boolean": ("Boolean", "true; false; true"),
    "byte": ("byte", "(byte)2; (byte)3; (byte)11; (byte)0; (byte)-7; MAX_BYTE; MIN_BYTE"),
    "short": ("short", "(short)2; (short)3; (short)11; (short)0; (short)-7; MAX_SHORT; MIN_SHORT"),
    "char": ("char", "'l'; 'W'; '7'; ' '; 'é'; '日'; MIN_CHAR; MAX_CHAR"),
    "int": ("int", "2; 3; 11; 0; -1; -7; 1; 2024; MAX_INT; MIN_INT"),
    "long": ("long", "2L; 3L; 11L; 0L; -1L; -7L; 1700000000123L; 86400L; MAX_LONG; MIN_LONG"),
    "float": ("float", "0.25f; 0.75f; 2.5f; 0f; -0f; -1.5f; NAN_FLOAT; MAX_FLOAT; MIN_FINITE_FLOAT; MIN_POS_FLOAT"),
    "double": ("double", "0.25; 0.7; 2.5; 0.0; -0.0; -1.5; 45361.5; NAN_DOUBLE; MIN_DOUBLE; 1e300; MIN_POS_DOUBLE"),
    "small int": ("int", "2; 3; 11; 0; -1; -7; 1"),
    "small long": ("long", "2L; 3L; 11L; 0L; -1L; -7L; 1L"),
    "small float": ("float", "0.25f; 0.75f; 2.5f; 0f; -1.5f; NAN_FLOAT"),
    "small double": ("double", "0.25; 0.7; 2.5; 0.0; -1.5; NAN_DOUBLE"),
    "String": _texts("Hello, World", "l", "hello, world", "", " two  words ", "Émile 日本", "o", " "),
    "number text": _texts("11", "-101", "+1", "0", "127", "4294967295", "1.50", "-2e-3", "NaN", " 1", "", "a", "TRUE"),
    "time text": _texts(
        *["2024-03-01T09:30:00Z", "2024-03-01T09:30-05:00[America/New_York]", "2024-03-01T09:30", "2024-03-01"],
        *["09:30", "23:59:59.5", "PT1M", "-PT1.5S", "P1D", "P1Y-2M3W", "Asia/Tokyo", "+05:30", "Z", "", "soon"],
    ),
    "date text": _texts(*_DATES, "soon"),
    "month text": _texts("2024-02", "1969-12", "2024-13", "2024"),
    "name": _texts("MONDAY", "MARCH", "UTC", "USNYSE_EXAMPLE", "sunday", ""),
    "regex": _texts("l+", "(?i)(h).*", "[ ,]", "", "^", "(", "\\\\s*"),
    "replacement": _texts("-", "[$0]", "", "$1", "\\\\$"),
    "format": _texts("%s", "%5s|", "%.2f", "%,d", "%%", "%e", "%b", "%x", "%"),
    "time pattern": _texts("yyyy-MM-dd", "EEE d MMM yy", "h:mm:ss a", "", "'T'HH"),
    "number pattern": _texts("#,##0.00", "0.0%", "000", "#.#;(#)"),
    "colour text": _texts("RED", "#102030", "VIVID_GREEN", "red", ""),
    "Instant": _parsed("Instant", *_MOMENTS),
    "ZonedDateTime": _parsed("ZonedDateTime", *_MOMENTS),
    "LocalDateTime": _parsed("LocalDateTime", *(text.split()[0] for text in _MOMENTS), "2024-03-10T02:30"),
    "LocalDate": _parsed("LocalDate", *_DATES),
    "near date": _parsed("LocalDate", *_DATES[:5]),
    "near instant": _parsed("Instant", *_MOMENTS[:4]),
    "LocalTime": _parsed("LocalTime", "09:30", "16:00:01.5", "12:00", "00:00", "02:30", "23:59:59.999999999"),
    "Duration": _parsed("Duration", "PT1m", "PT90m", "PT25h1.000000001s", "PT0s", "-PT1.5s", "PT876000h"),
    "Period": _parsed("Period", "P1D", "P2W", "P1Y14M3D", "P0D", "-P1M", "P100Y"),
    "ZoneId": _made(TIME + "ZoneId", "timeZone", "`ET`; `JP`; `UTC`; `Asia/Kolkata`; `-18:00`"),
    "ZoneOffset": _made(TIME + "ZoneOffset", TIME + "ZoneOffset.ofHours", "2; -5; 0; 18"),
    "Integer": ("Integer", "2; 3; 11"),
    "YearMonth": _made(TIME + "YearMonth", TIME + "YearMonth.of", "2024, 2; 2023, 2; 1969, 12"),
    "DayOfWeek": _constants(TIME + "DayOfWeek", "MONDAY FRIDAY SUNDAY"),
    "Month": _constants(TIME + "Month", "MARCH DECEMBER JANUARY"),
    "ChronoUnit": _constants(TEMPORAL + "ChronoUnit", "DAYS HOURS SECONDS NANOS MICROS HALF_DAYS WEEKS MONTHS YEARS"),
    "TemporalField": _constants(TEMPORAL + "ChronoField", "YEAR DAY_OF_YEAR DAY_OF_MONTH MONTH_OF_YEAR DAY_OF_WEEK"),
    "TemporalAdjuster": _constants(TEMPORAL + "TemporalAdjusters", "lastDayOfMonth() firstDayOfYear()"),
    "TextStyle": _constants(TIME + "format.TextStyle", "FULL SHORT NARROW"),
    "Locale": _constants("java.util.Locale", "US ENGLISH"),
    "DateTimeFormatter": _constants(
        TIME + "format.DateTimeFormatter",
        "ISO_LOCAL_DATE ISO_LOCAL_TIME ISO_OFFSET_DATE_TIME.withZone('JP') ISO_LOCAL_DATE_TIME BASIC_ISO_DATE",
    ),
    "month pattern": _constants(TIME + "format.DateTimeFormatter", "ofPattern(`MMMyy`) ofPattern(`yyyy/M`)"),
    "DecimalFormat": _made("java.text.DecimalFormat", "new java.text.DecimalFormat", "`#,##0.00`; `0%`; `#.#;(#)`"),
    "BigDecimal": _made(
        "java.math.BigDecimal", "new java.math.BigDecimal", "`12.25`; `0.50`; `3`; `0.0`; `-7.005`; `1e30`"
    ),
    "BigInteger": _made(
        "java.math.BigInteger", "new java.math.BigInteger", f"`10`; `2`; `36`; `0`; `-7`; `{2**63}`; `{-(3**70)}`"
    ),
    "MathContext": _constants("java.math.MathContext", "DECIMAL32 DECIMAL64 DECIMAL128 UNLIMITED"),
    "RoundingMode": _constants(
        "java.math.RoundingMode", "HALF_UP HALF_EVEN FLOOR CEILING UP DOWN HALF_DOWN UNNECESSARY"
    ),
    "BinSearchAlgo": ("", "BS_LOWEST; BS_HIGHEST"),
    "BusinessCalendar": ("", f"{CALENDAR}; calendar(`USBANK_EXAMPLE`); calendar(`UTC`)"),
    "CalendarDay": _made("", f"{CALENDAR}.calendarDay", "`2024-03-01`; `2024-11-29`; `2024-07-04`"),
    "standard day": ("", f"{CALENDAR}.standardBusinessDay()"),
    "Color": ("", "RED; VIVID_GREEN; colorRGB(250, 250, 210)"),
    "Map": _made("", "java.util.Map.of", "2, 7, 3, 8; 11, 1"),
}

# Deephaven fills its memory with a sequence from null, and never ends a search for NaN. These have neither.
BOUNDS = {
    f"{kind} bound": (kind, "; ".join(f"({kind}){number}" for number in (2, 3, 11, 0, -1, -7.5)))
    for kind in ["byte", "short", "int", "long", "float", "double"]
}
POOLS |= BOUNDS

# The elements of arrays, as positions in the pool of their type. None stands for null, and "all" for the whole pool.
ARRAYS = [[0, 1, 2, 1], [2, 0, 0, 1], [1, 2, 2, 0], [], [0], [None, 1, None, 0], [None], [3, 4, 5, 0], "all"]
SORTED_ARRAYS = [[0, 1, 1, 2], [1, 2], [0, 0, 0], [], [None, 1]]


def _null(java_type):
    return f"NULL_{java_type.upper()}" if java_type.islower() else f"({java_type})null"


def _arrays(element, shapes):
    java_type, text = POOLS[element]
    values = text.split("; ")
    for shape in shapes:
        picks = (
            values if shape == "all" else [_null(java_type) if at is None else values[at % len(values)] for at in shape]
        )
        yield f"new {java_type}[]{{{', '.join(picks)}}}" if picks else f"new {java_type}[0]"


def values_of(pool):
    """The formulas for the values of a pool. ``X[]`` and ``X[sorted]`` are arrays of the pool X."""
    element, _, kind = pool.partition("[")
    if kind:
        return list(_arrays(element, SORTED_ARRAYS if kind == "sorted]" else ARRAYS))
    return POOLS[pool][1].split("; ")


def _null_of(pool):
    element, _, kind = pool.partition("[")
    if pool in BOUNDS:
        return values_of(pool)[0]
    return "null" if kind or not POOLS[element][0].islower() else _null(POOLS[element][0])


@functools.cache
def picks(position):
    """A number for each row, from which an argument at this position takes its value."""
    rng = random.Random(position)
    later = range(ROWS - ORDINARY_ROWS) if position == 0 else rng.choices(range(1000), k=ROWS - ORDINARY_ROWS)
    return [*rng.choices(range(3), k=ORDINARY_ROWS), *later]


def column_name(pool, position):
    return "".join(filter(str.isalpha, pool.replace("[", "Array").title())) + str(position)


def column_formula(pool, position):
    """The formula of an argument's column, over the columns Pick0, Pick1 and so on."""
    values = values_of(pool)
    choices = "".join(f"Pick{position} % {len(values) + 1} == {at} ? {value} : " for at, value in enumerate(values))
    return f"{column_name(pool, position)} = {choices}{_null_of(pool)}"


def argument(pool, position, row):
    """The formula for the value that an argument has in a row."""
    values = [*values_of(pool), _null_of(pool)]
    return values[picks(position)[row] % len(values)]


def all_picks():
    return {f"Pick{position}": picks(position) for position in range(MOST_ARGUMENTS)}
