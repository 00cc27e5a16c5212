"""The time, rows and memory of tables and operations, as live tables. A log records from its making."""

import contextlib
import functools
import itertools
import os
import sys
import time
from typing import TYPE_CHECKING

from deephaven_go import _absent, _base, _core, _time, dtypes
from deephaven_go._base import TableBase, apply
from deephaven_go._definition import TableDefinition
from deephaven_go._scope import Scope
from deephaven_go.table import Table
from deephaven_go.table_factory import new_table

if TYPE_CHECKING:
    from deephaven_go.db import Database

_LONGEST_DESCRIPTION = 500
_MOST_OPERATIONS = 10_000
_operation_writers: "list[_core.Handle]" = []


def update_performance_log(interval: object = "PT1s") -> Table:
    """Return, for each interval, a row for each live table and listener that is new or that ran.

    >>> busiest = update_performance_log().sort_descending("UsageNanos").head(10)
    >>> busiest.has_columns(["EntryDescription", "RowsAdded", "Size", "StoredBytes"])
    True
    """
    return apply("update_performance_log", interval=_time.duration_nanos(interval))


def cycle_log(interval: object = "PT1s") -> Table:
    """Return a row for each cycle of the update graph. The rows arrive once in each interval."""
    return apply("cycle_log", interval=_time.duration_nanos(interval))


def server_state_log(interval: object = "PT1s") -> Table:
    """Return, for each interval, the memory limit, what is left of it, and the cycles' number and time."""
    return apply("server_state_log", interval=_time.duration_nanos(interval))


@functools.cache
def query_operation_performance_log() -> Table:
    """Return a row for each of the latest 10,000 table operations from now on, with the time of its first result."""
    columns = TableDefinition(
        {"EvaluationNumber": dtypes.long}
        | dict.fromkeys(["Description", "CallerLine", "Exception"], dtypes.string)
        | dict.fromkeys(["StartTime", "EndTime"], dtypes.Instant)
        | dict.fromkeys(["UsageNanos", "InputSizeLong"], dtypes.long)
    )
    log, writer = _core.new_writer(columns._empty_table(), _MOST_OPERATIONS)
    _operation_writers.append(writer)
    numbers = itertools.count()

    def timed(operation: str, fields: str, tables: tuple[TableBase, ...], scope: Scope) -> Table:
        number, start, began, failure, size = next(numbers), time.time_ns(), time.perf_counter_ns(), None, None
        try:
            result = _core.apply(operation, fields, tables, scope)
        except Exception as error:
            failure = str(error)
            raise
        finally:
            spent = time.perf_counter_ns() - began
            if tables and isinstance(tables[0], Table) and not tables[0].is_refreshing:
                size = tables[0].size
            description = f"{operation}({fields[1:-1]})"[:_LONGEST_DESCRIPTION]
            for each in tuple(_operation_writers):
                _core.write_row(each, (number, description, scope.caller, failure, start, start + spent, spent, size))
        return result

    _base.run = timed
    return log


def query_performance_log() -> Table:
    """Return the log of operations: there is no console, so each operation is a query of its own."""
    return query_operation_performance_log()


def process_info_log() -> Table:
    """Return facts about this process, a row each."""
    facts = {"python.version": sys.version, "platform": sys.platform, "processors": str(os.cpu_count())}
    return new_table({"Id": str(os.getpid()), "Type": "runtime", "Key": list(facts), "Value": list(facts.values())})


def log_to(db: "Database", worker: str | None = None, interval: object = "PT1s") -> contextlib.ExitStack:
    """Append this process's logs to today's partition of the namespace DbInternal, until the result or db is closed.

    ``worker`` fills the column Worker, and is by default the host's name and the process's number.
    """
    worker = worker or f"{os.uname().nodename}:{os.getpid()}"
    operations, writer = _core.new_writer(query_operation_performance_log().definition._empty_table(), 0)
    logs = {
        "UpdatePerformanceLog": update_performance_log(interval),
        "QueryOperationPerformanceLog": operations,
        "ServerStateLog": server_state_log(interval),
    }
    with contextlib.ExitStack() as stack:
        for name, log in logs.items():
            named = log._apply("update_view", formulas=["Worker = worker"], variables={"worker": worker})
            db.add_partitioned_table_schema("DbInternal", name, "Date", named)
            stack.enter_context(db.append_live_table_incremental("DbInternal", name, time.strftime("%F"), named))
        _operation_writers.append(writer)
        stack.callback(_operation_writers.remove, writer)
        return stack.pop_all()


_absent.explain_in(__name__)
