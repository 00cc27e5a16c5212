"""The Figure class."""

from __future__ import annotations

import html
from collections.abc import Callable, Sequence
from typing import Any, Self

from deephaven_go import _absent, _core
from deephaven_go._base import encode, names
from deephaven_go.dherror import DHError
from deephaven_go.plot._layout import Layout, position_of
from deephaven_go.plot._model import Axis, Chart, Series, plotly_script
from deephaven_go.table import Table
from deephaven_go.table_factory import new_table

Values = str | Sequence[Any] | None
"""A column's name if there is a table, and else the values themselves."""

_NO_PLOTLY = "plots need plotly: pip install 'deephaven-go[plot]'"
# Each answer from a notebook blinks its kernel's light, so one stands for more than a second of frames.
_NOTEBOOK_FRAMES = 64
_COUNT = "Count__"


def _columns(t: Table | None, **columns: Values) -> tuple[Table, list[str]]:
    if missing := [name for name, values in columns.items() if values is None]:
        raise DHError(message=f"this plot needs {' and '.join(missing)}")
    if t is None and not any(isinstance(values, str) for values in columns.values()):
        return new_table(columns), list(columns)
    if not isinstance(t, Table) or not all(isinstance(values, str) for values in columns.values()):
        raise DHError(message="a plot takes a Table and the names of its columns, or values and no table")
    return t, [str(name) for name in columns.values()]


def _trace(series: Series, charts: list[Chart]) -> dict[str, object]:
    kind = "scatter" if (series.kind, series.drawn_as(charts)) == ("line", "scatter") else series.kind
    return {"kind": kind, "columns": series.columns, "by": series.by, "bins": series.bins, "over": series.over}


def _settle(axis: Axis, scale: str, series: str) -> None:
    if axis.scale not in (None, scale):
        raise DHError(
            message=f"{series!r} needs an axis of the kind {scale}, not {axis.scale}; use a twin or a new chart"
        )
    axis.scale = scale


