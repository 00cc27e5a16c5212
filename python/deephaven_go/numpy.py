"""Tables to and from numpy arrays."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from deephaven_go import _frames
from deephaven_go._base import names
from deephaven_go._value import BusinessCalendar
from deephaven_go.dherror import DHError
from deephaven_go.table_factory import empty_table

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from deephaven_go.table import Table

_BLOCK_ROWS = 1 << 16


def to_numpy(table: Table, cols: Sequence[str] | None = None) -> NDArray[Any]:
    """Return a copy of columns of one type, with a row for each row. A null number is its sentinel, such as NULL_INT.

    >>> to_numpy(to_table(np.array([[1, 2], [3, 4]]), ["A", "B"]), ["B"]).tolist()
    [[2], [4]]
    """
    columns = _frames.export(table, cols)
    kinds = {name: str(getattr(column, "type", "object")) for name, column in columns.items()}
    if len(set(kinds.values())) != 1:
        raise DHError(message=f"an array needs one or more columns of one type, and these are {kinds}")
    is_text = set(kinds.values()) == {"string"} and not any(column.null_count for column in columns.values())
    return np.stack([(_as_text if is_text else _frames.as_numpy)(column) for column in columns.values()]).T


def _as_text(column: Any) -> NDArray[Any]:
    """Convert strings a block at a time, since numpy does not look out for Ctrl-C."""
    blocks = []
    for start in range(0, max(len(column), 1), _BLOCK_ROWS):
        coded = column.slice(start, _BLOCK_ROWS).dictionary_encode()
        strings = _frames.as_numpy(coded.dictionary)
        text = strings.astype(str)  # which drops a trailing zero character
        blocks.append((text if (text == strings).all() else strings)[coded.indices.to_numpy()])
    return np.concatenate(blocks)


def to_table(np_array: NDArray[Any], cols: Sequence[str]) -> Table:
    """Return a static table with a copy of the array's columns. Masked values and NaT become null."""
    array, labels = np.asanyarray(np_array), names(cols)
    if array.dtype.names is not None and array.ndim == 1:
        columns = [array[field] for field in array.dtype.names]
    elif array.ndim in (1, 2):
        columns = [array] if array.ndim == 1 else list((np.asarray(array) if isinstance(array, np.matrix) else array).T)
    else:
        raise DHError(message=f"a table needs an array of one or two dimensions, not {array.ndim}")
    if len(labels) != len(columns):
        raise DHError(message=f"the array has {len(columns)} columns, and cols has {len(labels)} names")
    return _frames.assemble(labels, columns)


def to_np_busdaycalendar(cal: BusinessCalendar, include_partial: bool = True) -> np.busdaycalendar:
    """Return a calendar for numpy. Short days count as holidays, unless `include_partial` is false.

    >>> from deephaven_go.calendar import calendar
    >>> bool(np.is_busday("2024-07-04", busdaycal=to_np_busdaycalendar(calendar("USNYSE_EXAMPLE"))))
    False
    """
    if not isinstance(cal, BusinessCalendar):
        raise DHError(message=f"expected a business calendar, not {type(cal).__name__}")
    weekend = {str(day) for day in cal.weekendDays()}
    weekmask = [f"{day}DAY" not in weekend for day in ("MON", "TUES", "WEDNES", "THURS", "FRI", "SATUR", "SUN")]
    scope = {"cal": cal}
    valid = "Day = cal.calendarDates(cal.firstValidDate(), cal.lastValidDate())"
    length = "!= cal.standardBusinessNanos()" if include_partial else "== 0"
    dates = empty_table(1)._apply("update", formulas=[valid], variables=scope).ungroup()
    holidays = dates._apply("where", filters=[f"cal.calendarDay(Day).businessNanos() {length}"], variables=scope)
    return np.busdaycalendar(weekmask, to_numpy(holidays.view("Day = epochDays(Day)"))[:, 0].astype("datetime64[D]"))
