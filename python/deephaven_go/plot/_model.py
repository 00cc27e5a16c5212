"""What a figure is made of. The browser gets these as JSON."""

from __future__ import annotations

import enum
import functools
import importlib.util
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from deephaven_go.dherror import DHError

Member = TypeVar("Member", bound=enum.Enum)


@dataclass
class Axis:
    scale: str | None = None
    """Set by the first series that uses the axis."""
    label: str | None = None
    min: float | None = None
    max: float | None = None
    log: bool = False
    invert: bool = False


@dataclass
class Axes:
    """Two of a chart's axes, by position."""

    x: int
    y: int
    name: str | None = None
    style: str | None = None


@dataclass
class Chart:
    row: int
    col: int
    row_span: int = 1
    col_span: int = 1
    title: str | None = None
    legend: bool | None = None
    x_grid: bool = True
    y_grid: bool = True
    xs: list[Axis] = field(default_factory=lambda: [Axis()])
    ys: list[Axis] = field(default_factory=lambda: [Axis()])
    axes: list[Axes] = field(default_factory=lambda: [Axes(0, 0)])


@dataclass
class Series:
    name: str
    chart: int
    axes: int
    style: str
    """How it is drawn unless its axes say otherwise."""
    kind: str
    columns: list[str]
    by: list[str]
    bins: int = 0
    over: tuple[float, float] | None = None
    looks: list[dict[str, object]] = field(default_factory=list)
    """Colours and the like, later ones first in force. One with a ``key`` is for that key of ``by`` alone."""

    def drawn_as(self, charts: list[Chart]) -> str:
        """Return the style that is in force, which must suit the series."""
        style = charts[self.chart].axes[self.axes].style or self.style
        if style == "ohlc" != self.kind or (style == "pie" and self.kind != "category"):
            raise DHError(message=f"{self.name!r} cannot be drawn as {style}")
        return style


def member_of(kind: type[Member], value: Member | str) -> Member:
    """Return the member, which may be given by its name in any case."""
    if isinstance(value, kind):
        return value
    if isinstance(value, str) and value.upper() in kind.__members__:
        return kind[value.upper()]
    raise DHError(message=f"{value!r} is no {kind.__name__}; choose from {', '.join(kind.__members__).lower()}")


@functools.cache
def plotly_script() -> Path | None:
    """Return the plotly.js of the installed plotly package, which is not imported."""
    spec = importlib.util.find_spec("plotly")
    script = Path(spec.origin).parent / "package_data" / "plotly.min.js" if spec and spec.origin else None
    return script if script and script.is_file() else None
