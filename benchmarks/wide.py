"""Time many operations beside Polars on inputs of several kinds, worst ratio first: `python -m benchmarks.wide`."""

import argparse
import atexit
import importlib
import re
import statistics
import time
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

import deephaven_go as dh
from benchmarks.network import KEY_LOGIN
from benchmarks.wide_queries import QUERIES, SHAPES
from deephaven_go import agg, arrow, server, updateby
from deephaven_go.experimental import outer_joins
from deephaven_go.table import multi_join

INPUTS = ["uniform", "nulls", "skewed", "filtered", "sorted", "joined", "shapes"]
NOT_IN_THE_CLIENT = "rolling median|rolling formula|reverse|rollup|partition|outer join|multi_join"
LEAST_SECONDS, LEAST_RUNS = 0.05, 3


def generate(rows: int, kind: str) -> tuple[pa.Table, pa.Table]:
    random = np.random.default_rng(7)
    groups = max(rows // 10, 1)
    ids = random.permutation(groups) * 1_000_003
    texts = pa.array([f"customer/{i}/orders/open" for i in range(groups)])

    def draw(count: int) -> Any:
        return (random.zipf(1.2, rows) - 1) % count if kind == "skewed" else random.integers(0, count, rows)

    def holed(values: Any) -> pa.Array:
        return pa.array(values, mask=random.random(rows) < 0.1 if kind == "nulls" else None)

    t = {
        "Time": pa.array(1_700_000_000 * 10**9 + np.arange(rows) * 10**9, pa.timestamp("ns", "UTC")),
        "Sym": pa.array([f"S{i}" for i in range(1000)]).take(holed(draw(1000))),
        "Text": texts.take(holed(draw(groups))),
        "Id": holed(ids[draw(groups)]),
        "Code": holed(draw(100).astype(np.int16)),
        "X": 100 * random.random(rows),
        "Y": holed(random.random(rows)),
        "F": holed(random.random(rows, np.float32)),
        "N": holed(draw(1000).astype(np.int32)),
        "Flag": random.random(rows) < 0.5,
    }
    return pa.table(t), pa.table({"Id": ids, "Text": texts, "Weight": random.random(groups)})


def scopes(rows: int, kind: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return each engine's names. Polars gets a derived parent as a frame that it has already stored."""
    t, r = (arrow.to_table(source).select() for source in generate(rows * (2 if kind == "filtered" else 1), kind))
    if kind == "filtered":
        t = t.where("random() < 0.5")
    elif kind == "sorted":
        t = t.sort("Y")
    elif kind == "joined":
        t = t.view("Time").natural_join(t.sort("Y").select(), "Time")
    frames = {name: pl.DataFrame(table).rechunk().lazy() for name, table in {"t": t, "r": r}.items()}
    api = {"dh": dh, "agg": agg, "uby": updateby, "outer": outer_joins, "multi_join": multi_join}
    return {"t": t, "r": r, **api}, {**frames, "pl": pl, "c": pl.col}


def shaped_scopes(rows: int) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the same number of cells as t, in 500 columns and in 10,000 tables."""
    random = np.random.default_rng(7)
    columns = {"K": random.integers(0, 100, rows // 50)} | {f"C{i}": random.random(rows // 50) for i in range(499)}
    sources = [pa.table(columns), *(generate(max(rows // 10_000, 1), "uniform")[:1] * 10_000)]
    t, *many = (arrow.to_table(source).select() for source in sources)
    frame, *frames = (pl.DataFrame(source).rechunk() for source in sources)
    return {"t": t, "many": many, "dh": dh}, {"t": frame.lazy(), "many": frames, "pl": pl, "c": pl.col}


def over_the_wire(scope: dict[str, Any]) -> dict[str, Any]:
    """Return the names that make a query run on a server in this process, through pydeephaven."""
    client, running = importlib.import_module("pydeephaven"), server.serve({n: scope[n] for n in "tr"}, port=0)
    session = client.Session("127.0.0.1", running.port, KEY_LOGIN, running.psk)
    atexit.register(session.close)  # or else the client hangs at exit, as it releases its tables
    modules = {
        name: importlib.import_module(f"pydeephaven.{m}") for name, m in {"agg": "agg", "uby": "updateby"}.items()
    }
    tables = {name: session.open_table(name) for name in "tr"}
    return {**tables, **modules, "dh": SimpleNamespace(merge=session.merge_tables), "server": running}


def measure(code: str, scope: dict[str, Any], clock: Callable[[], float]) -> tuple[float, int]:
    compiled = compile(code, "query", "eval")
    result, seconds = eval(compiled, scope), list[float]()
    while len(seconds) < LEAST_RUNS or sum(seconds) < LEAST_SECONDS:
        del result
        start = clock()
        result = eval(compiled, scope)
        seconds.append(clock() - start)
    return statistics.median(seconds), result.height if isinstance(result, pl.DataFrame) else result.size


def compare(
    queries: list[tuple[str, str, str]], ours: dict[str, Any], theirs: dict[str, Any], options: argparse.Namespace
) -> list[tuple[float, str, float, float]]:
    clock, results = time.process_time if options.cpu else time.perf_counter, []
    for name, our_code, their_code in queries:
        if not re.search(options.rows, name) or (options.wire and re.search(NOT_IN_THE_CLIENT, name)):
            continue
        our_time, our_rows = measure(f"{our_code}.select()", ours, clock)
        their_time, their_rows = measure(f"{their_code}.collect()", theirs, clock)
        if our_rows != their_rows:
            raise SystemExit(f"{name}: {our_rows} rows, and Polars has {their_rows}")
        results.append((their_time / our_time, name, our_time, their_time))
    return sorted(results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", default="", help="a regular expression that selects queries")
    parser.add_argument("--sizes", nargs="+", type=float, default=[1e3, 1e5, 1e7])
    parser.add_argument("--inputs", nargs="+", choices=INPUTS, default=INPUTS)
    parser.add_argument("--worst", type=int, default=12, help="rows to print for each input and size")
    parser.add_argument("--cpu", action="store_true", help="count processor time, for tuning on a busy machine")
    parser.add_argument("--wire", action="store_true", help="send our queries to a server, through pydeephaven")
    options = parser.parse_args()
    for size in map(int, options.sizes):
        for kind in options.inputs:
            if kind != "shapes":
                ours, theirs = scopes(size, kind)
                results = compare(QUERIES, over_the_wire(ours) if options.wire else ours, theirs, options)
            else:
                results = [] if options.wire else compare(SHAPES, *shaped_scopes(size), options)
            if results:
                mean, behind = statistics.geometric_mean(r[0] for r in results), sum(r[0] < 1 for r in results)
                print(f"\n{size:,} rows, {kind}: mean {mean:.2f}x Polars; {behind} of {len(results)} below 1x")
            for ratio, name, our_time, their_time in results[: options.worst]:
                print(f"  {ratio:5.2f}x  {name:32} {1e3 * our_time:9.3f} ms  {1e3 * their_time:9.3f} ms", flush=True)


if __name__ == "__main__":
    main()
