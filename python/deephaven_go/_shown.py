"""What tables, rollups and trees need in order to be the result of a notebook's cell."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from deephaven_go import _core
from deephaven_go.dherror import DHError

if TYPE_CHECKING:
    from deephaven_go._base import TableBase

# Each message to a kernel makes it look busy for a moment, so the grid answers only about once a second.
_GRID_OPTIONS = {"fitRows": 12, "framesAhead": 50}


class Shown:
    def _shown(self) -> TableBase:
        """Return the table that a grid takes."""
        raise NotImplementedError

    def _still(self) -> TableBase:
        """Return the table that the static HTML shows."""
        return self._shown()

    def _repr_html_(self) -> str:
        from deephaven_go import _display

        try:
            return _display.html(self._still())
        except DHError as error:
            return _display.failure_html(error)

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any] | None:
        from deephaven_go import _notebook

        if not _notebook.is_available():
            return None
        return _notebook.bundle(self._open_grid, options=_GRID_OPTIONS, fallback=self._repr_html_())

    def _open_grid(self, send: Callable[[str], None]) -> _core.Handle:
        return _core.open_grid(self._shown(), send)
