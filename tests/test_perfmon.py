"""The logs of operations and of the engine's state."""

import subprocess
import sys
from xml.etree import ElementTree

from deephaven_go import dtypes, input_table, memory_stats, perfmon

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


def test_the_server_state_gives_shares():
    state = perfmon.server_state("PT0.005s")
    while state.size < 1:
        state.await_update()
    row = next(state.iter_tuple())
    assert row.UsedMemMiB + row.AvailMemMiB == row.MaxMemMiB
    assert row.IntervalSecs > 0


VIEWED = """
from deephaven_go import dtypes, empty_table, input_table, perfmon, update_graph
flush, log = update_graph.get_update_graph().flush, perfmon.query_operation_performance_log()
def nested(x) -> int:
    return empty_table(7).size
source, rows = input_table({"X": dtypes.int32}), empty_table(3).update("X = i")
doubled, calling = source.update("Y = 2 * X"), empty_table(1).update("Z = nested(i)")
flush()
live, outer = (next(row.EvaluationNumber for row in log.iter_tuple() if x in row.Description) for x in ("Y =", "Z ="))
assert (perfmon.query_performance(outer).size, perfmon.query_operation_performance(outer).size) == (1, 2)
assert perfmon.query_performance_tree_table().id_col == "EvaluationNumber"
views = perfmon.query_update_performance_map(live, "PT0.005s")
source.add(rows)
busy = views["QueryUpdatePerformance"].where("NRows = 3")
while busy.size < 1:
    busy.await_update()
assert "2 * X" in next(busy.iter_tuple()).EntryDescription
assert next(views["UpdateSummaryStats"].iter_tuple()).Ratio_Max >= next(busy.iter_tuple()).Ratio
"""


def test_views_pick_one_operation_its_calls_and_its_updates():
    subprocess.run([sys.executable, "-c", VIEWED], check=True)


def test_ancestors_are_drawn(tmp_path):
    source = input_table({"X": dtypes.int32})
    kept = source.where('X < 5 && "a" != `<b>`')
    updates, ancestors = perfmon.update_performance_log(), perfmon.update_performance_ancestors_log("PT0.005s")
    while not (found := [row for row in ancestors.iter_tuple() if "<b>" in row.EntryDescription]):
        ancestors.await_update()
    entry, (parent,) = found[0].EntryId, found[0].Ancestors
    dot = perfmon.ancestor_dot(entry, updates, ancestors)
    assert f"{parent} -> {entry};" in dot
    assert '\\"a\\"' in dot
    picture = perfmon.ancestor_svg([entry], updates, ancestors, str(tmp_path / "graph.svg"))
    assert picture == (tmp_path / "graph.svg").read_text()
    assert "<b>" in "".join(ElementTree.fromstring(picture).itertext())
    assert kept.size == 0


def test_process_info_reads_its_log():
    row = next(perfmon.process_info_log().iter_tuple())
    assert perfmon.process_info(row.Id, row.Type, row.Key) == row.Value
    assert perfmon.process_info("another", row.Type, row.Key) is None
