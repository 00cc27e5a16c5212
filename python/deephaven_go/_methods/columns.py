"""Adding, dropping, renaming and moving columns."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from deephaven_go._base import TableBase, names

if TYPE_CHECKING:
    from deephaven_go.table import Table


class Columns(TableBase):
    """A formula is `Name = expression`, and sees the columns that earlier formulas define."""

    def update(self, formulas: str | Sequence[str]) -> Table:
        """Add columns, computed now and stored."""
        return self._apply("update", formulas=names(formulas))

    def select(self, formulas: str | Sequence[str] | None = None) -> Table:
        """Keep only the listed columns, or all if none is listed, computed now and stored."""
        return self._apply("select", formulas=names(formulas))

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
