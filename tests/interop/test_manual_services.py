"""The manual's examples that need Kafka, PostgreSQL, etcd or Deephaven's client run."""

import re
import sqlite3
from contextlib import closing

import adbc_driver_postgresql.dbapi
import pytest

from deephaven_go.stream.kafka import topics
from tests import manual


def kafka(request, page):
    broker = request.getfixturevalue("broker")
    for topic in set(re.findall(r'topic="([\w-]+)"', page.read_text())) - set(topics(broker.config)):
        broker.create_topic(topic)
    return broker.config["bootstrap.servers"]


def postgres(request, page):
    server = request.getfixturevalue("postgres_uri")
    with adbc_driver_postgresql.dbapi.connect(server, autocommit=True) as connection, connection.cursor() as cursor:
        cursor.execute("create database market")
    uri = server.rpartition("/")[0] + "/market"
    with adbc_driver_postgresql.dbapi.connect(uri, autocommit=True) as connection, connection.cursor() as cursor:
        cursor.execute("create table trades as select 'AAPL'::text as sym, 200 as size")
    with closing(sqlite3.connect(request.getfixturevalue("tmp_path") / "reference.db")) as reference:
        reference.execute("create table symbols as select 'AAPL' as sym")
    return uri


@pytest.mark.parametrize("page", manual.pages("python", with_services=True), ids=lambda page: page.name)
def test_python_examples(page, request, tmp_path):
    start = {"kafka": kafka, "postgres": postgres}
    servers = [service for service in manual.services(page) if service != "pydeephaven"]
    manual.run_python(page, tmp_path, {service: start[service](request, page) for service in servers})
