"""Plots that tick, in a notebook and on the web page. ``Table.plot`` is the short way to make one."""

from deephaven_go import _absent
from deephaven_go.plot.color import Color, Colors
from deephaven_go.plot.figure import Figure
from deephaven_go.plot.linestyle import LineStyle
from deephaven_go.plot.plotstyle import PlotStyle
from deephaven_go.plot.shape import Shape

__all__ = ["Color", "Colors", "Figure", "LineStyle", "PlotStyle", "Shape"]

_absent.explain_in(__name__)
