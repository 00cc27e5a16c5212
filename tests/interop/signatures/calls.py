"""Writes calls of every function in docs/functions.md, which is generated from the library's table of signatures."""

import re
from dataclasses import dataclass
from pathlib import Path

from signatures import samples

REFERENCE = Path(__file__).resolve().parents[3] / "docs" / "functions.md"

PACKAGES = {
    name: package
    for package, names in {
        "java.math": "BigDecimal BigInteger MathContext RoundingMode",
        "java.text": "DecimalFormat NumberFormat SimpleDateFormat",
        "java.time": "DayOfWeek LocalDateTime Month Year YearMonth ZoneId ZoneOffset",
        "java.time.format": "DateTimeFormatter TextStyle",
        "java.time.temporal": "ChronoField ChronoUnit IsoFields TemporalAdjusters",
        "java.util": "Arrays Collections Date List Locale Map Objects Random Set UUID",
        "java.util.concurrent": "ThreadLocalRandom",
        "java.util.regex": "Pattern",
        "java.util.stream": "IntStream",
    }.items()
    for name in names.split()
}

# The members that stand for a family. The nth call of a signature takes the nth member of each.
FAMILIES = {
    "any": ["double", "String", "int"],
    "element": ["double", "String", "int"],
    "array": ["double[]", "String[]", "int[]"],
    "number": ["double", "int"],
    "any number": ["double", "BigDecimal", "long"],
    "big number": ["BigDecimal", "BigInteger"],
    "number array": ["double[]", "short[]"],
    "integer array": ["int[]"],
    "boolean array": ["boolean[]"],
    "moment": ["Instant", "ZonedDateTime"],
    "date": ["LocalDate", "Instant", "date text"],
    "colour": ["Color", "colour text"],
    "Object": ["int"],
}

