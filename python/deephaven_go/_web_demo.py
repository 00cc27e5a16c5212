"""A simulated market, which ``demo --web`` serves as it would any script."""

import time

from deephaven_go import agg, new_table, time_table
from deephaven_go.plot import Figure
from deephaven_go.updateby import cum_sum, ema_tick

_OPEN_NANOS = (int(time.time()) - 30 * 60) * 10**9

_listings = new_table(
    {
        "Id": [0, 1, 2, 3, 4, 5, 6, 7],
        "Sym": ["ACME", "BOLT", "CRUX", "DUNE", "ECHO", "FERN", "GLOW", "HALO"],
        "Sector": ["Industry", "Industry", "Software", "Energy", "Software", "Energy", "Software", "Industry"],
        "Start": [142.0, 87.5, 310.0, 54.25, 198.0, 23.75, 415.5, 66.0],
    }
)

_trades = (
    time_table("PT0.01S", start_time=_OPEN_NANOS)
    .update(["Id = (long)randomInt(0, 8)", "Step = randomGaussian(0, 0.0001)", "Size = 100 * randomInt(1, 20)"])
    .natural_join(_listings, "Id")
    .update_by(cum_sum("Drift = Step"), by="Sym")
    .view(
        ["Timestamp", "Sym", "Sector", "Price = round(100 * Start * exp(Drift)) / 100", "Size", "Percent = 100 * Drift"]
    )
)

trades = _trades.reverse().format_columns("Timestamp = Date(`HH:mm:ss.SS`)")

board = (
    _trades.agg_by(
        [agg.last(["Price", "Percent"]), agg.max_("High = Price"), agg.min_("Low = Price"), agg.sum_("Volume = Size")],
        "Sym",
    )
    .sort_descending("Percent")
    .format_columns(["Percent = Percent < 0 ? fg(TOMATO) : fg(MEDIUMSEAGREEN)", "Percent = Decimal(`0.00`)"])
    .format_columns([f"{_name} = Decimal(`0.00`)" for _name in ("Price", "High", "Low")])
    .format_columns("Volume = Decimal(`#,##0`)")
)

returns = _trades.plot.line("Timestamp", "Percent", by="Sym", title="Change since the open")

_bars = (
    _trades.where("Sym = `ACME`")
    .update_view("Time = lowerBin(Timestamp, 20 * SECOND)")
    .agg_by(
        [agg.first("Open = Price"), agg.max_("High = Price"), agg.min_("Low = Price"), agg.last("Close = Price")],
        "Time",
    )
    .update_by(ema_tick(8, "Average = Close"))
)

candles = (
    Figure()
    .chart_title(title="ACME, 20-second bars")
    .plot_ohlc("ACME", _bars, "Time", "Open", "High", "Low", "Close")
    .plot_xy("Average", _bars, x="Time", y="Average")
)

volumes = _trades.rollup([agg.sum_("Volume = Size"), agg.count_("Trades")], ["Sector", "Sym"])
