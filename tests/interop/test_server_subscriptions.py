"""Subscriptions between us, Deephaven and pydeephaven-ticking."""

import contextlib
import random

import pyarrow as pa
import pydeephaven
import pytest
from pydeephaven_ticking.table_listener import listen

from benchmarks.waiting import until
from deephaven_go import DHError, dtypes, input_table
from deephaven_go.arrow import to_arrow, to_table
from deephaven_go.barrage import barrage_session
from deephaven_go.server import serve
from deephaven_go.stream import add_only_to_blink, blink_to_append_only
from servers import tables
from servers.tables import KEY, KEY_LOGIN, log_in

SCHEMA = pa.schema(
    {"Id": pa.int64(), "Rank": pa.float64(), "Note": pa.string(), "Flag": pa.bool_(), "Day": pa.date64()}
)
QUERIES = {
    "sorted": 'source.sort(["Rank", "Id"])',
    "filtered": 'source.where("Id % 3 > 0")',
    "grouped": 'source.sort("Id").view(["Id", "Note", "Part = Id % 4"]).group_by("Part").sort("Part")',
    "big numbers": 'source.view(["Id", "Big = java.math.BigDecimal.valueOf(Id * 10 - 301, 2)"])',
}


def changes(seed, steps=40):
    """Yield rows to add and keys to delete. A known Id modifies its row, and a new Rank moves it."""
    draw = random.Random(seed)
    for _ in range(steps):
        rows = [
            {
                "Id": key,
                "Rank": draw.choice([None, float(key), float(key), draw.random() * 60]),
                "Note": draw.choice([None, "", "é", str(draw.random())]),
                "Flag": draw.choice([None, True, False]),
                "Day": draw.choice([None, key * 86_400_000]),
            }
            for key in draw.sample(range(60), draw.choice([1, 3, 25]))
        ]
        yield pa.Table.from_pylist(rows, SCHEMA), pa.table({"Id": draw.sample(range(60), draw.choice([1, 8]))})


def rows_of(table):
    return (table.to_arrow() if isinstance(table, pydeephaven.Table) else to_arrow(table)).to_pylist()


def agree(copy, original):
    with contextlib.suppress(TimeoutError):
        until(lambda: rows_of(copy) == rows_of(original))
    assert rows_of(copy) == rows_of(original)


def new_source():
    return input_table(init_table=to_table(SCHEMA.empty_table()), key_cols="Id")


def test_deephaven_follows_our_tables(deephaven_port):
    source, log = new_source(), input_table({"Id": dtypes.long})
    source.add(to_table(next(changes(0))[0]))
    ours = {name: eval(query, {"source": source}) for name, query in QUERIES.items()}
    ours |= {"log": log}
    server = serve({**ours, "blink": add_only_to_blink(log)}, 0, psk=KEY)
    with server, log_in(server.port) as direct, log_in(deephaven_port) as s:
        s.run_script(f"""
from deephaven.barrage import barrage_session
from deephaven.stream import blink_to_append_only
session = barrage_session("127.0.0.1", {server.port}, "{KEY_LOGIN}", "{KEY}")
for n, name in enumerate({list(ours)}):
    globals()[f"copy{{n}}"] = session.subscribe(f"s/{{name}}".encode())
kept = blink_to_append_only(session.subscribe(b"s/blink"))
""")
        pairs = [(s.open_table(f"copy{n}"), direct.open_table(name)) for n, name in enumerate(ours)]
        for step, (rows, keys) in enumerate(changes(1)):
            source.add(to_table(rows))
            source.delete(to_table(keys))
            log.add(to_table(keys))
            for pair in [*pairs, (s.open_table("kept"), log)] * (step % 8 == 7):
                agree(*pair)
        s.run_script('still = session.snapshot(b"s/sorted")')
        assert rows_of(s.open_table("still")) == rows_of(ours["sorted"])


def test_we_follow_deephavens_tables(deephaven_port):
    with log_in(deephaven_port) as s, barrage_session("127.0.0.1", deephaven_port, KEY_LOGIN, KEY) as session:
        source = s.input_table(schema=SCHEMA, key_cols="Id")
        log = s.input_table(schema=pa.schema({"Id": pa.int64()}))
        source.add(s.import_table(next(changes(0))[0]))
        s.bind_table("source", source)
        s.bind_table("log", log)
        s.run_script("from deephaven.stream import add_only_to_blink; blink = add_only_to_blink(log)")
        kept = blink_to_append_only(session.subscribe(b"s/blink"))
        pairs = [(kept, log), (session.subscribe(b"s/log"), log)]
        for n, query in enumerate(list(QUERIES.values())[:3]):
            s.run_script(f"theirs{n} = {query}")
            pairs.append((session.subscribe(f"s/theirs{n}".encode()), s.open_table(f"theirs{n}")))
        pairs.append((pairs[2][0].tail(5), pairs[2][1].tail(5)))
        for step, (rows, keys) in enumerate(changes(2)):
            source.add(s.import_table(rows))
            source.delete(keys := s.import_table(keys))
            log.add(keys)
            for pair in pairs * (step % 8 == 7):
                agree(*pair)
        assert rows_of(session.snapshot(b"s/theirs0")) == rows_of(pairs[2][1])


