"""Parquet files and folders, against pyarrow, Polars and DuckDB."""

import datetime as dt
import io
import os
import sys
import time
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from deephaven_go import DHError, _files, arrow, dtypes, empty_table, memory_stats, new_table, parquet, set_memory_limit
from deephaven_go.parquet import ColumnInstruction, RowGroupInfo, UnsignedLongTarget

PUBLIC = sorted(Path(__file__).parents[2].glob("shared/formats/parquet/*.parquet"))
ROWS = 9000


@pytest.fixture(scope="module")
def typed():
    random = np.random.default_rng(0)

    def numbers(kind, highest, null_share=0.1):
        return pa.array(random.integers(0, highest, ROWS), mask=random.random(ROWS) < null_share).cast(kind)

    kinds = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "float32", "float64", "string"]
    return pa.table(
        {kind.title(): numbers(kind, 100) for kind in kinds}
        | {
            "Dense": numbers("int64", 2**60, 0),
            "Sparse": numbers("string", 2**40, 0.9),
            "Flag": numbers("bool", 2),
            "At": numbers(pa.timestamp("us", "UTC"), 2**50),
            "Day": numbers("int32", 20_000).cast("date32"),
            "Money": [Decimal("1.25"), None, Decimal("-3.50")] * (ROWS // 3),
            "Items": [[1, None], None, []] * (ROWS // 3),
            "Record": [{"a": 1, "b": "x"}, None, {"a": None, "b": ""}] * (ROWS // 3),
        }
    )


def rows(table):
    return arrow.to_arrow(table).to_pydict()


def same(ours, theirs):
    return arrow.to_arrow(ours) == arrow.to_arrow(arrow.to_table(theirs))


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize("path", PUBLIC, ids=lambda path: path.stem)
def test_public_files(path, lazy):
    expected, read = pq.read_table(path), pa.table(parquet.read(path, lazy=lazy))
    for ours, theirs in zip(read.columns, expected.columns, strict=True):
        assert repr(ours.cast(theirs.type).to_pylist()) == repr(theirs.to_pylist())


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"compression": "zstd", "use_dictionary": False, "data_page_version": "2.0"},
        {"compression": "gzip", "data_page_version": "1.0", "dictionary_pagesize_limit": 500, "data_page_size": 999},
        {"compression": "lz4", "row_group_size": 1001, "write_statistics": False},
        {"compression": "brotli", "use_dictionary": False, "column_encoding": {"String": "DELTA_BYTE_ARRAY"}},
    ],
)
def test_reads_pyarrow(tmp_path, typed, options):
    pq.write_table(typed, path := tmp_path / "t.parquet", **options)
    assert same(parquet.read(path), typed)
    assert same(
        parquet.read(path, lazy=True).where("i % 3 != 1").reverse(), typed.filter(np.arange(ROWS) % 3 != 1)[::-1]
    )


@pytest.mark.parametrize("version", ["1.0", "2.0"])
@pytest.mark.parametrize("null_share", [0, 0.3, 1])
def test_every_encoding(tmp_path, version, null_share):
    random, size = np.random.default_rng(0), 20_001
    wide = random.integers(-(2**63) + 1, 2**63 - 1, size) >> np.arange(size) * 64 // size
    words = [f"é{n % 1000}" * (n % 3) for n in np.sort(wide)]
    money = pa.array((wide >> 34).tolist(), pa.decimal128(20, 0))
    encoded = {
        "DELTA_BINARY_PACKED": [wide, (wide >> 32 | 1).astype("int32"), np.arange(size), wide.astype("int8") | 1],
        "BYTE_STREAM_SPLIT": [wide, wide / 7, (wide / 7).astype("float32")],
        "DELTA_LENGTH_BYTE_ARRAY": [words],
        "DELTA_BYTE_ARRAY": [words],
        "RLE": [wide > 0, np.arange(size) > 9000],
        "PLAIN": [wide > 0, money.cast(pa.decimal128(9, 0)), money.cast(pa.decimal128(18, 2)), money],
    }
    mask = pa.array(random.random(size) < null_share)
    columns = {f"{way}_{n}": pc.if_else(mask, None, pa.array(v)) for way in encoded for n, v in enumerate(encoded[way])}
    ways = {name: name.rpartition("_")[0] for name in columns}
    options = {"data_page_version": version, "use_dictionary": False, "store_decimal_as_integer": True}
    pq.write_table(pa.table(columns), path := tmp_path / "t.parquet", column_encoding=ways, **options)
    read = pa.table(parquet.read(path))
    for name, values in columns.items():
        assert read[name].cast(values.type).combine_chunks() == values, name


