"""Seeded random formulas, well typed, over nulls, NaN and extremes. They avoid what docs/differences.md lists."""

import random

# Ways to make each type, from I(nt), L(ong), F(loat), D(ouble), B(oolean), S(tring) and T(ime).
LEAVES = {
    "I": ["Id", "I", "(int)B", "(int)S", "3", "-7", "NULL_INT", "i"],
    "L": ["L", "ii", "5L", "4000000000L"],
    "F": ["F", "1.5f"],
    "D": ["D", "0.1", "-2.5", "1e10", "Id / 4"],
    "B": ["true", "P == true", "isNull(Q)"],
    "S": ["`ab`", "`x` + Id", "`É b `"],
    "T": ["'2024-03-10T06:30Z' + Id * 999_999_999_999L", "epochSecondsToInstant(S * 5000L)"],
}
RULES = {
    "I": "{I} + {I}; {I} - {I}; {I} * {I}; {I} % 5; -{I}; {I} & {I}; {I} | {I}; {I} ^ {I}; (int){L}; (int){D}; "
    "abs({I}); min({I}, {I}); max({I}, {I}); {B} ? {I} : {I}; replaceIfNull({I}, {I}); floorMod({I}, 7); "
    "{S}.length(); {S}.indexOf({S}); {S}.compareTo({S}); hourOfDay({T}, 'ET', true); dayOfYear({T}, 'JP'); "
    "compare({I}, {I})",
    "L": "{L} + {I}; {I} - {L}; {L} * {L}; {L} % -9; (long){I}; (long){F}; round({D}); {B} ? {L} : {L}; "
    "max({L}, {L}); sum({I}, {I}); epochMillis({T}); {T} - {T}; count({D}, {D}); floorDiv({L}, 1000L)",
    "F": "{F} + {I}; {F} * {F}; {L} - {F}; {F} / {F}; (float){D}; (float){L}; -{F}; abs({F}); {B} ? {F} : {F}",
    "D": "{D} + {D}; {D} - {I}; {L} * {D}; {F} * {D}; {I} / {I}; {D} / {L}; {F} / {I}; {D} % 3; -{D}; (double){F}; "
    "sqrt({D}); floor({D}); rint({D}); abs({D}); {B} ? {D} : {D}; replaceIfNaN({D}, {D}); diffSeconds({T}, {T})",
    "B": "{I} < {I}; {I} >= {L}; {L} == {L}; {D} > 0.5; {F} <= 2; {D} != {D}; {I} == {D}; {B} && {B}; {B} || {B}; "
    "!{B}; {B} != {B}; isNull({I}); isNull({D}); isNaN({D}); isFinite({F}); {S} < {S}; {S}.contains({S}); "
    "{T} <= {T}; inRange({I}, -5, 50)",
    "S": "{S} + {S}; {S} + {B}; {S}.toUpperCase(); {S}.trim(); {S}.replace(`b`, {S}); {B} ? {S} : {S}; "
    "{S} + formatDate({T}, 'ET')",
    "T": "{T} + 'PT90m'; {T} - DAY; lowerBin({T}, HOUR); upperBin({T}, 'PT7m'); atMidnight({T}, 'ET'); {B} ? {T} : {T}",
}


def generate(rng, kind, depth):
    if depth == 0 or rng.random() < 0.1:
        return rng.choice(LEAVES[kind])
    first, *rest = rng.choice(RULES[kind].split("; ")).split("{")
    return first + "".join(f"({generate(rng, part[0], depth - 1)}){part[2:]}" for part in rest)


def formulas(seed):
    rng = random.Random(seed)
    return "\n".join(generate(rng, rng.choice("IILLFDDBBST"), rng.randint(2, 4)) for _ in range(100))


# %% seed 1
check_formulas(numbers, formulas(1))

# %% seed 2
check_formulas(numbers, formulas(2))
