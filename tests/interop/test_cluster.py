"""A cluster under load loses and doubles no acknowledged row, whatever is killed, full or re-routed."""

import json
import resource
import signal
import sys
import threading
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import pytest

from benchmarks.broker import free_ports
from benchmarks.services import Etcd, Process, Service
from benchmarks.waiting import until
from deephaven_go import _core, db, empty_table
from deephaven_go.arrow import to_arrow

TABLES = {"Binary": "Feed", "Text": "Feed", "Direct": "Desk", "Aggregated": "Users"}
DYNAMIC = "endpoint: {serviceRegistry: registry}"
PAIR = f"{DYNAMIC}, failoverGroup: pair"


class Cluster:
    def __init__(self, folder, stack):
        self.folder, self.logs = folder, folder / "logs"
        self.logs.mkdir()
        self.etcd = stack.enter_context(Etcd(folder / "etcd"))
        self.address = address = self.etcd.address
        self.route()
        self.db = stack.enter_context(closing(db.open(address)))
        for name, namespace in TABLES.items():
            self.db.add_partitioned_table_schema(namespace, name, "Day", empty_table(0).update(["Writer=``", "N=ii"]))
        self.services = {
            "a": Service("dis", address, "--name", "a"),
            "b": Service("dis", address, "--name", "b"),
            "tailer": Service("tailer", address, "--logs", self.logs),
            "aggregator": Service("log-aggregator", address, "--name", "aggregator", "--logs", folder / "waiting"),
            "proxy": Service("proxy", address, "--name", "proxy"),
        }
        script = Path(__file__).with_name("servers") / "cluster_worker.py"
        self.workers = [Process(sys.executable, script, address, self.logs) for _ in range(2)]
        for service in self.services.values():
            stack.enter_context(service)
        for service in self.services.values():  # a worker waits only so long for its first listing
            service.ready()
        for worker in self.workers:
            stack.enter_context(worker)
        self.acknowledged, self.stopping = {}, threading.Event()
        self.text_writer = threading.Thread(target=self.write_text)
        self.text_writer.start()
        stack.callback(self.text_writer.join)
        stack.callback(self.stopping.set)

    def route(self, a=PAIR, b=PAIR, b_storage="b", aggregated="Users", read_from="proxy"):
        storages = ", ".join(f"{{name: {name}, dbRoot: {self.folder / name}}}" for name in ("history", "a", "b", "c"))
        text = f"""
        routing:
          storage: [{storages}]
          dataImportServers:
            a: {{{a}, storage: a}}
            b: {{{b}, storage: {b_storage}}}
          logAggregatorServers:
            aggregator: {{{DYNAMIC}, filters: {{namespace: {aggregated}}}}}
          tableDataServices:
            proxy: {{{DYNAMIC}, sources: [dataImportServers]}}
            default: {{sources: [{read_from}]}}
        """
        self.dhconfig("routing import", text=text, force=True)

    def reroute(self, **change):
        """Returns when every service runs on the new configuration."""
        before = {service: service.metric("config_revision") for service in self.services.values()}
        self.route(**change)
        until(lambda: all(s.metric("config_revision") > old for s, old in before.items()), "all have the change")

    def dhconfig(self, command, **arguments):
        return _core.routing_command(json.dumps({"config": self.address, "command": command, **arguments}))

    def write_text(self):
        """Cuts lines in two, and rotates the file by renaming it."""
        path, rows = self.logs / "Feed.Text.text.day.csv", 0
        while not self.stopping.is_set():
            with path.open("w", buffering=1) as file:
                file.write("Writer,N\n")
                for _ in range(50):
                    text = "".join(f"text,{n}\n" for n in range(rows, rows + 50))
                    file.write(text[:-2])
                    self.stopping.wait(0.02)
                    file.write(text[-2:])
                    self.acknowledged["Text text"] = rows = rows + 50
            path.rename(f"{path}.{rows:09}")

    def reports(self):
        """The workers' latest, which also say what is acknowledged."""
        for worker in self.workers:
            worker.printed("report {")
        lines = [next(line for line in worker.lines[::-1] if line.startswith("report")) for worker in self.workers]
        reports = [json.loads(line.removeprefix("report")) for line in lines]
        for report in reports:
            assert not report["mistakes"]
            for name in ("Binary", "Direct", "Aggregated"):
                self.acknowledged[f"{name} {report['writer']}"] = report["written"]
        return reports

    def await_writes(self):
        goals = [report["written"] + 400 for report in self.reports()]
        until(lambda: all(r["written"] > goal for r, goal in zip(self.reports(), goals, strict=True)), "both write")

    def await_readers(self, wanted):
        def caught_up():
            assert all(worker.child.poll() is None for worker in self.workers)
            return all(r["seen"].get(key, 0) >= rows for r in self.reports() for key, rows in wanted.items())

        until(caught_up, f"both workers have seen {wanted}")

    def flows(self, step):
        print(step)
        self.await_writes()
        self.await_readers(dict(self.acknowledged))

    def stored(self):
        """Checks that each writer's rows count up from 0, and returns how many there are."""
        counts = {}
        for name, namespace in TABLES.items():
            rows = to_arrow(self.db.live_table(namespace, name, is_refreshing=False))
            writers, numbers = np.array(rows["Writer"].to_pylist()), rows["N"].to_numpy()
            for writer in set(writers):
                own = numbers[writers == writer]
                assert np.array_equal(own, np.arange(len(own))), (name, writer)
                counts[f"{name} {writer}"] = len(own)
        return counts

    def rows_of(self, server):
        lines = self.dhconfig("checkpoint list", name=server).splitlines()[1:]
        return sum(int(line.split()[6]) for line in lines)


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    monkeypatch.setenv("DH_ROUTING_KEY", "a key for tests")
    monkeypatch.setenv("DH_ETCD_CACHE", str(tmp_path / "cache"))
    with ExitStack() as stack:
        running = Cluster(tmp_path, stack)
        yield running
        for name, process in (*running.services.items(), *enumerate(running.workers)):
            print(
                name, *[line for line in process.lines[:-1] if not line.startswith("report")][-20:], *process.lines[-1:]
            )


