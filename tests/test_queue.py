"""Virtual queues: what holds both in memory and on disk."""

import gc
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pytest

from benchmarks.waiting import until
from deephaven_go import DHError, _core, dtypes, empty_table, input_table, new_table
from deephaven_go.queue import CircuitBreaker, Retry, VirtualQueue
from deephaven_go.table import Table
from deephaven_go.table_listener import listen

QUICK = Retry(attempts=3, backoff=0)
State = dict[Any, Any]
Make = Callable[..., VirtualQueue]


@pytest.fixture(params=["memory", "durable"])
def make(request: pytest.FixtureRequest, tmp_path: Any) -> Iterator[Make]:
    queues: list[VirtualQueue] = []

    def opened(**settings: Any) -> VirtualQueue:
        path = tmp_path / str(len(queues)) if request.param == "durable" else None
        queues.append(VirtualQueue(path, **({"retry": QUICK} | settings)))
        return queues[-1]

    yield opened
    for queue in queues:
        queue.close(drain=False)


def record(key: Any, event: Any, state: State) -> None:
    state.setdefault("seen", []).append(event)


def refuse_two(key: Any, event: Any, state: State) -> None:
    record(key, event, state)
    if event == 2:
        raise ValueError("two")


def rows(table: Table, *columns: str) -> list[tuple[Any, ...]]:
    return [tuple(row) for row in table.iter_tuple(list(columns))]


def test_keys_keep_their_order_and_never_overlap(make: Make) -> None:
    q, running = make(capacity=64), set()

    def handle(key: int, event: int, state: State) -> None:
        assert key not in running
        running.add(key)
        time.sleep(0)
        running.remove(key)
        record(key, event, state)

    q.consume(handle)
    q.put_table(empty_table(0).update("K = 1"), by="K")
    producers = [threading.Thread(target=lambda k=k: [q.put(k, i) for i in range(60)]) for k in range(5)]
    for producer in producers:
        producer.start()
    for producer in producers:
        producer.join()
    q.join()
    assert [q.state(k) for k in range(5)] == [{"seen": list(range(60))}] * 5
    assert q.failures().size == 0


def test_kinds_of_key(make: Make) -> None:
    q, keys = make(), ["", "é", "\ud800", "1", 1, 1.5, True, None, b"1", 2**70, -5, ("a", 1)]
    q.consume(lambda key, event, state: state.update(key=key, n=state.get("n", 0) + 1))
    for key in [*keys, np.int32(1), np.str_("é")]:
        q.put(key, None)
    q.join()
    assert [repr(q.state(key)["key"]) for key in keys] == list(map(repr, keys))
    assert [q.state(key)["n"] for key in (1, "é", True)] == [2, 2, 1]
    with pytest.raises(DHError, match="a key is"):
        q.put([1], None)


def test_a_blocked_key_holds_up_no_other(make: Make) -> None:
    q, release = make(), threading.Event()
    q.consume(lambda key, event, state: release.wait() if key == "slow" else record(key, event, state), workers=2)
    q.put("slow", 0)
    q.put("quick", 1)
    until(lambda: q.state("quick"))
    with pytest.raises(TimeoutError):
        q.join(timeout=0.01)
    release.set()


def test_a_failure_is_rolled_back_and_parks_its_key(make: Make) -> None:
    q = make()
    backlog = q.backlog()
    for event in (1, 2, 3):
        q.put("a", event)
    q.consume(refuse_two)
    with pytest.raises(DHError, match="1 parked") as raised:
        q.join()
    assert isinstance(raised.value.__cause__, ValueError)
    assert q.state("a") == {"seen": [1]}
    assert rows(q.failures(), "Key", "Event", "Attempts", "Outcome") == [
        ("a", "2", 1, "retried"),
        ("a", "2", 2, "retried"),
        ("a", "2", 3, "parked"),
    ]
    until(lambda: rows(backlog, "Key", "Events", "Status", "Error") == [("a", 2, "parked", "ValueError: two")])
    assert rows(q.lag().where("Lag > 0"), "Events", "Handled") == [(2, 1)]
    q.skip("a")
    q.join()
    assert q.state("a") == {"seen": [1, 3]}
    assert rows(q.dead_letters(), "Key", "Event") == [("a", "2")]
    assert q.take_dead_letters() == [(0, "a", 2, 3, "ValueError: two")]
    assert q.take_dead_letters() == []


