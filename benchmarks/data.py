"""The generated tables, the same for every engine.

t       Timestamp (ascending, 2 ms apart), Sym (1,000 strings), Name (a string) and Id (a long) with one value per
        ten rows, Venue (100 ints), X (1 to 100), Y (0 to 1), Size (an int, 5% null)
syms    Sym, Weight: one row per Sym
ids     Id, Weight: one row per Id
quotes  Timestamp, Sym, Bid: a fifth as many rows as t, over the same time
"""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from benchmarks.model import Settings, digest

TABLES = ("t", "syms", "ids", "quotes")
VARIANTS = ("uniform", "skewed", "nulls", "sorted")
START_NANOS = 1_704_186_000 * 10**9
_STEP_NANOS = 2_000_000
SYMS = [f"S{n:04}" for n in range(1000)]


def read(name: str, rows: int, settings: Settings) -> Any:
    """Return the table that goes with a `t` of this many rows, in memory. The first call writes it to the cache."""
    stamp = digest(Path(__file__).read_text())
    path = Path(settings.cache, "data", f"{name}-{rows}-{settings.variant}-{settings.size}-{stamp}.arrow")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        table = _generate(name, rows, settings)
        with pa.ipc.new_file(str(partial := path.with_suffix(".partial")), table.schema) as writer:
            writer.write_table(table)
        partial.replace(path)
    return pa.ipc.open_file(pa.OSFile(str(path))).read_all()


def _generate(name: str, rows: int, settings: Settings) -> Any:
    random = np.random.default_rng(TABLES.index(name))
    # Sparse, so that no engine can index an array by them.
    ids = np.random.default_rng(7).choice(2**40, settings.size // 10, replace=False)
    if name == "syms":
        return pa.table({"Sym": SYMS, "Weight": random.random(len(SYMS))})
    if name == "ids":
        return pa.table({"Id": ids, "Weight": random.random(len(ids))})
    if name == "quotes":
        count = rows // 5
        syms = pa.array(SYMS).take(random.integers(0, len(SYMS), count))
        return pa.table({"Timestamp": _times(count, 5 * _STEP_NANOS), "Sym": syms, "Bid": random.random(count)})

    def nulls(share: float) -> NDArray[np.bool_] | None:
        return random.random(rows) < share if share else None

    null_share = 0.05 if settings.variant == "nulls" else 0

    def keys(values: Any) -> Any:
        values = pa.array(values)
        if settings.variant == "skewed":
            weights = 1 / np.arange(1, len(values) + 1)
            picks = random.choice(len(values), rows, p=weights / weights.sum())
        else:
            picks = random.integers(0, len(values), rows)
        if settings.variant == "sorted":
            values, picks = values.sort(), np.sort(picks)
        return values.take(pa.array(picks, mask=nulls(null_share)))

    x = random.uniform(1, 100, rows)
    return pa.table(
        {
            "Timestamp": _times(rows, _STEP_NANOS),
            "Sym": keys(SYMS),
            "Name": keys([f"order-{n}" for n in range(len(ids))]),
            "Id": keys(ids),
            "Venue": keys(np.arange(100, dtype=np.int32)),
            "X": np.sort(x) if settings.variant == "sorted" else x,
            "Y": pa.array(random.random(rows), mask=nulls(null_share)),
            "Size": pa.array(random.integers(1, 1000, rows, np.int32), mask=nulls(0.05)),
        }
    )


def _times(count: int, step: int) -> Any:
    return pa.array(START_NANOS + step * np.arange(count), pa.timestamp("ns", "UTC"))
