"""What a listener is told of one table in one cycle."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from deephaven_go import _columns, _core
from deephaven_go._base import names
from deephaven_go.dherror import DHError
from deephaven_go.table import Table

if TYPE_CHECKING:
    from numpy.typing import NDArray

_Cols: TypeAlias = str | Sequence[str] | None
_Arrays: TypeAlias = "dict[str, NDArray[Any]]"

# The parts of a delta, numbered as in bridge/rows.go.
_ADDED, _REMOVED, _MODIFIED, _MODIFIED_PREV = range(4)


class TableUpdate:
    """The rows that changed, as numpy arrays by column name. It can be read only while its listener runs."""

    def __init__(self, table: Table, is_replay: bool) -> None:
        self.table = table
        self._is_replay = is_replay
        self._expired = False

    def added(self, cols: _Cols = None) -> _Arrays:
        """The new rows."""
        return self._read(_ADDED, cols)

    def removed(self, cols: _Cols = None) -> _Arrays:
        """The rows that left, with the values that they had."""
        return self._read(_REMOVED, cols)

    def modified(self, cols: _Cols = None) -> _Arrays:
        """The changed rows, with their new values."""
        return self._read(_MODIFIED, cols)

    def modified_prev(self, cols: _Cols = None) -> _Arrays:
        """The rows of ``modified``, in the same order, with their old values."""
        return self._read(_MODIFIED_PREV, cols)

    def added_chunks(self, chunk_size: int, cols: _Cols = None) -> Iterator[_Arrays]:
        """``added`` in chunks."""
        return _chunks(self.added(cols), chunk_size)

    def removed_chunks(self, chunk_size: int, cols: _Cols = None) -> Iterator[_Arrays]:
        """``removed`` in chunks."""
        return _chunks(self.removed(cols), chunk_size)

    def modified_chunks(self, chunk_size: int, cols: _Cols = None) -> Iterator[_Arrays]:
        """``modified`` in chunks."""
        return _chunks(self.modified(cols), chunk_size)

    def modified_prev_chunks(self, chunk_size: int, cols: _Cols = None) -> Iterator[_Arrays]:
        """``modified_prev`` in chunks."""
        return _chunks(self.modified_prev(cols), chunk_size)

    @property
    def modified_columns(self) -> list[str]:
        """The columns in which the modified rows may have changed."""
        changed = [] if self._is_replay else _core.modified_columns(self.table)
        self._check()
        return changed

    @property
    def shifted(self) -> list[object]:
        """Always empty: a row's key never changes."""
        return []

    def _read(self, part: int, cols: _Cols) -> _Arrays:
        self._check()
        replayed = None if part == _ADDED else (0, 0)
        arrays = _columns.arrays(self.table, names(cols), replayed if self._is_replay else part)
        self._check()  # the listener may have returned while another thread read
        return arrays

    def _check(self) -> None:
        if self._expired:
            raise DHError(message="an update can be read only while its listener runs; keep the arrays instead")


def _chunks(arrays: _Arrays, size: int) -> Iterator[_Arrays]:
    if size < 1:
        raise ValueError(f"chunk_size must be at least 1, not {size}")
    starts = range(0, max(map(len, arrays.values()), default=0), size)
    return ({name: values[start : start + size] for name, values in arrays.items()} for start in starts)