@pytest.mark.parametrize("query", ["rows", 'rows.sort("R")'])
def test_we_follow_a_snapshot_that_grows_while_it_ticks(deephaven_port, query):
    with log_in(deephaven_port) as s, barrage_session("127.0.0.1", deephaven_port, "psk", KEY) as session:
        s.run_script(f"""
from deephaven import time_table
from deephaven.time import dh_now
start = dh_now().minusSeconds(30)
rows = time_table("PT0.0001S", start).update("R = ii * 7919 % 100003")
large = {query}
""")
        until(lambda: s.open_table("large").size > 300_000)
        copy = session.subscribe(b"s/large")
        assert copy.size > 300_000
        first = (
            "Timestamp < '" + str(rows_of(copy.view("Timestamp").max_by())[0]["Timestamp"].isoformat()[:19]) + " UTC'"
        )
        assert to_arrow(copy.where(first))["R"] == s.open_table("large").where(first).to_arrow()["R"]
        s.run_script("del rows, large")


@pytest.mark.parametrize("name", ["sorted", "filtered", "grouped"])
def test_pydeephaven_ticking_follows_our_tables(name):
    source, heard, errors = new_source(), {}, []
    source.add(to_table(next(changes(0))[0]))
    table = eval(QUERIES[name], {"source": source})
    key = table.column_names[0]

    def on_update(update):
        for row in pa.table(update.removed()).to_pylist():
            del heard[row[key]]
        for rows in (update.added(), update.modified()):
            heard.update({row[key]: row for row in pa.table(rows).to_pylist()})

    with serve({"t": table}, 0, psk=KEY) as server, log_in(server.port) as s:
        handle = listen(s.open_table("t"), on_update, errors.append)
        handle.start()
        for step, (rows, keys) in enumerate(changes(3)):
            source.add(to_table(rows))
            source.delete(to_table(keys))
            if step % 4 == 3:
                until(lambda: errors or heard == {row[key]: row for row in rows_of(table)})
                assert not errors
        handle.stop()


def test_a_chain_recovers_from_the_death_of_its_middle(tmp_path):
    first, middle = tables.free_port(), tables.free_port()
    (tmp_path / "first.py").write_text("""
from deephaven import dtypes, input_table
source = input_table({"Id": dtypes.long, "Rank": dtypes.double}, key_cols="Id")
""")
    (tmp_path / "middle.py").write_text(f"""
from deephaven.uri import resolve
ranked = resolve("dh+plain://127.0.0.1:{first}/scope/source?psk={KEY}").sort(["Rank", "Id"])
""")
    with tables.ours(tmp_path / "first.py", first), log_in(first) as s:
        source = s.open_table("source")
        expected = source.sort(["Rank", "Id"]).head(10)

        def write(seed):
            for rows, keys in changes(seed, 5):
                uploads = s.import_table(rows.select(["Id", "Rank"])), s.import_table(keys)
                s.input_table_service.add(source, uploads[0])
                s.input_table_service.delete(source, uploads[1])

        with tables.ours(tmp_path / "middle.py", middle) as process:
            copy = barrage_session("127.0.0.1", middle, "psk", KEY).subscribe(b"s/ranked")
            top = copy.head(10)
            write(4)
            agree(top, expected)
            process.kill()
            until(lambda: copy.is_stale)
        before = rows_of(top)
        write(5)
        assert rows_of(top) == before != rows_of(expected)
        with tables.ours(tmp_path / "middle.py", middle):
            until(lambda: not copy.is_stale)
            assert rows_of(top) == rows_of(expected)
            write(6)
            agree(top, expected)


def test_a_blink_copy_fails_rather_than_miss_rows():
    blink = add_only_to_blink(input_table({"Id": dtypes.long}))
    server = serve({"blink": blink}, 0, psk=KEY)
    with server, barrage_session("127.0.0.1", server.port, KEY_LOGIN, KEY) as session:
        copy = session.subscribe(b"s/blink")
        server.close()
        until(lambda: copy.is_failed)
        with pytest.raises(DHError, match="would miss the rows"):
            copy.snapshot()
