"""Operations on static tables."""

from deephaven import SortDirection, empty_table
from deephaven.updateby import BadDataBehavior, OperationControl, ema_tick

# %% the five ways to add a column
for method in ["update", "select", "view", "update_view", "lazy_update"]:
    check(getattr(trades, method)(["Value = Price * Size", "Sym", "Twice = Value * 2", "Price = Id", "Copy = Price"]))
    check(getattr(trades.head(0), method)("Value = Price * Size"))
check(trades)

# %% select with no formulas
check(trades.where("Venue = 2").select())

# %% a name defined twice
check(trades.update(["X = Id", "X = X * 0.5"]))
check(trades.view(["X = Id", "Sym", "X = X * 0.5"]))

# %% drop_columns
check(trades.drop_columns("Sym"))
check(trades.drop_columns(["Size", "Id"]))
check(trades.drop_columns(trades.column_names).size)
check_raises(trades.drop_columns, "Missing")

# %% rename_columns
check(trades.rename_columns(["Ticker = Sym", "Cost=Price"]))
check(trades.rename_columns(["Price = Size", "Size = Price"]))
check(trades.rename_columns("Price = Size"))
check_raises(trades.rename_columns, "X = Missing")
check_raises(trades.rename_columns, ["X = Id", "X = Sym"])

# %% move_columns
check(trades.move_columns(1, ["Size", "Price"]))
check(trades.move_columns(3, "Id"))
check(trades.move_columns(99, "Id"))
check(trades.move_columns_up(["Size", "Ticker = Sym"]))
check(trades.move_columns_down(["Sym", "Id"]))
check_raises(trades.move_columns_up, "Missing")

# %% head and tail
for rows in (0, 1, 5, 12, 100):
    check(trades.head(rows))
    check(trades.sort("Price").tail(rows))
check(trades.where("Venue = 2").tail(4).head(2))
check_raises(trades.head, -1)

# %% sort by every type
for table in (numbers, words, times):
    for name in table.column_names:
        check(table.sort(name))
        check(table.sort_descending(name))

# %% sort by several columns
check(trades.sort(["Venue", "Sym"]))
check(trades.sort(["Sym", "Price"], [SortDirection.DESCENDING, SortDirection.ASCENDING]))
check(trades.sort_descending("Id").sort("Venue"))
check(trades.head(0).sort("Sym"))
check_raises(trades.sort, "Missing")

# %% last_by
for by in ([], "Sym", ["Sym", "Venue"], "Price"):
    check(trades.last_by(by))
    check(trades.head(0).last_by(by))
check(trades.sort_descending("Id").last_by("Sym"))
check_raises(trades.last_by, "Missing")

# %% keys of every type
for table in (numbers, words, times):
    for name in table.column_names[1:]:
        check(table.view([name, "Id"]).last_by(name))

# %% sum_by
check(trades.sum_by("Sym"))
check(trades.sum_by(["Venue", "Sym"]))
check(trades.drop_columns("Sym").sum_by())
check(trades.head(0).sum_by("Sym"))
check(trades.head(0).drop_columns("Sym").sum_by())
check_raises(trades.sum_by, "Venue")

# %% sums of every type
check(numbers.drop_columns("Q").sum_by("Id"))
check(numbers.sum_by("Q"))

# %% ema_tick
check(trades.update_by(ema_tick(2, ["Smooth = Price", "Size"]), by="Sym"))
check(trades.update_by([ema_tick(1, "Fast = Price"), ema_tick(10.5, "Slow = Price")]))
check(trades.sort_descending("Id").update_by(ema_tick(2, "Smooth = Price"), by=["Sym", "Venue"]))
check(trades.head(0).update_by(ema_tick(2, "Smooth = Price"), by="Sym"))
check(numbers.update_by(ema_tick(3, ["B", "S", "F", "D"])))
check_raises(trades.update_by, ema_tick(2, "Sym"))
check_raises(trades.update_by, ema_tick(2, "Missing"))

# %% ema_tick on nulls and NaN
for behavior in (BadDataBehavior.SKIP, BadDataBehavior.RESET, BadDataBehavior.POISON):
    check(trades.update_by(ema_tick(2, "Smooth = Price", OperationControl(on_null=behavior))))
    check(trades.update_by(ema_tick(2, "Smooth = Price", OperationControl(on_nan=behavior))))
check_raises(trades.update_by, ema_tick(2, "Price", OperationControl(on_null=BadDataBehavior.THROW)))

# %% a table of several pages
big = empty_table(200_000).update(["Key = `k` + (ii * 7919 % 101)", "N = ii * 104729 % 1009", "X = N * 0.25 + 1"])
check(big.where(["N < 500", "Key.endsWith(`7`)"]).sum_by("Key"))
check(big.update("Before = N_[i - 1]").sort(["N", "Key"]).last_by("Key"))
check(big.update_by(ema_tick(50, "Smooth = X"), by="Key").tail(200))
