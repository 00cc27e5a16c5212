"""Short scripts of the kind that users write."""

from deephaven import agg, dtypes, empty_table, input_table
from deephaven.calendar import calendar

days = empty_table(40).update("D = '2020-12-20'.plusDays(ii * ii)")

# %% bars of five minutes
ticks = empty_table(50).update(["Ts = '2023-05-01T09:30 ET' + ii * 17 * SECOND", "P = 100 + i % 7"])
bars = [agg.first("O = P"), agg.max_("H = P"), agg.min_("L = P"), agg.last("C = P")]
check(ticks.update("Bin = lowerBin(Ts, 'PT5m')").agg_by(bars, by="Bin"))

# %% adjusters and ISO weeks
adjusters = """firstDayOfMonth() lastDayOfMonth() firstDayOfNextMonth() firstDayOfYear() lastDayOfYear() next(DAY)
    firstDayOfNextYear() nextOrSame(DAY) previous(DAY) previousOrSame(DAY) firstInMonth(DAY) lastInMonth(DAY)
    dayOfWeekInMonth(i%7-3,DAY)""".replace("DAY", "java.time.DayOfWeek.of(i%7+1)").split()
fields = [
    "IsoFields.WEEK_OF_WEEK_BASED_YEAR",
    "IsoFields.WEEK_BASED_YEAR",
    "IsoFields.QUARTER_OF_YEAR",
    "ChronoField.ALIGNED_WEEK_OF_YEAR",
    "ChronoField.DAY_OF_WEEK",
]
check_formulas(days, "\n".join(f"D.with(java.time.temporal.TemporalAdjusters.{name})" for name in adjusters))
check_formulas(days, "\n".join(f"D.atStartOfDay('ET').get(java.time.temporal.{name})" for name in fields))

# %% months and names
check_formulas(
    days,
    """
    java.time.YearMonth.from(D).minusMonths(ii).toString()
    java.time.YearMonth.of(2024, i % 12 + 1).atEndOfMonth()
    java.time.YearMonth.from(D).lengthOfMonth()
    D.getMonth().getDisplayName(java.time.format.TextStyle.FULL, java.util.Locale.US)
    D.getDayOfWeek().getDisplayName(java.time.format.TextStyle.SHORT, java.util.Locale.ENGLISH)
    D.getDayOfWeek().getDisplayName(java.time.format.TextStyle.FULL, java.util.Locale.ROOT)
    String.format(java.util.Locale.US, `%s %.1f`, `a`.toUpperCase(java.util.Locale.ROOT), i / 3)
    """,
)

# %% weekdays and colours leave as text
check(days.head(5).update(["Day = D.getDayOfWeek()", "Month = D.getMonth()", "Colour = colorRGB(i * 50, 0, 0)"]))

# %% DecimalFormat
values = "new double[]{0, 0.5, -0.004, 0.125, 2.5, 1234567.891, -98.765, 1e15, 0.1, Double.NaN, -1 / 0.0}[i]"
patterns = ["#,##0.00", "#.##", "#.00", ".##", "000", "0.0%", "$#,###;(#)", "'#'0 lots", "#", "0.00000000"]
formulas = [f"new java.text.DecimalFormat(`{pattern}`).format({x})" for pattern in patterns for x in ("X", "N")]
check_formulas(empty_table(11).update([f"X = {values}", "N = (ii - 3) * 98765432101L"]), "\n".join(formulas))

# %% builders, streams and maps
check_formulas(
    words,
    """
    new StringBuilder(W).reverse().append(Id).append(`!`).toString()
    java.util.Arrays.stream(new int[]{1, Id, 1}).sum()
    java.util.Arrays.stream(new int[]{1, Id, 1}).distinct().count()
    (String)java.util.Map.of(`AAPL`, `Apple`, `MSFT`, `Microsoft`).get(W)
    java.util.Map.of(1, `one`, 2, `two`).containsKey(Id)
    not(Id > 3)
    """,
)

# %% static imports
from deephaven import query_library

query_library.import_static("java.time.temporal.TemporalAdjusters")
query_library.import_static("java.time.DayOfWeek")
check(days.update("Friday = D.with(nextOrSame(FRIDAY))"))

# %% a data index
from deephaven.experimental.data_index import data_index, has_data_index

source = trades.update("Lot = Id % 2")
check([has_data_index(source, ["Sym"]), data_index(source, ["Sym"], create_if_absent=False)])
index = data_index(source, ["Sym", "Lot"])
check([has_data_index(source, ["Lot", "Sym"]), list(index.keys)])
check(index.table.view(["Sym", "Lot"]))

# %% a calendar for numpy
import numpy as np

from deephaven.numpy import to_np_busdaycalendar

for partial in (True, False):
    converted = to_np_busdaycalendar(calendar("USNYSE_EXAMPLE"), partial)
    check(int(np.busday_count("2023-01-01", "2024-12-31", busdaycal=converted)))

# %% drawdown
from deephaven.updateby import cum_max, cum_prod

prices = empty_table(15).update(["P = 100 + i * 7 % 11", "Return = P / P_[i - 1]"])
check(prices.update_by([cum_max("Peak = P"), cum_prod("Growth = Return")]).update("Drawdown = P / Peak - 1"))

# %% settlement dates
bank = calendar("USBANK_EXAMPLE")
check(days.update(["Settles = bank.plusBusinessDays(D, 2)", "Ends = bank.isLastBusinessDayOfWeek(D)"]))

# %% a transform in an execution context
from deephaven.execution_context import get_exec_ctx

context = get_exec_ctx()


def latest(table):
    with context:
        return table.update("Double = Id * 2").tail(2)


check(trades.partition_by("Sym").transform(latest).merge())

# %% a listener that writes alerts
from deephaven import DynamicTableWriter
from deephaven.table_listener import listen

writer, source = DynamicTableWriter({"Alert": dtypes.string}), input_table(trades.definition)


def alert(update, is_replay):
    for symbol in update.added("Sym")["Sym"]:
        writer.write_row(f"{symbol} is large")


large = source.where("Size >= 200")
handle = listen(large, alert)
source.add(trades)
wait_for(writer.table, 2)
check(writer.table)
handle.stop()

# %% formats are columns
plain = empty_table(3).update(["X = i", "Y = i * 1.5", "T = '2024-01-01T00:00 UTC'"])
rules = ["X = X > 1 ? GREEN : RED", "Y = Decimal(`0.00`)", "Y = heatmap(Y, 0, 2, RED, BLUE)", "T = Date(`yyyy`)"]
formatted = plain.format_columns(rules).format_row_where("X > 1", "YELLOW")
check(formatted)
check(plain.format_columns("X = `#ff0000`").format_column_where("Y", "X > 0", "RED"))
check(formatted.drop_columns("T").sum_by())
check(formatted.last_by())
check([formatted.agg_all_by(how).column_names for how in (agg.sorted_first("X"), agg.max_(), agg.group())])
check_raises(plain.format_columns, "Z = RED")
