"""Tables from ADBC cursors."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from deephaven_go import arrow
from deephaven_go.dbc._interrupts import interruptibly
from deephaven_go.dherror import DHError

if TYPE_CHECKING:
    from deephaven_go.table import Table


def read_cursor(cursor: Any) -> Table:
    """Return the result of the query that an ADBC cursor has executed, as a static table."""
    if not hasattr(cursor, "fetch_arrow_table"):
        raise DHError(message=f"expected an ADBC cursor, not {type(cursor).__module__}.{type(cursor).__name__}")
    with translated_errors("cannot read the cursor"):
        return arrow.to_table(interruptibly(cursor.fetch_arrow_table, lambda: cursor.adbc_cancel()))


@contextmanager
def translated_errors(action: str) -> Iterator[None]:
    """Raise a driver's errors as DHError."""
    try:
        yield
    except (DHError, MemoryError):
        raise
    except Exception as error:
        raise DHError(message=f"{action}: {error}") from error
