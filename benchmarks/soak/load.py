"""The graph, its subscribers and its queue, and what drives and checks them."""

import random
from collections.abc import Callable
from typing import Any

from benchmarks.waiting import until
from deephaven_go import dtypes, empty_table, input_table, ring_table, server
from deephaven_go.barrage import barrage_session
from deephaven_go.queue import VirtualQueue
from deephaven_go.stream.table_publisher import table_publisher
from deephaven_go.table import Table, table_diff
from deephaven_go.table_listener import TableUpdate, listen
from deephaven_go.update_graph import get_update_graph

from .queries import QUERIES

KEPT_ROWS, LARGEST_TICK = 50_000, 2_000
PATIENCE_SECONDS = 120
# Symbols come into use and go out of it, and no order repeats, so state that outlives its key shows as growth.
TRADE = [
    "Id = first + ii",
    "Time = now()",
    "Sym = `S` + ((long)(Id / 2000) + randomInt(0, 200))",
    "Order = `o` + Id",
    "Bucket = (int)(Id % 16)",
    "Price = randomInt(0, 50) == 0 ? null : randomDouble(1, 100)",
    "Size = randomInt(1, 100)",
]
SYMBOL = ["Sym = `S` + (first + ii)", "Sector = `` + randomInt(0, 10)"]


def rows(count: int, first: int, formulas: list[str]) -> Table:
    return empty_table(count).update(formulas)


def count_volume(bucket: int, trades: Any, state: dict[str, int]) -> None:
    state["volume"] = state.get("volume", 0) + int(trades["Size"].sum())


def read_rows(update: TableUpdate, is_replay: bool) -> None:
    update.added()


def until_same(what: str, difference: Callable[[], str]) -> None:
    """Wait for something outside the graph to catch up."""
    try:
        until(lambda: not difference(), seconds=PATIENCE_SECONDS, pause=0.05)
    except TimeoutError:
        raise AssertionError(f"{what}: {difference()}") from None


class Load:
    def __init__(self, directory: str) -> None:
        self.random = random.Random(1)
        self.written = self.volume = self.visitors_seen = 0
        self.blink, self.publisher = table_publisher("trades", rows(0, 0, TRADE).definition)
        self.trades = ring_table(self.blink, KEPT_ROWS)
        self.symbols = input_table({"Sym": dtypes.string, "Sector": dtypes.string}, key_cols="Sym")
        self.results = {name: query(self.trades, self.symbols) for name, query in QUERIES.items()}
        self.server = server.serve(self.results, port=0)
        self.session = self.connect()
        self.copies = {name: self.session.subscribe(f"s/{name}".encode()) for name in ("statistics", "strings")}
        self.queue = VirtualQueue(directory)
        self.queue.consume(count_volume, workers=2, batch=True)
        self.feed = self.queue.put_table(self.blink, by="Bucket")
        self.leave: Callable[[], None] = lambda: None

    def connect(self) -> Any:
        return barrage_session("127.0.0.1", self.server.port, "psk", self.server.psk)

    def tick(self) -> None:
        count = self.random.choice([1, 50, self.random.randint(1, LARGEST_TICK)])
        trades = rows(count, self.written, TRADE)
        self.publisher.add(trades)
        self.written += count
        self.volume += next(trades.view("Size").sum_by().iter_dict())["Size"]
        oldest = self.written // 2000
        self.symbols.add(rows(5, oldest + self.random.randrange(200), SYMBOL))
        self.symbols.delete(rows(5, oldest - 30, SYMBOL).view("Sym"))

    def replace_visitor(self) -> None:
        """Drop the last short-lived query, and make another, with a listener, a subscriber and a queue of its own."""
        self.leave()
        name = f"visitor{self.visitors_seen}"
        self.visitors_seen += 1
        table = self.random.choice(list(QUERIES.values()))(self.trades.where(f"Id != {self.written}"), self.symbols)
        self.server.publish(name, table)
        session = self.connect()
        listener = listen(session.subscribe(f"s/{name}".encode()), read_rows)
        queue = VirtualQueue()
        queue.consume(lambda key, event, state: None, workers=1)
        queue.put_table(self.symbols, by="Sym")

        def leave() -> None:
            listener.stop()
            queue.close()
            session.close()
            self.server.unpublish(name)

        self.leave = leave

    def check(self) -> None:
        """Let everything come to rest, and compare it with recomputation."""
        self.leave()
        self.leave = lambda: None
        get_update_graph().flush()
        trades, symbols = self.trades.snapshot(), self.symbols.snapshot()
        for name, query in QUERIES.items():
            if difference := differs(self.results[name].snapshot(), query(trades, symbols)):
                raise AssertionError(f"{name} differs from recomputation: {difference}")
        for name, copy in self.copies.items():
            until_same(f"the copy of {name}", lambda: differs(copy.snapshot(), self.results[name].snapshot()))  # noqa: B023
        until_same("the queue", self.missing_volume)

    def missing_volume(self) -> str:
        handled = sum(self.queue.state(bucket).get("volume", 0) for bucket in range(16))
        return "" if handled == self.volume else f"handled {handled} of {self.volume}"

    def close(self) -> None:
        self.queue.close()
        self.session.close()
        self.server.close()


def differs(actual: Table, expected: Table) -> str:
    return table_diff(actual, expected, floating_comparison="relative")
