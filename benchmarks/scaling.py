"""Time one-row ticks on a small and a large keyed table: `python -m benchmarks.scaling [REGEX]`."""

import argparse
import random
import re
import statistics
import time
from dataclasses import dataclass
from typing import Any

import deephaven_go as dh
from deephaven_go import agg, table
from deephaven_go.experimental import outer_joins

TARGET = 2
ROUNDS, TICKS_PER_ROUND = 10, 20
# Id is the key. A Group has about ten rows at any size, and a Sym a thousandth of the table.
COLUMNS = [
    "Group = (long)(Id / 10)",
    "Sym = `S` + Id * 7919 % 1000",
    "X = (double)((Id * 2654435761L + salt) % 1000003)",
]
RIGHT = 't.view(["Id", "Group", "Y = X"])'
QUERIES = {
    "No operation": "t",
    "Sums and moments": 't.agg_by([agg.sum_("A = X"), agg.std("B = X"), agg.count_("N")], "Sym")',
    "Extremes and last": 't.agg_by([agg.max_("A = X"), agg.last("B = X")], "Sym")',
    "Median": 't.agg_by(agg.median("X"), "Sym")',
    "count_distinct": 't.agg_by(agg.count_distinct("X"), "Sym")',
    "group_by, ungroup": 't.view(["Group", "X"]).group_by("Group").ungroup()',
    "tail_by": 't.tail_by(2, "Sym")',
    "select_distinct": 't.select_distinct("X")',
    "natural_join": f't.natural_join({RIGHT}, "Id", "Y")',
    "join": f't.join({RIGHT}, "Id", "Y")',
    "full_outer_join": f'outer_joins.full_outer_join(t, {RIGHT}.where("Y > 1000"), "Id", "Y")',
    "multi_join": 'table.multi_join([t, t.view(["Id", "Y = X"])], "Id").table',
    "aj": f't.aj({RIGHT}.where("Y > 500000"), "Id", "Y")',
    "range_join": 't.update_view("From = Id == 5000 ? null : Id - 2")'
    f'.range_join({RIGHT}, "From <= Id <= Id", agg.group("Y"))',
    "where_in": 't.where_in(t.where("X > 500000"), "Group")',
    "sort, head": 't.sort("X").head(100)',
    "sort by two, reverse, slice": 't.sort(["Sym", "X"]).reverse().slice_pct(0.2, 0.4)',
    "flatten": 't.sort("X").flatten()',
    "merge, tail": 'dh.merge([t, t.where("X > 900000")]).tail(100)',
    "keyed_transpose": 'table.keyed_transpose(t.update_view("Side = Id % 3"), agg.sum_("X"), "Group", "Side")',
    "partition_by, proxy, merge": 't.partition_by("Sym").proxy().where("X > 1000").target.merge()',
    "rollup": 't.rollup(agg.sum_("X"), ["Sym"]).expanded()',
    "rollup with constituents": 't.rollup(agg.sum_("X"), ["Sym"], True).expanded()',
    "tree": 't.update_view("Up = Id % 10 == 0 ? null : Group * 10").tree("Id", "Up").expanded()',
}


def rows(count: int, first: int, salt: int) -> dh.table.Table:
    return dh.empty_table(count).update(["Id = ii + first", *COLUMNS])


@dataclass
class Subject:
    """A keyed table, and the seconds that each kind of tick took on it."""

    source: Any
    seconds: dict[str, list[float]]

    def tick(self) -> None:
        """Modify a random row, delete it, and add it again."""
        row = rows(1, random.randrange(self.source.size), random.randrange(1 << 30))
        writes = {"modify": (self.source.add, row), "delete": (self.source.delete, row.view("Id"))}
        for kind, (write, change) in {**writes, "add": writes["modify"]}.items():
            write(change)
            start = time.perf_counter()
            self.source.update_graph.step()
            self.seconds.setdefault(kind, []).append(time.perf_counter() - start)


def measure(query: str, subjects: list[Subject]) -> str:
    """Return a row's cells. The sizes take turns, so that both meet the same load on the machine."""
    modules = {"dh": dh, "agg": agg, "table": table, "outer_joins": outer_joins}
    results = [eval(query, {**modules, "t": subject.source}) for subject in subjects]
    for subject in subjects:
        subject.seconds.clear()
    with results[0].update_graph.manual():
        for subject in subjects * ROUNDS:
            for _ in range(TICKS_PER_ROUND):
                subject.tick()
    if any(result.is_failed for result in results):
        raise RuntimeError(f"{query} failed")
    small, large = ({kind: statistics.median(s) * 1e6 for kind, s in each.seconds.items()} for each in subjects)
    worst = max(large[kind] / small[kind] for kind in small)
    cells = [f"{small[kind]:.0f}; {large[kind]:.0f}" for kind in small]
    return " | ".join([*cells, f"{worst:.2f}", "met" if worst <= TARGET else "missed"])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scaling", description=__doc__)
    parser.add_argument("rows", nargs="?", default="", metavar="REGEX", help="only queries whose names match")
    parser.add_argument("-s", "--sizes", nargs=2, type=float, default=[1e5, 1e7], metavar=("SMALL", "LARGE"))
    args = parser.parse_args()
    random.seed(0)
    sizes = [int(size) for size in args.sizes]
    subjects = [Subject(dh.input_table(init_table=rows(size, 0, 0), key_cols="Id"), {}) for size in sizes]
    print(f"Median µs for one cycle, on {sizes[0]:,}; {sizes[1]:,} rows.\n")
    print(f"| Query | Modify | Delete | Add | Worst ratio | At most {TARGET} |\n|---|---|---|---|---|---|")
    for name, query in QUERIES.items():
        if re.search(args.rows, name, re.IGNORECASE):
            print(f"| {name} | {measure(query, subjects)} |", flush=True)


if __name__ == "__main__":
    main()