@pytest.mark.parametrize("nullable", [False, True])
@pytest.mark.parametrize(
    "options",
    [{}, {"use_dictionary": False, "data_page_version": "2.0", "data_page_size": 9999, "row_group_size": 999}],
)
def test_lists_of_every_length(tmp_path, nullable, options):
    random = np.random.default_rng(0)
    lengths = np.concatenate([random.integers(0, 4, 3000), [8192, 20_000, 1], np.zeros(9000, int), [2]])
    absent = (lengths == 0) & (random.random(len(lengths)) < 0.5) & nullable
    size, offsets = lengths.sum(), np.concatenate([[0], lengths.cumsum()])
    numbers = pa.array(random.integers(-99, 99, size), mask=(random.random(size) < 0.2) & nullable)
    kinds = ["int8", "int64", "float32", "bool", "string", pa.timestamp("ms", "UTC"), pa.decimal128(22, 2)]
    columns = [*(numbers.cast(kind) for kind in kinds), pc.min_element_wise(numbers.cast("int32"), -(2**31) + 98)]
    columns[-1] = pc.subtract(columns[-1], 98).cast("int32")  # the null constant, so that the column widens
    fields = [
        pa.field(f"C{i}", pa.list_(pa.field("element", c.type, nullable)), nullable) for i, c in enumerate(columns)
    ]
    lists = [
        pa.ListArray.from_arrays(offsets, c, f.type, mask=pa.array(absent))
        for c, f in zip(columns, fields, strict=True)
    ]
    source = pa.table(lists, pa.schema(fields))
    pq.write_table(source, path := tmp_path / "t.parquet", **options)
    read = pa.table(parquet.read(path))
    for ours, theirs in zip(read.columns, source.columns, strict=True):
        assert ours.cast(theirs.type).equals(theirs), theirs.type


@pytest.mark.parametrize("lowest", [-(2**63) + 1, -50, 2**63 - 100])
def test_narrow_integers_get_a_dictionary(tmp_path, lowest):
    numbers = pa.table({"X": [None if n % 7 == 0 else lowest + n * n % 100 for n in range(5000)]})
    parquet.write(arrow.to_table(numbers), path := tmp_path / "t.parquet")
    chunk = pq.read_metadata(path).row_group(0).column(0)
    assert (chunk.has_dictionary_page, chunk.statistics.min, chunk.statistics.max) == (True, lowest, lowest + 96)
    assert pq.read_table(path) == numbers == pa.table(parquet.read(path))


def test_a_lazy_filter_shows_its_progress(tmp_path, monkeypatch):
    parquet.write(empty_table(4).update("X = i"), path := tmp_path / "t.pq", row_group_info=RowGroupInfo.max_rows(2))
    monkeypatch.setattr(_files, "_QUIET_SECONDS", 0.001)
    monkeypatch.setattr(sys, "stderr", screen := io.StringIO())
    monkeypatch.setattr(screen, "isatty", lambda: True)

    def once_shown(x: int) -> bool:
        while "Loading Parquet [#" not in screen.getvalue():
            time.sleep(0.001)
        return x > 0

    assert parquet.read(path, lazy=True).where("once_shown(X)").size == 3
    assert screen.getvalue().endswith(" \r")


def test_reads_polars_and_duckdb(tmp_path, typed):
    pl.DataFrame(typed).write_parquet(path := tmp_path / "t.parquet")
    assert rows(parquet.read(path)) == rows(arrow.to_table(typed))
    duckdb.from_arrow(typed).write_parquet(str(path))
    assert rows(parquet.read(path)) == rows(arrow.to_table(typed))


@pytest.mark.parametrize("codec", [None, "UNCOMPRESSED", "GZIP", "ZSTD", "BROTLI", "LZ4_RAW"])
def test_others_read_ours(tmp_path, typed, codec):
    table, path = arrow.to_table(typed), tmp_path / "t.parquet"
    parquet.write(table, path, compression_codec_name=codec, row_group_info=RowGroupInfo.max_rows(4000))
    assert pq.read_metadata(path).num_row_groups == 3
    assert same(parquet.read(path), table)
    assert same(table, pq.read_table(path))
    assert pl.read_parquet(path).equals(pl.DataFrame(table))
    assert duckdb.read_parquet(str(path)).pl().drop("At", "Money").equals(pl.DataFrame(table).drop("At", "Money"))


@pytest.mark.parametrize("size", [0, 2])
def test_times_and_file_objects(size):
    table = empty_table(size).update(["D = 'PT1.5S'", "T = '03:04:05.123456789'", "C = 'x'", "B = new byte[]{1}"])
    parquet.write(table, buffer := io.BytesIO())
    assert same(parquet.read(io.BytesIO(buffer.getvalue()), lazy=True), table)
    assert pq.read_table(buffer).schema.field("D").type == pa.duration("ns")


