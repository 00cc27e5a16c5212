"""Snapshots, windows, retention, replay and generated tables."""

import threading
import time

import pytest

from deephaven_go import DHError, TableReplayer, dtypes, empty_table, function_generated_table, input_table, new_table
from deephaven_go.constants import NULL_LONG
from deephaven_go.experimental import time_window
from deephaven_go.stream.table_publisher import table_publisher
from deephaven_go.update_graph import shared_lock

START = "2020-01-01T00:00:00Z"


def rows(table):
    return [tuple(row) for row in table.iter_tuple()]


def eventually(table, expected):
    deadline = time.monotonic() + 10
    while rows(table) != expected and time.monotonic() < deadline:
        time.sleep(0.005)
    assert rows(table) == expected


def aged(*seconds):
    """Rows with an Id and a time that long ago."""
    ages = new_table({"Id": range(len(seconds)), "Age": [float(age) for age in seconds]})
    return ages.select(["Id", "T = now() - (long)(Age * SECOND)"])


@pytest.mark.parametrize(
    ("mode", "at_first", "at_last"),
    [
        ({}, [], [(1, 20), (2, 20)]),
        ({"initial": True}, [(1, NULL_LONG)], [(1, 20), (2, 20)]),
        ({"incremental": True}, [], [(1, 10), (2, 20)]),
        ({"history": True}, [], [(1, 10), (1, 20), (2, 20)]),
    ],
)
def test_snapshot_when_changes_only_with_its_trigger(mode, at_first, at_last):
    source, trigger = input_table(init_table=new_table({"X": [1]})), input_table({"Stamp": dtypes.long})
    result = source.snapshot_when(trigger, **mode).view(["X", "Stamp"])
    assert rows(result) == at_first
    trigger.add(new_table({"Stamp": [10]}))
    source.add(new_table({"X": [2]}))
    assert rows(result) == [(1, 10)]
    trigger.add(new_table({"Stamp": [20]}))
    assert rows(result) == at_last


def test_a_stamp_must_not_hide_a_column():
    source = input_table({"X": dtypes.long})
    with pytest.raises(DHError, match="X"):
        source.snapshot_when(source)
    assert source.snapshot_when(source, stamp_cols="At = X").column_names == ["X", "At"]


def test_retain_drops_rows_as_they_age():
    blink, publisher = table_publisher("events", {"Id": dtypes.long, "T": dtypes.Instant})
    recent = blink.retain("T", "PT1m").view("Id")
    publisher.add(aged(120, 59.9, 0))
    eventually(recent, [(2,)])
    with pytest.raises(DHError, match="Id"):
        blink.retain("Id2", "PT1m")


def test_time_window_marks_rows_as_they_age():
    marked = time_window(input_table(init_table=aged(120, 59.9, 0)), "T", 60 * 10**9, "Recent")
    eventually(marked.view("Recent"), [(False,), (False,), (True,)])


def test_a_replayer_releases_rows_by_its_clock():
    history = empty_table(4).update(["Id = ii", f"T = '{START}' + ii * HOUR"])
    replayer = TableReplayer(START, "2020-01-01T02:30:00Z", speed=100_000)
    replayed = replayer.add_table(history, "T").view("Id")
    assert rows(replayed) in ([], [(0,)])
    replayer.start()
    eventually(replayed, [(0,), (1,), (2,)])
    clock = replayer.now
    assert history.where("T <= clock").size == 3, clock
    replayer.shutdown()


def test_waiting_for_a_replay():
    history = empty_table(4).update(f"T = '{START}' + ii * HOUR")
    replayer = TableReplayer(START, "2020-01-01T02:00:00Z", speed=100_000)
    count = replayer.add_table(history, "T").count_by("N")
    with pytest.raises(DHError, match="has not started"):
        replayer.wait()
    replayer.start()
    with shared_lock(count.update_graph), pytest.raises(DHError, match="under a lock"):
        replayer.wait()
    replayer.wait()
    assert rows(count) == [(3,)]


def test_a_shutdown_ends_the_wait_for_a_replay():
    replayer = TableReplayer(START, "2021-01-01T00:00:00Z")
    replayer.start()
    threading.Timer(0.05, replayer.shutdown).start()
    replayer.wait()
    assert str(replayer.now) == str(replayer.now)


def test_a_replayer_refuses_times_that_fall():
    with pytest.raises(DHError, match="row 1"):
        TableReplayer(START, "2020-01-02T00:00:00Z").add_table(aged(0, 5), "T")


def test_a_generated_table_follows_its_sources():
    source = input_table({"X": dtypes.long})
    sizes = function_generated_table(lambda n: new_table({"N": [source.size + n]}), source_tables=source, args=(10,))
    assert rows(sizes) == [(10,)]
    source.add(new_table({"X": [1, 2]}))
    assert rows(sizes) == [(12,)]


def test_a_generated_table_follows_the_clock():
    latest = [1]
    generated = function_generated_table(lambda: new_table({"N": list(latest)}), refresh_interval_ms=5)
    latest.append(2)
    eventually(generated, [(1,), (2,)])


def test_a_generated_table_fails_if_its_columns_change():
    source = input_table({"X": dtypes.long})
    generated = function_generated_table(lambda: new_table({f"N{source.size}": [1]}), source_tables=source)
    source.add(new_table({"X": [1]}))
    with pytest.raises(DHError, match="N1"):
        generated.snapshot()
