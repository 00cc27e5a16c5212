"""pydeephaven's sessions: the console, shared tickets, TLS, and what a client cannot do."""

import os

import pyarrow as pa
import pydeephaven
import pytest
from pydeephaven.ticket import SharedTicket

from benchmarks.waiting import until
from deephaven_go import empty_table, new_table
from deephaven_go.barrage import barrage_session
from deephaven_go.column import pyobj_col
from deephaven_go.server import serve
from servers.tables import KEY, KEY_LOGIN, log_in


def refusal(call, *arguments):
    with pytest.raises(pydeephaven.DHError) as caught:
        call(*arguments)
    causes, error = [], caught.value
    while error:
        causes, error = [*causes, str(error)], error.__cause__
    return " ".join(causes)


def test_the_console_shares_tables_with_scripts():
    with serve({"given": empty_table(2)}, 0, psk=KEY, console=True) as server, log_in(server.port) as s:
        s.bind_table("uploaded", s.import_table(pa.table({"X": [1, 2]})))
        s.run_script("def twice(x): return 2 * x\nmade = uploaded.update('Y = twice(X)')\ndel given")
        assert sorted(s.tables) == ["made", "uploaded"]
        assert s.open_table("made").update("Z = twice(Y)").to_arrow()["Z"].to_pylist() == [4, 8]
        assert "ZeroDivisionError" in refusal(s.run_script, "1 / 0")


def test_formulas_reach_only_what_was_published():
    objects = new_table([pyobj_col("O", [object()])])
    variables = {"rate": 3, "half": lambda x: x / 2, "path": os.path}
    with serve({"objects": objects}, 0, psk=KEY, variables=variables) as server, log_in(server.port) as s:
        t = s.open_table("objects")
        assert t.view("Y = (double) half(rate)").to_arrow()["Y"].to_pylist() == [1.5]
        for formula in ("path.os.getpid()", "half.__globals__", "O.__class__", "O[0]"):
            assert "cannot reach into Python objects" in refusal(t.update, f"Y = {formula}")
        for formula in ("os.getpid()", "server", "eval(`1`)", "__import__(`os`)"):
            assert "INVALID_ARGUMENT" in refusal(t.update, f"Y = {formula}")
        assert "runs no scripts" in refusal(s.run_script, "x = 1")
        assert "owner published" in refusal(s.bind_table, "objects", t.head(0))


def test_a_shared_ticket_lasts_as_long_as_its_export():
    with serve(port=0, psk=KEY) as server, log_in(server.port) as owner, log_in(server.port) as reader:
        ticket, table = SharedTicket.random_ticket(), owner.empty_table(3)
        owner.publish_table(ticket, table)
        assert reader.fetch_table(ticket).size == 3
        assert barrage_session("127.0.0.1", server.port, "psk", KEY).subscribe(ticket.bytes).size == 3
        table.close()
        assert "NOT_FOUND" in refusal(reader.fetch_table, ticket)


def test_a_blink_input_table():
    with serve(port=0, psk=KEY) as server, log_in(server.port) as s:
        rows = pa.table({"X": [1, 2]})
        blink = s.input_table(schema=rows.schema, blink_table=True)
        total = blink.sum_by()
        blink.add(s.import_table(rows))
        blink.add(s.import_table(rows))
        until(lambda: total.to_arrow()["X"].to_pylist() == [6])


def test_tls(keys):
    authority = (keys / "authority.pem").read_bytes()
    with serve({"t": empty_table(3)}, 0, psk=KEY, tls_cert=keys / "broker.pem", tls_key=keys / "broker.key") as server:
        with pydeephaven.Session("127.0.0.1", server.port, KEY_LOGIN, KEY, use_tls=True, tls_root_certs=authority) as s:
            assert s.open_table("t").update("X = i").to_arrow().num_rows == 3
        assert barrage_session("127.0.0.1", server.port, "psk", KEY, True, authority).snapshot(b"s/t").size == 3
