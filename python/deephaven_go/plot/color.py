"""Colours, with the names that formulas know."""

from __future__ import annotations

from dataclasses import dataclass

from deephaven_go.dherror import DHError
from deephaven_go.table_factory import new_table


@dataclass(frozen=True)
class Color:
    """Red, green, blue and opacity, each from 0 to 255."""

    r: int
    g: int
    b: int
    alpha: int = 255

    def __post_init__(self) -> None:
        if not all(isinstance(part, int) and 0 <= part <= 255 for part in (self.r, self.g, self.b, self.alpha)):
            raise DHError(message=f"the parts of a colour are whole numbers from 0 to 255: {self}")

    @staticmethod
    def of_rgb(r: int, g: int, b: int, alpha: int = 255) -> Color:
        return Color(r, g, b, alpha)

    @staticmethod
    def of_rgb_f(r: float, g: float, b: float, alpha: float = 1.0) -> Color:
        """Take parts from 0 to 1."""
        return Color(*(int(255 * part + 0.5) for part in (r, g, b, alpha)))

    @staticmethod
    def of_name(name: str) -> Color:
        """Take a name in any case, or ``#RRGGBB``.

        >>> Color.of_name("tomato").to_hex()
        '#FF6347'
        """
        try:
            (cell,) = next(new_table({"Name": [name]}).select("Format = bg(Name)").iter_tuple())
        except DHError:
            raise DHError(message=f"{name!r} is no colour's name, nor #RRGGBB") from None
        return Color(*(cell >> 32 & 0xFFFFFF).to_bytes(3))

    def to_hex(self) -> str:
        return f"#{self.r:02X}{self.g:02X}{self.b:02X}"


class _Named(type):
    def __getattr__(cls, name: str) -> Color:
        if name.isupper():
            try:
                return Color.of_name(name)
            except DHError:
                pass
        raise AttributeError(f"there is no colour {name}")


class Colors(metaclass=_Named):
    """Has each named colour, such as ``Colors.RED``."""


def css_of(color: Color | str | None) -> str | None:
    """Return a colour, or the name of one, as CSS spells it."""
    if color is None:
        return None
    color = color if isinstance(color, Color) else Color.of_name(color)
    return f"rgba({color.r}, {color.g}, {color.b}, {color.alpha / 255:.3f})"
