"""Tables to and from Arrow, Polars and DuckDB, and their display."""

import datetime as dt
import os
from decimal import Decimal

import duckdb
import polars as pl
import pyarrow as pa
import pytest

from deephaven_go import DHError, arrow, dtypes, empty_table, garbage_collect, input_table, new_table
from deephaven_go.column import pyobj_col

DAY, NOON = dt.date(2024, 1, 2), dt.datetime(2024, 1, 2, 12, tzinfo=dt.UTC)
SAMPLES = [
    *[(kind, [1, None, 100]) for kind in ("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32")],
    ("uint64", [2**64 - 1, None, 0]),
    *[(kind, [0.5, None, float("inf")]) for kind in ("float16", "float32", "float64")],
    ("bool", [True, None, False]),
    *[(kind, ["é", None, "", "long enough to leave a view"]) for kind in ("string", "large_string", "string_view")],
    *[(kind, [b"\x80\0", None, b""]) for kind in ("binary", "large_binary", "binary_view")],
    (pa.binary(2), [b"ab", None]),
    *[(pa.timestamp(unit, "Asia/Tokyo"), [NOON, None]) for unit in ("s", "ms", "us", "ns")],
    *[(pa.duration(unit), [dt.timedelta(seconds=-5), None]) for unit in ("s", "ns")],
    *[(kind, [dt.time(3, 4, 5), None]) for kind in (pa.time32("s"), pa.time64("us"))],
    *[(kind, [DAY, None]) for kind in ("date32", "date64")],
    *[(kind(7, 2), [Decimal("-1.25"), None]) for kind in (pa.decimal32, pa.decimal64, pa.decimal128, pa.decimal256)],
    (pa.month_day_nano_interval(), [pa.MonthDayNano([14, 3, 0]), None]),
    (pa.dictionary(pa.int8(), pa.string()), ["a", None, "b", "a"]),
    (pa.run_end_encoded(pa.int32(), pa.float64()), [1.5, 1.5, None, 2.5]),
    *[(kind(pa.int8()), [[1, None], None, []]) for kind in (pa.list_, pa.large_list, pa.list_view)],
    (pa.list_(pa.list_(pa.string())), [[["a", None], None], None]),
    (pa.list_(pa.int32(), 2), [[1, 2], None]),
    (pa.struct({"a": pa.int32(), "b": pa.string_view()}), [{"a": 1, "b": "long enough to leave a view"}, None]),
    (pa.list_(pa.struct({"a": pa.int32()})), [[{"a": None}, None], None, [{"a": 2}]]),
    (pa.map_(pa.string(), pa.int32()), [[("k", 1)], None, []]),
    (pa.null(), [None, None]),
]


def values(table, name="A"):
    return arrow.to_arrow(table)[name].to_pylist()


def address(table):
    return table.column(0).chunk(0).buffers()[1].address


@pytest.mark.parametrize(("kind", "items"), SAMPLES, ids=str)
def test_arrow_types_survive_slicing_chunking_and_reordering(kind, items):
    whole = pa.array(items * 30, kind)
    source = pa.chunked_array([whole.slice(1), whole.slice(0, 0), whole.slice(9, 40)])
    table = arrow.to_table(pa.table({"A": source}))
    assert values(table) == source.to_pylist()
    assert values(table.reverse()) == source.to_pylist()[::-1]
    assert values(table.head(0)) == []
    assert "A" in repr(table)


@pytest.mark.parametrize(
    ("kind", "sentinel", "wider"),
    [
        ("int8", -(2**7), dtypes.short),
        ("uint16", 2**16 - 1, dtypes.int32),
        ("int32", -(2**31), dtypes.long),
        ("int64", -(2**63), dtypes.BigInteger),
        ("float32", -3.4028234663852886e38, dtypes.double),
    ],
)
@pytest.mark.parametrize("other", [1, None])
def test_arrow_sentinel_widens_the_column(kind, sentinel, wider, other):
    table = arrow.to_table(pa.table({"A": pa.array([other, sentinel], kind)}))
    assert table.definition["A"].data_type == wider
    assert values(table) == [other, sentinel]


@pytest.mark.parametrize(
    "column",
    [
        pa.array([-1.7976931348623157e308]),
        pa.array([dt.datetime(9999, 1, 1)], pa.timestamp("us")),
        pa.array([b"\xff"]).view(pa.string()),
        pa.array([pa.MonthDayNano([0, 0, 1])]),
    ],
)
def test_arrow_value_that_cannot_be_kept_names_its_column(column):
    with pytest.raises(DHError, match='column "Odd"'):
        arrow.to_table(pa.table({"Odd": column}))


def test_arrow_numbers_cross_without_a_copy_and_are_freed():
    garbage_collect()
    before = pa.total_allocated_bytes()
    source = pa.table({"A": pa.array(range(100_000))})
    table = arrow.to_table(source)
    exported = arrow.to_arrow(table)
    assert address(exported) == address(source)
    del source, table
    assert exported["A"][99_999].as_py() == 99_999
    del exported
    assert pa.total_allocated_bytes() <= before  # other tests' arrays may have gone meanwhile

    computed = empty_table(100_000).update("A = ii")
    assert address(arrow.to_arrow(computed)) == address(pa.table(computed))


