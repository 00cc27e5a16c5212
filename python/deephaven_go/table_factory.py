"""Functions that make tables."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from deephaven_go import _columns, _core, _time
from deephaven_go._base import apply
from deephaven_go._generated import function_generated_table as function_generated_table
from deephaven_go._input_table import DynamicTableWriter as DynamicTableWriter
from deephaven_go._input_table import InputTable as InputTable
from deephaven_go._input_table import input_table as input_table
from deephaven_go._reshape import merge as merge
from deephaven_go._reshape import merge_sorted as merge_sorted
from deephaven_go.column import InputColumn
from deephaven_go.dherror import DHError
from deephaven_go.table import Table


def empty_table(size: int) -> Table:
    """Return a static table with that many rows and no columns.

    >>> empty_table(3).size
    3
    """
    return apply("empty_table", size=size)


def new_table(cols: Sequence[InputColumn] | Mapping[str, Any]) -> Table:
    """Return a static table of the columns, or of sequences by name, whose values decide their types.

    >>> new_table({"Sym": ["A", "B"], "Size": [10, None], "Fee": 0.5}).definition
    TableDefinition({'Sym': java.lang.String, 'Size': long, 'Fee': double})
    """
    if isinstance(cols, Mapping):
        return _core.new_table(list(cols), _inferred_columns(cols))
    columns = list(cols) if isinstance(cols, Iterable) else [cols]
    for column in columns:
        if not isinstance(column, InputColumn):
            raise DHError(message=f"expected columns such as int_col gives, not {type(column).__name__}")
    return _core.new_table([column.name for column in columns], [column._values for column in columns])


def _inferred_columns(cols: Mapping[str, Any]) -> list[Table]:
    columns = {}
    for name, values in cols.items():
        try:
            if isinstance(values, Iterable) and not isinstance(values, str | bytes):
                columns[name] = _columns.from_values(None, None, values)
        except DHError as error:
            raise DHError(message=f"column {name}: {error}") from error.__cause__
    size = next((column.size for column in columns.values()), 1)
    return [
        columns[name] if name in columns else _columns.from_values(None, None, [value] * size)
        for name, value in cols.items()
    ]


def time_table(period: object, start_time: object = None, blink_table: bool = False) -> Table:
    """Return a live table that gains a row, with the column Timestamp, every period, such as ``"PT1s"``.

    >>> ticks = time_table("PT0.01s")
    >>> ticks.await_update() and ticks.size > 0
    True
    """
    start = _time.instant_nanos(start_time)
    return apply("time_table", period=_time.duration_nanos(period), start_time=start, blink_table=bool(blink_table))


def ring_table(parent: Table, capacity: int, initialize: bool = True) -> Table:
    """Return the latest rows that were added to a blink or append-only table, up to the capacity."""
    return apply("ring_table", parent, capacity=capacity, initialize=bool(initialize))
