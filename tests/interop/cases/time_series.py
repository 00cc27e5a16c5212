from math import inf, nan

from deephaven import column, dtypes, filters, new_table
from deephaven import updateby as uby
from deephaven.constants import NULL_DOUBLE, NULL_INT, NULL_LONG

N = NULL_DOUBLE
series = new_table(
    [
        column.string_col("Sym", ["A", "B", "A", "A", None, "B", "A", "A", "B", "A", None, "A", "B", "A"]),
        column.long_col("T", [0, 1, 1, 1, 2, 4, 5, NULL_LONG, 6, 9, 9, 10, 30, 31]),
        column.double_col("D", [N, 1, 2.5, 4, -3, N, 8, 16, nan, 0.25, N, nan, 7, -2]),
        column.double_col("E", [1, -inf, 2, N, N, 3, inf, 5, 6, 7, 1e300, 8, 9, 10]),
        column.int_col("I", [3, NULL_INT, 0, -7, 2, 5, NULL_INT, NULL_INT, 1, 4, 9, -1, 0, 6]),
    ]
)
WINDOWS = [(1, 0), (3, 0), (2, 2), (0, 1), (-1, 3), (4, -2), (100, 0)]


def renamed(prefix, sources):
    return [f"{prefix}{source} = {source}" for source in sources]


# %% cumulative operations on every number type
cumulative = {"Sum": uby.cum_sum, "Min": uby.cum_min, "Max": uby.cum_max, "Fill": uby.forward_fill, "Delta": uby.delta}
for t in (numbers, numbers.head(0)):
    check(t.update_by([op(renamed(name, "BSILFDC")) for name, op in cumulative.items()]))
    check(
        t.update_by([uby.cum_prod(renamed("Prod", "BSILFD")), uby.cum_sum("Trues = P"), uby.forward_fill("P")], by="Q")
    )
check(series.update_by([uby.delta(renamed(choice.name, "DI"), choice) for choice in uby.DeltaControl], by="Sym"))

# %% cumulative operations on strings and instants
check(words.update_by([uby.cum_min("Min = N"), uby.cum_max("Max = W"), uby.forward_fill("N")]))
check(
    times.update_by([uby.cum_min("Min = T"), uby.cum_max("Max = T"), uby.forward_fill("Fill = T"), uby.delta("D = T")])
)

# %% no cols means every suitable column
for op in (uby.cum_sum([]), uby.forward_fill([]), uby.ema_tick(2, []), uby.rolling_count_tick([], 2)):
    check(trades.update_by(op, by="Venue"))

# %% exponential operations and bad data
ops = []
for kind in ("ema", "ems", "emmin", "emmax", "emstd"):
    for on_null in ("SKIP", "RESET", "POISON"):
        for on_nan in ("SKIP", "RESET", "POISON"):
            control = uby.OperationControl(uby.BadDataBehavior[on_null], uby.BadDataBehavior[on_nan])
            ops.append(getattr(uby, f"{kind}_tick")(2.5, renamed(f"{kind}_{on_null}_{on_nan}_", "DI"), control))
            # On doubles, Deephaven drops rows with equal times, and fails if a NaN poisons an empty state.
            sources = "DI" if kind in ("ema", "emstd") and on_nan != "POISON" else "I"
            ops.append(getattr(uby, f"{kind}_time")("T", 3, renamed(f"{kind}_t{on_null}{on_nan}", sources), control))
check(series.update_by(ops))
check(series.update_by(ops, by="Sym"))
check(series.head(0).update_by(ops))
check(series.update_by([uby.ema_tick(2, "A = E"), uby.ems_tick(2, "B = E"), uby.emmax_tick(2, "C = E")], by="Sym"))
check(numbers.update_by(uby.ema_tick(3, renamed("Ema", "BSILFDC"))))

# %% rolling operations by ticks and by time
ops = []
for number, (rev, fwd) in enumerate(WINDOWS):
    for kind in ("sum", "avg", "prod", "count", "std", "min", "max"):
        sources = "I" if kind in ("min", "max") else "DI"
        ops.append(getattr(uby, f"rolling_{kind}_tick")(renamed(f"{kind}{number}", sources), rev, fwd))
        ops.append(getattr(uby, f"rolling_{kind}_time")("T", renamed(f"{kind}_time{number}", sources), rev, fwd))
    ops.append(uby.rolling_wavg_tick("I", f"wavg{number} = D", rev, fwd))
    ops.append(uby.rolling_wavg_time("T", "I", f"wavg_time{number} = D", rev, fwd))
    ops.append(uby.rolling_group_tick(renamed(f"group{number}", "DI"), rev, fwd))
