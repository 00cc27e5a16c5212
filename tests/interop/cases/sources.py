"""Making tables, and what a table says about itself."""

from deephaven import column, constants, dtypes, empty_table, input_table, new_table, time_table

# %% new_table
for table in (numbers, words, times, trades):
    check(table)
    check(table.meta_table)
    check([table.size, table.column_names, table.is_refreshing, list(table.definition)])

# %% columns with no rows
makers = ["bool", "byte", "char", "short", "int", "long", "float", "double", "string", "datetime"]
check(new_table([getattr(column, f"{kind}_col")(f"Of_{kind}", []) for kind in makers]))

# %% None is null in every column type
makers = ["bool", "byte", "short", "int", "long", "float", "double", "string", "datetime"]
check(new_table([getattr(column, f"{kind}_col")(f"Of_{kind}", [None]) for kind in makers]))

# %% columns from numpy and datetime
import datetime

import numpy as np

check(new_table([column.int_col("I", np.arange(3, dtype="int32")), column.double_col("D", np.arange(3.0))]))
moments = [datetime.datetime(2024, 1, 2, 3, 4, 5, 6, datetime.UTC), np.datetime64("2024-01-02T03:04:05"), 1_000_000_001]
check(new_table([column.datetime_col("T", moments)]))

# %% new_table from a dict
check(new_table({"I": [1, 2], "D": [0.5, 1.5], "S": ["a", "b"], "P": [True, False]}))

# %% empty_table
check([empty_table(5).size, empty_table(5).column_names, empty_table(0).size])
check(empty_table(3).update("X = ii"))

# %% constants
for kind in ["BYTE", "CHAR", "SHORT", "INT", "LONG", "FLOAT", "DOUBLE"]:
    check({name: getattr(constants, name) for name in (f"NULL_{kind}", f"MIN_{kind}", f"MAX_{kind}")})

# %% type names
names = "bool_ byte int8 char short int16 int32 long int64 float32 single double float64 string Instant"
check([getattr(dtypes, name).j_name for name in names.split()])

# %% to_string
check(trades.to_string())
check(trades.to_string(3, ["Sym", "Size"]))

# %% time_table
ticks = time_table("PT0.01s").head(3)
wait_for(ticks, 3)
check(ticks.is_refreshing)
check(ticks.snapshot().view("Gap = Timestamp - Timestamp_[i - 1]"))
check(ticks.meta_table)

# %% wrong sources
check_raises(new_table, [column.int_col("A", [1]), column.int_col("B", [1, 2])])
check_raises(lambda: new_table([column.int_col("not a name", [1])]))
check_raises(time_table, "soon")
check_raises(input_table, {"A": dtypes.int32}, key_cols="Missing")
