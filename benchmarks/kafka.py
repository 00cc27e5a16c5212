"""The workloads that read a topic. One broker, with one copy of the records, serves all engines."""

import atexit
import gc
import json
import tempfile
import threading
import time
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any

import pyarrow as pa

from benchmarks import data
from benchmarks.broker import Broker
from benchmarks.checksum import checksum
from benchmarks.engines import Ours
from benchmarks.model import Measurement, Settings, Workload
from benchmarks.worker import Job

FORM = "10 ms cycle"
_TOPIC, _PARTITIONS, _ROWS = "ticks", 4, 1_000_000
_COLUMNS = {"Timestamp": "Instant", "Sym": "string", "Id": "long", "Venue": "int32", "X": "double", "Y": "double"}
_WARM_UPS, _RUNS = 2, 5
# The Java client's defaults would hold Deephaven back.
_PROPERTIES = {"max.poll.records": "20000", "max.partition.fetch.bytes": "2097152", "receive.buffer.bytes": "-1"}


@cache
def shared_broker(settings: Settings) -> str:
    """Start a broker that lasts as long as this process, fill the topic, and return the address."""
    from confluent_kafka import Producer

    stack = ExitStack()
    atexit.register(stack.close)
    broker = stack.enter_context(Broker(Path(stack.enter_context(tempfile.TemporaryDirectory()))))
    broker.create_topic(_TOPIC, _PARTITIONS)
    table = data.read("t", settings.scaled(_ROWS), settings).select(list(_COLUMNS))
    table = table.set_column(0, "Timestamp", table["Timestamp"].cast(pa.int64()))
    producer, encode = Producer({**broker.config, "linger.ms": 100}), json.JSONEncoder(separators=(",", ":")).encode
    for number, batch in enumerate(table.to_batches(2000)):
        for row in batch.to_pylist():
            producer.produce(_TOPIC, encode(row), partition=number % _PARTITIONS)
        producer.flush()
    return broker.config["bootstrap.servers"]


@dataclass(frozen=True)
class KafkaJob(Job):
    address: str

    def measure(self, workload: Workload) -> Measurement:
        engine = self.engine
        assert isinstance(engine, Ours)
        scope = {
            "consumer": engine.module("stream.kafka.consumer"),
            "config": _PROPERTIES | {"bootstrap.servers": self.address},
            "topic": _TOPIC,
            "columns": {name: getattr(engine.module("dtypes"), kind) for name, kind in _COLUMNS.items()},
        }
        [consume] = engine.prepare(workload, workload.table, scope)
        times = []
        for _ in range(_WARM_UPS + _RUNS):
            table = None
            gc.collect()
            start = time.perf_counter()
            table = consume()
            times.append((self._filled_at(engine, table) - start) * 1000)
        assert table is not None
        result = checksum(engine.to_arrow(table.snapshot().view(list(_COLUMNS))))
        return Measurement({"median ms": median(times[_WARM_UPS:])}, result)

    def _filled_at(self, engine: Ours, table: Any) -> float:
        filled, rows = threading.Event(), self.settings.scaled(_ROWS)

        def on_update(update: Any, is_replay: bool) -> None:
            if table.size >= rows:
                filled.set()

        handle = engine.module("table_listener").listen(table, on_update)
        if table.size < rows and not filled.wait(120):
            raise TimeoutError("the records did not all arrive")
        end = time.perf_counter()
        handle.stop()
        return end
