"""The methods of a figure that arrange and label it."""

from __future__ import annotations

import copy
import datetime
import math
from collections.abc import Sequence
from typing import Any, Self

from deephaven_go import _time
from deephaven_go._base import encode
from deephaven_go.dherror import DHError
from deephaven_go.plot._model import Axes, Axis, Chart, Series, member_of
from deephaven_go.plot.color import Color, css_of
from deephaven_go.plot.linestyle import LineStyle
from deephaven_go.plot.plotstyle import PlotStyle
from deephaven_go.plot.shape import Shape
from deephaven_go.table import Table

_MOST_CHARTS = 64


def position_of(value: Any) -> float | None:
    """Return a number as it is, and a time as milliseconds since the epoch."""
    if hasattr(value, "__float__") and not _time.is_a(value, "numpy", "datetime64"):
        if not math.isfinite(value):
            raise DHError(message=f"a bound must be finite, not {value}")
        return float(value)
    if type(value) is datetime.date:
        return (value - datetime.date(1970, 1, 1)).total_seconds() * 1000
    nanos = _time.instant_nanos(value)
    return None if nanos is None else nanos / 1e6


def _assign(target: object, **values: object) -> None:
    vars(target).update({name: value for name, value in values.items() if value is not None})


def _text(value: object) -> str | None:
    return None if value is None else str(value)


