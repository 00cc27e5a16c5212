"""The server, with pyarrow's Flight client and our own subscriber."""

import pyarrow as pa
import pytest
from pyarrow import flight

from benchmarks.waiting import until
from deephaven_go import DHError, dtypes, empty_table, input_table, uri
from deephaven_go.arrow import to_arrow
from deephaven_go.barrage import barrage_session
from deephaven_go.server import serve
from deephaven_go.stream import add_only_to_blink, blink_to_append_only


def numbers(rows):
    return empty_table(rows).update("X = ii")


def test_flight_lists_downloads_and_uploads():
    table = empty_table(300_000).update(["X = i % 7 == 0 ? NULL_INT : i", "S = `s` + i % 1000"])
    with serve({"t": table}, port=0) as server, flight.connect(f"grpc://127.0.0.1:{server.port}") as client:
        with pytest.raises(flight.FlightUnauthenticatedError):
            list(client.list_flights())
        login = flight.FlightCallOptions(headers=[client.authenticate_basic_token("anyone", server.psk)])
        [info] = client.list_flights(options=login)
        assert (info.descriptor.path, info.total_records) == ([b"scope", b"t"], 300_000)
        assert client.get_schema(info.descriptor, login).schema.names == ["X", "S"]
        downloaded = client.do_get(info.endpoints[0].ticket, login).read_all()
        assert downloaded.equals(to_arrow(table))

        coded = downloaded.set_column(1, "S", downloaded["S"].combine_chunks().dictionary_encode())
        writer, _ = client.do_put(flight.FlightDescriptor.for_path("scope", "back"), coded.schema, login)
        writer.write_table(coded)
        writer.close()
        assert to_arrow(server.table("back")).equals(downloaded)
        with pytest.raises(pa.ArrowKeyError, match='Did you mean "back"'):
            client.do_get(flight.Ticket(b"s/bak"), login).read_all()


def test_a_subscription_is_stale_until_its_server_returns():
    source = input_table(init_table=numbers(3))
    with serve({"t": source}, port=0) as server:
        copy = uri.resolve(f"dh+plain://127.0.0.1:{server.port}/scope/t?psk={server.psk}")
        total = copy.count_by("N")
        assert not copy.is_stale
    until(lambda: copy.is_stale)
    source.add(numbers(2))
    assert copy.size == 3
    with serve({"t": source}, server.port, psk=server.psk):
        until(lambda: not copy.is_stale)
        assert to_arrow(total)["N"].to_pylist() == [5]
    with serve({"t": source.update("Y = 1")}, server.port, psk=server.psk):
        until(lambda: copy.is_failed)
        with pytest.raises(DHError, match="other columns"):
            to_arrow(copy)


def test_closing_a_session_ends_its_tables_without_a_report(caplog):
    with serve({"t": input_table(init_table=numbers(3))}, port=0) as server:
        with barrage_session("127.0.0.1", server.port, "psk", server.psk) as session:
            copy = session.subscribe(b"s/t")
        until(lambda: copy.is_failed)
    with pytest.raises(DHError, match="the session was closed"):
        to_arrow(copy)
    assert not caplog.records


def test_a_blink_table_loses_no_rows():
    source = input_table({"X": dtypes.long})
    with serve({"t": add_only_to_blink(source)}, port=0, anonymous=True) as server:
        copy = uri.resolve(f"dh+plain://127.0.0.1:{server.port}/scope/t")
        kept = blink_to_append_only(copy)
        for rows in range(1, 60):
            source.add(numbers(rows))
        until(lambda: kept.size == source.size)
        assert copy.is_blink
        assert to_arrow(kept).equals(to_arrow(source))


def test_failures_reach_the_subscriber():
    source = input_table({"X": dtypes.long})
    with serve({"t": source.update("Y = `a`.substring((int) X)"), "source": source}, port=0) as server:
        with pytest.raises(DHError, match="Unauthenticated"):
            barrage_session("127.0.0.1", server.port, "psk", "wrong")
        with barrage_session("127.0.0.1", server.port, "psk", server.psk, reconnect=False) as session:
            with pytest.raises(DHError, match="no table"):
                session.subscribe(b"s/missing")
            failing, sound = session.subscribe(b"s/t"), session.subscribe(b"s/source")
            source.add(numbers(5))
            until(lambda: failing.is_failed and sound.size == 5)
            with pytest.raises(DHError, match="substring"):
                to_arrow(failing)
        until(lambda: sound.is_failed)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"host": "0.0.0.0"}, "needs TLS"),
        ({"psk": ""}, "key is empty"),
        ({"limits": {"login": 3}}, "login"),
        ({"tls_cert": "missing.pem", "tls_key": "missing.key"}, "certificate"),
        ({"tables": {"t": 3}}, "only a Table"),
    ],
)
def test_unsafe_or_wrong_settings_are_refused(options, message):
    with pytest.raises(DHError, match=message):
        serve(port=0, **options)


def test_a_plus_sign_in_an_address_is_part_of_the_key():
    with serve({"t": numbers(2)}, 0, psk="a+b") as server:
        assert uri.resolve(f"dh+plain://127.0.0.1:{server.port}/scope/t?psk=a+b").size == 2
