"""Joins and where_in."""

from deephaven import agg, input_table
from deephaven.column import double_col, int_col, string_col
from deephaven.experimental.outer_joins import full_outer_join, left_outer_join
from deephaven.table import MultiJoinInput, NaturalJoinType, multi_join

left = new_table(
    [
        string_col("K", ["b", "a", None, "c", "a", "z"]),
        int_col("T", [5, 2, 3, NULL_INT, 9, 1]),
        double_col("D", [nan, -0.0, 0.0, NULL_DOUBLE, 1.5, 7]),
        int_col("L", range(6)),
    ]
)
right = new_table(
    [
        int_col("V", range(8)),
        int_col("T", [2, 1, 7, 3, 2, NULL_INT, 1, 0]),
        string_col("K", ["a", "q", "b", None, "a", "c", "a", "q"]),
        double_col("D", [0.0, nan, NULL_DOUBLE, 1.5, nan, -0.0, 3, NULL_DOUBLE]),
    ]
)
renamed = right.view(["V", "U = T", "J = K"])

# %% natural_join chooses among duplicates
for kind in [NaturalJoinType.FIRST_MATCH, NaturalJoinType.LAST_MATCH]:
    for on in ["K", "D", ["K", "T"]]:
        check(left.natural_join(right, on, "V", kind))
    check(left.sort("D").natural_join(renamed.reverse(), "K == J", type=kind))
check(left.natural_join(right.head(1), "", "V, W = K"))

# %% a duplicate is an error only when a left row meets it
check_raises(left.natural_join, right, "K", "V")
check(left.where("K != `a`").natural_join(right, "K", "V"))
check_raises(left.where("K != `a`").exact_join, right, "K", "V")
check(left.head(1).exact_join(right, "K", "V"))

# %% keys of every type
for name in "BSILFDCP":
    check(numbers.natural_join(numbers.tail(7), name, "Other = Id", NaturalJoinType.LAST_MATCH))
check(times.aj(times.head(5), "T", "Other = Id"))

# %% wrong join arguments
check_raises(left.join, right, "K")
check_raises(left.join, right, "K = V", "V")
check_raises(left.aj, renamed, ["K = J", "T <= U"])
check_raises(left.aj, renamed, ["K = J", "T = U"])

# %% where_in
for cols in ["K", "D", ["K", "T"], "L = V", []]:
    check(left.where_in(right, cols))
    check(left.where_not_in(right.tail(3), cols))

# %% as-of joins
for on in ["K, T", "D", "K", "D > D"]:
    check(left.aj(right, on, "V"))
    check(left.raj(right, on.replace(">", "<"), "V"))
check(left.raj(renamed.reverse(), ["K = J", "T < U"], "V"))

# %% as-of joins add the matched right columns
for joins in [None, "V", "V, W = U", "U = V", "V, W = J"]:
    check(left.aj(renamed, ["K = J", "T >= U"], joins))

# %% cross and outer joins
for join in [lambda a, *rest: a.join(*rest), left_outer_join, full_outer_join]:
    check(join(left, right, "K", "V"))
    check(join(left.reverse(), renamed.sort("U"), "K = J"))
    check(join(left.head(2), renamed.head(2)))
    check(join(left.head(2), renamed.head(0)))
    check(join(left.head(0), renamed.head(2)))

# %% multi_join
check(multi_join([left.last_by("K"), right.last_by("K").view(["V", "K"])], "K").table)
inputs = [MultiJoinInput(left.last_by("K"), "Z = K", ["L", "Q = T"]), MultiJoinInput(renamed.last_by("J"), "Z = J")]
check(multi_join(inputs).table)
check_raises(multi_join, [left, renamed], "T")

# %% range_join
ranges = new_table(
    [
        double_col("S", [1, NULL_DOUBLE, 2, 3, 3, nan, 1, 0, 10, NULL_DOUBLE, 2, 4]),
        double_col("E", [3, 2, NULL_DOUBLE, 3, 1, 2, nan, 0.5, 11, NULL_DOUBLE, 2, 5]),
    ]
)
points = new_table([double_col("R", [NULL_DOUBLE, 1, 2, 2, 3, 3, 5, nan]), int_col("V", range(8))])
for on in ["S < R < E", "S <= R <= E", "<- S <= R < E", "S < R <= E ->", "<- S <= R <= E ->"]:
    check(ranges.range_join(points, on, agg.group(["V", "S = R"])))
check(left.range_join(right.sort("T"), ["K", "L < T <= T"], agg.group("V")))

# %% joins with both sides changing
a, b = input_table(init_table=left.head(3), key_cols="L"), input_table(init_table=right.head(3), key_cols="V")
results = [
    a.natural_join(b, "K", "V", NaturalJoinType.LAST_MATCH),
    a.aj(b, "K, T", "V"),
    a.raj(b, "T", "V"),
    a.where_in(b, "K"),
    a.join(b, "K", "V"),
    left_outer_join(a, b, "K", "V"),
]
for change, table in [
    (b.add, right),
    (a.add, left),
    (b.delete, right.head(5).view("V")),
    (a.delete, left.head(2).view("L")),
]:
    change(table)
    for result in results:
        check(result)
