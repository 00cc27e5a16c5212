"""A cluster's rate and delays, with every row synced to disk: `python -m benchmarks.routing`."""

import argparse
import json
import os
import secrets
import signal
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from statistics import mean, median

from benchmarks.services import Etcd, Service
from benchmarks.waiting import until
from deephaven_go import _core, db, empty_table, table_listener
from deephaven_go.binary_log import BinaryLog
from deephaven_go.table import Table

_BATCH = 100_000
_SERVER = "{endpoint: {serviceRegistry: registry}, %s}"


def _rows(count: int) -> Table:
    """Rows of 48 bytes."""
    return empty_table(count).select(["A = ii", "B = ii", "C = ii", "X = random()", "Y = random()", "Z = random()"])


class _Cluster:
    def __init__(self, stack: ExitStack) -> None:
        self.stack, self.folder = stack, Path(stack.enter_context(tempfile.TemporaryDirectory()))
        os.environ.update(DH_ROUTING_KEY=secrets.token_hex(), DH_ETCD_CACHE=str(self.folder))
        self.logs = self.folder / "logs"
        self.logs.mkdir()
        self.address = stack.enter_context(Etcd(self.folder / "etcd")).address
        self.route(a="", b="claims: [{namespace: Other}]")
        self.servers = {name: self.start("dis", "--name", name) for name in "ab"}
        self.tailer = self.start("tailer", "--logs", self.logs)
        self.db = stack.enter_context(db.open(self.address))

    def start(self, kind: str, *arguments: object) -> Service:
        return self.stack.enter_context(Service(kind, self.address, *arguments)).ready()

    def route(self, **servers: str) -> None:
        entries = ", ".join(f"{name}: {_SERVER % fields}" for name, fields in servers.items())
        text = f"routing: {{storage: [{{name: s, dbRoot: {self.folder}}}], dataImportServers: {{{entries}}}}}"
        request = {"config": self.address, "command": "routing import", "text": text, "force": True}
        _core.routing_command(json.dumps(request))

    def define(self, name: str) -> str:
        self.db.add_partitioned_table_schema("Bench", name, "Day", _rows(0))
        return name

    def log(self, name: str) -> BinaryLog:
        return self.stack.enter_context(BinaryLog(self.logs, "Bench", self.define(name), "day", writer="w"))

    def stored(self, server: str) -> int:
        return self.servers[server].metric("rows_ingested_total")

    def rows_per_second(self, rows: int, backlog: bool) -> float:
        """Until the import server has synced the last row: from the first append to the log, or with `backlog` from
        when the tailer may read a log that is on disk already. The first run warms up."""
        log, batch, rates = self.log(f"Rate{backlog}"), _rows(_BATCH), []
        for batches in (10, *[max(rows // _BATCH, 1)] * 3):
            goal, start = self.stored("a") + batches * _BATCH, time.perf_counter()
            if backlog:
                self.tailer.child.send_signal(signal.SIGSTOP)
            for _ in range(batches):
                log.append(batch, wait=False)
            if backlog:
                log.flush()
                start = time.perf_counter()
                self.tailer.child.send_signal(signal.SIGCONT)
            until(lambda: self.stored("a") == goal, "all rows are stored", pause=0.01)  # noqa: B023
            rates.append(batches * _BATCH / (time.perf_counter() - start))
        return median(rates[1:])

    def round_trip(self, name: str, append: Callable[[Table], object]) -> Callable[[], float]:
        """Gives a function that appends a row, and returns the ms until a listener on the live table has heard."""
        row, heard, times = _rows(1), threading.Semaphore(0), []

        def on_update(update: object, is_replay: bool) -> None:
            times.append(time.perf_counter())
            heard.release()

        self.stack.callback(table_listener.listen(self.db.live_table("Bench", name), on_update).stop)

        def once() -> float:
            start = time.perf_counter()
            append(row)
            if not heard.acquire(timeout=60):
                raise TimeoutError("the row did not arrive")
            return (times.pop() - start) * 1000

        return once

    def direct(self, name: str) -> Callable[[], float]:
        return self.round_trip(self.define(name), lambda row: self.db.append_live_table("Bench", name, "day", row))

    def change_ms(self) -> float:
        """From storing a configuration until the server that it names takes a running writer's rows."""
        trip, times = self.direct("Change"), []
        for new, old in [("b", "a"), ("a", "b")] * 3:
            trip()
            before, start = self.stored(new), time.perf_counter()
            self.route(**{new: "", old: "claims: [{namespace: Other}]"})
            until(lambda: trip() and self.stored(new) > before, "the change", pause=0)  # noqa: B023
            times.append((time.perf_counter() - start) * 1000)
        return max(times)

    def failover_ms(self, how: signal.Signals) -> float:
        """From the signal to a server until the listener hears of the next row. It is the worst of both servers in
        turn, since one of them is being read."""
        self.route(a="failoverGroup: pair", b="failoverGroup: pair")
        trip, delays = self.direct(how.name), []
        for name, server in self.servers.items():
            before = self.stored(name)
            until(lambda: trip() and self.stored(name) > before + 50, f"{name} is in step", pause=0)  # noqa: B023
            server.child.send_signal(how)
            delays += [trip() for _ in range(10)]
            if how == signal.SIGKILL:
                server.wait()
                server.start().ready()
            else:
                server.child.send_signal(signal.SIGCONT)
        return max(delays)


def _delays(trip: Callable[[], float], count: int) -> list[float]:
    return [trip() for _ in range(count + count // 5)][count // 5 :]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.routing", description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="the share of the rows to send (default: 1)")
    parser.add_argument("--kafka", action="store_true", help="also time Kafka, and give the ratios")
    args = parser.parse_args()
    with ExitStack() as stack:
        cluster, count = _Cluster(stack), int(5000 * args.scale)
        direct = _delays(cluster.direct("Direct"), count)
        logged = _delays(cluster.round_trip("Logged", cluster.log("Logged").append), count)
        for way, delays in (("append_live_table", direct), ("a log and the tailer", logged)):
            print(f"One row by {way} to a remote listener: mean {mean(delays):.3f} ms, median {median(delays):.3f} ms")
        rate, shared = (cluster.rows_per_second(int(5e6 * args.scale), backlog) for backlog in (True, False))
        print(f"Log to tailer to import server: {rate:,.0f} rows/s")
        print(f"The same while the log is written to the same disk: {shared:,.0f} rows/s", flush=True)
    with ExitStack() as stack:
        cluster = _Cluster(stack)
        print(f"A routing change, the slowest of 6: {cluster.change_ms():.0f} ms (target 1,000)")
        for what, how in (("hangs", signal.SIGSTOP), ("is killed", signal.SIGKILL)):
            print(f"Failover when a server {what}: {cluster.failover_ms(how):.0f} ms (target 2,000)", flush=True)
    if args.kafka:
        from benchmarks import kafka_baseline as kafka

        with kafka.synced_broker() as broker:
            theirs, delay = kafka.records_per_second(broker, int(1e7 * args.scale)), kafka.delay_ms(broker, 2 * count)
        print(f"Kafka: {theirs:,.0f} records/s, so {rate / theirs:.2f}x and {shared / theirs:.2f}x (target 3x)")
        print(f"Kafka, produce to consume: mean {delay:.3f} ms, so {delay / mean(direct):.2f}x (target 2x)")


if __name__ == "__main__":
    main()
