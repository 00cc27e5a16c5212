"""Ufuncs, vectorized functions, and arrays as arguments and results."""

import contextlib
import warnings

import numba
import numpy as np
import numpy.typing as npt
import pandas as pd
import pyarrow.compute as pc
import pytest
import scipy.special

from deephaven_go import DHError, dtypes, empty_table, garbage_collect, input_table, new_table, vectorized
from deephaven_go.constants import NULL_LONG
from deephaven_go.updateby import rolling_group_tick
from tests.generated_functions import explained, values

ROWS = 70_000


@pytest.fixture(scope="module")
def table():
    return empty_table(ROWS).select(
        ["X = i % 7 == 3 ? NULL_DOUBLE : i / 1000", "B = (byte)(i % 100)", "S = `s` + i % 2"]
    )


def expected(function):
    return [None if i % 7 == 3 else y for i, y in enumerate(function(np.arange(ROWS) / 1000).tolist())]


@pytest.mark.parametrize("ufunc", [np.sin, np.isfinite, scipy.special.erf, numba.vectorize(lambda x: x * 2)])
def test_a_ufunc_runs_per_chunk_and_nulls_stay_null(table, ufunc):
    result = table.select("Y = ufunc(X)")
    assert "ufunc: a ufunc, once per chunk" in explained(result)
    assert values(result, "Y") == expected(ufunc)


def test_ufuncs_with_constants_keywords_and_untyped_arguments(table):
    def same(x):
        return [x][0]

    assert values(table, "np.add(1, X)") == values(table, "np.add(same(X), 1)") == expected(lambda x: x + 1)
    assert values(table, "np.sin(X, dtype=np.float32)") == expected(lambda x: np.sin(x, dtype=np.float32))
    assert values(table.head(100), "np.multiply(B, B)") == [b * b for b in range(100)]
    with pytest.raises(DHError, match="takes 1 argument"):
        table.select("Y = np.sin(X, X)")


@pytest.mark.parametrize("rows", [1, 4097, 300_000])
def test_a_ufunc_warns_raises_and_gives_nulls_wherever_the_row_is(rows):
    @numba.vectorize(["int64(int64)"])
    def checked(n):
        if n < 0:
            raise ValueError("negative")
        return NULL_LONG if n == 0 else n

    table = empty_table(rows).select(["N = rows - 1 - ii", "X = (double)N"])
    with pytest.warns(RuntimeWarning, match="divide by zero encountered in log"):
        assert table.select("Y = np.log(X)").where("isInf(Y)").size == 1
    with warnings.catch_warnings(action="error"):
        assert values(table.select("Y = np.subtract(2.5, X)").tail(1), "Y") == [2.5]
        assert values(table.select("Y = np.maximum(X, 2)").tail(1), "Y") == [2.0]  # numpy casts the 2
    assert table.select("Y = checked(N)").where("isNull(Y)").size == 1
    for call, message in [("checked(N - 1)", "negative"), ("np.power(N, N - 1)", "negative integer powers")]:
        with pytest.raises(DHError, match=message):
            table.select(f"Y = {call}")


def test_the_callers_error_state_holds_on_all_threads(table):
    with np.errstate(invalid="raise"), pytest.raises(DHError, match="FloatingPointError"):
        table.select("Y = np.sqrt(69 - X)")


def test_a_vectorized_function_may_keep_its_arrays_but_not_change_them(table):
    kept = []

    @vectorized
    def scale(x, by):
        kept.append(x)
        return x * by

    result = table.select("Y = scale(X + 0, by=2)")
    assert values(result, "Y") == expected(lambda x: x * 2)
    assert len(kept) < ROWS / 1000
    assert np.concatenate(kept).tolist() == [x for x in expected(lambda x: x) if x is not None]
    with pytest.raises(ValueError, match="WRITEABLE"):
        kept[0].flags.writeable = True


def test_a_vectorized_function_on_arrow_arrays_sees_nulls(table):
    @vectorized(arrow=True)
    def label(x, s):
        return pc.if_else(pc.is_null(x), None, pc.utf8_upper(s))

    assert values(table.head(5), "label(X, S)") == ["S0", "S1", "S0", None, "S0"]


def test_a_vectorized_function_must_keep_the_length(table):
    @vectorized
    def shorter(x):
        return x[1:]

    with pytest.raises(DHError, match="returned 2 values for 3 rows"):
        table.head(3).select("Y = shorter(X)")


def test_a_groups_vector_stays_valid():
    groups = empty_table(20_000).select(["K = i % 2", "X = i * 1.0"]).group_by("K")
    first = values(groups, "X")
    del groups
    garbage_collect()
    assert first[1].tolist() == list(range(1, 20_000, 2))
    with pytest.raises(ValueError, match="WRITEABLE"):
        first[0].flags.writeable = True