class Figure(Layout):
    """Charts in a grid. A cell's result is drawn in a notebook, and a published figure on the web page.

    >>> from deephaven_go import empty_table
    >>> waves = empty_table(100).update(["X = i / 10", "Sine = sin(X)", "Square = X * X"])
    >>> Figure().plot_xy("Sine", waves, x="X", y="Sine").x_twin().plot_xy("Square", waves, x="X", y="Square").show()
    Figure: Sine, Square
    """

    j_object = j_figure = _absent.Attribute(_absent.JAVA)
    figure = _absent.Attribute(_absent.NOT_YET)
    func = _absent.Attribute(_absent.NOT_YET)
    plot_treemap = _absent.Attribute(_absent.NOT_YET)
    save = _absent.Attribute(_absent.NOT_YET)

    def _plot(
        self,
        name: str,
        t: Table,
        style: str,
        kind: str,
        columns: list[str],
        by: str | Sequence[str] | None = None,
        **more: Any,
    ) -> Self:
        figure, chart, axes = self._edit()
        series = Series(str(name), figure._chart_at, figure._axes_at, style, kind, columns, names(by), **more)
        others = [other for other in figure._series if other.chart == series.chart]
        if any(other.name == series.name for other in others):
            raise DHError(message=f"the chart already has a series named {series.name!r}")
        if others and "pie" in (style, others[0].style):
            raise DHError(message="a pie needs a chart of its own; call new_chart")
        scales = _core.plot_scales(encode(_trace(series, figure._charts)), t)
        _settle(chart.xs[axes.x], scales[0], series.name)
        _settle(chart.ys[axes.y], scales[1] if len(scales) > 1 else "number", series.name)
        figure._series_at = len(figure._series)
        figure._series.append(series)
        figure._tables.append(t)
        return figure

    def plot_xy(
        self,
        series_name: str,
        t: Table | None = None,
        x: Values = None,
        *,
        y: Values = None,
        by: Sequence[str] | None = None,
    ) -> Self:
        """Add a line through the rows in their order, or one for each key of ``by``. ``axes`` sets other styles."""
        t, columns = _columns(t, x=x, y=y)
        return self._plot(series_name, t, "line", "line", columns, by)

    def plot_cat(
        self,
        series_name: str,
        t: Table | None = None,
        category: Values = None,
        y: Values = None,
        *,
        by: Sequence[str] | None = None,
    ) -> Self:
        """Add a bar for each category, with the value of its last row."""
        t, columns = _columns(t, category=category, y=y)
        return self._plot(series_name, _last_by(t, columns, names(by)), "bar", "category", columns, by)

    def plot_cat_hist(self, series_name: str, t: Table | None = None, category: Values = None) -> Self:
        """Add a bar for each category, with the number of its rows."""
        t, columns = _columns(t, category=category)
        return self._plot(series_name, t.count_by(_COUNT, columns), "bar", "category", [*columns, _COUNT])

    def plot_pie(self, series_name: str, t: Table | None = None, category: Values = None, y: Values = None) -> Self:
        """Add a pie with a slice for each category, with the value of its last row."""
        t, columns = _columns(t, category=category, y=y)
        return self._plot(series_name, _last_by(t, columns, []), "pie", "category", columns)

    def plot_xy_hist(
        self,
        series_name: str,
        t: Table | None = None,
        x: Values = None,
        xmin: Any = None,
        xmax: Any = None,
        nbins: int | None = None,
    ) -> Self:
        """Count the values in ``nbins`` even bins, or else in bins of a round width, from ``xmin`` to ``xmax``."""
        t, columns = _columns(t, x=x)
        return self._histogram(series_name, t, columns[0], None, nbins, (xmin, xmax))

    def _histogram(
        self, name: str, t: Table, x: str, by: str | Sequence[str] | None, bins: int | None, ends: tuple[Any, Any]
    ) -> Self:
        over = tuple(map(position_of, ends))
        if over.count(None) == 1 or len(over) != 2:
            raise DHError(message="a histogram's range needs both its ends")
        if bins == 0:
            raise DHError(message="a histogram needs at least one bin")
        return self._plot(
            name, t, "histogram", "histogram", [x], by, bins=bins or 0, over=None if None in over else over
        )

    def plot_ohlc(
        self,
        series_name: str,
        t: Table | None = None,
        x: Values = None,
        open: Values = None,
        high: Values = None,
        low: Values = None,
        close: Values = None,
        by: Sequence[str] | None = None,
    ) -> Self:
        """Add a candle for each row. Where they would not fit, neighbours are merged."""
        t, columns = _columns(t, x=x, open=open, high=high, low=low, close=close)
        return self._plot(series_name, t, "ohlc", "ohlc", columns, by)

    def show(self) -> Self:
        """Return the figure, which needs no further step to be shown."""
        return self

    def _spec(self) -> tuple[str, list[Table]]:
        """Return what the engine takes for a figure."""
        layout = {
            "title": self._title,
            "rows": self._rows,
            "cols": self._cols,
            "charts": self._charts,
            "series": self._series,
        }
        traces = [_trace(series, self._charts) for series in self._series]
        return encode({"layout": layout, "traces": traces}), list(self._tables)

    def _open(self, send: Callable[[str], object]) -> _core.Handle:
        return _core.open_plot(*self._spec(), send)

    def __repr__(self) -> str:
        text = f"Figure: {', '.join(series.name for series in self._series) or 'no series'}"
        return text if plotly_script() else f"{text} ({_NO_PLOTLY})"

    def _repr_mimebundle_(self, **_: object) -> Any:
        from deephaven_go import _notebook

        if (script := plotly_script()) is None:
            return None
        return _notebook.bundle(
            self._open,
            entry="plot.js",
            sources=lambda: dict(_core.plot_assets()),
            options={"frames": _NOTEBOOK_FRAMES, "height": 120 + 260 * self._rows},
            fallback=f"<small>{html.escape(repr(self))} (drawn while its kernel runs)</small>",
            large={"plotly.js": lambda: script.read_text(encoding="utf-8")},
        )


def _last_by(t: Table, columns: list[str], by: list[str]) -> Table:
    keys = list(dict.fromkeys([columns[0], *by]))
    return t.view(list(dict.fromkeys([*keys, columns[1]]))).last_by(keys)
