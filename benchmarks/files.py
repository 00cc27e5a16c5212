"""The workloads that read or write a file, whose name is `path`."""

from pathlib import Path
from typing import Any

import pyarrow.compute
import pyarrow.csv
import pyarrow.parquet

from benchmarks import data
from benchmarks.model import Settings, Workload, digest

# The engines load only the columns that a workload names.
_ALL_COLUMNS = "# Timestamp Sym Name Id Venue X Y Size"
_GENERATOR = Path(data.__file__).read_text()
# Twice as fast as letting Polars' reader parse the times.
_POLARS_TIMES = "c.Timestamp.str.to_datetime('%Y-%m-%dT%H:%M:%S%.fZ', time_unit='ns', cache=False)"

FILES = (
    Workload(
        "Read Parquet, Snappy", "parquet.read(path).select()", "pl.scan_parquet(path)", "from '{path}'", kind="read"
    ),
    Workload(
        "Read CSV, 2M rows",
        "csv.read(path)",
        f"pl.scan_csv(path).with_columns({_POLARS_TIMES})",
        "from '{path}'",
        kind="read",
        rows=2_000_000,
    ),
    Workload(
        "Write Parquet, 1M rows",
        "parquet.write(t, path)",
        "t.sink_parquet(path, compression='snappy', lazy=True)",
        "copy t to '{path}' (compression snappy)",
        setup=_ALL_COLUMNS,
        kind="write",
        rows=1_000_000,
    ),
    Workload(
        "Write CSV, 1M rows",
        "csv.write(t, path)",
        "t.sink_csv(path, lazy=True)",
        "copy t to '{path}'",
        setup=_ALL_COLUMNS,
        kind="write",
        rows=1_000_000,
    ),
)


def suffix(workload: Workload) -> str:
    return ".csv" if "csv" in workload.table else ".parquet"


def source(workload: Workload, settings: Settings) -> str:
    """Return the file that a reading workload is given. The first call has pyarrow write it to the cache."""
    rows = settings.scaled(workload.rows)
    path = Path(
        settings.cache, "data", f"file-{digest(rows, settings.variant, settings.size, _GENERATOR)}{suffix(workload)}"
    )
    if not path.exists():
        table, partial = data.read("t", rows, settings), str(path.with_suffix(".partial"))
        if path.suffix == ".csv":
            plain = pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none")
            times = pyarrow.compute.strftime(table["Timestamp"], "%Y-%m-%dT%H:%M:%SZ")
            pyarrow.csv.write_csv(table.set_column(0, "Timestamp", times), partial, plain)
        else:  # Deephaven reads no later version of pages
            pyarrow.parquet.write_table(table, partial, compression="snappy", data_page_version="1.0")
        Path(partial).replace(path)
    return str(path)


def written(path: str) -> Any:
    """Return what pyarrow reads from a file that an engine wrote."""
    return pyarrow.csv.read_csv(path) if path.endswith(".csv") else pyarrow.parquet.read_table(path)
