"""Pure functions are compiled, and keep Python's meaning."""

import functools
import math
import random
import types
from fractions import Fraction

import pytest

from deephaven_go import DHError, dtypes, empty_table, input_table, new_table, updateby
from deephaven_go.column import double_col, long_col, string_col
from tests.generated_functions import PRELUDE, check, explained, values

RATE = 2


@pytest.mark.parametrize("first_seed", range(0, 150, 50))
def test_generated_functions_agree_with_cpython(first_seed):
    assert sum(check(seed) for seed in range(first_seed, first_seed + 50)) >= 45


def how(function, arguments="ii"):
    return explained(empty_table(0).update(f"Y = function({arguments})"))


def scaled(x, by=10, *, plus=0):
    return x * by + plus


class Model:
    def __init__(self, slope):
        self.slope = slope

    def predict(self, x):
        return self.slope * x


def closure(offset):
    return lambda x: x + offset


SETTINGS = types.SimpleNamespace(limit=1)
ALLOWED = {1, 2}


@pytest.mark.parametrize(
    "function",
    [
        scaled,
        closure(3),
        functools.partial(scaled, plus=1),
        Model(0.5).predict,
        math.sqrt,
        lambda x: scaled(x, plus=scaled(x, 3)),
        lambda x: max(x, SETTINGS.limit),
        lambda x: x in ALLOWED,
        eval("lambda x: f'row {x}'"),
    ],
)
def test_kinds_of_callable_that_compile(function):
    assert "compiled into Go" in how(function)
    assert values(empty_table(4).update("Y = function(ii)"), "Y") == [function(x) for x in range(4)]


def looping(x):
    while x > 1:
        x //= 2
    return x


def counting(x):
    global RATE
    RATE += 0
    return x


def recursive(x):
    return 1 if x < 2 else recursive(x - 1)


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (looping, "it has a loop"),
        (counting, "it has a side effect"),
        (recursive, "it is recursive"),
        (lambda x: print(x), "it calls print"),
        (lambda x: x + random.random(), "it calls random"),
        (lambda x: "a" * x, "it uses * on str and int"),
        (lambda x: x or "none", "its results have no one type"),
        (lambda x: x + 0x1_0000_0000_0000_0000, "it has an integer beyond 64 bits"),
    ],
)
def test_explain_says_why_a_function_is_not_compiled(function, reason):
    assert f"not compiled, since {reason}" in how(function)


def test_rows_beyond_64_bits_go_to_the_function():
    def cube_mod(x):
        return x**3 % 1000

    def power(n):
        return 2**n

    numbers = [5, 3 * 10**9 + 1, -(2**62) + 7]
    assert values(new_table([long_col("X", numbers)]), "cube_mod(X)") == [cube_mod(x) for x in numbers]
    assert values(new_table([long_col("X", [1, -1])]), "power(X)") == [2.0, 0.5]
    assert values(new_table([long_col("X", [1, 70])]), "power(X)") == [2, 2**70]


def test_values_decide_the_type_once_a_result_outgrows_it():
    table = new_table([long_col("X", [1, 2**62])])
    assert values(table.update("Y = scaled(X)"), "Y") == [scaled(1), scaled(2**62)]
    assert values(table.where("scaled(X) > 1000"), "X") == [2**62]


def test_a_result_that_outgrows_its_type_repeats_no_side_effect():
    seen = []

    def note(x):
        seen.append(x)

    with pytest.raises(DHError, match="beyond 64 bits"):
        new_table([long_col("X", [2**62])]).update(["N = note(X)", "Y = scaled(X)"])
    assert seen == [2**62]


def test_strings_of_a_dictionary_with_nulls_and_rows_left_over():
    def shout(s, end):
        return s.upper() + end

    texts = ["a", None, "straße", ""] * 3000
    found = values(new_table([string_col("S", texts)]), "shout(S, `!`)")
    assert found == [None if text is None else shout(text, "!") for text in texts]


def test_a_rebound_global_is_noticed_at_the_next_cycle(monkeypatch):
    def priced(x) -> float:
        return x * RATE

    source = input_table({"X": dtypes.long})
    stored, viewed = source.update("Y = priced(X)"), source.view("Y = priced(X)")
    assert "compiled into Go" in explained(stored)
    for rate in [2, 0.5, Fraction(1, 4), 3]:
        monkeypatch.setitem(globals(), "RATE", rate)
        source.add(new_table([long_col("X", [4])]))
        assert values(viewed.snapshot(), "Y") == values(stored.snapshot(), "Y")
    assert values(stored.snapshot(), "Y") == [8.0, 2.0, 1.0, 12.0]


def rated(x):
    return abs(x) * RATE


def test_a_new_formula_sees_edits_to_a_function_and_its_names(monkeypatch):
    table = new_table([long_col("X", [-3])])
    assert values(table, "rated(X)") == [6]
    monkeypatch.setitem(globals(), "RATE", 1.5)
    assert values(table, "rated(X)") == [4.5]
    monkeypatch.setitem(globals(), "abs", lambda x: x)
    assert values(table, "rated(X)") == [-4.5]
    monkeypatch.setattr(rated, "__code__", (lambda x: "new").__code__)
    assert values(table, "rated(X)") == ["new"]


STEP_PARTS = [
    "s * 0.9 + x",
    "max(s, x)",
    "s / x",
    "abs(s - n)",
    "math.sqrt(s + 9) - x",
    "math.exp(-n) * s",
    "-s",
    "x",
    "s ** 2 % 7",
]


@pytest.mark.parametrize("seed", range(20))
def test_generated_steps_agree_with_cpython(seed):
    rng = random.Random(seed)
    first, second, test = rng.choices(STEP_PARTS, k=3)
    variables = {}
    body = f"x if s is None else {first} if {test} {rng.choice(['<', '>=', '!='])} n and x else {second}"
    exec(f"{PRELUDE}def step(s, x, n) -> float: return {body}", variables)
    state, rows = None, []
    for _ in range(200):
        x, n = rng.choice([0.0, 1.5, rng.uniform(-5, 5)]), rng.randrange(3)
        try:
            state = float(variables["step"](state, x, n))
        except (ArithmeticError, ValueError):
            continue
        rows.append((x, n, state))
    xs, ns, states = zip(*rows, strict=True)
    table = new_table([double_col("X", xs), long_col("N", ns)])
    found = values(table.update_by(updateby.custom(variables["step"], "R = X", extra_cols="N")), "R")
    assert list(map(repr, found)) == list(map(repr, states)), body
