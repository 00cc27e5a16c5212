"""The time, rows and memory of tables and operations, as live tables. A log records from its making."""

import contextlib
import functools
import itertools
import os
import sys
import threading
import time
from typing import TYPE_CHECKING

from deephaven_go import _absent, _base, _core, _time, agg, dtypes, filters, update_graph
from deephaven_go._ancestors import ancestor_dot as ancestor_dot
from deephaven_go._ancestors import ancestor_svg as ancestor_svg
from deephaven_go._base import TableBase, apply
from deephaven_go._definition import TableDefinition
from deephaven_go._scope import Scope
from deephaven_go.table import Table, TreeTable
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


def update_performance_ancestors_log(interval: object = "PT1s") -> Table:
    """Return a row for each live table and listener, with the entries that it reads."""
    return apply("ancestors_log", interval=_time.duration_nanos(interval))


def cycle_log(interval: object = "PT1s") -> Table:
    """Return a row for each cycle of the update graph. The rows arrive once in each interval."""
    return apply("cycle_log", interval=_time.duration_nanos(interval))


def server_state_log(interval: object = "PT1s") -> Table:
    """Return, for each interval, the memory limit, what is left of it, and the cycles' number and time."""
    return apply("server_state_log", interval=_time.duration_nanos(interval))


def server_state(interval: object = "PT1s") -> Table:
    """Return the state log as amounts and shares: the memory in use, and the part of the time that cycles took."""
    return server_state_log(interval).view(
        [
            "IntervalStart = IntervalStartTime",
            "IntervalSecs = IntervalDurationMicros / 1e6",
            "IntervalEnd = IntervalStart + IntervalDurationMicros * 1000",
            "UsedMemMiB = TotalMemoryMiB - FreeMemoryMiB",
            "AvailMemMiB = FreeMemoryMiB",
            "MaxMemMiB = TotalMemoryMiB",
            "AvailMemRatio = AvailMemMiB / MaxMemMiB",
            "UsedMemRatio = UsedMemMiB / MaxMemMiB",
            "UGPCycles = Cycles",
            "UGPCycleMeanSecs = UsageNanos / 1e9 / Cycles",
            "UGPTimeRatio = UsageNanos / 1e9 / IntervalSecs",
        ]
    )


class _Running(threading.local):
    """The number of the operation that this thread is in."""

    number: int | None = None


@functools.cache
def query_operation_performance_log() -> Table:
    """Return a row for each of the latest 10,000 table operations from now on, with the time of its first result."""
    columns = TableDefinition(
        dict.fromkeys(["EvaluationNumber", "ParentEvaluationNumber", "EntryId"], dtypes.long)
        | dict.fromkeys(["Description", "CallerLine", "Exception"], dtypes.string)
        | dict.fromkeys(["StartTime", "EndTime"], dtypes.Instant)
        | dict.fromkeys(["UsageNanos", "InputSizeLong"], dtypes.long)
    )
    log, writer = _core.new_writer(columns._empty_table(), _MOST_OPERATIONS)
    _operation_writers.append(writer)
    numbers, running = itertools.count(), _Running()

    def timed(operation: str, fields: str, tables: tuple[TableBase, ...], scope: Scope) -> Table:
        number, start, began, failure, size = next(numbers), time.time_ns(), time.perf_counter_ns(), None, None
        parent, running.number, entry = running.number, number, None
        try:
            result = _core.apply(operation, fields, tables, scope)
            entry = _core.entry_id(result)
        except Exception as error:
            failure = str(error)
            raise
        finally:
            spent, running.number = time.perf_counter_ns() - began, parent
            if tables and isinstance(tables[0], Table) and not tables[0].is_refreshing:
                size = tables[0].size
            description = f"{operation}({fields[1:-1]})"[:_LONGEST_DESCRIPTION]
            row = (number, parent, entry, description, scope.caller, failure, start, start + spent, spent, size)
            for each in tuple(_operation_writers):
                _core.write_row(each, row)
        return result

    _base.run = timed
    return log


def query_performance_log() -> Table:
    """Return the log of operations: there is no console, so each operation is a query of its own."""
    return query_operation_performance_log()


def query_operation_performance_tree_table() -> TreeTable:
    """Return the log of operations, each under the one whose Python function called it."""
    return query_operation_performance_log().tree("EvaluationNumber", "ParentEvaluationNumber", promote_orphans=True)


def query_performance_tree_table() -> TreeTable:
    """Return the same tree: each operation is a query of its own."""
    return query_operation_performance_tree_table()


def _operations(eval_number: int, *columns: str) -> Table:
    wanted = filters.or_([filters.in_(column, [eval_number]) for column in columns])
    durations = ["DurationNanos = EndTime - StartTime", "TimeSecs = DurationNanos / 1e9"]
    return query_operation_performance_log().where(wanted).update_view(durations)


def query_performance(eval_number: int) -> Table:
    """Return the row of one operation in the log of operations, with its duration."""
    return _operations(eval_number, "EvaluationNumber")


def query_operation_performance(eval_number: int) -> Table:
    """Return the rows of one operation and of those that it called, with their durations."""
    return _operations(eval_number, "EvaluationNumber", "ParentEvaluationNumber")


def query_update_performance(eval_number: int, interval: object = "PT1s") -> Table:
    """Return the updates of the live table that an operation made. Ratio is the share of the interval they took."""
    # A copy, because the operation's row will leave its log.
    update_graph.get_update_graph().flush()
    entry = query_performance(eval_number).snapshot()
    return (
        update_performance_log(interval)
        .where_in(entry, "EntryId")
        .update_view(
            [
                "IntervalDurationNanos = IntervalEndTime - IntervalStartTime",
                "Ratio = UsageNanos / IntervalDurationNanos",
                "NRows = RowsAdded + RowsRemoved + RowsModified",
                "RowsPerSec = NRows * 1e9 / IntervalDurationNanos",
            ]
        )
    )


def query_update_performance_map(eval_number: int, interval: object = "PT1s") -> dict[str, Table]:
    """Return `query_update_performance` and summaries of it, by name."""
    updates, span = query_update_performance(eval_number, interval), ["IntervalStartTime", "IntervalEndTime"]
    worst = updates.sort_descending("Ratio")
    percentiles = [agg.pct(rank / 100, f"Ratio_{rank}_Percentile = Ratio") for rank in (99, 90, 75, 50)]
    return {
        "QueryUpdatePerformance": updates,
        "UpdateWorst": worst,
        "WorstInterval": worst.head(1),
        "UpdateMostRecent": updates.tail(1),
        "UpdateAggregate": updates.agg_by(agg.sum_(["Ratio", "NRows", "UsageNanos"]), span),
        "UpdateSummaryStats": updates.agg_by([*percentiles, agg.max_("Ratio_Max = Ratio")]),
    }


def _process_facts() -> dict[str, str]:
    return {"python.version": sys.version, "platform": sys.platform, "processors": str(os.cpu_count())}


def process_info(proc_id: str, proc_type: str, key: str) -> str | None:
    """Return the value in `process_info_log` with that Id, Type and Key, or None."""
    return _process_facts().get(key) if (proc_id, proc_type) == (str(os.getpid()), "runtime") else None


def process_info_log() -> Table:
    """Return facts about this process, a row each."""
    facts = _process_facts()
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
