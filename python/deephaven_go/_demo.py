"""The demo: one query on quotes, static and then live, and the cost of a built-in function beside a Python one."""

import inspect
import math
import statistics
import sys
import time
import timeit
from collections.abc import Callable

import numpy as np

from deephaven_go import empty_table, input_table, parquet, read_csv
from deephaven_go.numpy import to_numpy
from deephaven_go.table import Table
from deephaven_go.updateby import ema_tick

_GENERATED_ROWS = 1_000_000
_BATCHES = 100
_SIN_ROWS = 100_000


def ema_by_exchange(quotes: Table) -> Table:
    return (
        quotes.where(["Ask > Bid", "Ask - Bid < 1"])
        .view(["Src", "Mid = (Bid + Ask) / 2"])
        .update_by(ema_tick(100, "Ema = Mid"), by="Src")
        .last_by("Src")
        .sort("Src")
    )


def run(path: str | None) -> None:
    quotes = _read_quotes(path) if path else _generate_quotes()
    print(f"{quotes.size:,} quotes, {f'from {path}' if path else 'generated'}\n{quotes.to_string(5)}")
    print(inspect.getsource(ema_by_exchange))

    static = ema_by_exchange(quotes)
    print(f"Static: {_median_ms(lambda: ema_by_exchange(quotes)):.2f} ms\n{static.to_string(20)}")

    live = _replay(quotes)
    expected, actual = to_numpy(static, ["Ema"]), to_numpy(live, ["Ema"])
    if expected.shape != actual.shape or not np.allclose(expected, actual, rtol=1e-12, atol=0, equal_nan=True):
        sys.exit(f"The live result differs from the static one:\n{live.to_string(20)}")
    print("The live result equals the static one.\n")

    _compare_sines()


def _read_quotes(path: str) -> Table:
    return parquet.read(path) if path.endswith(".parquet") else read_csv(path)


def _generate_quotes() -> Table:
    return empty_table(_GENERATED_ROWS).update(
        [
            "Timestamp = '2024-01-02T09:30 ET' + ii * 20_000_000",
            "Src = ii % 7 < 3 ? `NYSE` : ii % 7 < 5 ? `NASDAQ` : ii % 7 < 6 ? `ARCA` : `IEX`",
            "Bid = round(15000 + 200 * sin(ii / 50000) + 10 * random()) / 100",
            "Ask = Bid + randomInt(0, 10) / 100",
        ]
    )


def _replay(quotes: Table) -> Table:
    """Feed the quotes in batches to a live table under the same query, and return the query's last state."""
    feed = input_table(quotes.definition)
    live = ema_by_exchange(feed)
    batch_rows = max(1, math.ceil(quotes.size / _BATCHES))
    print(f"Live: the same function, on the same quotes arriving {batch_rows:,} at a time")
    for batch, sent in enumerate(range(0, quotes.size, batch_rows), start=1):
        rows = quotes.tail(quotes.size - sent).head(batch_rows)
        start = time.perf_counter()
        feed.add(rows)
        now = live.snapshot()
        elapsed = (time.perf_counter() - start) * 1000
        if batch % (_BATCHES // 5) == 0:
            averages = "  ".join(f"{ema:.3f}" for ema in to_numpy(now.head(4), ["Ema"]).flat)
            print(f"{feed.size:>12,} quotes  tick {elapsed:.2f} ms  Ema {averages}")
    return live.snapshot()


def _compare_sines() -> None:
    angles = empty_table(_SIN_ROWS).update("X = ii * 0.001")
    array = to_numpy(angles).ravel()
    ways: dict[str, Callable[[], object]] = {
        'update("Y = sin(X)")': lambda: angles.update("Y = sin(X)"),
        'update("Y = (double)np.sin(X)")': lambda: angles.update("Y = (double)np.sin(X)"),
        "np.sin(array), for comparison": lambda: np.sin(array),
    }
    print(f"The sine of {_SIN_ROWS:,} values")
    for name, way in ways.items():
        print(f"  {name:<34}{_median_ms(way):.3f} ms")
    gaps = to_numpy(angles.select("Gap = abs(sin(X) - (double)np.sin(X))"))
    print(f"  The two formulas differ by at most {gaps.max():.1e}.")


def _median_ms(work: Callable[[], object]) -> float:
    return statistics.median(timeit.repeat(work, number=1, repeat=15)) * 1000
