"""Measures workloads on one engine, in this process: a pickled job on standard input, results appended to its file."""

import gc
import json
import os
import pickle
import subprocess
import sys
import threading
import time
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pyarrow as pa

from benchmarks import data, files, functions
from benchmarks.checksum import agree, checksum
from benchmarks.engines import ENGINE_CLASSES, Engine, Ours, Run
from benchmarks.model import OURS, Measurement, Settings, Workload

_HISTORY_ROWS = 2_000_000
# By rows a tick: the ticks that warm up and the ticks that count.
_TICKS = {100_000: (5, 15), 1_000: (100, 150), 1: (500, 700)}

_START_UP = """
import os, time
start = time.perf_counter()
{code}
elapsed = time.perf_counter() - start
peak = next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM"))
os.write(1, f"\\n{{elapsed * 1000}} {{int(peak) / 1024}}".encode())
os._exit(0)
"""


@dataclass(frozen=True)
class Job:
    engine_name: str
    form: str
    workloads: tuple[Workload, ...]
    settings: Settings
    scratch: str

    @property
    def results_path(self) -> str:
        return f"{self.scratch}/results.jsonl"

    @cached_property
    def engine(self) -> Engine:
        return ENGINE_CLASSES[self.engine_name](self.form, self.scratch)

    def measure(self, workload: Workload) -> Measurement:
        try:
            result = {"live": self._live, "start-up": self._start_up}.get(workload.kind, self._static)(workload)
        except Exception as error:
            message = f"{type(error).__name__}: {error}".strip().splitlines()[0][:200]
            result = Measurement(error=message, lacking=isinstance(error, AttributeError | ImportError))
        result.form = self.form
        return result

    @cache  # noqa: B019 (a job lives as long as its process)
    def _table(self, name: str, rows: int) -> Any:
        table = data.read(name, rows, self.settings)
        words = set().union(*(workload.words(self.engine_name) for workload in self.workloads))
        return self.engine.load(table.select([column for column in table.column_names if column in words]))

    def _static(self, workload: Workload) -> Measurement:
        words = workload.words(self.engine_name)
        used = set() if workload.kind == "read" else {"t", *words} & {*data.TABLES}
        inputs = {name: self._table(name, self.settings.scaled(workload.rows)) for name in used}
        if workload.kind == "read":
            inputs["path"] = files.source(workload, self.settings)
        elif workload.kind == "write":
            inputs["path"] = f"{self.scratch}/written{files.suffix(workload)}"
        ways = []
        for code in workload.spellings(self.engine_name):
            scope = functions.scope_for(words) | inputs
            for run in self.engine.prepare(workload, code, scope):
                self.engine.discard()
                result = run()
                result = files.written(inputs["path"]) if workload.kind == "write" else self.engine.to_arrow(result)
                summary = checksum(result, workload.ordered_by)
                del result
                ways.append((summary, self._median_ms(run)))
        if not all(agree(ways[0][0], summary) for summary, _ in ways):
            raise ValueError("the spellings give different results")
        return Measurement({"median ms": min(ms for _, ms in ways)}, ways[0][0])

    def _median_ms(self, run: Run) -> float:
        gc.collect()
        # Java compiles hot code only after some seconds.
        self._repeat(run, runs=1, seconds=2 if self.engine_name == "deephaven" else 0.1)
        return median(self._repeat(run, runs=5, seconds=0.3)) * 1000

    def _repeat(self, run: Run, runs: int, seconds: float) -> list[float]:
        times: list[float] = []
        deadline = time.perf_counter() + seconds
        while len(times) < runs or time.perf_counter() < deadline:
            self.engine.discard()
            for written in Path(self.scratch).glob("written.*"):  # freeing the last file is no part of writing one
                written.unlink()
            start = time.perf_counter()
            result = run()
            times.append(time.perf_counter() - start)
            del result
        return times

    def _live(self, workload: Workload) -> Measurement:
        engine = self.engine
        assert isinstance(engine, Ours)
        warm_up, counted = _TICKS[workload.rows]
        to_append_only = engine.module("stream").blink_to_append_only
        batches = [engine.module("arrow").to_table(batch) for batch in self._batches(workload.rows, warm_up + counted)]
        blink, publisher = engine.module("stream.table_publisher").table_publisher("ticks", batches[0].definition)
        [query] = engine.prepare(workload, workload.table, {"t": to_append_only(blink)})
        result = query()
        heard, heard_at = threading.Event(), [0.0]

        def on_update(update: Any, is_replay: bool) -> None:
            heard_at[0] = time.perf_counter()
            heard.set()

        handle = engine.module("table_listener").listen(result, on_update)
        times = []
        gc.collect()
        for batch in batches:
            heard.clear()
            start = time.perf_counter()
            publisher.add(batch)
            if not heard.wait(120):
                raise TimeoutError("the listener was not called")
            times.append((heard_at[0] - start) * 1000)
        handle.stop()
        figures = {"median ms": median(times[-counted:]), "p99 ms": float(np.percentile(times[-counted:], 99))}
        return Measurement(figures, checksum(engine.to_arrow(result.snapshot())))

    def _batches(self, tick: int, count: int) -> list[Any]:
        """The history as one batch, for ticks that have one, then `count` ticks."""
        history = self.settings.scaled(_HISTORY_ROWS) if tick < 100_000 else 0
        starts = history + tick * np.arange(count)
        table = data.read("t", history + tick * count, self.settings)
        # The first row of a tick passes every filter, so that every tick reaches the listener.
        x = table["X"].to_numpy().copy()
        x[starts] = 90.5 + x[starts] / 20
        columns = {name: table[name] for name in ("Timestamp", "Sym", "Id", "Y")}
        table = pa.table(columns | {"Venue": table["Venue"].fill_null(0), "X": x})
        return [table.slice(0, history)] * bool(history) + [table.slice(start, tick) for start in starts]

    def _start_up(self, workload: Workload) -> Measurement:
        [code] = workload.spellings(self.engine_name)
        if self.engine_name == OURS:
            code = f"from deephaven_go import empty_table; {code}"
        elif self.engine_name == "deephaven":
            start = f"from benchmarks.jvm import start_deephaven; start_deephaven({self.scratch!r}, cycle_millis=1000)"
            code = f"{start}; from deephaven import empty_table; {code}"
        command = [sys.executable, "-c", _START_UP.format(code=code)]
        runs = [subprocess.run(command, capture_output=True, check=True).stdout.split()[-2:] for _ in range(6)][1:]
        return Measurement(
            {"median ms": median(float(ms) for ms, _ in runs), "peak MB": median(float(mb) for _, mb in runs)}
        )


def main() -> None:
    job: Job = pickle.load(sys.stdin.buffer)
    with open(job.results_path, "a") as results:
        for workload in job.workloads:
            print(json.dumps(asdict(job.measure(workload))), file=results, flush=True)
    os._exit(0)  # Deephaven's threads would keep the process alive.
