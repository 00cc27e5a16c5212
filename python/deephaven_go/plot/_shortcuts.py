"""What ``Table.plot`` returns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from deephaven_go import _core
from deephaven_go._base import encode, names
from deephaven_go.dherror import DHError
from deephaven_go.plot.figure import Figure
from deephaven_go.table import Table

Names = str | Sequence[str]


class Plots:
    """Each method returns a Figure, with a series for each ``y`` and each key of ``by``."""

    def __init__(self, table: Table) -> None:
        self._table = table

    def _is_categorical(self, x: str) -> bool:
        return _core.plot_scale(self._table, x) == "category"

    def _xy(self, table: Table, style: str, x: str, ys: dict[str, str], by: Names | None, title: str | None) -> Figure:
        if not ys:
            raise DHError(message="a plot needs at least one y column")
        kind = "category" if self._is_categorical(x) else "line"
        figure = self._labelled(title, x, next(iter(ys)) if len(ys) == 1 else None)
        for name, column in ys.items():
            figure = figure._plot(name, table, style, kind, [x, column], by)
        return figure

    def line(self, x: str, y: Names, *, by: Names | None = None, title: str | None = None) -> Figure:
        """Join the rows in their order. A null ``y`` leaves a gap."""
        return self._xy(self._table, "line", x, {name: name for name in names(y)}, by, title)

    def scatter(self, x: str, y: Names, *, by: Names | None = None, title: str | None = None) -> Figure:
        """Draw a point for each row. Of points that would cover each other, one is drawn."""
        return self._xy(self._table, "scatter", x, {name: name for name in names(y)}, by, title)

    def bar(self, x: str, y: Names | None = None, *, by: Names | None = None, title: str | None = None) -> Figure:
        """Draw a bar for each ``x``, with the sum of its rows' ``y``, or without ``y`` their number."""
        keys = list(dict.fromkeys([x, *names(by)]))
        for name in names(y):
            _core.plot_scales(encode({"kind": "category", "columns": [x, name]}), self._table)
        if y is None:
            sums, totals = {"Count": "Count__"}, self._table.count_by("Count__", keys)
        else:
            sums = {name: f"{name}__" if name in keys else name for name in names(y)}
            totals = self._table.view([*keys, *(f"{total} = {name}" for name, total in sums.items())]).sum_by(keys)
        # Bars along an axis of numbers are reduced like a line, which takes them in order.
        return self._xy(totals if self._is_categorical(x) else totals.sort(x), "bar", x, sums, by, title)

    def histogram(
        self,
        x: str,
        *,
        bins: int | None = None,
        range: tuple[Any, Any] | None = None,
        by: Names | None = None,
        title: str | None = None,
    ) -> Figure:
        """Count the values within ``range`` in that many even ``bins``, or else in bins of a round width."""
        return self._labelled(title, x, "Count")._histogram(x, self._table, x, by, bins, range or (None, None))

    def ohlc(
        self,
        x: str,
        open: str = "Open",
        high: str = "High",
        low: str = "Low",
        close: str = "Close",
        *,
        by: Names | None = None,
        title: str | None = None,
    ) -> Figure:
        """Draw a candle for each row. Where they would not fit, neighbours are merged."""
        return self._labelled(title, x, None).plot_ohlc(close, self._table, x, open, high, low, close, names(by))

    def _labelled(self, title: str | None, x: str, y: str | None) -> Figure:
        is_time = _core.plot_scale(self._table, x) in ("instant", "date")  # its ticks say so
        return Figure().chart_title(title=title).x_axis(label=None if is_time else x).y_axis(label=y)
