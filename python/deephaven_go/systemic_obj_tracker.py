"""Marking tables whose failure ends the process. It is off, as by default in Deephaven, and stays off."""

from contextlib import AbstractContextManager

from deephaven_go.dherror import DHError

_OFF = "systemic object marking is not enabled: a table's failure never ends the process"


def is_systemic_object_marking_enabled() -> bool:
    """Return False."""
    return False


def is_systemic() -> bool:
    """Return False."""
    return False


def set_systemic(systemic: bool) -> None:
    """Raise DHError, since marking is off."""
    raise DHError(message=_OFF)


def systemic_object_marking() -> AbstractContextManager[None]:
    """Raise DHError, since marking is off."""
    raise DHError(message=_OFF)


def no_systemic_object_marking() -> AbstractContextManager[None]:
    """Raise DHError, since marking is off."""
    raise DHError(message=_OFF)
