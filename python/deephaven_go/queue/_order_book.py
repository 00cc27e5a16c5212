"""A matching engine on a virtual queue, with tables for its orders and results."""

from __future__ import annotations

import os
from functools import cached_property
from typing import Self

from deephaven_go import _core, dtypes
from deephaven_go._base import encode
from deephaven_go.dherror import DHError
from deephaven_go.queue._settings import directory
from deephaven_go.table import Table


class OrderBook:
    """Matches a table's rows by price, then time, with a book for each symbol.

    ``orders`` has the columns Symbol, OrderId, Side (BUY or SELL), Price in whole ticks, Size, and optionally Type
    (LIMIT, MARKET, IOC, CANCEL or AMEND). If it is live so are the results, which tick in the same cycle. With a
    ``path``, the books and fills are on disk before they show, and the next OrderBook on that path goes on from them.

    >>> from deephaven_go import new_table
    >>> orders = {"Symbol": ["A", "A"], "OrderId": [1, 2], "Side": ["SELL", "BUY"], "Price": [10, 12], "Size": [60, 50]}
    >>> book = OrderBook(new_table(orders))
    >>> [(fill.Size, fill.Price) for fill in book.fills.iter_tuple()], book.depth.size
    ([(50, 10)], 1)
    """

    fills: Table
    """A row for each trade: Symbol, FillId, Side (the taker's), Price, Size, TakerId and MakerId."""
    rejects: Table
    """A row for each order, or rest of one, that had no effect: Symbol, OrderId, Size and Reason."""

    def __init__(self, orders: Table, path: str | os.PathLike[str] | None = None, workers: int | None = None) -> None:
        if not isinstance(orders, Table):
            raise DHError(message=f"the orders are a Table, not a {type(orders).__name__}")
        narrow = [c.name for c in orders.columns if c.data_type in (dtypes.int8, dtypes.int16, dtypes.int32)]
        formulas = [f"{name} = (long){name}" for name in ("OrderId", "Price", "Size") if name in narrow]
        if not orders.has_columns("Type"):
            formulas.append("Type = `LIMIT`")
        options = encode({"path": directory(path), "workers": workers or 0})
        complete = orders.update_view(formulas) if formulas else orders
        self.fills, self._levels, self.rejects, self._handle = _core.order_book(complete, options)

    @cached_property
    def depth(self) -> Table:
        """A row for each price at which orders rest: Symbol, Side, Price, Size and Orders, by symbol and price."""
        return self._levels.sort(["Symbol", "Price"])

    def close(self) -> None:
        """Match the orders that were added so far, stop, and free the path. The tables keep their rows."""
        _core.order_book_close(self._handle)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
