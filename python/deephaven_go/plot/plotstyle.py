"""How the series of a pair of axes are drawn."""

import enum


class PlotStyle(enum.Enum):
    """An argument of ``Figure.axes``."""

    BAR = "bar"
    STACKED_BAR = "stacked_bar"
    LINE = "line"
    AREA = "area"
    STACKED_AREA = "stacked_area"
    PIE = "pie"
    HISTOGRAM = "histogram"
    OHLC = "ohlc"
    SCATTER = "scatter"
    STEP = "step"