def test_rollback_is_deep_and_keeps_sharing() -> None:
    class Box:
        def __init__(self, items: list[int]) -> None:
            self.items = items

    def handle(key: str, event: int, state: State) -> None:
        if not state:
            items: list[int] = []
            state.update(a=items, b={"same": (items,)}, box=Box(items), set=set(), itself=state)
        state["a"].append(event)
        state["set"].add(event)
        assert event != 2
        assert state["itself"] is state

    with VirtualQueue(retry=Retry(1, dead_letter=True)) as q:
        q.consume(handle)
        for event in (1, 2, 3):
            q.put("a", event)
    state = q.state("a")
    assert (state["a"], state["b"]["same"][0], state["box"].items, state["set"]) == ([1, 3], [1, 3], [1, 3], {1, 3})


def test_a_part_of_the_state_that_was_passed_on_stays_as_it_was(make: Make) -> None:
    def share(key: str, event: int, state: State) -> Any:
        refuse_two(key, event, state)
        return state["seen"]

    q = make(stages=2, retry=Retry(1, dead_letter=True))
    for event in (0, 1, 2, 3):
        q.put("a", event)
    q.consume([share, share])
    q.join()
    assert rows(q.results(), "Result") == [([[0]],), ([[0], [0, 1]],), ([[0], [0, 1], [0, 1, 3]],)]


def test_closing_handles_the_puts_that_wait_for_room(make: Make) -> None:
    q, release = make(capacity=1), threading.Event()
    q.consume(lambda key, event, state: release.wait() and record(key, event, state))
    producer = threading.Thread(target=q.put_table, args=(empty_table(50).update("K = 1"), "K"))
    producer.start()
    until(lambda: _core.queue_blocked_puts(q._handle))
    release.set()
    q.close()
    producer.join()
    assert len(q.state(1)["seen"]) == 50


def test_a_slow_key_gives_up_its_turn(make: Make) -> None:
    q, order = make(), []

    def handle(key: str, event: int, state: State) -> None:
        order.append(key)
        time.sleep(0.025 if "quick" not in order else 0)

    q.put_table(empty_table(20).update("K = `slow`"), by="K")
    q.consume(lambda key, *rest: (order or q.put("quick", 0), handle(key, *rest))[1], workers=1)
    q.join()
    assert len(order) == 21
    assert order.index("quick") < 4


def test_batches_pass_through_stages_as_arrays(make: Make) -> None:
    q, types = make(stages=2, results={"Size": dtypes.long, "X": dtypes.double, "Note": dtypes.string}), []

    def last(key: str, events: State, state: State) -> State:
        types.append(events["Size"].dtype)
        return {"Size": events["Size"], "X": events["X"], "Note": events["Note"]}

    q.put_table(new_table(TRADES).update("X = i == 0 ? 1 / 0.0 : i / 10"), by="Sym")
    q.consume([lambda key, events, state: {n: a[: 9 if key else 0] for n, a in events.items()}, last], batch=True)
    q.join()
    assert rows(q.results()) == [
        ("A", 1, np.inf, "w"),
        ("A", 2, 0.2, None),
        ("A", dtypes._NULLS[dtypes.long], 0.3, "z"),
    ]
    assert types == [np.int32]


def test_pipeline(make: Make) -> None:
    q, failed = make(stages=2, results={"Total": dtypes.long}), []

    def validate(key: str, size: int, state: State) -> int | None:
        q.emit("all", size)
        if size == 7 and not failed:
            failed.append(size)
            raise OSError
        return size if size > 0 else None

    def add(key: str, size: int, state: State) -> State:
        state["Total"] = state.get("Total", 0) + size
        return state

    q.consume([validate, add])
    for size in (5, -1, 7):
        q.put("a", size)
    q.join()
    assert rows(q.results().sort("Key")) == [("a", 5), ("a", 12), ("all", 5), ("all", 4), ("all", 11)]