# Deephaven would need too much time or memory for an extreme count.
OF_COUNTS = r"repeat|nCopies|random|\.pow|shift|[sS]cale|movePoint|copyOf|subVector|Big\w+\.valueOf|\.divide"
OF_COUNTS += r"|Business(Days|Date)$"
# For the functions that a pattern matches: the pools to use in place of others. "String1" is a String at position 1.
CHOICES = {
    OF_COUNTS: {kind: f"small {kind}" for kind in ["int", "long", "float", "double"]},
    r"sequence|IntStream": {pool.split()[0]: pool for pool in samples.BOUNDS},
    r"parse|valueOf|new Big": {"String": "number text"},
    r"parse(Instant|Epoch|Zoned|Local|Dur|Period|Time)|\.parse$|timeZone|Zone\w+\.of": {"String": "time text"},
    r"(Week|Month)\.valueOf|^calendar$": {"String": "name"},
    r"^\.(matches|replaceAll|replaceFirst|split)": {"String1": "regex", "String2": "replacement"},
    r"Pattern\.(matches|compile)|matcher": {"String0": "regex"},
    r"String\.format|formatted": {"String": "format", "any": ["double", "int"]},
    r"ofPattern|SimpleDate": {"String": "time pattern"},
    r"new DecimalFormat": {"String": "number pattern"},
    r"^colorRGB": {"long": "int"},
    r"^colorHSL": {"double": "float"},
    r"^color$": {"String": "colour text"},
    r"[sS]earch": {"array": ["double bound[sorted]", "int[sorted]"], "element": ["double bound", "int"]},
    r"^\.?is(Before|After|Equal)": {"any": ["Instant", "ZonedDateTime", "LocalDate"]},
    r"asList|(List|Set)\.of": {"array": ["String[]"]},
    r"singletonList": {"array": ["int"]},
    r"Obj$": {"array": ["String[]"], "element": ["String"], "any": ["String"]},
    r"^Long\.": {"any": ["long"]},
    r"^(Integer|Long)\.signum": {"double": "int"},
    r"millisOfDayTo|AsIntTo": {"long": "int"},
    r"atOffset|getTotalSeconds|^\.to(Instant|EpochSecond)": {"ZoneId": "ZoneOffset"},
    r"YearMonth\.parse": {"String": "month text"},
    r"charValue": {"any number": ["char"]},
    r"ByPositions": {"integer array": ["small long[]"]},
    r"^unbox": {"array": ["Integer[]"]},
    r"^Collections\.binarySearch": {"array": ["Integer[sorted]"], "element": ["int"]},
    r"^Float\.": {"any": ["float"], "double": "float"},
    r"^Boolean\.": {"any": ["boolean"]},
    r"^Character\.": {"any": ["char"]},
    r"^Arrays\.(equals|toString)": {"any": ["double[]", "String[]"]},
    r"^Arrays\.copyOf|subList|^\.get$|^\[\]": {"long": "small int"},
    r"Dates$": {"date": ["near date", "near instant"]},
}
OF_VECTORS = r"^array|^\.(get|size|intSize|isEmpty|toArray|copyToArray|getDirect|subVector)"
# How the first argument is written where Java wants another class than the column's, by function and pool.
WRAPPERS = [
    (OF_VECTORS, r"String\[\]", "vecObj({})"),
    (OF_VECTORS, r"(double|int)\[\]", "vec({})"),
    (
        r"^Collections\.|List\.copyOf|^\.(subList|indexOf|lastIndexOf|contains|stream)",
        r"(String|Integer)\[",
        "Arrays.asList({})",
    ),
    (r"^\.(sum|count|sorted|distinct)", r".*\[", "Arrays.stream({})"),
    (r"^\.(append|reverse)", "String", "new StringBuilder({})"),
    (r"^\.matcher", "regex", "Pattern.compile({})"),
    (r"^\.(getTime)", "Instant", "toDate({})"),
    (
        r"^\.(\w+Value|isNaN|isInfinite|equals|compareTo|toString)$",
        "double",
        "Double.valueOf({})",
    ),
    (r"^\.charValue", "char", "Character.valueOf({})"),
    (r"^\.(next)", "long", "new Random({})"),
    (r"^\.(find|matches|replace)", "Matcher", "Pattern.compile(`l+`).matcher({})"),
]
# A result that has no text of its own in Java, and how to look at it.
VIEWS = {
    "Random": "{}.nextInt()",
    "Matcher": "{}.find()",
    "DecimalFormat": "{}.format(-1234.565)",
    "DateTimeFormatter": "{}.format(parseZonedDateTime(`2024-03-01T21:30 ET`))",
    "new SimpleDateFormat": "{}.format(toDate(toInstant('2024-03-01', '21:30', timeZone())))",
    "ChronoUnit": "{}.between(parseLocalDateTime(`2021-01-01`), parseLocalDateTime(`2024-03-01T21:30`))",
    "ChronoField": "parseLocalDate(`2021-01-02`).get({})",
    "IsoFields": "parseLocalDate(`2021-01-02`).get({})",
    "Locale": "`title`.toUpperCase({})",
    "IntStream.range": "{}.toArray()",
    "IntStream.rangeClosed": "{}.toArray()",
    "Arrays.stream": "{}.toArray()",
    ".stream": "{}.toArray()",
    ".sorted": "{}.toArray()",
    ".distinct": "{}.toArray()",
    # The order of a set differs from run to run, and the text of a Date from zone to zone.
    "Set.of": "{}.contains(`l`)",
    "weekendDays": "{}.contains(DayOfWeek.SUNDAY)",
    ".weekendDays": "{}.contains(DayOfWeek.SUNDAY)",
    "toDate": "{}.getTime()",
    "Date.from": "{}.getTime()",
    "Map.of": "{}.containsKey(2)",
    ".getOrDefault": "`` + {}",
    "TemporalAdjuster": "parseLocalDate(`2024-02-14`).with({})",
    "BusinessCalendar": "{}.name()",
    "MathContext": "new BigDecimal(`1234.5678`).round({})",
}
# These change what later formulas see, so cases/ calls them through their Python functions.
SETTINGS = ["addCalendar", "importStatic", "removeCalendar", "setCalendar", "timeZoneAliasAdd", "timeZoneAliasRm"]
# Deephaven lacks these, and fails every formula that is compiled with them.
UNCALLABLE = r"valueOf\(colour\)|(background|foreground|backgroundForegroundAuto)\(long, long, long\)"
STAND_INS = {"Random": "long", "Matcher": "String"}


