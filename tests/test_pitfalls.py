"""Faults that Deephaven's users met, where no test of a feature covers the very scenario."""

import gc
import math
from queue import SimpleQueue

import pytest

from deephaven_go import DHError, agg, column, dtypes, empty_table, input_table, new_table, read_csv, time_table
from deephaven_go.arrow import to_arrow
from deephaven_go.replay import TableReplayer
from deephaven_go.table_listener import listen
from deephaven_go.updateby import rolling_std_tick


def values(table, name):
    return to_arrow(table)[name].to_pylist()


def test_equal_values_have_no_deviation_in_any_function():
    equal = empty_table(100).update("X = 1.2345")
    for window in range(2, 7):
        assert values(equal.update_by(rolling_std_tick("X", window)), "X")[1:] == [0.0] * 99
    assert values(equal.agg_by(agg.std("X")), "X") == values(equal.group_by().update("X = std(X)"), "X") == [0.0]


def test_aggregations_and_vector_functions_agree_on_nulls_and_nan():
    table = empty_table(6).update(["K = i < 3", "X = K ? NULL_DOUBLE : i == 4 ? Double.NaN : i"])
    aggregated = table.agg_by([agg.std("S = X"), agg.max_("M = X")], "K")
    for result in (aggregated, table.group_by("K").update(["S = std(X)", "M = max(X)"])):
        assert values(result, "S")[0] is None
        assert math.isnan(values(result, "M")[1])


def test_a_transform_sees_the_variables_of_its_caller():
    def scaled(table, factor=3):
        return table.update("Y = factor * X")

    parts = empty_table(4).update(["K = i % 2", "X = i"]).partition_by("K")
    assert values(parts.transform(scaled).merge(), "Y") == [0, 6, 3, 9]


@pytest.mark.parametrize("end", ["", "\n", "\r\n"])
def test_an_empty_last_cell_is_null(tmp_path, end):
    (path := tmp_path / "last.csv").write_bytes(f"A,B\n1,2\n3,{end}".encode())
    assert values(read_csv(str(path)), "B") == [2, None]


@pytest.mark.parametrize("kind", ["byte", "short", "int", "long", "float", "double"])
def test_none_is_null_in_each_number_type(kind):
    table = new_table([getattr(column, f"{kind}_col")("X", [None, 0])])
    assert values(table.view("N = isNull(X)"), "N") == [True, False]


def test_a_random_view_agrees_with_what_is_derived_from_it():
    table = empty_table(1000).update_view("X = random()").update_view("Y = X + 1")
    assert values(table, "Y") == [x + 1 for x in values(table, "X")]
    assert table.where("Y != X + 1").size == 0


def test_a_time_table_needs_no_lock():
    ticks = time_table("PT0.001s").update("X = ii").head(3)
    while ticks.size < 3:
        ticks.await_update()
    assert values(ticks, "X") == [0, 1, 2]


def test_an_unsuitable_table_fails_no_other_of_its_replayer():
    replayer = TableReplayer("2024-01-01T00:00Z", "2024-01-01T00:00:01Z")
    rows = empty_table(3).update(["T = '2024-01-01T00:00Z' + ii", "X = i"])
    replayed = replayer.add_table(rows, "T")
    for table, name in [(rows, "X"), (rows, "Missing"), (rows.reverse(), "T")]:
        with pytest.raises(DHError, match=name):
            replayer.add_table(table, name)
    replayer.start()
    while replayed.size < 3:
        replayed.await_update()
    replayer.shutdown()
    assert values(replayed, "X") == [0, 1, 2]


def test_a_listener_made_in_a_callback_keeps_firing():
    trigger, source = input_table({"X": dtypes.int32}), input_table({"X": dtypes.int32})
    handles, heard, row = [], SimpleQueue(), empty_table(1).update("X = 4")

    def subscribe(update, is_replay):
        factor = 3  # noqa: F841
        handles.append(listen(source.update("Y = factor * X"), lambda update, _: heard.put(update.added()["Y"][0])))

    first = listen(trigger, subscribe)
    trigger.add(row)
    first.stop()
    for _ in range(3):
        gc.collect(0)
        source.add(row)
        assert heard.get(timeout=30) == 12
    handles[0].stop()
