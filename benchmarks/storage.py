"""An embedded database against the disk, and its history against plain Parquet: `python -m benchmarks.storage`."""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from deephaven_go import agg, db, empty_table, parquet
from deephaven_go.table import Table

_ROW_BYTES, _WRITE_BYTES, _DAYS = 48, 1 << 20, 10
_QUERIES: dict[str, Callable[[Table], Table]] = {
    "all columns": lambda t: t.select(),
    "sums by 1k strings": lambda t: t.agg_by([agg.sum_(["Size", "Price"])], "Sym"),
    "a filter": lambda t: t.where("Price > 0.9").select(),
    "one partition": lambda t: t.where("Day = `d3`").select(),
}


def _seconds(rounds: int, *works: Callable[[], object]) -> list[float]:
    """The median of each. They take turns, so that they meet the same machine, and the first round warms up."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(rounds + 1):
        for work, own in zip(works, times, strict=True):
            start = time.perf_counter()
            result = work()
            own.append(time.perf_counter() - start)
            del result
    return [median(own[1:]) for own in times]


def _append(folder: Path, count: int) -> None:
    rows = empty_table(count).select(["A = ii", "B = ii", "C = ii", "X = random()", "Y = random()", "Z = random()"])
    chunk = os.urandom(_WRITE_BYTES)
    with db.open(folder / "db") as stored, (folder / "plain").open("wb", buffering=0) as plain:

        def write() -> None:
            for left in range(count * _ROW_BYTES, 0, -_WRITE_BYTES):
                plain.write(chunk[:left])
                os.fdatasync(plain.fileno())

        stored.add_partitioned_table_schema("Bench", "Rows", "Day", rows)
        ours, theirs = _seconds(9, lambda: stored.append_live_table("Bench", "Rows", "day", rows), write)
    print(
        f"Append {count:,} rows: {count / ours:,.0f} rows/s, {count * _ROW_BYTES / ours / 1e6:.0f} MB/s;"
        f" synced 1 MB writes {count * _ROW_BYTES / theirs / 1e6:.0f} MB/s, so {theirs / ours:.2f}x (target 0.5x)",
        flush=True,
    )


def _history(folder: Path, count: int) -> None:
    formulas = ["At = epochMillisToInstant(2 * ii)", "Sym = `s` + randomInt(0, 1000)", "Size = randomLong(0, 500)"]
    rows = empty_table(count // _DAYS).select([*formulas, "Price = random()"])
    with db.open(folder) as stored:
        stored.add_partitioned_table_schema("Bench", "Trades", "Day", rows)
        for day in range(_DAYS):
            stored.add_table_partition("Bench", "Trades", f"d{day}", rows)
        for name, query in _QUERIES.items():
            ours, theirs = _seconds(
                9,
                lambda: query(stored.historical_table("Bench", "Trades")),  # noqa: B023
                lambda: query(parquet.read(str(folder / "History/Bench/Trades"))),  # noqa: B023
            )
            print(
                f"History, {name}: {ours * 1000:.1f} ms; parquet.read {theirs * 1000:.1f} ms,"
                f" so {ours / theirs:.2f}x its time (target 1.1x)",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.storage", description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="the share of the rows to use (default: 1)")
    parser.add_argument("--folder", help="where to write, for another disk than that of temporary files")
    args = parser.parse_args()
    for measure, count in ((_append, 100_000), (_append, 1_000_000), (_history, 10_000_000)):
        with tempfile.TemporaryDirectory(dir=args.folder) as folder:
            measure(Path(folder), max(int(count * args.scale), _DAYS))


if __name__ == "__main__":
    main()
