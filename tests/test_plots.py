"""Figures, as the browser gets them. tests/interop/test_page.py draws them."""

import base64
import datetime
import json
import queue
from decimal import Decimal

import numpy as np
import pytest

from deephaven_go import DHError, _core, empty_table, new_table
from deephaven_go.plot import Color, Colors, Figure, LineStyle, PlotStyle

SALES = new_table({"Shop": ["a", "b", "a", None], "Day": [2, 1, 1, 1], "Sum": [1.0, 2.0, 4.0, 8.0]})


def drawn(figure, **view):
    """Return the layout, and for each trace the columns of each series."""
    messages = queue.Queue()
    session = figure._open(messages.put)
    _core.view_receive(session, json.dumps({"type": "open", "frames": 1}))
    layout = json.loads(messages.get(timeout=60))["layout"]
    views = [{"width": 500, "height": 300, **view}] * len(layout["series"])
    _core.view_receive(session, json.dumps({"type": "look", "views": views}))
    traces = []
    for trace in json.loads(messages.get(timeout=60))["traces"]:
        traces.append({})
        for series in trace["series"]:
            columns = [np.frombuffer(base64.b64decode(text)).tolist() for text in series["columns"]]
            if "categories" in trace:
                columns[0] = [trace["categories"][int(number)] for number in columns[0]]
            traces[-1][series["name"]] = columns
    return layout, traces


@pytest.mark.parametrize(
    ("figure", "expected"),
    [
        (SALES.plot.line("Day", "Sum", by="Shop"), {"a": [[2, 1], [1, 4]], "b": [[1], [2]], "(null)": [[1], [8]]}),
        (SALES.plot.scatter("Day", "Sum"), {"": [[2, 1, 1, 1], [1, 2, 4, 8]]}),
        (SALES.plot.bar("Shop", "Sum"), {"": [["a", "b", "(null)"], [5, 2, 8]]}),
        (SALES.plot.bar("Day"), {"": [[1, 2], [3, 1]]}),
        (SALES.plot.bar("Day", "Day"), {"": [[1, 2], [3, 2]]}),
        (SALES.plot.histogram("Day"), {"": [[1, 2], [2, 3], [3, 1]]}),
        (SALES.plot.ohlc("Day", "Sum", "Sum", "Sum", "Sum"), {"": [[1, 2], [2, 1], [8, 1], [2, 1], [8, 1]]}),
        (Figure().plot_cat("s", SALES, "Shop", "Sum"), {"": [["a", "b", "(null)"], [4, 2, 8]]}),
        (Figure().plot_cat_hist("s", SALES, "Day"), {"": [["2", "1"], [1, 3]]}),
        (Figure().plot_pie("s", category=["p", "q"], y=[1, 3]), {"": [["p", "q"], [1, 3]]}),
        (Figure().plot_xy_hist("s", SALES, "Sum", 0, 4, 2), {"": [[0, 2], [2, 4], [1, 2]]}),
        (Figure().plot_xy("s", x=[datetime.date(1970, 1, 2)], y=[Decimal("1.5")]), {"": [[86_400_000], [1.5]]}),
    ],
)
def test_each_kind_sends_its_values(figure, expected):
    assert drawn(figure)[1] == [expected]


def test_even_bins_agree_with_numpy():
    values = np.random.default_rng(1).normal(size=50_000)
    (trace,) = drawn(new_table({"X": values}).plot.histogram("X", bins=37))[1]
    counts, edges = np.histogram(values, 37)
    assert trace[""][2] == counts.tolist()
    assert trace[""][0] == pytest.approx(edges[:-1])


def test_a_long_line_keeps_its_spike_and_gains_detail_on_zoom():
    figure = empty_table(2_000_000).update(["X = ii", "Y = ii == 1234567 ? 99 : sin(ii)"]).plot.line("X", "Y")
    xs, ys = drawn(figure)[1][0][""]
    assert len(xs) < 4000
    assert (xs[0], xs[ys.index(99)], xs[-1]) == (0, 1234567, 1_999_999)
    assert drawn(figure, x=[1000, 1100])[1][0][""][0] == list(range(999, 1102))


def test_a_logarithmic_axis_is_reduced_by_its_own_pixels():
    xs, _ = drawn(empty_table(500_000).update("X = ii").plot.line("X", "X"), log_x=True)[1][0][""]
    assert xs[:20] == pytest.approx(range(1, 21))


def test_a_figure_is_changed_by_copying():
    plain = Figure(1, 2).plot_xy("a", SALES, x="Day", y="Sum")
    styled = (
        plain.line(color=Colors.RED, style=LineStyle(3))
        .x_twin()
        .axes(plot_style=PlotStyle.STEP)
        .plot_xy("b", SALES, x="Day", y="Day")
        .y_axis(label="right", max=5)
        .new_chart()
        .plot_pie("a", SALES, "Shop", "Sum")
    )
    first, second = drawn(styled)[0]["charts"]
    assert first["axes"][1] == {"x": 0, "y": 1, "name": None, "style": "step"}
    assert (first["ys"][1]["label"], first["ys"][1]["max"], second["col"]) == ("right", 5, 1)
    assert drawn(styled)[0]["series"][0]["looks"] == [{"color": "rgba(255, 0, 0, 1.000)", "width": 3}]
    assert [series["looks"] for series in drawn(plain)[0]["series"]] == [[]]


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: SALES.plot.line("Day", "Sun"), 'Did you mean "Sum"'),
        (lambda: SALES.plot.line("Day", "Shop"), "cannot plot Shop"),
        (lambda: SALES.plot.bar("Day", "Shop"), "cannot plot Shop"),
        (lambda: SALES.plot.line("Day", []), "at least one y"),
        (lambda: SALES.plot.line("Day", "Sum", by="Town"), "Town"),
        (lambda: SALES.plot.histogram("Sum", bins=10**6), "10000 bins"),
        (lambda: SALES.plot.histogram("Sum", range=(2, 1)), "must rise"),
        (lambda: SALES.plot.line("Day", "Sum").plot_cat("c", SALES, "Shop", "Sum"), "use a twin"),
        (lambda: SALES.plot.line("Day", "Sum").plot_xy("Sum", SALES, x="Day", y="Day"), "already has"),
        (lambda: SALES.plot.line("Day", "Sum").new_chart(), "no room"),
        (lambda: SALES.plot.line("Day", "Sum").y_axis(max=float("nan")), "finite"),
        (lambda: SALES.plot.line("Day", "Sum").axes(plot_style="pie"), "cannot be drawn as pie"),
        (lambda: Figure().plot_xy("s", SALES, x="Day"), "needs y"),
        (lambda: Figure().axes(plot_style="wavy"), "no PlotStyle"),
        (lambda: Color.of_name("url(x)"), "no colour"),
    ],
)
def test_mistakes_are_refused_at_the_call(attempt, message):
    with pytest.raises(DHError, match=message):
        attempt()