def test_a_result_of_the_wrong_type_fails_its_event(make: Make) -> None:
    q = make(results={"N": dtypes.long}, retry=Retry(1, dead_letter=True))
    q.put("a", 0)
    q.consume(lambda key, events, state: state.update(n=1) or [1, "two"], batch=True)
    q.join()
    assert (q.results().size, q.state("a"), len(q.take_dead_letters())) == (0, {}, 1)


TRADES = {"Sym": ["A", None, "A", "A"], "Size": np.array([1, 5, 2, -(2**31)], "int32"), "Note": ["w", "x", None, "z"]}


def test_rows_as_events(make: Make) -> None:
    q = make()
    q.consume(record)
    q.put_table(new_table(TRADES), by="Sym")
    q.put("A", "last")
    q.put_table(new_table(TRADES).update(["At = '2024-01-01T00:00:00.000000001Z'"]).head(1), by=["Sym", "Size"])
    q.join()
    assert q.state(None) == {"seen": [{"Sym": None, "Size": 5, "Note": "x"}]}
    *seen, last = q.state("A")["seen"]
    assert ([(row["Size"], row["Note"]) for row in seen], last) == ([(1, "w"), (2, None), (None, "z")], "last")
    assert q.state(("A", 1))["seen"][0]["At"] == np.datetime64("2024-01-01T00:00:00.000000001")


def test_batches(make: Make) -> None:
    q, batches = make(), {}
    for _ in range(2):
        q.put_table(new_table(TRADES), by="Sym")
    for key, event in [("numbers", 1), ("numbers", 2), ("dicts", {"X": 1.5}), ("dicts", {"X": 2, "Y": "y"})]:
        q.put(key, event)
    q.consume(lambda key, events, state: batches.update({key: events}), batch=True)
    q.join()
    assert batches["A"]["Size"].dtype == np.int32
    assert batches["A"]["Note"].tolist() == ["w", None, "z"] * 2
    assert batches["numbers"].tolist() == [1, 2]
    assert {name: array.tolist() for name, array in batches["dicts"].items()} == {"X": [1.5, 2.0], "Y": [None, "y"]}


def test_a_bad_row_is_singled_out_of_its_batch(make: Make) -> None:
    def add(key: int, events: State, state: State) -> State:
        state["sum"] = state.get("sum", 0) + events["X"].sum()
        assert 501 not in events["X"]
        return {"X": events["X"]}

    q = make(retry=Retry(2, 0, dead_letter=True), results={"X": dtypes.long}, key_capacity=300)
    q.consume(add, batch=True)
    q.put_table(empty_table(1000).update(["K = ii % 2", "X = ii"]), by="K")
    q.join()
    assert q.state(1) == {"sum": sum(range(1, 1000, 2)) - 501}
    assert [letter.event for letter in q.take_dead_letters()] == [{"K": 1, "X": 501}]
    assert rows(q.results().where("Key = `0`"), "X") == [(x,) for x in range(0, 1000, 2)]


def test_a_live_table_feeds_a_queue(make: Make) -> None:
    q, prices = make(capacity=2), input_table({"Sym": dtypes.string, "Price": dtypes.long}, key_cols="Sym")
    prices.add(new_table({"Sym": ["A"], "Price": [0]}))
    feed = q.put_table(prices, by="Sym")
    for price in range(1, 6):
        prices.add(new_table({"Sym": ["A", "B"], "Price": [price, -price]}))
    q.consume(lambda key, row, state: record(key, row["Price"], state))
    q.join()
    assert feed is not None
    feed.stop()
    prices.add(new_table({"Sym": ["A"], "Price": [9]}))
    q.join()
    assert (q.state("A"), q.state("B")) == ({"seen": [0, 1, 2, 3, 4, 5]}, {"seen": [-1, -2, -3, -4, -5]})


def test_a_feed_that_a_parked_key_blocks_hangs_nothing(make: Make) -> None:
    q, sizes = make(capacity=4), input_table({"K": dtypes.long})
    q.consume(lambda key, row, state: 1 / 0)
    q.put_table(sizes, by="K")
    sizes.add(new_table({"K": [1] * 20}))
    with pytest.raises(DHError, match="parked"):
        q.join()
    q.close()


