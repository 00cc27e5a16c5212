"""Where a generated call may differ from Deephaven. docs/differences.md and docs/formulas.md give the reasons."""

import re

JAVAS = r"\.|^new "
NULL = r"NULL_|null"
EXTREME = r"NULL_|M(AX|IN)_"

# The function's name, and the arguments on which its result may differ.
ROWS = {
    "a null number shows its sentinel in Java's methods": (JAVAS, "NULL_"),
    "and in a text": (r"^\+$", r"NULL_.*(`|null)|(`|null).*NULL_"),
    "a null argument gives null, even where Deephaven does not look at it": (
        r"^(\.(sqrt|startsWith|replace\w+|isBusinessTime|withZone)|enlist|(raw)?[bB]inSearchIndex|toExcelTime|toByteExact)$",
        NULL,
    ),
    "or makes a colour of it": (r"^(color(RGB|HSL)|toLong|bg|fg|bgfga?|is\w+SelectionOverride)$", NULL),
    "the two zeros are equal": (r"^[<>]=?$|less|greater|[eE]quals|compare|^(min|max|clamp)$", r"-0(\.0|f)"),
    "Deephaven passes through a float or an int": (r"^(round|longCast)$", r"(MAX|MIN)_LONG|\d{13}L"),
    "or cuts off the fraction": (r"^signum$", r"0\.\d|MIN_POS"),
    "or takes a float for an int": (r"^replaceIfN(aN|on|ullNaN)", r"^(-?\d+|\w+_INT),"),
    "its bins wrap around": (r"^(lower|upper)Bin$", rf"^[^,]*,[^,]*,.*({EXTREME})|({EXTREME}).*,.*,|^'.*,.*,"),
    "its products of shorts overflow": (r"^w(var|std|ste|tstat)$", "MAX_SHORT"),
    "a result that is the null sentinel": (r"^Math\.(next|subtractExact|decrementExact)", "MIN_"),
    "Java 17 spells the least double with a digit too many": (r"^[-+*/%]$", r"MIN_POS_DOUBLE.*Big|Big.*MIN_POS_DOUBLE"),
    "Java 17 miscounts 256 half days or more": (r"^\.(plus|minus)$", r"\d{3}L.*HALF_DAYS"),
    "Deephaven's spreadsheet days lack the local mean time of the 1800s": (r"^excelTo", r"^(?!45361).*Kolkata"),
    "and it makes a time of null and of infinity": (r"^excelTo", "(NULL|MIN)_DOUBLE"),
    "a hash that is the null sentinel": (r"^Objects\.hash", r"^-0\.0"),
    "every locale is that of the United States": ("getCurrencyInstance", "^$|ENGLISH"),
    "we give a year of five digits its sign": (r"^\.plusYears", r"YearMonth.*86400"),
    "its calendars are other lists": (r"^\.(description|firstValidDate|lastValidDate)$", ""),
    "its days in the calendar UTC are a nanosecond short": (r"diffBusinessYears|calendarDay$", r"^(?!calendar\(`US)"),
    "it does not know the zone Z": ("^parseTimeZoneQuiet$", "`Z`"),
    "we keep the offset of a text": (r"^ZonedDateTime\.parse$", "withZone"),
}
# Our errors for what is past a stated limit, or is wrong although Deephaven passes over it.
REFUSALS = "|".join(
    [
        "does not fit in 64 bits",
        "more than five million years",
        "a precision is from",
        "a percentile is from",
        "the hours of this day are",
        "does not give a whole",
        "red, green and blue are from",
        "saturation and lightness are from",
        "a hue is a finite",
    ]
)
# For our type, the types of Deephaven that it stands for.
STANDS_FOR = {
    r".*": r"java\.lang\.(Object|Comparable)",
    r"[a-z]+": r"java\.lang\.(Byte|Short|Integer|Long|Float|Double|Character)",
    r"\[.*": r"\[Z|\[Ljava\.lang\.Object;|java\.util\.(List|Set|stream\.\w+)",
    r"java\.lang\.String": r".*\.(CharSequence|StringBuilder|StringBuffer|UUID|Pattern)",
    r"java\.time\.ZoneId": r"java\.time\.ZoneOffset",
    r"java\.time\.Instant": r"java\.util\.Date|.*\.TemporalAccessor",
    r"java\.time\.ZonedDateTime": r"java\.time\.OffsetDateTime",
}
# Signatures that Deephaven lacks.
OURS_ALONE = r"""
    [+~]\(\w+\) | (<<|>>>?)\(.* | -\((Duration|Period)\) | BigDecimal\.TWO | parseCalendar.* | \.clone.*
    | (bgo|fgo|\w+Override)\(long,\ long,\ long\)
    | ([-+]|plus|minus)\(Local(Date)?Time,\ Duration\) | \.(plus|minus)\((Instant|ZonedDateTime),\ long\)
    | \.(plus|minus)Millis\((Local|Zoned).* | \.to(Nano|Second)OfDay\(\w+DateTime\) | \.format\(Instant.*
    | (hour|minute|second|millis|nanos)OfDay\((Instant,\ ZoneId|ZonedDateTime)\) | \w+Of(Hour|Minute|Second)\(Local.*
"""


def varies(call):
    """Whether the result depends on the clock, the machine or chance, so that only its type is compared."""
    of_today = call.section == "Business calendars" and call.pools in [(), ("BusinessCalendar",)]
    if of_today and re.search(r"(?i)^\.?(is|fraction|dayOf|calendarDa)", call.name):
        return True
    unseeded = re.search(r"^random|\.random|\.current$", call.name) or call.signature == "new Random()"
    local = call.signature in ("timeZone()", "ZoneId.systemDefault()")
    return bool(unseeded or local or re.search(r"(^|\.)(now|today|future|past)|^System\.", call.name))


def excuses_type(call, ours, theirs):
    if call.name.startswith("replaceIfN") and (ours, theirs) == ("int", "float"):
        return True
    return any(re.fullmatch(our, ours) and re.fullmatch(their, theirs) for our, their in STANDS_FOR.items())


def excuses_row(call, arguments, ours, theirs):
    if isinstance(ours, dict) and (re.search(REFUSALS, ours["failed"]) or re.search(NULL, arguments)):
        return bool(re.search(REFUSALS, ours["failed"])) or theirs is None or call.name == "clamp"
    return any(re.search(name, call.name) and re.search(values, arguments) for name, values in ROWS.values())


def is_ours_alone(signature):
    return bool(re.fullmatch(OURS_ALONE, signature, re.VERBOSE))
