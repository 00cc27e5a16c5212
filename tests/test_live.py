"""Listeners, waits and locks on live tables."""

import gc
import threading
import time
import weakref
from queue import Empty, SimpleQueue

import pytest

from deephaven_go import DHError, dtypes, empty_table, input_table, new_table, perfmon, update_graph
from deephaven_go.liveness_scope import liveness_scope
from deephaven_go.stream import blink_to_append_only
from deephaven_go.stream.table_publisher import table_publisher
from deephaven_go.table_listener import TableListener, listen, merged_listen

GRAPH = update_graph.get_update_graph()


@pytest.fixture(autouse=True)
def _stop_listeners():
    with liveness_scope():
        yield


@pytest.fixture
def source():
    return input_table({"K": dtypes.long, "V": dtypes.long}, key_cols="K")


def rows(*keys, value=0):
    return new_table({"K": keys, "V": value})


def keys_of(part):
    return part["K"].tolist()


def test_an_update_has_every_part_in_row_order(source):
    heard = []

    def on_update(update, is_replay):
        parts = [update.added(), update.removed(), update.modified(), update.modified_prev()]
        heard.append([[*zip(keys_of(part), part["V"].tolist(), strict=True)] for part in parts])
        heard.append((is_replay, update.modified_columns, [keys_of(chunk) for chunk in update.added_chunks(1, "K")]))

    source.add(rows(1, 2))
    listen(source.sort_descending("K"), on_update, do_replay=True)
    with GRAPH.manual():
        source.add(rows(2, 3, 4, value=7))
        source.delete(rows(1))
        GRAPH.step()
    assert heard == [
        [[(2, 0), (1, 0)], [], [], []],
        (True, [], [[2], [1]]),
        [[(4, 7), (3, 7)], [(1, 0)], [(2, 7)], [(2, 0)]],
        (False, ["V"], [[4], [3]]),
    ]


def test_arrays_outlive_the_call_but_the_update_does_not(source):
    kept = []
    listen(source, lambda update, _: kept.append((update, update.added())))
    source.add(rows(1))
    source.delete(rows(1))
    assert keys_of(kept[0][1]) == [1]
    with pytest.raises(DHError, match="only while its listener runs"):
        kept[0][0].added()


def test_a_listener_runs_until_stopped_and_is_then_freed(source):
    class Counter(TableListener):
        def on_update(self, update, is_replay):
            heard.extend(keys_of(update.added()))

    heard, counter = [], Counter()
    with liveness_scope() as scope:
        handle = listen(source.where("K > 0"), counter)
        scope.unmanage(handle)
    handle, counter = weakref.ref(handle), weakref.ref(counter)
    gc.collect()
    source.add(rows(1))
    handle().stop()
    source.add(rows(2))
    source.add(rows(3))
    assert (heard, counter()) == ([1], None)


def test_a_listener_that_raises_fails_alone(source, caplog):
    errors, heard = [], []
    listen(source, lambda update, _: 1 / 0, on_error=errors.append)
    listen(source, lambda update, _: heard[9], description="careless")
    listen(source, lambda update, _: heard.extend(keys_of(update.added())))
    source.add(rows(1))
    source.add(rows(2))
    assert ([type(error) for error in errors], heard) == ([ZeroDivisionError], [1, 2])
    assert "careless" in caplog.text
    assert "IndexError" in caplog.text


def test_a_listener_builds_tables_listens_and_writes(source):
    log, heard = input_table(source.definition), SimpleQueue()

    def on_update(update, is_replay):
        least = int(update.added()["K"].min())  # noqa: F841
        log.add(source.where("K >= least").update("V = K * least"))
        inner = listen(log, lambda update, _: (heard.put(update.added()["V"].tolist()), inner.stop()))

    listen(source, on_update)
    source.add(rows(2, 3))
    assert heard.get(timeout=10) == [4, 6]


def test_a_listener_cannot_wait_for_an_update(source):
    errors = []
    listen(source, lambda update, _: input_table(source.definition).await_update(), on_error=errors.append)
    source.add(rows(1))
    assert "cannot wait" in str(errors[0])


def test_listeners_keep_their_thread_state(source):
    local, counts = threading.local(), []

    def count(update, is_replay):
        local.count = getattr(local, "count", 0) + 1
        counts.append(local.count)

    listen(source, count)
    for key in range(20):
        source.add(rows(key))
    assert counts == list(range(1, 21))


