"""A table that a Python function refills."""

import functools
from collections.abc import Callable, Mapping, Sequence

from deephaven_go import _core
from deephaven_go.dherror import DHError
from deephaven_go.table import Table


def function_generated_table(
    table_generator: Callable[..., Table],
    source_tables: Table | Sequence[Table] | None = None,
    refresh_interval_ms: float | None = None,
    exec_ctx: object = None,
    args: Sequence[object] = (),
    kwargs: Mapping[str, object] | None = None,
) -> Table:
    """Return a table that holds the function's latest result, which has the same columns each time.

    The function runs now, and again after each interval or whenever a source table changes. It needs no `exec_ctx`.
    """
    if (source_tables is None) == (refresh_interval_ms is None):
        raise DHError(message="give either source_tables or refresh_interval_ms")
    sources = (source_tables,) if isinstance(source_tables, Table) else tuple(source_tables or ())
    function = functools.partial(table_generator, *args, **(kwargs or {}))
    return _core.generated_table(function, round((refresh_interval_ms or 0) * 1e6), sources)