def test_instructions_and_definitions(tmp_path):
    pq.write_table(
        pa.table({"a b": pa.array([1], "uint64"), "N": pa.array([2], "int8")}), path := tmp_path / "t.parquet"
    )
    renamed = [ColumnInstruction("X", "a b", unsigned_long_target=UnsignedLongTarget.LONG)]
    assert parquet.read(path, renamed).definition["X"].data_type == dtypes.long
    chosen = parquet.read(path, table_definition={"N": dtypes.long, "Later": dtypes.string})
    assert rows(chosen) == {"N": [2], "Later": [None]}
    with pytest.raises(DHError, match='column "N" is byte'):
        parquet.read(path, table_definition={"N": dtypes.string})
    by_key = RowGroupInfo.by_groups(["K"])
    parquet.write(
        new_table({"K": [1, 1, 2]}), path, col_instructions=[ColumnInstruction("K", "k 1")], row_group_info=by_key
    )
    assert (pq.read_schema(path).names, pq.read_metadata(path).num_row_groups) == (["k 1"], 2)


@pytest.mark.parametrize("lazy", [False, True])
def test_files_of_a_folder_may_differ(tmp_path, lazy):
    pq.write_table(pa.table({"A": pa.array([1], "int8")}), tmp_path / "a.parquet")
    pq.write_table(pa.table({"B": ["b"], "A": pa.array([-(2**31)], "int32")}), tmp_path / "b.parquet")
    (tmp_path / "_SUCCESS").touch()
    assert rows(parquet.read(tmp_path, lazy=lazy)) == {"A": [1, -(2**31)], "B": [None, "b"]}
    pq.write_table(pa.table({"A": ["text"]}), tmp_path / "c.parquet")
    with pytest.raises(DHError, match=r'c\.parquet: column "A"'):
        parquet.read(tmp_path, lazy=lazy)


def test_partitions_keep_their_keys(tmp_path):
    keys = [None, "", "../a/b c+%", "007", "__HIVE_DEFAULT_PARTITION__"]
    table = new_table({"K": keys, "Day": [dt.date(2024, 1, 2)] * 5, "X": range(5)})
    parquet.write_partitioned(table, root := tmp_path / "root", by=["K", "Day"])
    assert rows(parquet.read(root)) == rows(table)
    assert os.listdir(tmp_path) == ["root"]
    parquet.delete(root)
    pq.write_to_dataset(pa.table({"N": [10, 9], "X": [1, 2]}), root, ["N"])
    assert rows(parquet.read(root)) == {"N": [9, 10], "X": [2, 1]}
    (root / "notes.txt").touch()
    with pytest.raises(DHError, match="nothing was deleted"):
        parquet.delete(root)


@pytest.mark.parametrize(
    ("filters", "touched"),
    [
        (["Y >= 0", "Part = 1"], {1}),
        (["Part % 10 == 3"], {3, 13}),
        (["X >= 25", "X < 41.5"], {2, 3, 4}),
        (["X < 5 || X > 195"], {0, 19}),
        (["!(X > 9)"], {0}),
        (["S in `s012`, `s150`"], {1, 15}),
        (["S > `s195`"], {19}),
        (["Gap < 0"], {7}),
    ],
)
def test_where_reads_only_what_can_match(tmp_path, filters, touched):
    source = empty_table(200).update(["Part = (int)(i / 10)", "X = i", "Y = i * 1.5", "Gap = i == 77 ? null : i"])
    source = source.update("S = `s` + (`` + (1000 + i)).substring(1)")
    parquet.write_partitioned(source, tmp_path, by="Part", base_name="t")
    table = parquet.read(tmp_path, lazy=True)
    for part in set(range(20)) - touched:
        (tmp_path / f"Part={part}" / "t.parquet").unlink()
    assert rows(table.where(filters)) == rows(source.where(filters))
    with pytest.raises(DHError, match="no such file"):
        table.select()


def test_a_query_over_more_than_fits_in_memory(tmp_path):
    parquet.write(empty_table(12_000_000).update("X = ii % 1000"), path := tmp_path / "t.parquet")
    set_memory_limit(memory_stats().engine + (48 << 20))
    try:
        table = parquet.read(path)
        assert rows(table.where("X == 7").sum_by()) == {"X": [84_000]}
        with pytest.raises(MemoryError):
            table.select()
    finally:
        set_memory_limit(None)