class Layout:
    """Each method returns a changed copy, and works on the chart, axes or series that was last made or chosen."""

    def __init__(self, rows: int = 1, cols: int = 1) -> None:
        if not (rows >= 1 and cols >= 1 and rows * cols <= _MOST_CHARTS):
            raise DHError(message=f"a figure has from 1 to {_MOST_CHARTS} charts, not {rows} by {cols}")
        self._rows, self._cols = rows, cols
        self._title: str | None = None
        self._charts: list[Chart] = []
        self._series: list[Series] = []
        self._tables: list[Table] = []
        self._chart_at = self._axes_at = 0
        self._series_at = -1

    def _edit(self) -> tuple[Self, Chart, Axes]:
        figure = copy.deepcopy(self) if self._charts else self.new_chart()
        chart = figure._charts[figure._chart_at]
        return figure, chart, chart.axes[figure._axes_at]

    def _place(self, index: int | None, row: int | None, col: int | None) -> tuple[int, int] | None:
        if index is None and row is None and col is None:
            return None
        row, col = (row or 0, col or 0) if index is None else divmod(index, self._cols)
        if not (0 <= row < self._rows and 0 <= col < self._cols):
            raise DHError(message=f"a figure of {self._rows} by {self._cols} charts has no row {row}, column {col}")
        return row, col

    def figure_title(self, title: str | None = None) -> Self:
        """Set the title above all charts."""
        figure = copy.deepcopy(self)
        figure._title = _text(title)
        return figure

    def new_chart(self, index: int | None = None, row: int | None = None, col: int | None = None) -> Self:
        """Start a chart at that place in the grid, or at the first free one."""
        taken = {(c.row + r, c.col + k) for c in self._charts for r in range(c.row_span) for k in range(c.col_span)}
        free = [spot for n in range(self._rows * self._cols) if (spot := divmod(n, self._cols)) not in taken]
        place = self._place(index, row, col) or next(iter(free), None)
        if place is None or place in taken:
            raise DHError(message="there is no room for this chart; make the Figure with more rows or cols")
        figure = copy.deepcopy(self)
        figure._chart_at, figure._axes_at, figure._series_at = len(figure._charts), 0, -1
        figure._charts.append(Chart(*place))
        return figure

    def chart(
        self,
        *,
        index: int | None = None,
        row: int | None = None,
        col: int | None = None,
        row_span: int | None = None,
        col_span: int | None = None,
        grid_visible: bool | None = None,
        x_grid_visible: bool | None = None,
        y_grid_visible: bool | None = None,
    ) -> Self:
        """Choose a chart by its place, and set how many cells it spans and whether it has grid lines."""
        figure, chart, _ = self._edit()
        if place := self._place(index, row, col):
            places = [(c.row, c.col) for c in figure._charts]
            if place not in places:
                raise DHError(message=f"there is no chart at row {place[0]}, column {place[1]}; call new_chart")
            figure._chart_at, figure._axes_at, figure._series_at = places.index(place), 0, -1
            chart = figure._charts[figure._chart_at]
        _assign(chart, row_span=row_span, col_span=col_span, x_grid=grid_visible, y_grid=grid_visible)
        _assign(chart, x_grid=x_grid_visible, y_grid=y_grid_visible)
        if not (0 < chart.row_span <= self._rows - chart.row and 0 < chart.col_span <= self._cols - chart.col):
            raise DHError(message="the chart's span does not fit in the figure")
        return figure

    def chart_title(self, *, title: str | None = None) -> Self:
        """Set the chart's title."""
        figure, chart, _ = self._edit()
        chart.title = _text(title)
        return figure

    def chart_legend(self, *, visible: bool | None = None) -> Self:
        """Show or hide the legend. By default there is one if there are several series."""
        figure, chart, _ = self._edit()
        chart.legend = visible
        return figure

    def axes(
        self, name: str | None = None, axes: int | None = None, *, plot_style: PlotStyle | str | None = None
    ) -> Self:
        """Choose a pair of axes by name or number, and set how all its series are drawn."""
        figure, chart, _ = self._edit()
        if name is not None or axes is not None:
            found = [n for n, pair in enumerate(chart.axes) if n == axes or (name is not None and pair.name == name)]
            if not found:
                raise DHError(message=f"the chart has no axes {name or axes!r}")
            figure._axes_at = found[0]
        if plot_style is not None:
            chart.axes[figure._axes_at].style = member_of(PlotStyle, plot_style).value
            for series in figure._series:
                series.drawn_as(figure._charts)
        return figure

    def _new_axes(self, name: str | None, shares_x: bool, shares_y: bool) -> Self:
        figure, chart, axes = self._edit()
        pair = Axes(axes.x if shares_x else len(chart.xs), axes.y if shares_y else len(chart.ys), name)
        chart.xs += [] if shares_x else [Axis()]
        chart.ys += [] if shares_y else [Axis()]
        figure._axes_at = len(chart.axes)
        chart.axes.append(pair)
        return figure

    def new_axes(self, name: str | None = None) -> Self:
        """Put the next series on axes of their own."""
        return self._new_axes(name, False, False)

    def twin(self, name: str | None = None, dim: int | None = None) -> Self:
        """Start a pair of axes that shares x (``dim`` 0), y (1) or both with this one, and has a style of its own."""
        return self._new_axes(name, dim in (None, 0), dim in (None, 1))

    def x_twin(self, name: str | None = None) -> Self:
        """Give the next series the same x axis and a y axis of their own, on the right."""
        return self.twin(name, 0)

    def y_twin(self, name: str | None = None) -> Self:
        """Give the next series the same y axis and an x axis of their own, at the top."""
        return self.twin(name, 1)

    def axis(
        self,
        dim: int = 0,
        *,
        label: str | None = None,
        min: Any = None,
        max: Any = None,
        invert: bool | None = None,
        log: bool | None = None,
    ) -> Self:
        """Label x (``dim`` 0) or y (1), bound it by numbers or times, turn it, or make it logarithmic."""
        figure, chart, axes = self._edit()
        axis = chart.ys[axes.y] if dim else chart.xs[axes.x]
        _assign(axis, label=_text(label), min=position_of(min), max=position_of(max), invert=invert, log=log)
        return figure

    def x_axis(
        self,
        *,
        label: str | None = None,
        min: Any = None,
        max: Any = None,
        invert: bool | None = None,
        log: bool | None = None,
    ) -> Self:
        """Do what ``axis`` does, for x."""
        return self.axis(0, label=label, min=min, max=max, invert=invert, log=log)

    def y_axis(
        self,
        *,
        label: str | None = None,
        min: Any = None,
        max: Any = None,
        invert: bool | None = None,
        log: bool | None = None,
    ) -> Self:
        """Do what ``axis`` does, for y."""
        return self.axis(1, label=label, min=min, max=max, invert=invert, log=log)

    def _look(self, key: Sequence[object] | None, **look: object) -> Self:
        if self._series_at < 0:
            raise DHError(message="there is no series to change; plot one first, or choose one with series(name)")
        figure = copy.deepcopy(self)
        parts = [key] if isinstance(key, str) else key
        look["key"] = parts and ", ".join(str(p).lower() if isinstance(p, bool) else str(p) for p in parts)
        encode(look)  # refuses now what could not be sent later
        figure._series[figure._series_at].looks.append({k: v for k, v in look.items() if v is not None})
        return figure

    def series(
        self,
        name: str | None = None,
        *,
        multi_series_key: Sequence[object] | None = None,
        color: Color | str | None = None,
    ) -> Self:
        """Choose a series of the chart by name, and colour it. ``multi_series_key`` picks one key of its ``by``."""
        figure, _, _ = self._edit()
        if name is not None:
            found = [n for n, s in enumerate(self._series) if (s.chart, s.name) == (self._chart_at, name)]
            if not found:
                raise DHError(message=f"the chart has no series {name!r}")
            figure._series_at = found[0]
        return figure._look(multi_series_key, color=css_of(color))

    def line(
        self,
        multi_series_key: Sequence[object] | None = None,
        color: Color | str | None = None,
        style: LineStyle | None = None,
        visible: bool | None = None,
    ) -> Self:
        """Set how the series' line looks."""
        width, dashes = (style.width, style.dash_pattern) if style else (None, None)
        return self._look(multi_series_key, color=css_of(color), width=width, dashes=dashes, line=visible)

    def point(
        self,
        *,
        multi_series_key: Sequence[object] | None = None,
        color: Color | str | None = None,
        shape: Shape | str | None = None,
        size: float | None = None,
        visible: bool | None = None,
    ) -> Self:
        """Set how the series' points look. ``size`` is a multiple of the usual one."""
        symbol = None if shape is None else member_of(Shape, shape).value
        return self._look(multi_series_key, point_color=css_of(color), shape=symbol, size=size, points=visible)
