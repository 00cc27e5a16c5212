"""The shapes of points."""

import enum


class Shape(enum.Enum):
    """An argument of ``Figure.point``. The values are plotly's names."""

    SQUARE = "square"
    CIRCLE = "circle"
    DIAMOND = "diamond"
    UP_TRIANGLE = "triangle-up"
    DOWN_TRIANGLE = "triangle-down"
    LEFT_TRIANGLE = "triangle-left"
    RIGHT_TRIANGLE = "triangle-right"
