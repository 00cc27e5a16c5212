"""The logs of operations and of the engine's state."""

import subprocess
import sys

from deephaven_go import memory_stats, perfmon

# The log of operations lasts as long as its process.
LOGGED = """
from deephaven_go import DHError, empty_table, perfmon, update_graph
log = perfmon.query_operation_performance_log()
try:
    empty_table(3).update("X = nothing")
except DHError:
    update_graph.get_update_graph().flush()
made, failed = log.iter_tuple()
assert made.Description.startswith("empty_table(") and made.Exception is None and made.UsageNanos > 0, made
assert (failed.CallerLine, failed.InputSizeLong) == ("<string>:5", 3) and "nothing" in failed.Exception, failed
for _ in range(10_500):
    empty_table(1)
update_graph.get_update_graph().flush()
assert [row.EvaluationNumber for row in log.iter_tuple("EvaluationNumber")] == list(range(502, 10_502))
"""


def test_operations_are_logged_with_their_line_and_failure_and_the_oldest_leave():
    subprocess.run([sys.executable, "-c", LOGGED], check=True)


def test_the_state_log_shows_the_memory_limit():
    log = perfmon.server_state_log("PT0.005s")
    while log.size < 2:
        log.await_update()
    row = list(log.iter_tuple())[1]
    assert row.FreeMemoryMiB <= row.TotalMemoryMiB == memory_stats().limit >> 20
    assert row.Cycles >= 1
