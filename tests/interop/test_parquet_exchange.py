"""Deephaven reads the Parquet files that we write, and we read its files."""

import datetime as dt
from decimal import Decimal

import pyarrow as pa
import pytest

import oracle
from deephaven_go import DHError, arrow, parquet

pytestmark = pytest.mark.timeout(60, func_only=True)

CODECS = ["UNCOMPRESSED", "SNAPPY", "GZIP", "ZSTD", "LZ4_RAW"]
FORMS = [*(f"{codec}.parquet" for codec in CODECS), "flat", "keyed", "summarized"]
# Deephaven unpacks an LZ4_RAW page only if a pooled buffer happens to be large enough. It fails on pyarrow's too.
RELIABLE_FORMS = [form for form in FORMS if not form.startswith("LZ4")]
TYPED = pa.table(
    {
        "Key": [2**40, 2**40, 7],
        "Byte": pa.array([1, None, -3], pa.int8()),
        "Short": pa.array([1, None, -3], pa.int16()),
        "Char": pa.array([65, None, 233], pa.uint16()),
        "Int": pa.array([1, None, -3], pa.int32()),
        "Float": pa.array([0.5, None, -0.0], pa.float32()),
        "Double": [float("inf"), None, 0.1],
        "Flag": [True, None, False],
        "Word": ["é", None, ""],
        "At": pa.array([-1, None, 1_700_000_000_123_456_789], pa.timestamp("ns", "UTC")),
        "Day": [dt.date(1969, 12, 31), None, dt.date(2024, 2, 29)],
        "Clock": [dt.time(9, 30), None, dt.time(23, 59, 59, 999_999)],
        "Money": [Decimal("12345678901234567890.12"), None, Decimal("-0.50")],
        "Sizes": [[1, None], None, []],
        "Words": [["a", None], None, []],
    }
)
WRITE = """
def write(table, folder):
    for codec in {codecs}:
        parquet.write(table, f"{{folder}}/{{codec}}.parquet", compression_codec_name=codec, index_columns=[["Word"]])
    halves = [f"{{folder}}/flat/{{name}}.parquet" for name in "ab"]
    parquet.batch_write([table.head(3000), table.tail(3000)], halves, generate_metadata_files=True)
    parquet.write_partitioned(table.partition_by("Key"), f"{{folder}}/keyed")
    parquet.write_partitioned(table.partition_by("Key", True), f"{{folder}}/summarized", generate_metadata_files=True)
"""
ON_DEEPHAVEN = """
from deephaven import arrow, parquet
from pyarrow import feather
for form in {forms}:
    read = parquet.read(f"{folder}/ours/{{form}}").select()
    read = read.update("Money = Money == null ? null : Money.toPlainString()")
    feather.write_feather(arrow.to_arrow(read), f"{folder}/{{form}}.feather")
table = parquet.read("{folder}/ours/SNAPPY.parquet").select()
write(table, "{folder}/theirs")
parquet.write(table.view("Span = 'PT1S'"), "{folder}/codec.parquet")
for codec in {codecs}:
    parquet.write(table.head(2).view("Word = (String) null"), f"{folder}/nulls/{{codec}}.parquet", None, None, codec)
"""


@pytest.fixture(scope="module")
def table():
    return arrow.to_table(pa.concat_tables([TYPED] * 2000)).update("Row = ii")


@pytest.fixture(scope="module")
def folder(tmp_path_factory, table):
    folder, write, scope = tmp_path_factory.mktemp("exchange"), WRITE.format(codecs=CODECS), {"parquet": parquet}
    exec(write, scope)
    scope["write"](table, folder / "ours")
    oracle.run_on_deephaven(write + ON_DEEPHAVEN.format(forms=RELIABLE_FORMS, codecs=CODECS, folder=folder))
    return folder


def contents(table):
    rows = table.sort("Row").update("Money = Money == null ? null : `` + Money")
    return {name: pa.table(rows)[name] for name in rows.column_names}


@pytest.mark.parametrize("form", RELIABLE_FORMS)
def test_deephaven_reads_ours(folder, table, form):
    assert contents(arrow.read_feather(folder / f"{form}.feather")) == contents(table)


@pytest.mark.parametrize("form", FORMS)
def test_we_read_deephavens(folder, table, form):
    assert contents(parquet.read(folder / "theirs" / form)) == contents(table)


def test_empty_dictionaries(folder):
    assert pa.table(parquet.read(folder / "nulls"))["Word"].to_pylist() == [None] * 2 * len(CODECS)


def test_java_objects_do_not_pass_for_bytes(folder):
    with pytest.raises(DHError, match=r'"Span" holds java\.time\.Duration'):
        parquet.read(folder / "codec.parquet")
