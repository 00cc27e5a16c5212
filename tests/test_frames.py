"""Tables to and from pandas and numpy, which cross as Arrow."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from deephaven_go import DHError, arrow, dtypes, empty_table
from deephaven_go import numpy as dhnp
from deephaven_go import pandas as dhpd
from deephaven_go.constants import NULL_INT

NOON = pd.Timestamp("2024-01-02T12:00:00.000000001Z")


@pytest.mark.parametrize(
    ("column", "kind", "expected"),
    [
        (pd.array([1, None], "UInt8"), dtypes.short, [1, pd.NA]),
        (np.array([2**64 - 1], "uint64"), dtypes.BigInteger, [2**64 - 1]),
        (np.array([1, 2], ">i4"), dtypes.int32, [1, 2]),
        (pd.array([True, None], "boolean"), dtypes.bool_, [True, pd.NA]),
        (pd.Categorical(["a", None]), dtypes.string, ["a", pd.NA]),
        (pd.Series(["a", np.nan], dtype=object), dtypes.string, ["a", pd.NA]),
        (pd.array([1.5, None], "double[pyarrow]"), dtypes.double, [1.5, pd.NA]),
        (pd.arrays.SparseArray([0, 3]), dtypes.long, [0, 3]),
        (np.array(["2024-01-02T12", "NaT"], "datetime64[s]"), dtypes.Instant, [NOON.floor("s"), pd.NaT]),
        (pd.Series([NOON.tz_convert("Asia/Tokyo")]), dtypes.Instant, [NOON]),
        (pd.Series([NOON, None], dtype=object), dtypes.Instant, [NOON, pd.NaT]),
        (pd.to_timedelta(["1s", None]), dtypes.Duration, [pd.Timedelta("1s"), pd.NaT]),
        (pd.period_range("2024-01", periods=1, freq="M"), dtypes.string, ["2024-01"]),
        ([dt.date(1, 1, 1), None], dtypes.LocalDate, [dt.date(1, 1, 1), None]),
        ([Decimal("1.10"), None], dtypes.BigDecimal, [Decimal("1.10"), None]),
        ([1, "a"], dtypes.PyObject, [1, "a"]),
        ([{"a": 1}, {"b": 2}], dtypes.PyObject, [{"a": 1}, {"b": 2}]),
        (["a", b"b"], dtypes.PyObject, ["a", b"b"]),
        ([2**70, 1], dtypes.PyObject, [2**70, 1]),
    ],
)
def test_pandas_columns_survive_arrow(column, kind, expected):
    table = dhpd.to_table(pd.DataFrame({"A": column, "B": 1}))
    assert table.definition["A"].data_type == kind
    assert dhpd.to_pandas(table)["A"].tolist() == expected


def test_nan_and_null_stay_apart():
    table = dhpd.to_table(pd.DataFrame({"A": [np.nan, 1.0]})).update("B = i == 0 ? A : null")
    assert arrow.to_arrow(table)["A"].null_count == 0
    assert np.isnan(dhnp.to_numpy(table, ["B"])).tolist() == [[True], [False]]


def test_sources_and_results_share_nothing_with_the_table():
    array = np.arange(100_000.0)
    frame = pd.DataFrame({"A": array}, copy=False)
    tables = [dhnp.to_table(array, ["A"]), dhpd.to_table(frame), arrow.to_table(frame)]
    array[0] = -1
    for table in tables:
        dhnp.to_numpy(table)[0] = -2
        result = dhpd.to_pandas(table)
        result.loc[0, "A"] = -3
        assert dhnp.to_numpy(table)[0, 0] == 0


def test_labels_and_a_named_index_become_columns():
    frame = pd.DataFrame({3: [1], ("a", "b"): [2], "a b": [3]}, index=pd.Index(["x"], name="Key"))
    assert dhpd.to_table(frame).column_names == ["Key", "column_3", "a_b", "a_b2"]
    assert dhpd.to_table(frame, [3]).column_names == ["column_3"]
    with pytest.raises(DHError, match="no column 'Z'"):
        dhpd.to_table(frame, ["Z"])
    with pytest.raises(DHError, match="column 'Z'"):
        dhpd.to_table(pd.DataFrame({"Z": [1j]}))


def test_backends():
    table = empty_table(2).update(["I = i == 0 ? null : i", "T = epochNanosToInstant(i)"])
    kinds = {
        "numpy_nullable": ["Int32", "datetime64[ns, UTC]"],
        "pyarrow": ["int32[pyarrow]", "timestamp[ns, tz=UTC][pyarrow]"],
        None: ["Int32", "datetime64[ns]"],
    }
    for backend, expected in kinds.items():
        assert list(map(str, dhpd.to_pandas(table, dtype_backend=backend).dtypes)) == expected
        assert len(dhpd.to_pandas(table.head(0), dtype_backend=backend)) == 0
    assert dhpd.to_pandas(table, dtype_backend=None, conv_null=False)["I"].tolist() == [NULL_INT, 1]


@pytest.mark.parametrize(
    ("array", "expected"),
    [
        (np.arange(12).reshape(3, 4)[::-1, ::2], [[8, 10], [4, 6], [0, 2]]),
        (np.array([["a", "é"]]), [["a", "é"]]),
        (np.array([["a", None]], object)[:, ::-1].repeat(2, 0), None),
        (np.array([(1, 2)], [("x", "i4"), ("y", "i4")]), [[1, 2]]),
        (np.ma.array([[1, 2]], "int32", mask=[[True, False]]), [[NULL_INT, 2]]),
    ],
)
def test_numpy_arrays_survive_arrow(array, expected):
    table = dhnp.to_table(array, ["A", "B"])
    if expected is None:
        with pytest.raises(DHError, match="one type"):
            dhnp.to_numpy(table)
    else:
        assert dhnp.to_numpy(table).tolist() == expected
