"""Tables as events, and events as the rows or the arrays that handlers get."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from deephaven_go import _columns, dtypes
from deephaven_go.queue._codec import Name, name_of, objects
from deephaven_go.table import Table

if TYPE_CHECKING:
    from numpy.typing import NDArray

Arrays: TypeAlias = "dict[str, NDArray[Any]]"

# Rows are grouped by key this many at a time. More make longer batches, and keep the last key waiting longer.
_BLOCK_ROWS = 1 << 19


class Block:
    """Rows that are events. They are read-only, since a retry must see them as they were."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.size = len(next(iter(arrays.values())))
        for array in arrays.values():
            array.setflags(write=False)

    @functools.cached_property
    def _values(self) -> list[list[Any]]:
        return list(map(values_of, self.arrays.values()))

    def rows(self, first: int, last: int) -> list[dict[str, Any]]:
        names, columns = self.arrays, [values[first : last + 1] for values in self._values]
        return [dict(zip(names, row)) for row in zip(*columns)]  # noqa: B905 (strict costs time for each row)


class KeyedBlock(Block):
    """A table's rows, in which those of each key lie together."""

    def __init__(self, table: Table, by: Sequence[str]) -> None:
        count = "_".join(["Count", *by])
        table = table.sort(by).select()
        groups = _columns.arrays(table.count_by(count, by))
        self.counts = groups.pop(count)
        columns = list(map(values_of, groups.values()))
        self.names: list[Name] = list(map(name_of, columns[0] if len(by) == 1 else zip(*columns, strict=True)))
        others = [name for name in table.column_names if name not in by]
        read = _columns.arrays(table, others) if others else {}
        super().__init__({n: read[n] if n in read else groups[n].repeat(self.counts) for n in table.column_names})

    def each_name(self) -> list[Name]:
        return list(itertools.chain.from_iterable(map(itertools.repeat, self.names, self.counts.tolist())))


def blocks(table: Table, by: Sequence[str], most_rows: int) -> Iterator[KeyedBlock]:
    size = min(_BLOCK_ROWS, most_rows)
    for start in range(0, table.size, size):
        yield KeyedBlock(table.slice(start, start + size), by)


class Run(NamedTuple):
    """Consecutive events that are rows."""

    arrays: Arrays


def runs_of_blocks(payloads: list[Any], spans: Sequence[int]) -> list[Any]:
    """Replace blocks by their rows. The spans are the first and last row of each, and negative for other events."""
    return [
        payload if first < 0 else Run({name: array[first : last + 1] for name, array in payload.arrays.items()})
        for payload, first, last in zip(payloads, spans[::2], spans[1::2], strict=True)
    ]


def values_of(array: NDArray[Any]) -> list[Any]:
    """Return Python values, with None for nulls."""
    if array.dtype.kind in "mM":
        return [None if value != value else value for value in array]
    values: list[Any] = array.tolist()
    if array.dtype not in _null_by_dtype:
        _null_by_dtype[array.dtype] = dtypes._NULLS.get(dtypes.from_np_dtype(array.dtype))
    null = _null_by_dtype[array.dtype]
    return [None if value == null else value for value in values] if null is not None and null in values else values


_null_by_dtype: dict[object, object] = {}


def rows_of(arrays: Arrays) -> list[dict[str, Any]]:
    return [dict(zip(arrays, row, strict=True)) for row in zip(*map(values_of, arrays.values()), strict=True)]


def as_events(parts: list[Any]) -> list[Any]:
    """Return each event on its own: a row is a dict."""
    return [event for part in parts for event in (rows_of(part.arrays) if type(part) is Run else [part])]


def as_batch(parts: list[Any]) -> Any:
    """Return rows and dicts as an array for each name, and other events as one array."""
    import numpy as np

    first = parts[0]
    if type(first) is Run:
        shape = [(name, array.dtype) for name, array in first.arrays.items()]
        if all(type(part) is Run and [(n, a.dtype) for n, a in part.arrays.items()] == shape for part in parts[1:]):
            return {name: np.concatenate([part.arrays[name] for part in parts]) for name in first.arrays}
    events = as_events(parts)
    if not all(isinstance(event, dict) for event in events):
        return _array(events)
    names = dict.fromkeys(itertools.chain.from_iterable(events))
    return {name: _array([event.get(name) for event in events]) for name in names}


def _array(values: list[Any]) -> Any:
    import numpy as np

    kinds = set(map(type, values))
    if kinds <= {int, float} or kinds == {bool} or (len(kinds) == 1 and isinstance(values[0], np.generic)):
        array = np.array(values)
        if array.dtype.kind != "f" or int not in kinds or array.tolist() == values:  # no integer was rounded
            return array
    return objects(values)


def returned_by_batch(result: Any) -> list[Any] | Run:
    """Return what a batch handler means: a list, an array or a dict of arrays is several events or results."""
    import numpy as np

    if isinstance(result, np.ndarray):
        return values_of(result)
    if not isinstance(result, Mapping) or not any(isinstance(value, np.ndarray) for value in result.values()):
        return result if isinstance(result, list) else [result]
    arrays = dict(zip(result, np.broadcast_arrays(*map(np.atleast_1d, result.values())), strict=True))
    if all(type(name) is str and a.ndim == 1 and a.dtype.kind in "biufMOU" for name, a in arrays.items()):
        return Run({name: a.astype(object) if a.dtype.kind == "U" else a.copy() for name, a in arrays.items()})
    return rows_of(arrays)
