"""Tables from ADBC cursors."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from deephaven_go import arrow
from deephaven_go.dherror import DHError

if TYPE_CHECKING:
    from deephaven_go.table import Table

_POLL_SECONDS = 0.05


def read_cursor(cursor: Any) -> Table:
    """Return the result of the query that an ADBC cursor has executed, as a static table."""
    if not hasattr(cursor, "fetch_arrow_table"):
        raise DHError(message=f"expected an ADBC cursor, not {type(cursor).__module__}.{type(cursor).__name__}")
    with translated_errors("cannot read the cursor"):
        return arrow.to_table(interruptibly(cursor, cursor.fetch_arrow_table))


def interruptibly(cursor: Any, call: Callable[[], Any]) -> Any:
    """Make a blocking call that Ctrl-C cancels. On the main thread the driver would swallow the KeyboardInterrupt."""
    from concurrent.futures import ThreadPoolExecutor, wait

    with ThreadPoolExecutor(1) as worker:
        running = worker.submit(call)
        try:
            while wait([running], _POLL_SECONDS).not_done:  # a signal that another thread takes ends no wait
                pass
            return running.result()
        finally:
            while not running.done():  # again and again, since the query may not have begun
                with suppress(Exception):  # not every driver can
                    cursor.adbc_cancel()
                wait([running], _POLL_SECONDS)


@contextmanager
def translated_errors(action: str) -> Iterator[None]:
    """Raise a driver's errors as DHError."""
    try:
        yield
    except (DHError, MemoryError):
        raise
    except Exception as error:
        raise DHError(message=f"{action}: {error}") from error
