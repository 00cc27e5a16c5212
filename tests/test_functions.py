"""Python variables and functions in formulas."""

import datetime as dt
import enum
import traceback
import types
from collections.abc import Sequence
from decimal import Decimal

import numpy as np
import numpy.typing as npt
import pandas as pd
import pytest

from deephaven_go import DHError, empty_table, new_table
from deephaven_go.column import int_col, string_col
from deephaven_go.constants import NULL_INT
from tests.generated_functions import values

MOMENT = dt.datetime(2024, 1, 2, 3, 4, 5, 6, tzinfo=dt.UTC)


def type_of(table, column="Y"):
    return str(table.definition[column].data_type).split(".")[-1]


@pytest.mark.parametrize(
    "value",
    [
        True,
        -128,
        2**40,
        2**70,
        0.5,
        "é",
        MOMENT,
        MOMENT.date(),
        MOMENT.time(),
        dt.timedelta(-1, 5),
        Decimal("-1.50"),
        {},
        None,
    ],
)
def test_a_value_comes_back_from_a_column_unchanged(value):
    def same():
        return [value][0]

    table = empty_table(1).update(["A = value", "B = same()"])
    assert list(map(repr, values(table, "A") + values(table, "B"))) == [repr(value)] * 2


@pytest.mark.parametrize(
    "literal", ["'2024-01-02T03:04:05.000000007Z'", "'PT1.000000007s'", "'03:04:05.000000007'", "'P1Y'"]
)
def test_times_keep_their_nanoseconds(literal):
    def same(x):
        return x

    assert empty_table(1).update(f"T = {literal}").where("same(T) == T").size == 1


@pytest.mark.parametrize("make", [list, tuple, set, np.array, dict.fromkeys])
def test_collections_are_arrays_but_functions_get_the_object(make):
    wanted = make([1, 3])
    if not isinstance(wanted, dict):
        assert empty_table(5).update("X = i").where("X in wanted").size == 2
    assert values(empty_table(1), "wanted")[0] is wanted


class Kind(enum.IntEnum):
    A = 1
    B = 2


def test_nested_attributes_resolve_as_in_python():
    lib = types.SimpleNamespace(Kind=Kind, weights={Kind.A: 0.5})

    def weigh(kind, x):
        return f"{kind.name}{x}"

    table = empty_table(2).update("K = i == 0 ? lib.Kind.A : lib.Kind.B")
    assert values(table, "weigh(lib.Kind.A, i)") == ["A0", "A1"]
    assert values(table, "K.name + K.bit_length() + (K + 1) + lib.weights.get(K, 0.0)") == ["A120.5", "B230.0"]
    assert values(table.where("K == lib.Kind.B"), "K") == [lib.Kind.B]
    with pytest.raises(DHError, match="no attribute 'C'"):
        table.update("Y = lib.Kind.C")


def test_objects_in_columns_have_attributes_items_and_methods():
    def make(x):
        return None if x == 1 else types.SimpleNamespace(parts=[x, f"p{x}"], total=lambda extra=0: x + extra)

    table = empty_table(3).update("O = make(i)")
    assert values(table, "O.parts[1]") == ["p0", None, "p2"]
    assert values(table, "(int)O.total(extra=5) * 2") == [10, None, 14]
    assert "parts=[2, 'p2']" in table.to_string()


def test_what_a_null_argument_does():
    seen = []

    def hinted(x: int):
        seen.append(x)
        return x

    def optional(x: int | None):
        return str([x])

    def careless(x):
        return [x + 1][0]

    def ported(x: int) -> int:
        return 0 if x == NULL_INT else x

    def strict(x: int | None):
        return x + 1

    table = new_table([int_col("X", [1, None])])
    assert (values(table, "hinted(X)"), seen) == ([1, None], [1])
    assert values(table, "optional(X)") == ["[1]", "[None]"]
    assert values(table, "careless(X)") == [2, None]
    assert values(table, "ported(X)") == [1, 0]
    with pytest.raises(DHError, match="TypeError"):
        table.update("Y = strict(X)")


