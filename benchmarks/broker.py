"""A real Apache Kafka broker on loopback, for tests and benchmarks. Run as a module, it only fetches the jars."""

import contextlib
import hashlib
import os
import socket
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from benchmarks.waiting import until

_POM = Path(__file__).with_suffix(".xml")
_CACHE = Path(os.environ.get("KAFKA_CACHE", Path(__file__).resolve().parents[1] / ".cache"))
_START_SECONDS = 90


def jars(pom: Path = _POM) -> Path:
    """Return the folder of Kafka's jars, which Maven fills on first use."""
    folder = _CACHE / f"kafka-{hashlib.sha256(pom.read_bytes()).hexdigest()[:8]}"
    if not folder.exists():
        _CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=_CACHE) as partial:
            goal = ["dependency:copy-dependencies", f"-DoutputDirectory={partial}/jars"]
            subprocess.run(["mvn", "-B", "-q", "-f", pom, *goal], check=True)
            Path(partial, "jars").rename(folder)
    return folder


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def java(*arguments: object, quick: bool = True, pom: Path = _POM) -> list[str]:
    """The command that runs a class of Kafka's. `quick` gives up the optimising compiler for a faster start."""
    program = Path(os.environ["JAVA_HOME"], "bin/java") if "JAVA_HOME" in os.environ else "java"
    flags = ["-Xmx1g", *(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"] if quick else [])]
    return [str(part) for part in (program, *flags, "-cp", jars(pom) / "*", *arguments)]


class Broker:
    """One node in KRaft mode, which runs inside a `with` block and keeps its files in `folder`.

    `addresses` has a host:port for PLAINTEXT and for each of `protocols`. `settings` are broker properties.
    """

    def __init__(
        self, folder: Path, protocols: tuple[str, ...] = (), settings: Mapping[str, object] = {}, quick: bool = True
    ) -> None:
        names = ("CONTROLLER", "PLAINTEXT", *protocols)
        listeners = {name: f"127.0.0.1:{port}" for name, port in zip(names, free_ports(len(names)), strict=True)}
        self.addresses = {name: listeners[name] for name in names[1:]}
        self.config = {"bootstrap.servers": listeners["PLAINTEXT"]}
        self._properties, self._log, self._quick = folder / "server.properties", folder / "broker.log", quick
        properties = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@{listeners['CONTROLLER']}",
            "controller.listener.names": "CONTROLLER",
            "listeners": ",".join(f"{name}://{address}" for name, address in listeners.items()),
            "listener.security.protocol.map": ",".join(["CONTROLLER:PLAINTEXT", *(f"{n}:{n}" for n in names[1:])]),
            "log.dirs": folder / "data",
            "log.retention.ms": -1,
            "log.cleaner.enable": "false",
            "broker.heartbeat.interval.ms": 200,
            "broker.session.timeout.ms": 3000,
            "group.initial.rebalance.delay.ms": 0,
            "group.min.session.timeout.ms": 1000,
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.num.partitions": 1,
            "transaction.state.log.min.isr": 1,
            **settings,
        }
        self._properties.write_text("".join(f"{name}={value}\n" for name, value in properties.items()))

    def __enter__(self) -> Self:
        command = java("kafka.tools.StorageTool", "format", "-t", "ZGVlcGhhdmVuLWdvLXRlcw", "-c", self._properties)
        subprocess.run(command, check=True, capture_output=True)
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def start(self) -> None:
        """Start on the same ports and files as before, and wait until it listens."""
        with self._log.open("a") as log:
            command = java("kafka.Kafka", self._properties, quick=self._quick)
            self._process = subprocess.Popen(command, stdout=log, stderr=log)
        try:
            until(self._has_started, f"Kafka listens; see {self._log}", _START_SECONDS)
        except BaseException:
            self.kill()
            raise

    def _has_started(self) -> bool:
        if self._process.poll() is not None:
            raise RuntimeError(f"Kafka did not start:\n{self._log.read_text()[-3000:]}")
        return all(map(_listens, self.addresses.values()))

    def kill(self) -> None:
        """End the process with no chance to shut down."""
        self._process.kill()
        self._process.wait()

    def create_topic(self, name: str, partitions: int = 1) -> str:
        from confluent_kafka.admin import AdminClient, NewTopic  # type: ignore[attr-defined]

        admin = AdminClient({**self.config})
        admin.create_topics([NewTopic(name, partitions)])[name].result(_START_SECONDS)
        until(lambda: name in admin.list_topics(timeout=_START_SECONDS).topics, f"the topic {name} is listed")
        return name


def _listens(address: str) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(address.partition(":")[2]))) == 0


if __name__ == "__main__":
    jars()
