"""Business calendars. A calendar has the same methods here as in a formula.

>>> nyse = calendar("USNYSE_EXAMPLE")
>>> nyse.plusBusinessDays("2024-07-03", 1)
'2024-07-05'
"""

import os
from pathlib import Path
from typing import cast

from deephaven_go import _core
from deephaven_go._value import BusinessCalendar
from deephaven_go.dherror import DHError


def calendar(name: str | None = None) -> BusinessCalendar:
    """Return the calendar of that name, or the default one."""
    return cast(BusinessCalendar, _core.evaluate("calendar(a0)", calendar_name() if name is None else name))


def calendar_name() -> str:
    """Return the name of the default calendar."""
    return str(_core.evaluate("calendarName()"))


def calendar_names() -> list[str]:
    """Return the names of all calendars."""
    return list(_core.evaluate("calendarNames()"))


def set_calendar(name: str) -> None:
    """Choose the default calendar for the formulas that are compiled from now on."""
    _core.evaluate("setCalendar(a0)", name)


def add_calendar(cal: BusinessCalendar | str | os.PathLike[str]) -> None:
    """Add a calendar, or the one in an XML file."""
    if isinstance(cal, BusinessCalendar):
        _core.evaluate("addCalendar(a0)", cal)
        return
    try:
        text = Path(cal).read_text(encoding="utf-8")
    except (OSError, TypeError, ValueError) as error:
        raise DHError(error, "cannot read the calendar") from error
    _core.evaluate("addCalendar(parseCalendar(a0))", text)


def remove_calendar(name: str) -> None:
    """Remove a calendar, if there is one of that name."""
    _core.evaluate("removeCalendar(a0)", name)