def test_a_merged_listener_hears_each_cycle_once(source):
    odd, even, heard = source.where("K % 2 = 1"), source.where("K % 2 = 0"), []
    merged_listen([odd, even], lambda updates, _: heard.append([u and keys_of(u.added()) for u in updates.values()]))
    source.add(rows(1, 2))
    source.add(rows(4))
    assert heard == [[[1], [2]], [None, [4]]]


def test_wrong_listeners_are_refused(source):
    with pytest.raises(DHError, match="live"):
        listen(empty_table(1), lambda update, is_replay: None)
    with pytest.raises(ValueError, match="is_replay"):
        listen(source, lambda update: None)
    with pytest.raises(DHError, match="ZeroDivisionError"):
        listen(source, lambda update, is_replay: 1 / 0, do_replay=True)


def test_await_update_reports_changes_since_the_last_look(source):
    assert not source.await_update(1)
    source.add(rows(1))
    assert source.await_update()
    assert not source.await_update(1)
    source.add(rows(2))
    assert source.size == 2
    assert not source.await_update(0)


@pytest.mark.parametrize("lock", [update_graph.shared_lock, update_graph.exclusive_lock])
def test_a_lock_holds_cycles_back_except_during_a_wait(source, lock):
    with lock(source), update_graph.shared_lock(source):
        source.add(rows(1))
        assert source.update("W = V").size == 0
        assert source.await_update()
        source.add(rows(2))
        assert source.size == 1
    assert not update_graph.has_shared_lock(source)
    GRAPH.flush()
    assert source.size == 2


def test_async_writes_confirm_in_order(source):
    done = SimpleQueue()
    source.add_async(rows(1, 2), lambda: done.put(source.size > 0))
    source.delete_async(rows(1), lambda: done.put(source.size))
    assert [done.get(timeout=10), done.get(timeout=10)] == [True, 1]


def test_an_async_write_is_confirmed_by_its_own_step(source):
    done = SimpleQueue()
    with source.update_graph.manual() as graph:
        source.add_async(rows(1), lambda: done.put(source.size))
        with pytest.raises(Empty):
            done.get(timeout=0.05)
        graph.step()
        source.add_async(rows(2), lambda: done.put(source.size))
        assert done.get(timeout=10) == 1
    assert done.get(timeout=10) == 2


def test_a_published_failure_reaches_descendants_with_its_cause(source):
    ended, cause = threading.Event(), ValueError("the feed broke")
    blink, publisher = table_publisher("feed", source.definition, on_shutdown_callback=ended.set)
    kept, errors = blink_to_append_only(blink), SimpleQueue()
    listen(kept, lambda update, _: None, on_error=errors.put)
    publisher.publish_failure(cause)
    assert errors.get(timeout=10).__cause__ is cause
    assert ended.wait(10)
    assert (kept.is_failed, publisher.is_alive) == (True, False)
    with pytest.raises(DHError, match="the feed broke"):
        kept.snapshot()


def test_a_publisher_is_asked_for_rows_until_its_table_is_freed(source):
    ended, waiting = threading.Event(), [rows(1, 2)]
    blink, publisher = table_publisher("feed", source.definition, lambda p: waiting and p.add(waiting.pop()), ended.set)
    kept = blink_to_append_only(blink)
    assert kept.await_update(10_000)
    assert kept.size == 2
    del blink, kept
    assert ended.wait(10)
    assert not publisher.is_alive


def test_perfmon_counts_each_tables_rows_and_bytes_and_each_cycle(source):
    def logged(log, condition):
        while not log.where(condition).size:
            assert log.await_update(10_000)
        return next(log.where(condition).iter_tuple())

    watched = source.update("Watched = V + 1")
    updates, cycles = perfmon.update_performance_log("PT0.005s"), perfmon.cycle_log("PT0.005s")
    listen(watched, lambda update, _: time.sleep(0.01), description="slow")
    source.add(rows(*range(1000)))
    source.delete(rows(1))
    added = logged(updates, "EntryDescription.contains(`Watched`) && RowsAdded > 0")
    assert (added.RowsAdded, added.StoredBytes >= 8000) == (1000, True)
    assert logged(updates, "EntryDescription.contains(`Watched`) && RowsRemoved > 0").Size == 999
    assert logged(updates, "EntryDescription == `listen(slow)` && InvocationCount > 0").UsageNanos >= 1e7
    assert logged(cycles, "RowsChanged >= 2000").UsageNanos >= 1e7
