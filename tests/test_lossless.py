"""Values that a reader or a writer could change or drop without a word."""

import datetime as dt
import gzip
import io
import json
import random
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from deephaven_go import DHError, arrow, csv, dtypes, empty_table, jsonl, numpy, pandas, parquet
from deephaven_go.parquet import ParquetFileLayout


def values(table, name="A"):
    return pa.table(table)[name].to_pylist()


def column(*cells):
    return csv.read(io.StringIO("A,B\n" + "".join(f"{cell},1\n" for cell in cells)))


@pytest.mark.parametrize("module", [csv, jsonl])
def test_decimals_keep_their_values(module, tmp_path):
    rng = random.Random(0)
    numbers = [Decimal(rng.randrange(10**size)).scaleb(-rng.randrange(size)) for size in list(range(14, 24)) * 12]
    written = {f"C{i}": [number] for i, number in enumerate([*numbers, Decimal("0.10000000000000001")])}
    module.write(arrow.to_table(pa.table(written)), tmp_path / "file")
    read = pa.table(module.read(tmp_path / "file")).to_pydict()
    assert {name: [Decimal(str(value))] for name, (value,) in read.items()} == written


@pytest.mark.parametrize("module", [csv, jsonl])
@pytest.mark.parametrize("size", [0, 500])
def test_a_definition_brings_back_every_type(module, size, tmp_path):
    typed = {
        "Byte": "(byte)i",
        "Short": "(short)i",
        "Long": "ii",
        "Float": "(float)pow(1.3, i - 250)",
        "Whole": "(double)i",
        "Digit": "(char)(48 + i % 10)",
        "Code": "`00` + i",
        "Day": "`2024-01-31`",
        "Clock": "'09:30:00'",
        "Span": "'PT1.5S'",
        "Months": "'P1Y2M3D'",
        "Zoned": "toZonedDateTime('2024-01-31T09:30:00Z', 'Asia/Tokyo')",
        "Big": "BigDecimal.valueOf(ii)",
        "Ints": "new int[]{i, NULL_INT}",
        "Floats": "new float[]{0.1f, (float)(0.0 / 0)}",
        "Words": "new String[]{`a, b`, null, ``}",
        "Times": "new Instant[]{'2024-01-31T09:30:00Z'}",
    }
    table = empty_table(size).update([f"{name} = i == 7 ? null : {formula}" for name, formula in typed.items()])
    module.write(table, tmp_path / "file")
    read = module.read(tmp_path / "file", table.definition)
    assert read.definition == table.definition
    assert read.to_string(size) == table.to_string(size)
    assert values(read, "Float") == values(table, "Float")


def test_a_definition_chooses_json_keys():
    text = '{"a b": 1, "skipped": {"x": 1}}\n{"a b": 2.5}'
    read = jsonl.read(io.StringIO(text), {"Absent": dtypes.int32, "a_b": dtypes.float32})
    assert pa.table(read).to_pydict() == {"Absent": [None, None], "a_b": [1.0, 2.5]}
    with pytest.raises(DHError, match=r'line 2: the key "a b" holds "2.5", which is not a long'):
        jsonl.read(io.StringIO(text), {"a_b": dtypes.long})


@pytest.mark.parametrize("form", ["{!r}", "{:.17g}", "{:.18e}", "{:.25f}"])
def test_printed_doubles_stay_doubles(form):
    rng = random.Random(1)
    numbers = [rng.uniform(1, 10) * 10.0 ** rng.randrange(-4, 15) for _ in range(2000)]
    table = column(*map(form.format, numbers))
    assert (table.definition["A"].data_type, values(table)) == (dtypes.double, numbers)


@pytest.mark.parametrize("cell", ["0.12345678901234567890123", "99999999999999.99", "9007199254740993"])
def test_long_numbers_keep_their_digits(cell):
    assert values(column(cell, "1.5")) == [Decimal(cell), Decimal("1.5")]


@pytest.mark.filterwarnings("ignore::deephaven_go.csv.CsvWarning")
@pytest.mark.parametrize("cell", ["192.168.100.200", "+4915112345678", "+49 151 123 456"])
def test_identifiers_stay_text(cell):
    assert values(column(cell)) == [cell]


