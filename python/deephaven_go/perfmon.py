"""The time, rows and memory of live tables, as live tables. A log records from its making until it is freed."""

import os
import sys

from deephaven_go import _absent, _time
from deephaven_go._base import apply
from deephaven_go.table import Table
from deephaven_go.table_factory import new_table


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


def process_info_log() -> Table:
    """Return facts about this process, a row each."""
    facts = {"python.version": sys.version, "platform": sys.platform, "processors": str(os.cpu_count())}
    return new_table({"Id": str(os.getpid()), "Type": "runtime", "Key": list(facts), "Value": list(facts.values())})


_absent.explain_in(__name__)
