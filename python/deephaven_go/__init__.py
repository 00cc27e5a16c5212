"""A real-time table engine with Deephaven's Table API: the same query runs on static and on live data."""

import atexit
import os
import sys

from deephaven_go import _absent, _core
from deephaven_go._alias import as_deephaven
from deephaven_go._functions.vectorized import vectorized
from deephaven_go.csv import read as read_csv
from deephaven_go.csv import write as write_csv
from deephaven_go.dbc import read_sql
from deephaven_go.dherror import DHError
from deephaven_go.memory import garbage_collect, memory_stats, set_memory_limit
from deephaven_go.replay import TableReplayer
from deephaven_go.table import SortDirection
from deephaven_go.table_factory import (
    DynamicTableWriter,
    empty_table,
    function_generated_table,
    input_table,
    merge,
    merge_sorted,
    new_table,
    ring_table,
    time_table,
)

__all__ = [
    "DHError",
    "DynamicTableWriter",
    "SortDirection",
    "TableReplayer",
    "as_deephaven",
    "empty_table",
    "function_generated_table",
    "garbage_collect",
    "input_table",
    "memory_stats",
    "merge",
    "merge_sorted",
    "new_table",
    "read_csv",
    "read_sql",
    "ring_table",
    "set_memory_limit",
    "time_table",
    "vectorized",
    "write_csv",
]

_absent.install()
if "IPython" in sys.modules:
    from deephaven_go import _notebook

    _notebook.complete_columns()
atexit.register(_core.shut_down)
os.register_at_fork(after_in_child=lambda: atexit.unregister(_core.shut_down))