@dataclass(frozen=True)
class Call:
    section: str
    name: str
    signature: str
    pools: tuple[str, ...]
    formula: str


def qualified(text):
    """Give each class its package, which Deephaven needs."""
    return re.sub(
        r"(?<![\w.])[A-Z]\w+(?=[.(])", lambda m: f"{PACKAGES[m[0]]}.{m[0]}" if m[0] in PACKAGES else m[0], text
    )


def read_reference():
    """Yield the section, name, parameters and result of each signature."""
    section = None
    for line in REFERENCE.read_text().splitlines():
        if line.startswith("## "):
            section = line[3:]
        elif line.startswith("- `"):
            names, _, forms = line.partition("`: ")
            for name in names[3:].split("`, `"):
                for parameters, result in re.findall(r"\((.*?)\) → ([^;]+)", forms):
                    yield section, name, parameters.split(", ") if parameters else [], result


def read_constants():
    return re.findall(r"`([\w.]+)`", REFERENCE.read_text().partition("\n## Constants\n")[2])


def _members(name, parameter, position):
    kind = parameter.removesuffix("...")
    members = FAMILIES.get(kind, [kind])
    for pattern, replacements in CHOICES.items():
        if re.search(pattern, name):
            choice = replacements.get(f"{kind}{position}") or replacements.get(kind) or members
            members = [choice] if isinstance(choice, str) else choice
    return members


def _spell(name, arguments):
    if name == "[]":
        return "{}[{}]".format(*arguments)
    if name == ".length" and "array" in arguments[0]:
        return f"{arguments[0]}.length"
    if name[0] == ".":
        return f"{arguments[0]}{name}({', '.join(arguments[1:])})"
    if name[0].isalpha():
        return f"{name}({', '.join(arguments)})"
    return f" {name} ".join(arguments) if len(arguments) == 2 else name + arguments[0]


def _call(section, name, parameters, result, members):
    pools = tuple(STAND_INS.get(member, member) for member in members)
    if pools == ("YearMonth", "DateTimeFormatter"):
        pools = ("YearMonth", "month pattern")
    arguments = [samples.column_name(pool, position) for position, pool in enumerate(pools)]
    for names, kind, wrapper in WRAPPERS:
        if pools and re.search(names, name) and re.match(kind, members[0].replace("Random", "long")):
            arguments[0] = wrapper.format(arguments[0])
    formula = qualified((VIEWS.get(name) or VIEWS.get(result, "{}")).format(_spell(name, arguments)))
    return Call(section, name, f"{name}({', '.join(parameters)})", pools, formula)


def generate():
    """List the calls: one for each name of each signature, and more where it takes a family of types."""
    calls = {}
    for section, name, parameters, result in read_reference():
        if name in SETTINGS or re.fullmatch(UNCALLABLE, f"{name}({', '.join(parameters)})"):
            continue
        choices = [_members(name, parameter, position) for position, parameter in enumerate(parameters)]
        for nth in range(max(map(len, choices), default=1)):
            call = _call(
                section, name, parameters, result, [members[min(nth, len(members) - 1)] for members in choices]
            )
            calls.setdefault((call.signature, call.formula), call)
    constants = {name: qualified(VIEWS.get(name.partition(".")[0], "{}").format(name)) for name in read_constants()}
    return [*calls.values(), *(Call("Constants", name, name, (), formula) for name, formula in constants.items())]


def by_section():
    sections = {}
    for call in generate():
        sections.setdefault(call.section, []).append(call)
    return sections


def columns(calls):
    """The formulas for the columns that the calls read."""
    return sorted(
        {samples.column_formula(pool, position) for call in calls for position, pool in enumerate(call.pools)}
    )
