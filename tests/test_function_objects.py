"""Python's meaning of names, equality and numbers, where the engine has one of its own."""

import dataclasses
import math
import random
import uuid

import numpy as np
import pytest

from deephaven_go import DHError, agg, dtypes, empty_table, garbage_collect, input_table, new_table, updateby
from deephaven_go.column import long_col
from tests.generated_functions import explained, values

ROWS = empty_table(4).update("X = ii")


def test_an_own_function_hides_a_built_in_one():
    def count(x):
        return x + 40

    assert values(ROWS, "count(X)") == [40, 41, 42, 43]


def test_a_librarys_function_hides_nothing():
    names = {"sqrt": math.sqrt, "abs": np.abs, "avg": agg.avg, "random": random.random, "ROWS": ROWS}
    plan = explained(eval("ROWS.update('Y = sqrt(X) + abs(X) + avg(X_) + random()')", names))
    assert ":" not in plan


def test_a_function_does_not_hide_a_built_in_one_from_itself():
    def signum(table):
        assert signum
        return table.view("Y = signum(X)")

    assert values(signum(ROWS), "Y") == [0, 1, 1, 1]


@dataclasses.dataclass(order=True)
class Point:
    x: int


@pytest.mark.parametrize("make", [Point, lambda x: uuid.UUID(int=x), lambda x: (x, "a"), lambda x: 2**70 + int(str(x))])
def test_objects_are_compared_by_python(make):
    table, one = ROWS.update("O = X == 3 ? null : make(X)"), make(1)  # noqa: F841
    assert values(table.update("P = make(1)"), "O == P") == [False, True, False, False]
    assert [row["X"] for row in table.where("O == one").iter_dict()] == [1]
    assert [row["X"] for row in table.where("O != one").iter_dict()] == [0, 2, 3]
    assert [row["X"] for row in table.where("O < one").iter_dict()] == [0, 3]


def test_equal_objects_are_one_key_at_every_cycle():
    def make(x) -> object:
        return uuid.UUID(int=x % 2)

    source = input_table({"X": dtypes.long})
    objects, wanted = source.update("O = make(X)"), [make(1)]
    counts, found = objects.count_by("N", "O"), objects.where("O in wanted")
    for start in (0, 3):
        source.add(new_table([long_col("X", range(start, start + 3))]))
        garbage_collect()
    assert values(counts.snapshot(), "N") == [3, 3]
    assert values(found.snapshot(), "O") == wanted * 3
    assert values(ROWS.update("O = make(X)").natural_join(counts.snapshot(), "O"), "N") == [3] * 4


@pytest.mark.parametrize(
    ("condition", "rows"), [("O in 1, `a`", [1, 2]), ("O in wanted", [0, 3]), ("O not in wanted, 1", [2])]
)
def test_an_object_matches_the_values_that_it_equals(condition, rows):
    cells, wanted = [None, 1, "a", Point(0)], [None, Point(0)]  # noqa: F841

    def cell(x) -> object:
        return cells[x]

    assert values(ROWS.update("O = cell(X)").where(condition), "X") == rows


def test_keys_with_one_hash_with_none_and_with_a_failing_one():
    @dataclasses.dataclass
    class Key:
        x: int

        def __hash__(self):
            return 0 // (self.x + 1)

    assert ROWS.select_distinct("O = Key(X % 3)").size == 3
    assert ROWS.select_distinct("O = Point(0)").size == 4
    with pytest.raises(DHError, match="ZeroDivisionError"):
        ROWS.select_distinct("O = Key(-1)")


def test_a_union_hint_picks_the_columns_own_type():
    def name(x: np.float32 | np.int32 | np.float64 | np.int64) -> str:
        return type(x).__name__

    assert values(ROWS.head(1), "name(X) + name(i) + name(X / 3)") == ["int64int32float64"]


def test_an_array_that_is_cast_may_be_reused():
    buffer = np.zeros(1)

    def reuse(x):
        buffer[0] = x
        return buffer

    assert values(ROWS, "((double[])reuse(X))[0]") == [0, 1, 2, 3]


def test_an_integer_state_stays_exact_in_a_step_that_is_not_compiled():
    def step(state, x):
        return sum([state ^ x])

    assert values(ROWS.agg_by(agg.custom(step, "X", 2**60 + 1)), "X") == [2**60 + 1]
    assert values(ROWS.update_by(updateby.custom(step, "X", 0)), "X") == [0, 1, 3, 0]
    with pytest.raises(DHError, match="gave a double, but its type is long"):
        ROWS.update_by(updateby.custom(lambda state, x: sum([state, x]) / 2, "X", 0))
