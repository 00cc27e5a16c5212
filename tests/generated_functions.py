"""Random pure functions, and a check that compiled ones agree with CPython. It needs nothing but the package."""

import contextlib
import io
import math
import random
import sys
from collections.abc import Callable
from typing import Any

from deephaven_go import DHError, column, new_table

INTS = [0, 1, -1, 2, -3, 7, 10, 63, 64, -100, 2**31 - 1, -(2**31), 2**53 + 1, 2**62, 2**63 - 1, -(2**63) + 1]
FLOATS = [0.0, -0.0, 0.5, 1.5, 2.5, -2.5, 1.0, -7.25, 0.1, 2.675, 1e-5, 5e-324, 1e16, 2.0**53, 2.0**63, 1e300, -1e300]
FLOATS += [sys.float_info.max, math.inf, -math.inf, math.nan]
TEXTS = ["", "a", "ab", "Ab cD", " a\t", "AAPL", "12", "-7", "1.5e3", "1_0", "abab", "ß", "İ", "é\u2003", "\x1c", "😀a"]
COLUMNS = {"a": INTS, "b": INTS[:11], "x": FLOATS, "y": FLOATS[:10], "s": TEXTS, "t": TEXTS[:5], "p": [True, False]}
MATH = [
    "sin",
    "cos",
    "tan",
    "asin",
    "atan",
    "tanh",
    "exp",
    "expm1",
    "log",
    "log2",
    "log10",
    "log1p",
    "sqrt",
    "cbrt",
    "erf",
    "fabs",
    "degrees",
    "radians",
    "acosh",
    "atanh",
]

# In a template, I is an int, F a float, N either, B a bool, S a string, and A anything.
TEMPLATES = {
    "I": [
        *(f"(<I> {op} <I>)" for op in ["+", "-", "*", "//", "%", "&", "|", "^", ">>"]),
        *(
            "(<I> << (<I> % 70))",
            "(<I> ** 2)",
            "(<I> ** 3)",
            "(-<I>)",
            "(~(0 + <I>))",
            "(+<B>)",
            "abs(<I>)",
            "(<B> + <B>)",
        ),
        *(f"{name}(<N>)" for name in ("int", "round", "math.floor", "math.ceil", "math.trunc")),
        *("len(<S>)", "<S>.find(<S>)", "<S>.rfind(<S>)", "<S>.count(<S>)", "int(<S>)", "round(<I>, 1)", "twice(<I>)"),
    ],
    "F": [
        *(f"(<F> {op} <N>)" for op in ["+", "-", "*", "/", "//", "%"]),
        *("(<N> / <N>)", "(<N> % <F>)", "(abs(<F>) ** <N>)", "(<I> ** -1)", "(-<F>)", "abs(<F>)", "float(<N>)"),
        *("round(<F>, 2)", "round(<F>, ndigits=<I> % 5)", "float(<S>)", "math.log(<N>, <N>)", "twice(<F>, plus=<N>)"),
        *(f"math.{name}(<N>, <N>)" for name in ("atan2", "pow", "fmod", "copysign")),
        *(f"math.{name}(<N>)" for name in MATH),
    ],
    "N": ["<I>", "<F>", "min(<N>, <N>)", "max(<N>, <N>, <N>)", "(<N> or <N>)", "(<N> and <N>)", "divmod(<N>, <N>)[1]"],
    "B": [
        *(f"(<{kind}> {op} <{kind}>)" for op in ["<", "<=", "==", "!=", ">", ">="] for kind in "NNS"),
        *(
            "(<N> < <N> <= <N>)",
            "(not <A>)",
            "(<B> and <B>)",
            "(<B> or <B>)",
            "(<B> ^ <B>)",
            "(<B> & <B>)",
            "bool(<A>)",
        ),
        *(
            "(<A> == <A>)",
            "(a is None)",
            "(s is not None)",
            "(p is True)",
            "(<A> in (1, 'a', 2.5))",
            "(<S> not in <S>)",
        ),
        *(
            "math.isnan(<N>)",
            "math.isinf(<N>)",
            "math.isfinite(<N>)",
            "<S>.startswith(<S>)",
            "<S>.endswith(('a', 'b'))",
        ),
        *(f"<S>.is{name}()" for name in ("digit", "alpha", "alnum", "space", "upper", "lower")),
    ],
    "S": [
        *("(<S> + <S>)", "str(<A>)", "f'{a}:{x}{s}'", "<S>[<I> % 3]", "<S>[<I>:]", "<S>[:<I>]", "<S>[1:-1]"),
        *(f"<S>.{name}()" for name in ("upper", "lower", "title", "capitalize", "strip", "lstrip", "rstrip")),
        *("<S>.strip(<S>)", "<S>.replace(<S>, <S>)", "<S>.removeprefix(<S>)", "<S>.removesuffix(<S>)", "(<S> or <S>)"),
    ],
    "A": ["<N>", "<B>", "<S>"],
}
LEAVES = {
    "I": ["a", "b", "b", "b", "0", "3", "-2", "1000", "COUNT"],
    "F": ["x", "y", "y", "y", "0.5", "-3.0", "RATE"],
    "B": ["p", "True"],
    "S": ["s", "t", "'a'", "''"],
}
HINTS = {"I": "int", "F": "float", "N": "float", "B": "bool", "S": "str"}
PRELUDE = "import math\nCOUNT, RATE = 5, 0.25\ndef twice(v, plus=0):\n    return v * 2 + plus\n"


