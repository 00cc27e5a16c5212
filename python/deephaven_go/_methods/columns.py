"""Adding, dropping, renaming and moving columns."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from deephaven_go._base import TableBase, names
from deephaven_go.concurrency_control import ConcurrencyControl, check_barriers

if TYPE_CHECKING:
    from deephaven_go.table import Table


class Selectable(ConcurrencyControl):
    """A formula for `update` or `select` that can be made to run in row order."""

    def __init__(self, formula: str) -> None:
        self._formula = formula

    def __repr__(self) -> str:
        return f"Selectable({self._formula!r})"

    @classmethod
    def parse(cls, formula: str) -> Selectable:
        """Wrap the text `Name = expression`."""
        return cls(formula)


_Formulas = str | Selectable | Sequence[str | Selectable]


def _fields(formulas: _Formulas | None) -> dict[str, Any]:
    if formulas is None or isinstance(formulas, str):
        return {"formulas": names(formulas)}
    listed = list(formulas) if isinstance(formulas, Iterable) else [formulas]
    check_barriers(listed)
    return {
        "formulas": names([item._formula if isinstance(item, Selectable) else item for item in listed]),
        "serial": [i for i, item in enumerate(listed) if isinstance(item, Selectable) and item._serial],
    }


class Columns(TableBase):
    """A formula is `Name = expression`, and sees the columns that earlier formulas define."""

    def update(self, formulas: _Formulas) -> Table:
        """Add columns, computed now and stored.

        >>> from deephaven_go import empty_table
        >>> [row.Step for row in empty_table(4).update(["X = i * i", "Step = X - X_[i - 1]"]).tail(3).iter_tuple()]
        [1, 3, 5]
        """
        return self._apply("update", **_fields(formulas))

    def select(self, formulas: _Formulas | None = None) -> Table:
        """Keep only the listed columns, or all if none is listed, computed now and stored."""
        return self._apply("select", **_fields(formulas))

    def update_view(self, formulas: str | Sequence[str]) -> Table:
        """Add columns that are computed when they are read. One that is not pure is computed once and kept."""
        return self._apply("update_view", formulas=names(formulas))

    def view(self, formulas: str | Sequence[str]) -> Table:
        """Keep only the listed columns, computed as in `update_view`."""
        return self._apply("view", formulas=names(formulas))

    def lazy_update(self, formulas: str | Sequence[str]) -> Table:
        """Add columns that are computed when they are read, once for each distinct set of inputs."""
        return self._apply("lazy_update", formulas=names(formulas))

    def drop_columns(self, cols: str | Sequence[str]) -> Table:
        """Leave columns out."""
        return self._apply("drop_columns", columns=names(cols))

    def rename_columns(self, cols: str | Sequence[str]) -> Table:
        """Apply pairs `New = Old`, all at once. A column whose name another takes is dropped."""
        return self._apply("rename_columns", columns=names(cols))

    def move_columns(self, idx: int, cols: str | Sequence[str]) -> Table:
        """Put columns side by side from a position on. `New = Old` also renames one."""
        return self._apply("move_columns", index=idx, columns=names(cols))

    def move_columns_up(self, cols: str | Sequence[str]) -> Table:
        """Put columns first."""
        return self.move_columns(0, cols)

    def move_columns_down(self, cols: str | Sequence[str]) -> Table:
        """Put columns last."""
        return self.move_columns(sys.maxsize, cols)
