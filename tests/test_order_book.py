"""The order book through tables. Its matching is tested in Go, against a naive matcher."""

import gc
import runpy
from pathlib import Path

import pytest

from deephaven_go import DHError, dtypes, empty_table, input_table, new_table
from deephaven_go.arrow import to_arrow
from deephaven_go.queue import OrderBook
from deephaven_go.stream.table_publisher import table_publisher

COLUMNS = {
    **dict.fromkeys(["Symbol", "Type", "Side"], dtypes.string),
    **dict.fromkeys(["OrderId", "Size", "Price"], dtypes.long),
}


def orders(*rows):
    columns = dict(zip(COLUMNS, map(list, zip(*rows, strict=True)), strict=True))
    return new_table(columns)


def rows(table, columns=None):
    return [tuple(row) for row in (table.view(columns) if columns else table).iter_tuple()]


def test_the_example():
    example = runpy.run_path(str(Path(__file__).parent.parent / "examples" / "order_book.py"))
    assert rows(example["book"].fills, ["Size", "Price"]) == [(50, 10), (10, 10), (50, 11)]
    depth = rows(example["book"].depth, ["Side", "Size", "Price"])
    assert depth == [("BUY", 30, 10), ("SELL", 50, 11), ("SELL", 30, 12)]
    assert rows(example["quotes"]) == [("ACME", 11, 110, 10, 11)]


def test_every_type_of_order_and_bad_ones():
    book = OrderBook(
        orders(
            ("A", "LIMIT", "SELL", 1, 10, 5),
            ("A", "limit", "sell", 2, 10, 5),
            ("A", "LIMIT", "SELL", 3, 10, 7),
            ("A", "AMEND", None, 1, 20, None),  # Larger, so it goes behind 2.
            ("A", "IOC", "BUY", 4, 35, 6),
            ("A", "AMEND", None, 3, None, 8),
            ("A", "MARKET", "BUY", 5, 4, None),
            ("A", "CANCEL", None, 3, None, None),
            ("A", "CANCEL", None, 3, None, None),
            (None, "LIMIT", "BUY", 6, 1, 1),
            ("B", "STOP", "BUY", 7, 1, 1),
            ("B", "LIMIT", None, 8, 1, 1),
            ("B", "LIMIT", "BUY", 9, 1, None),
        )
    )
    assert rows(book.fills) == [("A", 1, "BUY", 5, 10, 4, 2), ("A", 2, "BUY", 5, 20, 4, 1), ("A", 3, "BUY", 8, 4, 5, 3)]
    assert book.depth.size == 0
    assert rows(book.rejects, ["Symbol", "OrderId", "Reason"]) == [
        ("A", 4, "unfilled"),
        ("A", 3, "unknown id"),
        (None, 6, "bad symbol"),
        ("B", 7, "bad type"),
        ("B", 8, "bad side"),
        ("B", 9, "bad price"),
    ]


def test_ticks_workers_and_restarts_do_not_change_the_results(tmp_path):
    flow = empty_table(150_000).update(
        [
            "Symbol = `S` + i % 37",
            "OrderId = i",
            "Side = i % 5 < 2 ? `BUY` : `SELL`",
            "Price = (short)(ii * 7919 % 23)",
            "Size = 1 + i % 11",
        ]
    )
    whole = OrderBook(flow, workers=1)
    assert whole.fills.size > 50_000
    for start in range(0, flow.size, 50_000):
        blink, publisher = table_publisher("orders", flow.definition)
        with OrderBook(blink, tmp_path, workers=4) as book:
            with pytest.raises(DHError, match="in use"):
                OrderBook(blink, tmp_path)
            for first in range(start, start + 50_000, 10_000):
                publisher.add(flow.slice(first, first + 10_000))
    assert to_arrow(book.fills).equals(to_arrow(whole.fills))
    assert to_arrow(book.depth).equals(to_arrow(whole.depth))


def test_one_table_keeps_the_book_running():
    source = input_table(COLUMNS)
    depth = OrderBook(source).depth
    gc.collect()
    source.add(orders(("A", "LIMIT", "SELL", 1, 10, 5), ("A", "LIMIT", "BUY", 2, 3, 5), ("A", "IOC", "BUY", 3, 1, 1)))
    assert rows(depth) == [("A", "SELL", 5, 7, 1)]


def test_wrong_tables_are_refused():
    one = orders(("A", "LIMIT", "SELL", 1, 10, 5))
    with pytest.raises(DHError, match="whole ticks"):
        OrderBook(one.update("Price = 5.5"))
    with pytest.raises(DHError, match="Symbol"):
        OrderBook(one.drop_columns("Symbol"))
    keyed = input_table(init_table=one, key_cols="OrderId")
    book = OrderBook(keyed)
    keyed.add(one.update("Size = 9L"))
    with pytest.raises(DHError, match="AMEND"):
        book.fills.snapshot()
