"""The stroke of a line."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass


@dataclass(frozen=True)
class LineStyle:
    """A width in pixels, and the lengths of dashes and gaps in turn."""

    width: float = 1.0
    _: KW_ONLY
    dash_pattern: Sequence[float] | None = None