def test_handlers_put_join_and_close(make: Make) -> None:
    def split(key: str, depth: int, state: State) -> None:
        state["n"] = state.get("n", 0) + 1
        with pytest.raises(DHError, match="cannot join"):
            q.join()
        if depth < 0:
            q.close()
        for _ in range(2 * (depth > 0)):
            q.put(key, depth - 1)

    q = make(capacity=1)
    q.consume(split, workers=1)
    q.put("a", 5)
    q.join()
    assert q.state("a") == {"n": 63}
    q.put("a", -1)
    q.join()
    assert q.state("a") == {"n": 64}
    with pytest.raises(DHError, match="closed"):
        q.put("a", 0)


def test_closing_in_a_listener_still_handles_the_events(make: Make) -> None:
    q, trigger = make(), input_table({"X": dtypes.long})
    q.consume(lambda key, event, state: trigger.size and record(key, event, state))
    handle = listen(trigger, lambda update, is_replay: (q.put("a", 1), q.close()))
    trigger.add(new_table({"X": [1]}))
    until(lambda: q.state("a"))
    handle.stop()


def test_a_listener_may_wait_for_many_results() -> None:
    source, joined = input_table({"K": dtypes.long}), threading.Event()
    with VirtualQueue(results={"V": dtypes.long}) as q:
        q.consume(lambda key, events, state: {"V": events["V"]}, batch=True)
        many = empty_table(100_000).update(["K = 1", "V = ii"])

        def hear(update: object, is_replay: bool) -> None:
            q.put_table(many, by="K")
            q.join(timeout=60)
            joined.set()

        handle = listen(source, hear)
        source.add(new_table({"K": [1]}))
        assert joined.wait(60)
        handle.stop()
    assert q.results().where("V == ii").size == many.size


def test_pause_priority_and_back_pressure(make: Make) -> None:
    q, order = make(key_capacity=1), []
    for key in "abc":
        q.put(key, 0)
    with pytest.raises(TimeoutError):
        q.put("a", 1, timeout=0.01)
    q.pause("a")
    q.set_priority("c", "high")
    q.consume(lambda key, event, state: order.append(key), workers=1)
    with pytest.raises(DHError, match="1 paused"):
        q.join()
    q.resume("a")
    q.join()
    assert order == ["c", "b", "a"]


def test_the_breaker_opens() -> None:
    q = VirtualQueue(breaker=CircuitBreaker(keys=2, cooldown=3600))
    lag = q.lag()
    for key in range(10):
        q.put(key, 2)
    q.consume(refuse_two, workers=1)
    until(lambda: rows(lag, "BreakerOpen") == [(True,)])
    q.close(drain=False)
    assert q.failures().size == 2


def test_events_are_freed() -> None:
    class Event:
        pass

    q, events = VirtualQueue(retry=Retry(1, dead_letter=True)), [Event() for _ in range(4)]
    alive = weakref.WeakSet(events)
    q.pause("left")
    for key in ("done", "sent", "dead", "left"):
        q.put(key, events.pop())
    q.consume(lambda key, event, state: q.put("done", event) if key == "sent" else 1 / 0 if key == "dead" else None)
    q.close()
    q.take_dead_letters()
    until(lambda: gc.collect() >= 0 and not alive)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda q: VirtualQueue(capacity=0), "capacity must be"),
        (lambda q: VirtualQueue(retry=Retry(backoff=-1)), "backoff must be"),
        (lambda q: q.consume([record, record]), "stages=1"),
        (lambda q: q.consume(lambda event: None), "key, event, state"),
        (lambda q: q.consume(record, workers=0), "workers must be"),
        (lambda q: (q.consume(record), q.consume(record)), "already"),
        (lambda q: (q.put("a", 1), q.join()), "call consume"),
        (lambda q: q.put_table(input_table({"A": dtypes.long}), by="B"), "B"),
        (lambda q: q.emit("a", 1), "only a handler"),
        (lambda q: q.skip("a"), "not parked"),
    ],
)
def test_misuse(misuse: Callable[[VirtualQueue], object], message: str) -> None:
    with VirtualQueue() as q, pytest.raises(DHError, match=message):
        misuse(q)
