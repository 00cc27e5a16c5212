"""Python variables and functions in formulas."""

# %% variables
small, large, ratio, flag, text = 3, 2**40, 0.25, True, "abc"
check_formulas(
    numbers,
    """
    small
    large
    ratio
    flag
    text
    Id * small + ratio
    text + Id
    flag ? I : 0
    """,
)

# %% a column hides a variable, and a local hides a global
Id, scale = 100, 2


def scaled(scale):
    return numbers.view("X = Id * scale")


check(scaled(5))

# %% a variable is read when the formula is made
offset = 1
shifted = numbers.view("X = Id + offset")
offset = 50
check(shifted)

# %% result types from hints
import numpy as np


def halve(x) -> float:
    return x / 2


def double_it(x) -> int:
    return x * 2


def label(x) -> str:
    return f"row {x}"


def is_even(x) -> bool:
    return x % 2 == 0


def narrow(x) -> np.int32:
    return np.int32(x)


check_formulas(
    trades,
    """
    halve(Id)
    double_it(Id)
    label(Id)
    is_even(Id)
    narrow(Id)
    halve(Id) + double_it(Id + 1)
    halve(double_it(Id))
    (int)halve(Id)
    Id > 5 ? label(Id) : `low`
    """,
)

# %% result types from casts
import math  # noqa: F401

import numpy as np


def add(a, b):
    return a + b


check_formulas(
    trades,
    """
    (double)add(Id, 0.5)
    (int)add(Id, 1)
    (long)add(Id, Id)
    (String)add(`a`, `b`)
    (double)np.sin(Id * 0.5)
    (double)math.sqrt(Id)
    1 + (double)np.exp(Id * 1.0) * 2
    """,
)

# %% optional arguments and results
from typing import Optional


def increment(x: Optional[int]) -> Optional[int]:  # noqa: UP045
    return None if x is None else x + 1


def lower(s: Optional[str]) -> Optional[str]:  # noqa: UP045
    return s and s.lower()


check_formulas(
    trades,
    """
    increment(Size)
    lower(Sym)
    """,
)

# %% a function with a side effect runs once per row, in order
seen = []


def note(x) -> int:
    seen.append(x)
    return len(seen)


check(trades.sort_descending("Id").select("X = note(Id)"))
check(seen)


# %% a function as a filter
def is_odd(x) -> bool:
    return x % 2 == 1


check(trades.where("is_odd(Id)"))


# %% a function that raises
def fail(x) -> int:
    raise ValueError(x)


check_raises(trades.update, "X = fail(Id)")
