"""Reading a table's rows in Python."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from deephaven_go import _columns, _core
from deephaven_go._base import TableBase, names

if TYPE_CHECKING:
    from numpy.typing import NDArray

_Chunk = TypeVar("_Chunk")


class Iteration(TableBase):
    """Each iterator reads a live table as it was at the call, and holds no lock. Columns keep the table's order."""

    def iter_dict(self, cols: str | Sequence[str] | None = None, *, chunk_size: int = 2048) -> Iterator[dict[str, Any]]:
        """Yield each row as a dict. A null in a primitive column is that type's null constant.

        >>> from deephaven_go import new_table
        >>> list(new_table({"Sym": ["A", None], "Size": [10, 20]}).iter_dict())
        [{'Sym': 'A', 'Size': 10}, {'Sym': None, 'Size': 20}]
        """
        chunks = self._chunks(_columns.lists, cols, chunk_size)
        return (dict(zip(chunk, row, strict=True)) for chunk in chunks for row in zip(*chunk.values(), strict=True))

    def iter_tuple(
        self, cols: str | Sequence[str] | None = None, *, tuple_name: str = "Deephaven", chunk_size: int = 2048
    ) -> Iterator[tuple[Any, ...]]:
        """Yield each row as a named tuple."""
        make, chunks = self._tuple_type(tuple_name, cols)._make, self._chunks(_columns.lists, cols, chunk_size)
        return (make(row) for chunk in chunks for row in zip(*chunk.values(), strict=True))

    def iter_chunk_dict(
        self, cols: str | Sequence[str] | None = None, chunk_size: int = 2048
    ) -> Iterator[dict[str, NDArray[Any]]]:
        """Yield the rows in chunks, each a dict of numpy arrays."""
        return self._chunks(_columns.arrays, cols, chunk_size)

    def iter_chunk_tuple(
        self, cols: str | Sequence[str] | None = None, tuple_name: str = "Deephaven", chunk_size: int = 2048
    ) -> Iterator[tuple[NDArray[Any], ...]]:
        """Yield the rows in chunks, each a named tuple of numpy arrays."""
        make = self._tuple_type(tuple_name, cols)._make
        return (make(chunk.values()) for chunk in self.iter_chunk_dict(cols, chunk_size))

    def _tuple_type(self, name: str, cols: str | Sequence[str] | None) -> Any:
        wanted = names(cols)
        return namedtuple(name, [column for column in _core.column_names(self) if column in wanted or not wanted])

    def _chunks(
        self,
        read: Callable[[TableBase, Sequence[str], tuple[int, int]], _Chunk],
        cols: str | Sequence[str] | None,
        chunk_size: int,
    ) -> Iterator[_Chunk]:
        if chunk_size < 1:
            raise ValueError(f"chunk_size must be at least 1, not {chunk_size}")
        wanted = names(cols)
        table = _core.frozen(self._handle, wanted)
        return (read(table, wanted, (start, start + chunk_size)) for start in range(0, table.size, chunk_size))