@pytest.mark.parametrize(
    ("hint", "argument", "expected"),
    [
        (np.int16, "7", np.int16(7)),
        ("np.float32 | None", "0.5", np.float32(0.5)),
        (np.datetime64, "'2024-01-02T00:00:00.000000001Z'", np.datetime64("2024-01-02T00:00:00.000000001")),
        (pd.Timestamp, "'2024-01-02T00:00:00.000000001Z'", pd.Timestamp("2024-01-02T00:00:00.000000001Z")),
        (dt.datetime, "'2024-01-02T03:04:05.000006Z'", MOMENT.astimezone().replace(tzinfo=None)),
        (pd.Timedelta, "'PT1s'", pd.Timedelta(1, "s")),
        (bytes, "new byte[]{97, -1}", b"a\xff"),
        (list[int], "new int[]{1, NULL_INT}", [1, None]),
        (Sequence[float], "new double[]{1.5}", np.array([1.5])),
        (npt.NDArray[np.bool_], "new boolean[]{true}", np.array([True])),
    ],
)
def test_a_parameters_hint_converts_its_argument(hint, argument, expected):
    def describe(x) -> str:
        return repr(x)

    describe.__annotations__["x"] = hint
    assert values(empty_table(1), f"describe({argument})") == [repr(expected)]


@pytest.mark.parametrize(
    ("hint", "result", "literal"),
    [
        (np.int8, np.int64(5), "(byte)5"),
        (float, 2, "2.0"),
        (bool, np.True_, "true"),
        (dt.datetime, MOMENT, "'2024-01-02T03:04:05.000006Z'"),
        (np.datetime64, np.datetime64("2024-01-02"), "'2024-01-02T00:00Z'"),
        (pd.Timestamp | None, pd.NaT, "(Instant)null"),
        (bytes, b"ab", "new byte[]{97, 98}"),
        (list[str], ("a", None), "new String[]{`a`, null}"),
        (npt.NDArray[np.int32], np.ma.array([1, 2], np.int32, mask=[0, 1]), "new int[]{1, NULL_INT}"),
        (Sequence[float], np.arange(4)[::2], "new double[]{0, 2}"),
    ],
)
def test_a_result_hint_gives_the_type(hint, result, literal):
    def give():
        return result

    give.__annotations__["return"] = hint
    table = empty_table(1).update(["Y = give()", f"Z = {literal}"])
    assert (type_of(table), table.where("Y == Z").size) == (type_of(table, "Z"), 1)


def test_wrong_arguments_and_results_are_refused():
    def narrow(x: int) -> np.int8:
        return x

    for formula, message in [
        ("narrow(0.5)", "x has the hint int, but gets double"),
        ("narrow(1, 2)", "too many"),
        ("narrow(y=1)", "argument"),
        ("narrow(ii * 100)", '"200" is not a value of the type byte'),
    ]:
        with pytest.raises(DHError, match=message):
            empty_table(3).update(f"Y = {formula}")


def test_values_decide_the_type_across_chunks():
    def mixed(x, late):
        return [None if x < 5000 else x if x < 9000 else late][0]

    table = empty_table(10_000)
    assert values(table.update("Y = mixed(i, 0.5)").slice(8999, 9001), "Y") == [8999.0, 0.5]
    assert values(table.update("Y = mixed(i, `a`)").slice(8999, 9001), "Y") == [8999, "a"]


def test_an_exception_shows_the_formula_and_keeps_its_traceback():
    def fragile(x):
        return 1 // (x - 7)

    with pytest.raises(DHError) as raised:
        empty_table(10).update("Y = 1 + fragile(i)")
    assert "1 + fragile(i)" in str(raised.value)
    assert isinstance(raised.value.__cause__, ZeroDivisionError)
    assert traceback.extract_tb(raised.value.__cause__.__traceback__)[-1].line == "return 1 // (x - 7)"


def test_a_side_effect_happens_once_per_row_that_reaches_it_in_order():
    seen = []
    table = empty_table(20_000).update("X = i").reverse().view("Y = X % 3 == 0 ? isNull(seen.append(X)) : false")
    assert table.where("Y").size == table.where("Y").size == len(seen)
    assert seen == list(range(19_998, -1, -3))


def test_a_dictionary_string_is_converted_once():
    found = values(new_table([string_col("S", ["first", "second", None] * 5000)]), "S")
    assert (found[-3:], len(set(map(id, found)))) == (["first", "second", None], 3)


def test_a_function_may_use_tables():
    def evens_below(n):
        return empty_table(n).where("count_inner(ii)").size

    assert values(empty_table(4), "evens_below(i)") == [0, 1, 1, 2]


def count_inner(x):
    return [x % 2 == 0][0]