def test_arrow_strings_with_many_values():
    source = pa.chunked_array([pa.array(range(300_000)).cast("string"), pa.array([None, "", "x" * 10**6] * 9)])
    assert arrow.to_arrow(arrow.to_table(pa.table({"A": source})))["A"].equals(source)


def test_arrow_names_become_legal_and_distinct():
    source = pa.table([[1], [2], [3], [4]], names=["a b", "a_b", "class", "a_b"])
    assert arrow.to_table(source).column_names == ["a_b2", "a_b", "column_class", "a_b3"]
    assert values(arrow.to_table(source, ["class"]), "column_class") == [3]
    with pytest.raises(DHError, match="clas"):
        arrow.to_table(source, ["clas"])


def test_arrow_equal_structs_are_one_key():
    table = arrow.to_table(pa.table({"A": [{"x": 1}, {"x": 2}, {"x": 1}]}))
    assert values(table.select_distinct("A")) == [{"x": 1}, {"x": 2}]


def test_arrow_stream_serves_polars_and_duckdb():
    frame = pl.DataFrame({"S": pl.Series(["a", None, "a"], dtype=pl.Categorical), "N": [1, 2, None], "D": [DAY] * 3})
    ours = arrow.to_table(frame)
    assert pl.DataFrame(ours).to_dicts() == frame.to_dicts()
    assert duckdb.sql("select sum(N), count(S) from ours").fetchall() == [(3, 2)]
    assert values(arrow.to_table(duckdb.sql("select 5::hugeint as A"))) == [5]


def test_arrow_export_of_a_live_table_never_changes():
    live = input_table(init_table=new_table({"K": [1], "A": [10]}), key_cols="K")
    before = arrow.to_arrow(live)
    live.add(new_table({"K": [1], "A": [20]}))
    assert (before["A"].to_pylist(), values(live)) == ([10], [20])


def test_arrow_failures_are_errors():
    def batches():
        yield pa.record_batch({"A": [1]})
        raise ValueError("the source broke")

    with pytest.raises(DHError, match="the source broke"):
        arrow.to_table(pa.RecordBatchReader.from_batches(pa.schema({"A": pa.int64()}), batches()))
    with pytest.raises(DHError, match="not list"):
        arrow.to_table([1])
    with pytest.raises(DHError, match='column "A"'):
        arrow.to_arrow(new_table([pyobj_col("A", [object()])]))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_arrow_export_can_be_read_and_dropped_in_a_forked_child():
    exported = arrow.to_arrow(empty_table(100_000).update("A = ii"))
    if (child := os.fork()) == 0:
        last = exported["A"][99_999].as_py()
        del exported
        os._exit(0 if last == 99_999 else 1)
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.parametrize("compression", [None, "lz4", "zstd"])
def test_arrow_feather_round_trip(tmp_path, compression):
    source = pa.table({"A": ["a", None], "B": [{"x": 1}, None], "C": [1.5, None]})
    arrow.write_feather(arrow.to_table(source), path := tmp_path / "t.feather", compression)
    assert pa.ipc.open_file(path).read_all() == source
    pl.DataFrame(source).write_ipc(path, compression=compression or "uncompressed")
    assert arrow.to_arrow(arrow.read_feather(path)).to_pydict() == source.to_pydict()
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(DHError, match="as Feather"):
        arrow.read_feather(path)


def test_repr_shows_both_ends():
    lines = repr(empty_table(10**12).update_view("X = ii")).splitlines()
    assert lines[0] == "Table: 1,000,000,000,000 rows, 1 column"
    assert [line.strip() for line in (lines[4], lines[9], lines[-1])] == ["0", "…", "999999999999"]
    wide = repr(empty_table(1).update([f"C{n} = {n}" for n in range(100)]))
    assert "C99" in wide
    assert "C50" not in wide


def test_display_keeps_text_as_text():
    table = new_table({"A": ["<script>", "\x1b[2J\n", None]})
    assert "<script>" not in table._repr_html_()
    assert "&lt;script&gt;" in table._repr_html_()
    assert table.to_string() == "         A\n----------\n<script>  \n\\x1b[2J\\n \n(null)    \n"


def test_empty_arrays_need_no_offsets():
    no_bytes = pa.py_buffer(b"\xff" * 8).slice(0, 0)  # as Java writes them
    words = pa.Array.from_buffers(pa.string(), 0, [None, no_bytes, no_bytes])
    codes = pa.DictionaryArray.from_arrays(pa.nulls(2, pa.int32()), words)
    source = pa.table({"Lists": pa.ListArray.from_arrays([0, 0, 0], words), "Codes": codes})
    assert arrow.to_arrow(arrow.to_table(source)).to_pydict() == {"Lists": [[], []], "Codes": [None, None]}