check(series.update_by(ops))
check(series.update_by(ops, by="Sym"))
check(series.head(0).update_by(ops, by="Sym"))

# %% rolling operations on extreme values and other types
check(series.update_by([uby.rolling_sum_tick("Sum = E", 2), uby.rolling_avg_tick("Avg = E", 2)], by="Sym"))
check(
    numbers.update_by(
        [uby.rolling_min_tick(renamed("Min", "BSILC"), 3), uby.rolling_max_tick(renamed("Max", "BSILC"), 3)]
    )
)
check(
    numbers.update_by(
        [uby.rolling_sum_tick(renamed("Sum", "BSILFDCP"), 2), uby.rolling_avg_tick(renamed("Avg", "BSIFDCP"), 2)]
    )
)
check(
    words.update_by(
        [uby.rolling_min_tick("Min = N", 2), uby.rolling_max_tick("Max = W", 3), uby.rolling_count_tick("Count = N", 2)]
    )
)
check(times.update_by([uby.rolling_min_tick("Min = T", 2), uby.rolling_max_tick("Max = T", 2)]))
check(times.sort("T").update_by([uby.rolling_sum_time("T", "Sum = Id", "PT1h"), uby.ema_time("T", "PT1h", "Ema = Id")]))

# %% counts of rows that pass filters
check(
    series.update_by(
        [
            uby.cum_count_where("A", ["D > 1", "I != 0"]),
            uby.cum_count_where("B", filters.or_([filters.is_null("D"), filters.in_("I", [0, 5])])),
            uby.rolling_count_where_tick("C", "I > 0", 3, 1),
            uby.rolling_count_where_time("T", "F", "Sym == `A` || I < 3", 4),
        ],
        by="Sym",
    )
)

# %% rolling formulas
check(
    series.update_by(
        [
            uby.rolling_formula_tick("v.size() * 2 + v[0]", "v", ["A = I", "B = E"], 3),
            uby.rolling_formula_tick("C = Sym + D.size() + I.size()", rev_ticks=1, fwd_ticks=1),
            uby.rolling_formula_time("T", "F = I.size() == 0 ? -1 : I[0]", rev_time=4, fwd_time=-1),
        ],
        by="Sym",
    )
)

# %% big numbers
decimals = [text and dtypes.BigDecimal(text) for text in ("-1.00", "0.25", None, "2.750", "4", "5.25")]
integers = [text and dtypes.BigInteger(text) for text in ("1", "4", "-7", None, "13", "16")]
big = new_table(
    [
        column.long_col("T", [0, 1, 4, 9, 16, 25]),
        column.InputColumn("D", dtypes.BigDecimal, input_data=decimals),
        column.InputColumn("I", dtypes.BigInteger, input_data=integers),
    ]
)
ops = [getattr(uby, kind)(renamed(kind, "DI")) for kind in ("cum_sum", "cum_prod", "cum_min", "delta", "forward_fill")]
ops += [getattr(uby, f"rolling_{kind}_tick")(renamed(kind, "DI"), 3) for kind in ("sum", "avg", "prod", "max", "std")]
ops += [getattr(uby, f"{kind}_tick")(2, renamed(kind, "DI")) for kind in ("ema", "ems", "emmin", "emmax", "emstd")]
ops += [uby.ema_time("T", 4, "Short = D", uby.OperationControl(big_value_context=uby.MathContext.DECIMAL32))]
result = big.update_by([*ops, uby.rolling_wavg_tick("T", renamed("wavg", "DI"), 3)])
check(result.view([f"{name} = `` + {name}" for name in result.column_names]))

# %% update_by refuses bad input
throw = uby.BadDataBehavior.THROW
check_raises(series.update_by, uby.ema_tick(2, "R = I", uby.OperationControl(on_null=throw)))
check_raises(series.update_by, uby.ema_tick(2, "R = D", uby.OperationControl(on_nan=throw)))
check_raises(series.reverse().update_by, uby.ema_time("T", 2, "R = D"))
check_raises(series.reverse().update_by, uby.rolling_sum_time("T", "R = D", 2))
check_raises(series.update_by, uby.rolling_sum_time("I", "R = D", 2))
check_raises(lambda: series.update_by(uby.rolling_sum_tick("R = D", -3, 1)))
check_raises(series.update_by, uby.cum_sum("R = Sym"))
check_raises(series.update_by, [uby.cum_sum("R = D"), uby.cum_max("R = D")])
check_raises(series.update_by, uby.rolling_formula_tick("R = i + D.size()", rev_ticks=2))
check_raises(series.update_by, [])