def test_a_lazy_table_outlives_a_replaced_file_but_not_a_changed_one(tmp_path):
    parquet.write(new_table({"A": [1]}), path := tmp_path / "t.parquet")
    first = parquet.read(path, lazy=True)
    parquet.write(new_table({"A": [2]}), path)
    second = parquet.read(path, lazy=True)
    pq.write_table(pa.table({"A": [3, 4]}), path)
    assert rows(first) == {"A": [1]}
    with pytest.raises(DHError, match="has changed"):
        rows(second)


def test_a_refreshing_read_gains_finished_files(tmp_path):
    table = parquet.read(tmp_path, is_refreshing=True, table_definition={"K": dtypes.string, "X": dtypes.long})
    total = table.where("K = `a`").view("X").sum_by()
    (tmp_path / "unfinished.parquet").write_bytes(b"PAR1")
    for size in (2, 4):
        parquet.write_partitioned(new_table({"K": ["a", "b"], "X": [5, 1]}), tmp_path, by="K")
        while table.size < size:
            assert table.await_update(20_000)
    assert rows(total) == {"X": [10]}


def test_a_failed_batch_changes_nothing(tmp_path):
    good, bad = new_table({"A": [1]}), empty_table(1).update("P = 'P1D'")
    with pytest.raises(DHError, match='column "P"'):
        parquet.batch_write([good, bad], [tmp_path / "a.parquet", tmp_path / "b.parquet"])
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("null_share", [0, 0.1])
def test_more_strings_than_a_dictionary_holds(tmp_path, null_share):
    size = 300_000
    words = pc.binary_repeat(pa.array(np.arange(size)).cast(pa.string()), pa.array(np.arange(size) % 11))
    words = pc.if_else(pa.array(np.random.default_rng(0).random(size) < null_share), None, words)
    pq.write_table(pa.table({"S": words}), path := tmp_path / "t.parquet", compression="none")
    assert pa.table(parquet.read(path))["S"].combine_chunks() == words
    last = words.drop_null()[-1].as_py().encode()
    head, _, tail = path.read_bytes().rpartition(len(last).to_bytes(4, "little") + last)
    path.write_bytes(head + (len(last) + 1).to_bytes(4, "little") + last + tail)
    with pytest.raises(DHError, match="longer than the data"):
        parquet.read(path)


def test_long_strings_get_smaller_row_groups(tmp_path):
    source = pa.table({"Text": [f"{row:>10000}" for row in range(2000)]})
    parquet.write(arrow.to_table(source), tmp_path / "t.parquet", compression_codec_name="ZSTD")
    assert pq.read_metadata(tmp_path / "t.parquet").num_row_groups == 3
    assert pq.read_table(tmp_path / "t.parquet")["Text"].to_pylist() == source["Text"].to_pylist()


def test_decimals_that_repeat_keep_their_values_and_scales(tmp_path):
    unscaled = [0, 1, -1, 1 << 16, (1 << 16) + 1, 1 << 70] * 3000
    wanted = []
    for scale in (1, 3):
        values = [Decimal(n).scaleb(-scale) for n in unscaled]
        pq.write_table(pa.table({"X": pa.array(values, pa.decimal128(30, scale))}), tmp_path / f"{scale}.parquet")
        wanted += values
    assert pa.table(parquet.read(tmp_path))["X"].to_pylist() == wanted


@pytest.mark.parametrize("digits", [19, 38])
def test_decimals_at_the_ends_of_a_long(tmp_path, digits):
    for ends in ([-(2**63), 2**63 - 1], [2**63], [-(2**63) - 1]):
        values = [Decimal(n) for n in [*ends, *range(-6000, 6000)]]
        source = pa.table({"X": pa.array(values, pa.decimal128(digits, 0))})
        pq.write_table(source, tmp_path / "t.parquet", use_dictionary=False)
        assert pa.table(parquet.read(tmp_path / "t.parquet"))["X"].to_pylist() == values


@pytest.mark.parametrize(
    "options", [{}, {"use_dictionary": False}, {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}]
)
def test_fixed_length_values(tmp_path, options):
    def column(digits):
        values = [Decimal(f"{n}e-1") for n in (0, 1, -1, 10**digits - 1, 1 - 10**digits)]
        return pa.array([*values, None] * 1500, (pa.decimal128 if digits <= 38 else pa.decimal256)(digits, 1))

    source = pa.table({f"D{digits}": column(digits) for digits in (2, 4, 9, 14, 18, 19, 38, 60)})
    source = source.append_column("Bytes", pa.array([b"abc", None, b"ab\0"] * 3000, pa.binary(3)))
    source = source.append_column("Half", pa.array(np.float16([1.5, -2, 0] * 3000)))
    pq.write_table(source, tmp_path / "t.parquet", **options)
    assert pa.table(parquet.read(tmp_path / "t.parquet")).cast(source.schema).equals(source)