def kill_each(cluster):
    for name, service in cluster.services.items():
        service.kill()
        if name in ("a", "b"):
            cluster.flows(f"{name} is dead")
        elif name != "aggregator":
            cluster.await_writes()
        service.start().ready()
        cluster.flows(f"{name} is back")
    for worker in cluster.workers:
        worker.kill()
        cluster.reports()
        worker.start()
        cluster.flows("a worker is back")


def fill_disks(cluster):
    """A limit on the size of files refuses writes as a full disk does, and needs no privilege."""

    _, plenty = resource.getrlimit(resource.RLIMIT_FSIZE)

    def limit(name, most):
        resource.prlimit(cluster.services[name].child.pid, resource.RLIMIT_FSIZE, (most, plenty))
        status = "failing" if most == 0 else "ok"
        until(lambda: cluster.services[name].health()["status"] == status, f"{name} is {status}")

    limit("a", 0)
    cluster.flows("the disk of a is full")
    limit("b", 0)
    limit("a", plenty)
    limit("b", plenty)
    cluster.flows("both disks were full")


def change_routing(cluster):
    [writing, reading], split = free_ports(2), f"{DYNAMIC}, filters: {{whereTableKey: Namespace %s `Feed`}}"
    fixed = f"endpoint: {{tailerPort: {writing}, tableDataPort: {reading}}}, failoverGroup: pair"
    for change in (
        {"a": fixed},
        {"a": split % "==", "b": split % "!="},
        {"a": split % "!=", "b": split % "==", "aggregated": "Desk"},
        {"b_storage": "c", "read_from": "pair"},
        {"b_storage": "c"},
    ):
        cluster.reroute(**change)
        cluster.flows(f"routed {change}")


def lose_etcd(cluster):
    cluster.etcd.kill()
    tailer = cluster.services["tailer"]
    tailer.kill()
    tailer.start()
    assert tailer.ready().health()["status"] == "degraded"
    cluster.flows("etcd is down")
    cluster.etcd.start()
    until(lambda: tailer.health()["status"] == "ok", "the tailer follows etcd again")
    cluster.reroute(b_storage="c", aggregated="Desk")
    cluster.flows("etcd is back")


@pytest.mark.timeout(400)
def test_every_acknowledged_row_arrives_once_and_in_order(cluster):
    cluster.flows("started")
    for trial in (kill_each, fill_disks, change_routing, lose_etcd):
        trial(cluster)

    cluster.stopping.set()
    cluster.text_writer.join()
    for worker in cluster.workers:
        print(file=worker.child.stdin, flush=True)
    until(lambda: all(report["stopped"] for report in cluster.reports()), "the writing has ended")
    cluster.await_readers(cluster.acknowledged)
    until(lambda: cluster.rows_of("a") == cluster.rows_of("b"), "the servers are in step", pause=0.2)
    stored = cluster.stored()
    cluster.await_readers(stored)
    assert stored.keys() == cluster.acknowledged.keys()
    for key, rows in cluster.acknowledged.items():  # a killed worker may have had one more batch stored
        assert rows <= stored[key] <= rows + 200, key

    total = sum(stored.values())
    until(lambda: cluster.rows_of("a") == cluster.rows_of("b") == total, "each server has all rows", pause=0.2)
    cluster.services["a"].child.send_signal(signal.SIGINT)
    assert cluster.services["a"].wait() == 0
    assert cluster.stored() == stored
    for name in ("tailer", "aggregator", "proxy", "b"):
        cluster.services[name].child.terminate()
        assert cluster.services[name].wait() == 0
    print(total, "rows")
