"""Matches a stream of orders, and derives the last price and the best quotes from the live results."""

from deephaven_go import agg, dtypes, input_table, new_table
from deephaven_go.queue import OrderBook

COLUMNS = {
    "Symbol": dtypes.string,
    "OrderId": dtypes.long,
    "Type": dtypes.string,
    "Side": dtypes.string,
    "Size": dtypes.long,
    "Price": dtypes.long,
}
orders = input_table(COLUMNS)
book = OrderBook(orders)  # With path="some/directory", the books and fills survive a crash.

trades = book.fills.agg_by([agg.last("Last = Price"), agg.sum_("Volume = Size")], "Symbol")
bids = book.depth.where("Side = `BUY`").last_by("Symbol").view(["Symbol", "Bid = Price"])
asks = book.depth.where("Side = `SELL`").first_by("Symbol").view(["Symbol", "Ask = Price"])
quotes = trades.natural_join(bids, "Symbol").natural_join(asks, "Symbol")


def send(*rows):
    orders.add(new_table(dict(zip(COLUMNS, map(list, zip(*rows, strict=True)), strict=True))))


send(("ACME", 1, "LIMIT", "SELL", 60, 10), ("ACME", 2, "LIMIT", "SELL", 100, 11), ("ACME", 3, "LIMIT", "SELL", 30, 12))
send(("ACME", 4, "LIMIT", "BUY", 50, 12), ("ACME", 5, "LIMIT", "BUY", 60, 11), ("ACME", 6, "LIMIT", "BUY", 30, 10))
book.close()

for table in (book.fills, book.depth, quotes):
    print(table.to_string())
