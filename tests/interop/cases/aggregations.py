"""Aggregations, grouping and ungrouping."""

from math import inf, nan

import numpy as np

from deephaven import agg, column, dtypes, empty_table, input_table, new_table
from deephaven.constants import NULL_DOUBLE

GROUPS = [[nan], [1, nan, 3], [inf, 1], [inf, -inf], [1], [NULL_DOUBLE, 2, 2], [NULL_DOUBLE], [7, 2, 5, 4, 3, 6]]
special = new_table(
    [
        column.int_col("Key", [key for key, group in enumerate(GROUPS) for _ in group]),
        column.double_col("D", [value for group in GROUPS for value in group]),
        column.int_col("Id", range(sum(map(len, GROUPS)))),
    ]
)


def each(function, columns, *args):
    return function([f"{name}_{function.__name__}{len(args)} = {name}" for name in columns], *args)


# %% sums and moments of every number type
small = numbers.where("Id not in 4, 5, 9")
check(small.agg_by([each(f, "BSILFDC") for f in (agg.sum_, agg.abs_sum, agg.avg, agg.var, agg.std)], "Q"))
check(numbers.agg_by([agg.sum_("P"), agg.count_("N"), agg.count_where("W", ["I > 0", "Id > 1"])], "Q"))

# %% order statistics of every type
picks = [agg.min_, agg.max_, agg.median, agg.first, agg.last, agg.count_distinct, agg.unique]
check(numbers.agg_by([each(f, "BSIFCP") for f in picks], "Q"))
check(words.agg_by([each(f, "WN") for f in picks]))
check(times.agg_by([each(f, "T") for f in picks]))

# %% groups with NaN, infinities and only nulls
plain = [agg.sum_, agg.abs_sum, agg.avg, agg.var, agg.min_, agg.max_, agg.median, agg.count_distinct, agg.distinct]
check(special.agg_by([each(f, "D") for f in plain], "Key"))
check(special.agg_by([each(f, "D", True) for f in (agg.count_distinct, agg.distinct)], "Key"))
check(special.agg_by(agg.unique("D", True, -1.0), "Key"))
check(special.agg_by([agg.unique("D", False, np.float64(-1)), agg.unique("Id", False, -1)], "Key"))
check(special.agg_by([agg.sorted_first("D", "A = Id"), agg.sorted_last("D", "B = Id")], "Key"))

# %% percentiles of each group size
sizes = empty_table(55).update(["Key = (int)floor((sqrt(8 * ii + 1) - 1) / 2)", "X = (int)(ii * 7 % 55)"])
shares = (0.0, 0.1, 0.25, 0.5, 0.75, 0.9, 1.0)
check(sizes.agg_by([agg.pct(p, f"P{int(p * 100)}{mean} = X", mean) for p in shares for mean in (False, True)], "Key"))

# %% weights
check(trades.agg_by([agg.weighted_avg("Size", "A = Price"), agg.weighted_sum("Size", ["B = Price", "Id"])], "Venue"))
check(trades.view(["Sym", "Id", "Price"]).weighted_avg_by("Id", "Sym"))
check(trades.view(["Sym", "Id", "Price"]).weighted_sum_by("Id", "Sym"))

# %% shorthands
for name in ["sum", "abs_sum", "avg", "var", "std", "min", "max", "median", "first", "last", "group"]:
    check(getattr(trades, f"{name}_by")("Sym"))
check(trades.last_by(["Venue", "Sym"]))
check(trades.last_by())
check(trades.count_by("N", ["Price", "Price"]))
check(trades.agg_all_by(agg.sorted_last("Size"), "Sym"))
check(trades.agg_by([agg.first("Sym"), agg.group("Again = Sym")], "Sym"))

# %% empty groups
several = [agg.sum_("S = Size"), agg.count_("N"), agg.first("F = Price"), agg.group("G = Id"), agg.median("M = Price")]
several += [agg.distinct("D = Size"), agg.count_where("W", "Id > 1"), agg.count_distinct("C = Id")]
initial = new_table([column.string_col("Sym", ["Z", "C", "Z"])])
check(trades.head(0).agg_by(several))
check(trades.head(0).agg_by(several, preserve_empty=True))
check(trades.agg_by(several, "Sym", True, initial))
check(trades.agg_by(several, "Sym", False, initial))

# %% formulas
check(trades.agg_by([agg.formula("Id = Sym + sum(Id)"), agg.sum_("S = Id"), agg.formula("len(x)", "x", "Size")], "Sym"))
check(trades.view(["Sym", "Id"]).agg_all_by(agg.formula("max(each) - min(each)", "each"), "Sym"))

# %% distinct rows and the ends of groups
check(trades.select_distinct(["Venue", "Sym"]))
check(trades.select_distinct("Odd = Id % 2"))
check(trades.head_by(2, "Venue"))
check(trades.tail_by(2, ["Venue", "Sym"]))
check(trades.tail_by(3))

# %% ungroup
check(trades.group_by("Sym").ungroup())
check(trades.group_by("Sym").ungroup("Price"))
check(trades.update("A = Id % 3 == 0 ? null : new int[]{Id, 1}").ungroup())
check(trades.ungroup())

# %% groups of a live table keep their places
table = input_table({"Id": dtypes.int32, "Sym": dtypes.string, "Size": dtypes.int64}, key_cols="Id")
rows = trades.view(["Id", "Sym", "Size"])
result = table.agg_by([agg.sum_("S = Size"), agg.max_("M = Size"), agg.last("Id"), agg.median("D = Size")], "Sym")
table.add(rows)
check(result)
table.delete(rows.head(4).view("Id"))
check(result)

# %% wrong aggregations
check_raises(trades.sum_by, "Id")
check_raises(trades.agg_by, agg.sum_("Missing"))
check_raises(trades.agg_by, agg.sum_())
check_raises(trades.agg_by, [], "Sym")
check_raises(trades.agg_by, [agg.sum_("Id"), agg.avg("Id")])
check_raises(trades.agg_all_by, agg.count_("N"))
check_raises(trades.agg_by, agg.unique("Id", False, "many"))
check_raises(trades.head_by, 0, "Sym")
check_raises(trades.ungroup, "Id")
