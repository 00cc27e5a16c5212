"""ADBC on SQLite and on a real PostgreSQL."""

import os
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from datetime import UTC, date, datetime
from decimal import Decimal

import adbc_driver_postgresql.dbapi
import adbc_driver_sqlite.dbapi
import pytest

from deephaven_go import DHError, read_sql
from deephaven_go.arrow import to_arrow
from deephaven_go.dbc.adbc import read_cursor
from oracle import ROOT


@pytest.fixture(params=["sqlite", "postgresql"])
def uri(request, tmp_path):
    if request.param == "postgresql":
        return request.getfixturevalue("postgres_uri")
    (path := tmp_path / "test.db").touch()
    return f"sqlite://{path}"


def values(table):
    return to_arrow(table).to_pydict()


def test_a_connection_a_cursor_and_a_uri_agree(uri):
    dbapi = adbc_driver_sqlite.dbapi if uri.startswith("sqlite") else adbc_driver_postgresql.dbapi
    query = 'select id, name, price as "unit price" from goods order by id'
    expected = {"id": [1, 2, 3], "name": ["é", "", None], "unit_price": [0.5, None, -1.0]}
    with dbapi.connect(uri.removeprefix("sqlite://"), autocommit=True) as connection, connection.cursor() as cursor:
        cursor.execute("create table goods (id bigint, name text, price double precision)")
        cursor.execute("insert into goods values (1, 'é', 0.5), (2, '', null), (3, null, -1)")
        assert values(read_sql(connection, query)) == values(read_sql(uri, query, "adbc")) == expected
        cursor.execute(query)
        assert values(read_cursor(cursor)) == expected
    assert values(read_sql(uri, "select id from goods where id > 3")) == {"id": []}


def test_many_rows_whose_first_values_are_null(uri):
    numbers = "with recursive r(n) as (select 1 union all select n + 1 from r where n < 100000)"
    table = read_sql(uri, f"{numbers} select n, case when n > 5000 then 'late' end as s from r")
    assert values(table.max_by("s")) == {"s": [None, "late"], "n": [5000, 100_000]}


def test_postgres_types(postgres_uri):
    cases = {
        "true": True,
        "1::smallint": 1,
        "0.5::real": 0.5,
        "'2024-01-02 03:04:05+01'::timestamptz": datetime(2024, 1, 2, 2, 4, 5, tzinfo=UTC),
        "'2024-02-29'::date": date(2024, 2, 29),
        "12345678901234567890.123": Decimal("12345678901234567890.123"),
        "null::numeric": None,
        "array[-1.50, null]": [Decimal("-1.50"), None],
        "array[1, null]": [1, None],
        """'{"a": 1}'::jsonb""": '{"a": 1}',
        "(-2147483648)::int": -(2**31),
    }
    table = read_sql(postgres_uri, "select " + ", ".join(f"{sql} as c{n}" for n, sql in enumerate(cases)))
    assert [value for [value] in values(table).values()] == list(cases.values())


def test_a_numeric_that_is_no_number(postgres_uri):
    with pytest.raises(DHError, match=r'column "x".*"nan".*double precision'):
        read_sql(postgres_uri, "select 'NaN'::numeric as x")


def test_a_wrong_query(uri):
    with pytest.raises(DHError, match=r"(?s)the query failed.*nowhere"):
        read_sql(uri, "select * from nowhere")


def test_wrong_connections(tmp_path, postgres_uri):
    wrong = {
        f"sqlite://{tmp_path}/absent.db": "no SQLite database",
        "mysql://": "must start with",
        postgres_uri.replace("tester:", "tester:guessed"): "authentication failed",
        sqlite3.connect(":memory:"): "expected an ADBC connection",
    }
    for connection, message in wrong.items():
        with pytest.raises(DHError, match=message) as raised:
            read_sql(connection, "select 1")
        assert "guessed" not in str(raised.value)
    assert not any(tmp_path.iterdir())


def test_ctrl_c_stops_a_query(postgres_uri):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits none

    def interrupt_the_sleeper():
        while not read_sql(postgres_uri, "select pid from pg_stat_activity where wait_event = 'PgSleep'").size:
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    with adbc_driver_postgresql.dbapi.connect(postgres_uri, autocommit=True) as connection:
        threading.Thread(target=interrupt_the_sleeper, daemon=True).start()
        with pytest.raises(KeyboardInterrupt):
            read_sql(connection, "select 1 as x from pg_sleep(600)")
        assert values(read_sql(connection, "select 1 as x")) == {"x": [1]}


def test_the_example_writes_a_live_table_back(uri):
    command = [sys.executable, ROOT / "examples/write_to_sql.py", uri.removeprefix("sqlite://")]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    assert values(read_sql(uri, "select * from totals order by sym")) == {"sym": ["A", "C"], "size": [45, None]}
