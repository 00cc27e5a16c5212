"""Measures a server in this process through pydeephaven, on loopback."""

import importlib
import secrets
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import Any

import pyarrow as pa

from benchmarks import data
from benchmarks.checksum import checksum
from benchmarks.jvm import start_deephaven
from benchmarks.model import OURS, Measurement, Workload
from benchmarks.worker import Job

FORM = "served"
KEY_LOGIN = "io.deephaven.authentication.psk.PskAuthenticationHandler"
_TICK_ROWS = 100_000

_SUBSCRIBER = """
import sys
from deephaven_go.uri import resolve
for line in sys.stdin:
    address, rows = line.split()
    copy = resolve(address)
    print(flush=True)
    while copy.size < int(rows):
        copy.await_update()
    print(flush=True)
"""


@dataclass(frozen=True)
class NetworkJob(Job):
    """A workload's `table` names one of the methods below."""

    @cached_property
    def server(self) -> Any:
        return importlib.import_module("deephaven_go.server").serve(port=0)

    @cached_property
    def session(self) -> Any:
        if self.engine_name == OURS:
            port, key = self.server.port, self.server.psk
        else:
            key = secrets.token_hex(16)
            flags = ("-Xmx8g", f"-Dauthentication.psk={key}", "-Dbarrage.minUpdateInterval=1")
            start_deephaven(self.scratch, *flags, cycle_millis=1)
            port = importlib.import_module("deephaven_server").Server.instance.port
        return importlib.import_module("pydeephaven").Session("127.0.0.1", port, KEY_LOGIN, key)

    @cached_property
    def engine(self) -> Any:
        return _NothingToDiscard

    def _static(self, workload: Workload) -> Measurement:
        method, *columns = workload.table.split()
        rows = data.read("t", self.settings.scaled(workload.rows), self.settings).select(columns).combine_chunks()
        millis, result = getattr(self, method)(rows)
        return Measurement({"median ms": millis}, checksum(result))

    def download(self, rows: Any) -> tuple[float, Any]:
        table = self.session.import_table(pa.Table.from_batches(rows.to_batches(1_000_000)))
        return self._median_ms(table.to_arrow), table.to_arrow()

    def upload(self, rows: Any) -> tuple[float, Any]:
        def run() -> None:
            table = self.session.import_table(rows)
            table.head(0).close()  # waits until the server has the table
            table.close()

        return self._median_ms(run), self.session.import_table(rows).to_arrow()

    def tick(self, rows: Any) -> tuple[float, Any]:
        source = self.session.input_table(schema=rows.schema)
        ordered, heard, heard_at, times = source.sort("X"), threading.Event(), [0.0], []

        def on_update(update: Any) -> None:
            heard_at[0] = time.perf_counter()
            heard.set()

        handle = importlib.import_module("pydeephaven_ticking.table_listener").listen(ordered, on_update)
        handle.start()
        heard.wait(30)  # the snapshot
        for row in [self.session.import_table(rows.slice(n, 1)) for n in range(rows.num_rows)]:
            heard.clear()
            start = time.perf_counter()
            source.add(row)
            if not heard.wait(30):
                raise TimeoutError("the subscriber heard nothing")
            times.append((heard_at[0] - start) * 1000)
        handle.stop()
        return median(times[len(times) // 2 :]), ordered.to_arrow()

    def subscribe(self, rows: Any) -> tuple[float, Any]:
        arrow, factory = (importlib.import_module(f"deephaven_go.{name}") for name in ("arrow", "table_factory"))
        table, times = arrow.to_table(rows), []
        ticks = [table.slice(start, start + _TICK_ROWS) for start in range(0, table.size, _TICK_ROWS)]
        address = f"dh+plain://127.0.0.1:{self.server.port}/scope/t?psk={self.server.psk}"
        command = [sys.executable, "-c", _SUBSCRIBER]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as subscriber:
            assert subscriber.stdin
            assert subscriber.stdout
            for _ in range(6):
                self.server.publish("t", source := factory.input_table(table.definition))
                print(address, table.size, file=subscriber.stdin, flush=True)
                subscriber.stdout.readline()
                start = time.perf_counter()
                for tick in ticks:
                    source.add(tick)
                if not subscriber.stdout.readline():
                    raise RuntimeError("the subscriber ended")
                times.append((time.perf_counter() - start) * 1000)
        return median(times[1:]), arrow.to_arrow(importlib.import_module("deephaven_go.uri").resolve(address))


class _NothingToDiscard:
    @staticmethod
    def discard() -> None: ...
