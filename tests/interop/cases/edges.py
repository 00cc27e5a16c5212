"""Operations on a table of nulls, NaN and extremes, and on the same without rows."""

from deephaven import agg, execution_context, filters, merge, update_graph, updateby
from deephaven.concurrency_control import Barrier
from deephaven.table import NodeType, Selectable

TABLES = [numbers, numbers.head(0)]

# %% parts of a table
for t in TABLES:
    for share in (0.0, 0.25, 1.0):
        check(merge([t.head_pct(share), t.tail_pct(share), t.slice_pct(share / 2, share)]))
    check(merge([t.slice(2, 5), t.slice(-3, -1), t.slice(1, -8), t.slice(4, 99), t.head(99), t.tail(0)]))
    check(t.coalesce().with_keys("Id").reverse().flatten())
    check([[len(values) for values in chunk] for chunk in t.iter_chunk_tuple(["Id", "D"], chunk_size=4)])
    check(list(t.definition.keys()))

# %% groups
for t in TABLES:
    for method in (t.first_by, t.last_by, t.select_distinct):
        check(method("P"))
    for method in (t.head_by, t.tail_by):
        check(method(2, ["P", "Q"]))
    check(t.count_by("N", "I"))
    check(t.group_by("Q").ungroup())
    check(t.sort(["F", "L"]))
    check(t.sort_descending(["D", "C"]))
    small = t.view(["P", "B", "S"])
    for method in (small.sum_by, small.abs_sum_by, small.avg_by, small.min_by, small.max_by, small.median_by):
        check(method("P"))

# %% joins
for left in TABLES:
    for right in TABLES:
        for method in (left.join, left.natural_join):
            check(method(right, "L", "Other = D"))
        for method in (left.aj, left.raj):
            check(method(right, ["P", "L"], "Other = D"))
        for method in (left.where_in, left.where_not_in):
            check(method(right.tail(7), "I"))

# %% comparisons and barriers
for t in TABLES:
    first, second = Barrier(), Barrier()
    above = filters.gt(filters.ColumnName("I"), -7).with_declared_barriers(first)
    check(t.where([above, filters.eq(filters.ColumnName("B"), 7).with_respected_barriers(first)]))
    doubled = Selectable.parse("X = 2 * D").with_declared_barriers(second)
    check(t.update([doubled, Selectable.parse("Y = X + F").with_respected_barriers(second)]))

# %% rows that are released bit by bit
# Without the lock, a cycle that meets the half-built filter ends Deephaven's process.
with update_graph.exclusive_lock(execution_context.get_exec_ctx().update_graph):
    released = numbers.where(filters.incremental_release(4, 3))
wait_for(released, 10)
check(released)

# %% vectors of a window of time
for t in (times, times.head(0)):
    check(t.where("!isNull(T)").sort("T").update_by(updateby.rolling_group_time("T", "Ids = Id", "PT1h")))

# %% hierarchies describe themselves
# Deephaven gives their rows only to its web page.
for t in TABLES:
    rollup = t.rollup([agg.sum_("I")], ["P", "Q"], include_constituents=True)
    rollup = rollup.with_filters("P = true").with_update_view("J = I + 1")
    rollup = rollup.with_node_operations([rollup.node_operation_recorder(NodeType.AGGREGATED).sort("I")])
    check([list(rollup.by), rollup.include_constituents])
    tree = t.tree("Id", "I", promote_orphans=True).with_filters("B > 0")
    tree = tree.with_node_operations(tree.node_operation_recorder().sort("D"))
    check([tree.id_col, tree.parent_col])
    check_raises(t.tree, "Id", "Missing")

# %% layout hints change no rows
check(numbers.layout_hints(front="D", hide="Id"))

# %% one part of a split
lines = numbers.view("Line = new String[]{`a,b,,c,,`, `,x`, `é, ü`, `1,,2`}[Id % 4]")
check_formulas(
    lines,
    """
    Line.split(`,`)[0]
    Line.split(`,`)[1]
    Line.split(`,`, 2)[1]
    Line.split(`, *`, -1)[i % 2]
    Line.split(``)[1]
    Line.split(Line.substring(1, 2), -1)[1]
    """,
)
check_raises(lines.head(1).select, "X = Line.split(`,`)[4]")
check_raises(lines.select, "X = Line.split(`,`)[-1]")

# %% a product with a zero
check_formulas(numbers, "product(0.0, -1.0, D)\nproduct(1e300, 1e300, D)\nproduct(-1e-300, 1e-300)")
