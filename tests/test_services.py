"""The services' commands, on a folder. tests/interop/test_cluster.py has the failures."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.services import Process, Service
from benchmarks.waiting import until
from deephaven_go import DHError, _core, db, empty_table, perfmon
from deephaven_go.binary_log import BinaryLog


@pytest.fixture(autouse=True)
def _own_key(monkeypatch):
    monkeypatch.setenv("DH_ROUTING_KEY", "a key for tests")


def test_the_example_starts_a_cluster_that_takes_a_workers_own_logs(tmp_path):
    def all_logged(message):
        logs = [tmp_path / f"{name}.log" for name in ("dis1", "dis2", "tailer", "aggregator", "proxy")]
        return all(f'"msg":"{message}"' in log.read_text() for log in logs)

    example = Process(sys.executable, Path(__file__).parent.parent / "examples/cluster/start.py", tmp_path).start()
    try:
        example.printed("Market.Quotes has")
        until(lambda: all_logged("started"), "all services run")
        with db.open(tmp_path) as database, perfmon.log_to(database, "me", "PT0.05s"):
            quotes = database.live_table("Market", "Quotes")
            until(lambda: quotes.size >= 1000, "quotes arrive")
            quotes.where("Price > 100.25")
            for name, condition in (
                ("QueryOperationPerformanceLog", "Description.contains(`100.25`)"),
                ("UpdatePerformanceLog", "RowsAdded > 0"),
                ("ServerStateLog", "Cycles > 0"),
            ):
                found = database.live_table("DbInternal", name).where(["Worker = `me`", condition])
                until(lambda: found.size, f"{name} has rows")  # noqa: B023
    finally:
        example.child.terminate()
        assert example.wait() == 0
    assert all_logged("stopped")


def test_merge_takes_the_finished_partitions(tmp_path):
    rows = empty_table(3).update("N = 2 - ii")
    with db.open(tmp_path) as database:
        database.add_partitioned_table_schema("A", "B", "Day", rows)
        for day in "123":
            database.append_live_table("A", "B", day, rows)

    def merge(*arguments):
        command = [sys.executable, "-m", "deephaven_go", "merge", "--config", tmp_path, *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    refused = merge("A.B", "--sort-by", "M")
    assert refused.returncode == 1
    assert 'there is no column "M"' in refused.stderr
    for _ in range(2):
        assert merge("A.B", "--sort-by", "N").returncode == 0
    with db.open(tmp_path) as database:
        assert list(database.historical_table("A", "B").iter_tuple()) == [(day, n) for day in "12" for n in range(3)]
        assert [row.Day for row in database.live_table("A", "B").iter_tuple()] == ["3"] * 3


def test_a_binary_log_has_one_writer_and_stays_in_its_folder(tmp_path):
    with BinaryLog(tmp_path, "A", "B", "../..", writer="/w") as log:
        with pytest.raises(DHError, match=r"lock|another|in use"):
            BinaryLog(tmp_path, "A", "B", "../..", writer="/w")
        with pytest.raises(DHError, match="cannot be stored"):
            log.append(empty_table(1).update("X = ii").group_by().update("Y = X").group_by())
    assert [path.name for path in tmp_path.iterdir()] == ["A.B.%2Fw.%2E%2E%2F%2E%2E.bin"]
    with pytest.raises(DHError, match="closed"):
        log.append(empty_table(1).update("X = ii"))


def test_a_running_worker_follows_its_rows_from_server_to_server(tmp_path):
    def route(servers, **more):
        text = f"routing: {{storage: [{{name: s, dbRoot: .}}], dataImportServers: {{{servers}}}}}"
        request = {"config": str(tmp_path), "command": "routing import", "text": text, "force": True}
        return _core.routing_command(json.dumps(request | more))

    def append():
        start = live.size
        database.append_live_table("A", "B", "day", empty_table(5).update(f"N = ii + {start}"))
        until(lambda: live.size == start + 5, "the rows are seen")

    other = "other: {endpoint: {serviceRegistry: registry}}"
    with db.open(tmp_path) as database:
        database.add_partitioned_table_schema("A", "B", "Day", empty_table(0).update("N = ii"))
        live = database.live_table("A", "B")
        append()
        with pytest.raises(DHError, match="embedded has rows that no other import server has"):
            route(other)
        route(other + ', embedded: {endpoint: {serviceRegistry: registry}, filters: {whereTableKey: "false"}}')
        with Service("dis", tmp_path, "--name", "other") as new, Service("dis", tmp_path, "--name", "embedded") as old:
            old.ready()
            until(lambda: new.metric("rows_caught_up_total") == 5, "the new server has the earlier rows")
            append()
            route(other)
            old.kill()
            append()
            for table in (live, database.live_table("A", "B", is_refreshing=False)):
                assert [row.N for row in table.iter_tuple()] == list(range(15))
            with pytest.raises(DHError, match="other has rows"):
                route("third: {}")
            assert route("third: {}", abandon=True) == "Stored.\n"


def test_a_stopped_server_keeps_its_root_until_the_rows_have_moved(tmp_path):
    def route(storages):
        text = f"routing: {{storage: [{storages}], dataImportServers: {{embedded: {{}}}}}}"
        request = {"config": str(tmp_path), "command": "routing import", "text": text, "force": True}
        _core.routing_command(json.dumps(request))

    rows, new = empty_table(3).update("N = ii"), "{name: new, dbRoot: bigger}"
    with db.open(tmp_path) as database:
        database.add_partitioned_table_schema("A", "B", "Day", rows)
        database.append_live_table("A", "B", "day", rows)
    with pytest.raises(DHError, match="would not find its rows"):
        route(new)
    route(new + ", {name: old, dbRoot: .}")
    with db.open(tmp_path) as database:
        assert database.live_table("A", "B", is_refreshing=False).size == 3
