"""Kafka's rate and delay with every batch synced to disk: `python -m benchmarks.kafka_baseline`.

These are the baselines of the durable queue and of routing. Kafka's own Java tools take them, on one broker.
"""

import argparse
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.broker import Broker, java

RECORD_BYTES = 48
# With the default batch of 16 KB, the syncs would hold Kafka back.
_PRODUCER = ("acks=all", "batch.size=262144", "linger.ms=5")


@contextmanager
def synced_broker() -> Iterator[Broker]:
    """A broker that syncs each batch before it acknowledges it."""
    settings = {"log.flush.interval.messages": 1}
    with tempfile.TemporaryDirectory() as folder, Broker(Path(folder), settings=settings, quick=False) as broker:
        yield broker


def _tool(name: str, *arguments: object) -> str:
    command = java(f"org.apache.kafka.tools.{name}", *arguments, quick=False, pom=Path(__file__).with_suffix(".xml"))
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def records_per_second(broker: Broker, records: int = 10_000_000) -> float:
    """The Java producer's rate, after a warm-up of half as many records."""
    topic, warm_up = broker.create_topic("throughput"), records // 2
    output = _tool(
        "ProducerPerformance",
        *("--bootstrap-server", broker.config["bootstrap.servers"], "--topic", topic, "--throughput", -1),
        *("--num-records", warm_up + records, "--warmup-records", warm_up, "--record-size", RECORD_BYTES),
        *("--command-property", *_PRODUCER),
    )
    return float(re.findall(r"steady state records sent, ([\d.]+) records/sec", output)[-1])


def delay_ms(broker: Broker, records: int = 10_000) -> float:
    """The mean time from producing one record to consuming it."""
    output = _tool(
        "EndToEndLatency",
        *("--bootstrap-server", broker.config["bootstrap.servers"], "--topic", broker.create_topic("delay")),
        *("--num-records", records, "--producer-acks", "all", "--record-size", RECORD_BYTES),
    )
    return float(re.findall(r"Avg latency: ([\d.]+) ms", output)[-1])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.kafka_baseline", description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="the share of the records to send (default: 1)")
    scale = parser.parse_args().scale
    with synced_broker() as broker:
        print(f"Kafka, synced: {records_per_second(broker, int(1e7 * scale)):,.0f} records/s", flush=True)
        print(f"Kafka, synced, produce to consume: {delay_ms(broker, int(1e4 * scale)):.3f} ms")


if __name__ == "__main__":
    main()
