"""The soak's queries. Each runs on the live sources, and again on their snapshots."""

from collections.abc import Callable
from typing import Any

import numpy as np

from deephaven_go import agg, merge, updateby, vectorized
from deephaven_go.experimental.outer_joins import full_outer_join
from deephaven_go.table import Table

Query = Callable[[Table, Table], Table]
"""Takes the recent trades and the keyed table of symbols."""


def fee(price: float, size: int) -> float:
    return price * size * 0.001 if size > 50 else 0.5


def venue(order: str) -> str:
    return "".join(sorted(order))[-2:]  # does not compile, so it runs in Python


def boxed(size: int) -> object:
    return {"size": size}


def unboxed(box: Any) -> int:
    return int(box["size"])


@vectorized
def clipped(price: Any) -> Any:
    return np.clip(price, 20, 80)


def functions(trades: Table, _: Table) -> Table:
    formulas = ["Fee = fee(Price, Size)", "Clip = (double)clipped(Price)", "Root = (double)np.sqrt(Price)"]
    return trades.update(formulas)


def objects(trades: Table, _: Table) -> Table:
    few = trades.where("Size < 5").update(["Box = boxed(Size)", "Venue = venue(Order)"])
    return few.update("Again = unboxed(Box)").drop_columns("Box")


def statistics(trades: Table, _: Table) -> Table:
    aggregates = [
        agg.sum_("Total = Price"),
        agg.std("Spread = Price"),
        agg.median("Middle = Price"),
        agg.max_("Last = Order"),
        agg.count_distinct("Sizes = Size"),
    ]
    return trades.agg_by(aggregates, "Sym").sort("Sym")


def windows(trades: Table, _: Table) -> Table:
    operations = [
        updateby.rolling_avg_tick("Mean = Price", 20),
        updateby.rolling_max_time("Time", "Top = Size", "PT1s"),
    ]
    return trades.where("Size < 20").update_by(operations, "Sym")


QUERIES: dict[str, Query] = {
    "functions": functions,
    "objects": objects,
    "statistics": statistics,
    "windows": windows,
    "strings": lambda t, _: t.where("Order.endsWith(`7`)").update("Tag = Sym + `/` + Order.toUpperCase()"),
    "last of each order": lambda t, _: t.last_by("Order").sort(["Price", "Id"]).head(500),
    "natural join": lambda t, s: t.natural_join(s, "Sym").view(["Sector", "Size"]).sum_by("Sector").sort("Sector"),
    "as-of join": lambda t, _: t.where("Size < 10").aj(t.where("Size > 90"), ["Sym", "Id"], "Block = Price"),
    "outer join": lambda t, s: full_outer_join(t.count_by("N", "Sym"), s, "Sym").sort("Sym"),
    "where_in": lambda t, s: t.where("Size < 30").where_in(s.where("Sector == `3`"), "Sym"),
    "groups": lambda t, _: t.where("Size < 5").group_by("Sym").ungroup().sort("Id"),
    "partitions": lambda t, _: t.partition_by("Bucket").proxy().tail(3).target.merge().sort("Id"),
    "rollup": lambda t, _: t.rollup(agg.sum_("Size"), ["Bucket", "Sym"]).expanded().view("Size").sort("Size"),
    "merge": lambda t, _: merge([t.head(100), t.reverse().head(100)]),
}
