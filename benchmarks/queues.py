"""Python handlers on virtual queues, beside a ``queue.Queue`` and a thread for each hashed segment.

Run ``python -m benchmarks.queues``. Every design sums a size for each key, over events of six 8-byte fields.
"""

from __future__ import annotations

import argparse
import queue
import statistics
import threading
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from deephaven_go import new_table
from deephaven_go.queue import VirtualQueue
from deephaven_go.table import Table

_THREADS = 4
_RUNS = 3

Totals = Callable[[str], int]
Events = list[tuple[str, tuple[Any, ...]]]


def _add(key: str, event: tuple[Any, ...], state: dict[str, int]) -> None:
    state["size"] = state.get("size", 0) + event[1]


def _add_all(key: str, events: dict[str, Any], state: dict[str, int]) -> None:
    state["size"] = state.get("size", 0) + int(events["Size"].sum())


def _segments(events: Events) -> Totals:
    lanes: list[queue.Queue[Any]] = [queue.Queue() for _ in range(_THREADS)]
    states: dict[str, dict[str, int]] = {}

    def serve(lane: queue.Queue[Any]) -> None:
        while (item := lane.get()) is not None:
            _add(item[0], item[1], states.setdefault(item[0], {}))

    threads = [threading.Thread(target=serve, args=(lane,)) for lane in lanes]
    for thread in threads:
        thread.start()
    for item in events:
        lanes[hash(item[0]) % _THREADS].put(item)
    for lane, thread in zip(lanes, threads, strict=True):
        lane.put(None)
        thread.join()
    return lambda key: states[key]["size"]


def _per_event(events: Events) -> Totals:
    with VirtualQueue() as q:
        q.consume(_add, workers=_THREADS)
        for key, event in events:
            q.put(key, event)
    return lambda key: q.state(key)["size"]


def _in_batches(table: Table) -> Totals:
    with VirtualQueue() as q:
        q.consume(_add_all, workers=_THREADS, batch=True)
        q.put_table(table, by="Sym")
    return lambda key: q.state(key)["size"]


def _trades(rows: int, keys: int) -> Table:
    random, weights = np.random.default_rng(1), np.arange(1, keys + 1) ** -1.1
    symbols = np.array([f"S{i}" for i in range(keys)], object)[random.choice(keys, rows, p=weights / weights.sum())]
    prices = {name: random.random(rows) for name in ("Price", "Bid", "Ask")}
    return new_table({"Sym": symbols, "Size": random.integers(1, 100, rows), "At": np.arange(rows), **prices})


def _rate(run: Callable[[Any], Totals], events: Any, table: Table) -> float:
    expected, seconds = dict(table.view(["Sym", "Size"]).sum_by("Sym").iter_tuple()), []
    for _ in range(_RUNS):
        start = time.perf_counter()
        totals = run(events)
        seconds.append(time.perf_counter() - start)
        if any(totals(key) != total for key, total in expected.items()):
            raise SystemExit(f"{run.__name__} got wrong totals")
    return table.size / statistics.median(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keys", type=int, default=1000, help="how many keys, drawn with Zipf's law")
    parser.add_argument("--events", type=int, default=500_000, help="batches get eight times as many")
    options = parser.parse_args()
    large = _trades(8 * options.events, options.keys)
    small = large.head(options.events)
    events: Events = [(row[0], tuple(row)) for row in small.iter_tuple()]
    baseline = _rate(_segments, events, small)
    print("| Design | Events/s | Ratio | Target |\n|---|---|---|---|")
    print(f"| A queue.Queue and a thread per segment | {baseline:,.0f} | | |")
    for name, rate, target in [
        ("Per event", _rate(_per_event, events, small), 2),
        ("In batches", _rate(_in_batches, large, large), 20),
    ]:
        print(f"| {name} | {rate:,.0f} | {rate / baseline:.1f}x | {target}x |")


if __name__ == "__main__":
    main()
