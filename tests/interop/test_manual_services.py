"""The manual's examples that need Kafka, PostgreSQL, etcd or Deephaven's client run. Each fixture gives an address."""

import json
import re
import sqlite3
from contextlib import closing

import adbc_driver_postgresql.dbapi
import pytest

from benchmarks.services import Etcd, Service
from deephaven_go import _core
from deephaven_go.stream.kafka import topics
from tests import manual


@pytest.fixture
def kafka_address(broker, path):
    for topic in set(re.findall(r'topic="([\w-]+)"', path.read_text())) - set(topics(broker.config)):
        broker.create_topic(topic)
    return broker.config["bootstrap.servers"]


@pytest.fixture
def postgres_address(postgres_uri, tmp_path):
    uri = postgres_uri.rpartition("/")[0] + "/market"
    for database, statement in [
        (postgres_uri, "create database market"),
        (uri, "create table trades as select 'AAPL'::text as sym, 200 as size"),
    ]:
        with adbc_driver_postgresql.dbapi.connect(database, autocommit=True) as link, link.cursor() as cursor:
            cursor.execute(statement)
    with closing(sqlite3.connect(tmp_path / "reference.db")) as reference:
        reference.execute("create table symbols as select 'AAPL' as sym")
    return uri


@pytest.fixture
def etcd_address(tmp_path, monkeypatch):
    monkeypatch.setenv("DH_ROUTING_KEY", "a key for tests")
    monkeypatch.setenv("DH_ETCD_CACHE", str(tmp_path / "cache"))
    routing = {
        "storage": [{"name": "disk", "dbRoot": str(tmp_path / "db")}],
        "dataImportServers": {"main": {"endpoint": {"serviceRegistry": "registry"}}},
    }
    with Etcd(tmp_path / "etcd") as etcd:
        command = {"config": etcd.address, "command": "routing import", "text": json.dumps({"routing": routing})}
        _core.routing_command(json.dumps(command))
        with Service("dis", etcd.address, "--name", "main") as server:
            server.ready()
            yield etcd.address.removeprefix("etcd://")


@pytest.mark.parametrize("path", manual.pages("python", with_services=True), ids=lambda path: path.name)
def test_python_examples(path, request, tmp_path):
    servers = [service for service in manual.services(path) if service != "pydeephaven"]
    manual.run_python(path, tmp_path, {service: request.getfixturevalue(f"{service}_address") for service in servers})
