"""Small tables that every case can use. Each has an Id, nulls and extreme values."""

from math import inf, nan

from deephaven import column, new_table
from deephaven.constants import NULL_BYTE, NULL_CHAR, NULL_DOUBLE, NULL_FLOAT, NULL_INT, NULL_LONG, NULL_SHORT

numbers = new_table(
    [
        column.int_col("Id", range(10)),
        column.byte_col("B", [1, -2, NULL_BYTE, 0, 127, -127, 7, 7, -1, 100]),
        column.short_col("S", [3, NULL_SHORT, -5, 0, 32767, -32767, 7, 2, -1, 300]),
        column.int_col("I", [NULL_INT, 7, -7, 0, 2**31 - 1, 1 - 2**31, 7, 3, -1, 100_000]),
        column.long_col("L", [5, -3, 2, NULL_LONG, 2**63 - 1, 1 - 2**63, 7, 0, -1, 2**53 + 1]),
        column.float_col("F", [0.5, -1.5, nan, 0.0, NULL_FLOAT, inf, 7.0, -0.0, 3e38, 0.1]),
        column.double_col("D", [2.5, nan, -0.5, -0.0, 1e300, NULL_DOUBLE, 7.0, -inf, 0.0, 0.1]),
        column.char_col("C", [ord(c) for c in "aZ0 é"] + [NULL_CHAR] + [ord(c) for c in "az~A"]),
        column.bool_col("P", [True, False, None, True, False, None, True, False, None, True]),
        column.bool_col("Q", [True, True, True, False, False, False, None, None, None, True]),
    ]
)

words = new_table(
    [
        column.int_col("Id", range(8)),
        column.string_col("W", ["AAPL", "aapl", "", " two words ", "Émile", "a,b,,c", "MSFT", "日本語"]),
        column.string_col("N", ["AAPL", None, "", "b", None, "B", "msft", "AAPL"]),
    ]
)

# Around the epoch, and on both sides of New York's changes of clock in 2024.
INSTANTS = [
    "2024-03-10T06:59:59.999999999Z",
    "2024-03-10T07:00:00Z",
    None,
    "2024-11-03T05:30:00Z",
    "2024-11-03T06:30:00Z",
    "1970-01-01T00:00:00Z",
    "1969-12-31T23:59:58.5Z",
    "2024-02-29T14:31:07.123456789Z",
]
times = new_table([column.int_col("Id", range(8)), column.datetime_col("T", INSTANTS)])

trades = new_table(
    [
        column.int_col("Id", range(12)),
        column.string_col("Sym", ["B", "A", None, "B", "C", "A", "B", None, "D", "A", "C", "B"]),
        column.int_col("Venue", [2, 1, 1, NULL_INT, 2, 1, 2, 1, NULL_INT, 2, 2, NULL_INT]),
        column.double_col("Price", [10.5, 20.0, 1.0, NULL_DOUBLE, nan, 21.5, 9.0, 3.0, NULL_DOUBLE, 20.0, 5.0, 11.0]),
        column.long_col("Size", [100, NULL_LONG, 5, 200, 7, 300, -50, 5, NULL_LONG, 1, 2, 100]),
    ]
)
