"""Operations on live tables, compared after every change."""

from deephaven import dtypes, input_table
from deephaven.column import double_col, int_col, long_col, string_col
from deephaven.stream.table_publisher import table_publisher
from deephaven.table_listener import listen
from deephaven.updateby import ema_tick


def rows(ids, sym, price):
    """Trades with these ids and otherwise equal values."""
    count = len(ids)
    return new_table(
        [
            int_col("Id", ids),
            string_col("Sym", [sym] * count),
            int_col("Venue", [1] * count),
            double_col("Price", [price] * count),
            long_col("Size", [10] * count),
        ]
    )


def check_while_changing(query):
    """Follow a query on a keyed table through adds, modifications and deletes."""
    source = input_table(init_table=trades.head(4), key_cols="Id")
    result = query(source)
    check(result)
    for change, table in [
        (source.add, trades.tail(8)),
        (source.add, rows([1, 6], "C", 0.5)),
        (source.delete, trades.head(3).view("Id")),
        (source.add, rows([20, 11, 21], "E", 99.0)),
        (source.delete, trades.view("Id")),
    ]:
        change(table)
        check(result)


# %% a keyed input table
check_while_changing(lambda t: t)

# %% the five ways to add a column
for method in ["update", "select", "view", "update_view", "lazy_update"]:
    check_while_changing(lambda t, method=method: getattr(t, method)(["Id", "Value = Price * Size", "Tag = Sym + Id"]))

# %% neighbours
check_while_changing(lambda t: t.update(["Before = Price_[i - 1]", "After = Sym_[i + 2]"]))

# %% filters
check_while_changing(lambda t: t.where(["Price > 4", "Sym != `A`"]))
check_while_changing(lambda t: t.where_one_of(["Price < 4", "Sym = `E`"]))

# %% head and tail
check_while_changing(lambda t: t.head(3))
check_while_changing(lambda t: t.tail(3))

# %% sort
check_while_changing(lambda t: t.sort(["Price", "Id"]))
check_while_changing(lambda t: t.sort_descending(["Sym", "Id"]).head(4))

# %% last_by
check_while_changing(lambda t: t.last_by("Sym").sort("Sym"))

# %% sum_by
check_while_changing(lambda t: t.sum_by("Sym").sort("Sym"))
check_while_changing(lambda t: t.view(["Price", "Size"]).sum_by())

# %% ema_tick
check_while_changing(lambda t: t.update_by(ema_tick(2, "Smooth = Price"), by="Sym"))

# %% a chain
check_while_changing(
    lambda t: t.where("Price > 0").sort("Id").update_by(ema_tick(2, "Price"), by="Sym").last_by("Sym").sort("Sym")
)

# %% an append-only input table
source = input_table(trades.definition)
results = [source, source.update(["Row = ii", "Before = Id_[i - 1]"]), source.sum_by("Sym"), source.last_by("Sym")]
for batch in (trades.head(5), trades.tail(7), trades.head(2)):
    source.add(batch)
    for result in results:
        check(result)
check([source.is_refreshing, source.snapshot().is_refreshing])
check_raises(source.delete, trades.head(1))
check_raises(source.add, words)

# %% row positions are refused where they could change
source = input_table(init_table=trades, key_cols="Id")
for formula in ["X = i", "X = ii", "X = k", "X = Id_[0]"]:
    check_raises(source.update, formula)

# %% an aggregation of a publisher counts every row that passed
blink, publisher = table_publisher("trades", {"Sym": dtypes.string, "Size": dtypes.int64})
totals, latest = blink.sum_by("Sym"), blink.last_by("Sym")
for batch, groups in [(trades.head(4), 3), (trades.tail(8), 5)]:
    publisher.add(batch.view(["Sym", "Size"]))
    wait_for(totals, groups)
    check(totals)
    check(latest)

# %% a listener sees added, modified and removed rows
from queue import SimpleQueue

heard = SimpleQueue()


def on_update(update, is_replay):
    parts = [update.added(), update.modified(), update.modified_prev(), update.removed()]
    heard.put([[part[name].tolist() for name in ("Id", "Price")] if part else [] for part in parts])


source = input_table(init_table=rows([1, 2], "A", 1.0), key_cols="Id")
handle = listen(source, on_update)
for change, table in [(source.add, rows([2, 3], "A", 5.0)), (source.delete, rows([1], "A", 0.0).view("Id"))]:
    change(table)
    check(heard.get(timeout=10))
handle.stop()