def test_digit_characters_and_lists_of_text(tmp_path):
    csv.write(arrow.to_table(pa.table({"A": pa.array([49], pa.uint16()), "L": [["a, b", None]]})), tmp_path / "file")
    read = csv.read(tmp_path / "file")
    assert (values(read), json.loads(values(read, "L")[0])) == (["1"], ["a, b", None])


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8-sig", "utf_8", "utf-16-le", "mac_roman", "cp932", "euc_kr"])
def test_python_names_of_encodings(encoding):
    assert values(csv.read(io.BytesIO("A\n§§\n".encode(encoding)), encoding=encoding)) == ["§§"]


def test_bytes_outside_the_encoding():
    with pytest.raises(DHError, match="line 2: the text is not in the encoding"):
        csv.read(io.BytesIO(b"A\na\x81\n"), encoding="shift_jis")


@pytest.mark.parametrize("pack", [bytes, lambda text: gzip.compress(text, 1)[:-9]])
def test_num_rows_reads_only_the_start(pack, tmp_path):
    (tmp_path / "file").write_bytes(pack(b"A,B\n" + b'12345,"two\nlines"\n' * 400_000 + b"\xff"))
    for rows in (0, 3, 58_254, 100_000):
        assert values(csv.read(tmp_path / "file", num_rows=rows), "B") == ["two\nlines"] * rows


@pytest.mark.parametrize(
    "text", ["{0}\n{1}\n", "{0}\r{1}\r", "{0}\n\ufeff{1}", "[{0}, {1}]", "[\n  {0},\n  {1}\n]\n", "{0}\r\n\r\n{1}"]
)
def test_json_as_it_is_saved(text):
    rows = [{"A": float("-inf"), "B": 'NaN "Infinity"'}, {"A": 1.5, "B": "x"}]
    assert pa.table(jsonl.read(io.StringIO(text.format(*map(json.dumps, rows))))).to_pylist() == rows


def test_frames():
    assert values(numpy.to_table(np.array(["a\0b"]), ["A"])) == ["a\0b"]
    zoned = dt.time(1, tzinfo=dt.UTC)
    frame = pd.DataFrame(
        {"A": [pd.Timedelta(1), None], "T": [zoned, None], "L": [[np.inf, np.nan], None]}, dtype=object
    )
    table = pandas.to_table(frame)
    assert pa.table(table.view("A"))["A"].cast("int64").to_pylist() == [1, None]
    assert pandas.to_pandas(table)["T"][0] == zoned
    assert repr(values(table.view("L"), "L")) == "[[inf, nan], None]"


@pytest.mark.parametrize("drop_keys", [False, True])
def test_a_partitioned_table_is_written_under_its_keys(drop_keys, tmp_path):
    parts = empty_table(4).update(["Key = i % 2", "A = i"]).partition_by("Key", drop_keys)
    parquet.write_partitioned(parts.transform(lambda part: part.update("Key = 7")), tmp_path)
    assert pa.table(parquet.read(tmp_path)).to_pydict() == {"Key": [0, 0, 1, 1], "A": [0, 2, 1, 3]}


def test_layouts_and_summaries(tmp_path):
    table = empty_table(2).update(["Key = ii", "A = i"])
    parquet.write_partitioned(table, tmp_path, by="Key", generate_metadata_files=True, index_columns=[["A"]])
    assert pq.read_metadata(tmp_path / "_metadata").num_rows == 2
    assert pq.read_schema(tmp_path / "_common_metadata").names == ["Key", "A"]
    pq.write_table(pa.table({"A": [9]}), tmp_path / "000000_0")
    assert sorted(values(parquet.read(tmp_path))) == [0, 1, 9]
    assert values(parquet.read(tmp_path, file_layout=ParquetFileLayout.FLAT_PARTITIONED)) == [9]
    assert values(parquet.read(tmp_path, file_layout=ParquetFileLayout.METADATA_PARTITIONED)) == [0, 1]
    with pytest.raises(DHError, match="is a folder"):
        parquet.read(tmp_path, file_layout=ParquetFileLayout.SINGLE_FILE)
    with pytest.raises(DHError, match="no column 'B'"):
        parquet.write(table, tmp_path / "x.parquet", index_columns=[["B"]])


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_parquet_json_is_text(version, tmp_path):
    duckdb.sql(f"copy (select '[1]'::json A) to '{tmp_path}/file' (format parquet, parquet_version {version})")
    assert values(parquet.read(tmp_path / "file")) == ["[1]"]


def test_json_objects_may_start_on_the_line_of_their_brace():
    assert pa.table(jsonl.read(io.StringIO('{ "A": 1,\n  "B": 2 }\n' * 2))).to_pylist() == [{"A": 1, "B": 2}] * 2