def test_writing_past_the_read_only_flag_leaves_the_table_alone():
    def spoil(array) -> float:
        with contextlib.suppress(ValueError):
            np.add.at(array, [0], 1.0)
        return array[-1]

    groups = empty_table(20_000).select(["K = i % 2", "X = i * 1.0"]).group_by("K").select()
    assert values(groups.update("Last = spoil(X)"), "Last") == [19_998, 19_999]
    assert values(groups, "X[0]") == [0, 1]


def test_overlapping_windows_share_one_copy():
    windows = empty_table(5000).select("X = i * 1.0").update_by(rolling_group_tick("W = X", rev_ticks=3000)).tail(3)
    arrays = values(windows, "W")
    assert [array.tolist() for array in arrays] == [list(range(start, start + 3000)) for start in (1998, 1999, 2000)]
    assert np.shares_memory(arrays[0], arrays[2])


def test_nulls_in_a_vector_are_masked():
    groups = empty_table(3).select("X = i == 1 ? NULL_INT : i").group_by()
    assert values(groups, "np.mean(X)") == [1.0]


def test_a_result_array_may_be_reused():
    buffer = np.zeros(1, np.int64)

    def fill(x) -> npt.NDArray[np.int64]:
        buffer[0] = x
        return buffer

    assert values(empty_table(3).update("A = fill(i)").ungroup("A"), "A") == [0, 1, 2]


def test_guvectorize_on_groups_of_several_lengths():
    @numba.guvectorize(["float64[:], float64, float64[:]"], "(n),()->(n)")
    def running(x, start, out):
        for i in range(len(x)):
            start += x[i]
            out[i] = start

    groups = empty_table(8).select(["K = i % 3", "X = i * 1.0"]).group_by("K").update("Y = running(X, K)")
    assert "generalized ufunc" in explained(groups)
    assert [y.tolist() for y in values(groups, "Y")] == [[0, 3, 9], [2, 6, 13], [4, 9]]
    assert values(groups, "np.vecdot(X, X)") == [45, 66, 29]


def test_a_guvectorize_kernel_cannot_change_the_table():
    @numba.guvectorize(["int64[:], int64[:]"], "(n)->()")
    def spoil(x, out):
        x[0] = out[0] = 99

    groups = empty_table(100_000).select("X = ii").group_by()
    assert values(groups, "spoil(X)") == [99]
    assert values(groups, "X[0]") == [0]


def test_other_numpy_and_numba_functions_run_per_row_on_values_only(table):
    jitted = numba.njit(lambda x: x * 2)
    head = table.slice(2, 4)
    assert values(head, "np.float32(X) > 0 ? np.where(X > 0, 1, 0) : null") == [1, None]
    assert values(head, "jitted(X)") == [jitted(0.002), None]
    assert values(head.where("np.isin(B, 3)"), "np.float64(X)") == [None]


@pytest.mark.parametrize(
    ("function", "arrow"),
    [
        (lambda x, k: x * k, False),
        (lambda x, k: x / k - x.mean(), False),
        (lambda x, k: x > k, False),
        (lambda x, k: np.where(x > k, "high", "low"), False),
        (lambda x, k: x.cast("float32"), True),
        (lambda x, k: x.cast("string"), True),
    ],
)
def test_a_vectorized_function_gives_the_same_type_without_rows(function, arrow):
    function = vectorized(arrow=arrow)(function)
    rows, source = new_table({"X": [1, 5]}), input_table({"X": dtypes.long})
    live, static = source.update("Y = function(X, 2)"), rows.update("Y = function(X, 2)")
    source.add(rows)
    assert (live.definition, values(live.snapshot(), "Y")) == (static.definition, values(static, "Y"))


@pytest.mark.parametrize(
    "f",
    [
        lambda x: {1: "one"}[x],
        vectorized(lambda x: np.array(["one" for _ in x])),
        vectorized(lambda x: np.array(["one" for _ in range(len(x))])),
        vectorized(lambda x: np.array(["one" for _ in range(x.size)])),
        vectorized(lambda x: np.array(["one" for _ in range(x.shape[0])])),
        vectorized(lambda x: pd.Series(x).map(lambda _: "one").to_numpy()),
        vectorized(lambda x: ["one"] * int(x[0])),
    ],
)
def test_a_column_whose_type_only_rows_could_tell_holds_objects_and_warns(f):
    source = input_table({"X": dtypes.long})
    with pytest.warns(RuntimeWarning, match="^Y will hold Python objects.* type of f") as warned:
        live = source.update(["Y = f(X)", "Z = (String) f(X)"])
    source.add(new_table({"X": [1]}))
    assert (values(live.snapshot(), "Y"), [warning.filename for warning in warned]) == (["one"], [__file__])