def expression(rng: random.Random, kind: str, depth: int) -> str:
    if kind in LEAVES and (depth <= 0 or rng.random() < 0.15):
        return rng.choice(LEAVES[kind])
    template = rng.choice(TEMPLATES[kind][: 3 if kind == "A" else 2 if depth <= 0 else None])
    if depth > 0 and rng.random() < 0.1:
        template = f"(<{kind}> if <A> else <{kind}>)"
    for part in "IFNBSA":
        while f"<{part}>" in template:
            template = template.replace(f"<{part}>", expression(rng, part, depth - (kind in LEAVES or part == kind)), 1)
    return template


def block(rng: random.Random, result: str, depth: int) -> list[str]:
    lines = []
    for _ in range(rng.randrange(3)):
        name, kind = rng.choice([("a", "I"), ("b", "I"), ("y", "F"), ("t", "S"), ("p", "B")])
        assignment = f"{name} {'=' if kind == 'B' else rng.choice(['=', '+='])} {expression(rng, kind, 2)}"
        if depth == 0 or rng.random() < 0.4:
            lines.append(rng.choice([assignment, assignment, "x, y = y, x"]))
            continue
        for keyword in ["if", "elif", "else"][: rng.randrange(1, 4)]:
            lines.append("else:" if keyword == "else" else f"{keyword} {expression(rng, 'A', 2)}:")
            body = rng.choice(
                [[assignment]] * 4 + [block(rng, result, depth - 1)] * 4 + [["raise KeyError(a)"], ["return"]]
            )
            lines += [f"    {line}" for line in body]
    return [*lines, f"return {expression(rng, result, 3)}"]


def _outcome(function: Callable[..., Any], row: list[Any], kind: str) -> Any:
    """What the engine must give for a row; an exception for a row that fails the formula."""
    try:
        result = function(*row)
        result = float(result) if result is not None and HINTS[kind] == "float" else result
    except (TypeError, AttributeError) as error:
        return None if None in row else error
    except (ArithmeticError, ValueError, LookupError) as error:
        return error
    if result in (-(2**63), -sys.float_info.max):
        return None if kind == "I" or result < -(2**63) else result
    return OverflowError() if kind == "I" and result is not None and abs(result) >= 2**63 else result


def _table(rows: list[list[Any]]) -> Any:
    makers = [column.long_col, column.int_col, column.double_col, column.double_col, column.string_col]
    makers += [column.string_col, column.bool_col]
    return new_table(
        [
            make(name.upper(), [row[i] for row in rows])
            for i, (name, make) in enumerate(zip(COLUMNS, makers, strict=True))
        ]
    )


def explained(table: Any) -> str:
    with contextlib.redirect_stdout(io.StringIO()) as text:
        table.explain()
    return text.getvalue()


def values(table: Any, formula: str) -> list[Any]:
    """The formula's values, as a function gets them. It may name the caller's variables."""
    found: list[Any] = []
    caller = sys._getframe(1)
    variables = {**caller.f_locals, "_table": table, "_found": found, "_formula": f"Ignored = _found.append({formula})"}
    eval("_table.select(_formula)", caller.f_globals, variables)
    return found


def check(seed: int) -> bool:
    """Compare one function with CPython, and return whether it was compiled."""
    rng = random.Random(seed)
    kind = rng.choice("IFNBS")
    source = "\n    ".join([f"def f({', '.join(COLUMNS)}) -> {HINTS[kind]}:", *block(rng, kind, 2)])
    space: dict[str, Any] = {}
    exec(PRELUDE + source, space)
    f = space["f"]
    nulls, count = rng.choice([(0.03, 150)] * 9 + [(0, 5000)])  # long chunks without nulls have code of their own
    rows = [[None if rng.random() < nulls else rng.choice(pool) for pool in COLUMNS.values()] for _ in range(count)]
    outcomes = [(row, _outcome(f, row, kind)) for row in rows]
    good = [(row, outcome) for row, outcome in outcomes if not isinstance(outcome, Exception)]
    formula = f"R = f({', '.join(COLUMNS).upper()})"
    result = _table([row for row, _ in good]).update(formula)
    for (row, expected), found in zip(good, values(result, "R"), strict=True):
        assert repr(found) == repr(expected), f"seed {seed}: {found!r}, not {expected!r}, for {row} in\n{source}"
    for row, outcome in [pair for pair in outcomes if isinstance(pair[1], Exception)][:5]:
        try:
            _table([row]).update(formula)
        except DHError:
            continue
        raise AssertionError(f"seed {seed}: no {outcome!r} for {row} in\n{source}")
    return "compiled into Go" in explained(result)


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]))
    print(sum(map(check, seeds)), "of", len(seeds), "functions were compiled, and all agree")
