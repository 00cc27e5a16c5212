"""The db API on a folder."""

import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import duckdb
import pytest

import deephaven_go as dh
from benchmarks.waiting import until
from deephaven_go import DHError, dtypes, empty_table, new_table
from deephaven_go.arrow import to_arrow
from deephaven_go.db import Database
from deephaven_go.stream.table_publisher import table_publisher
from deephaven_go.table import Table

FIXTURE = Path(__file__).parent / "data" / "db_v1"


def numbers(lo: int, hi: int) -> Table:
    return empty_table(hi - lo).update([f"N = ii + {lo}", "Sym = `s` + N % 3"])


def column(table: Table, name: str = "N") -> list[Any]:
    return list(to_arrow(table.view(name)).column(0).to_pylist())


def rows(table: Table) -> list[tuple[Any, ...]]:
    return [tuple(row.values()) for row in to_arrow(table).to_pylist()]


def every_type() -> Table:
    values = {
        "Bool": "true", "Byte": "(byte)1", "Char": "'é'", "Short": "(short)2", "Int": "3", "Long": "4L",
        "Float": "1.5f",
        "Double": "2.5", "Text": "i == 0 ? `` : `ü`", "At": "'2026-01-05T01:02:03.123456789Z'", "Day": "'2026-01-05'",
        "Time": "'01:02:03.123456789'", "Span": "'PT1.000000001S'", "Decimal": "new java.math.BigDecimal(`-1.25`)",
        "Big": "new java.math.BigDecimal(`123456789012345678901234567890`)", "Ints": "new int[]{1, NULL_INT}",
        "Bytes": "new byte[]{(byte)1, (byte)-2}", "Texts": "new String[]{`a`, null, ``}",
        "Doubles": "new double[]{0.5}",
    }  # fmt: skip
    return empty_table(3).update([f"{name} = i == 1 ? null : ({value})" for name, value in values.items()])


@pytest.fixture
def db(tmp_path: Path) -> Iterator[Database]:
    with dh.db.open(tmp_path) as opened:
        opened.add_partitioned_table_schema("M", "T", "Date", numbers(0, 0))
        yield opened


def test_rows_are_there_after_reopening(db: Database, tmp_path: Path) -> None:
    db.append_live_table("M", "T", "b", numbers(0, 200_000))
    db.append_live_table("M", "T", "a", numbers(-2, 0))
    before = db.live_table("M", "T")
    db.close()
    with pytest.raises(DHError, match="closed"):
        db.live_table("M", "T")
    assert before.size == 200_002
    assert column(before.tail(1)) == [199_999]
    with dh.db.open(tmp_path) as again:
        again.append_live_table("M", "T", "b", numbers(200_000, 200_005))
        stored = again.live_table("M", "T", is_refreshing=False)
        assert not stored.is_refreshing
        assert stored.column_names == ["Date", "N", "Sym"]
        assert to_arrow(stored.drop_columns("Date")) == to_arrow(numbers(-2, 200_005))


@pytest.mark.parametrize("is_refreshing", [False, True])
def test_the_columns_of_a_wide_table_load_together(db: Database, is_refreshing: bool) -> None:
    wide = numbers(0, 150_000).update([f"C{c} = (int)(N * {c} % 1001)" for c in range(32)])
    db.add_partitioned_table_schema("M", "Wide", "Date", wide)
    db.append_live_table("M", "Wide", "a", wide.head(140_000))
    db.append_live_table("M", "Wide", "b", wide.tail(10_000))
    queries: list[Callable[[Table], Table]] = [
        lambda t: t.tail(3),
        lambda t: t.where("C1 < 9"),
        lambda t: t.sort("C7").head(5000),
        lambda t: t.view(["Sym", "C3", "C9", "C30"]).sum_by("Sym"),
    ]
    for query in queries:
        stored = db.live_table("M", "Wide", is_refreshing).drop_columns("Date")
        assert to_arrow(query(stored)) == to_arrow(query(wide))


def test_acknowledged_rows_survive_a_kill(tmp_path: Path) -> None:
    script = """if True:
        import sys, deephaven_go as dh
        db = dh.db.open(sys.argv[1])
        db.add_partitioned_table_schema("M", "T", "Date", {"N": dh.dtypes.int64})
        for n in range(0, 10**9, 100):
            db.append_live_table("M", "T", "d", dh.empty_table(100).update("N = ii + n"))
            print(n + 100, flush=True)"""
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], stdout=subprocess.PIPE) as writer:
        try:
            assert writer.stdout
            acknowledged = [int(writer.stdout.readline()) for _ in range(30)][-1]
            with pytest.raises(DHError, match="already open"):
                dh.db.open(tmp_path)
        finally:
            writer.kill()
    with dh.db.open(tmp_path) as db:
        stored = column(db.live_table("M", "T"))
    assert len(stored) >= acknowledged
    assert stored == list(range(len(stored)))


def test_a_full_disk_fails_the_append_and_nothing_else(tmp_path: Path) -> None:
    script = """if True:
        import resource, sys, deephaven_go as dh
        db = dh.db.open(sys.argv[1])
        db.add_partitioned_table_schema("M", "T", "Date", {"N": dh.dtypes.int64})
        db.append_live_table("M", "T", "d", dh.empty_table(5).update("N = ii"))
        resource.setrlimit(resource.RLIMIT_FSIZE, (3_000_000, -1))  # room for a part of the next
        try:
            db.append_live_table("M", "T", "d", dh.empty_table(1_000_000).update("N = -1L"))
        except dh.DHError:
            db.append_live_table("M", "T", "d", dh.empty_table(5).update("N = ii + 5"))"""
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
    with dh.db.open(tmp_path) as db:
        assert column(db.live_table("M", "T")) == column(db.live_table("M", "T", False)) == list(range(10))
        assert db.merge_partition("M", "T", "d") == 10


def test_a_large_append_shows_in_one_cycle(db: Database) -> None:
    live, added = db.live_table("M", "T"), []
    listener = dh.table_listener.listen(live, lambda update, is_replay: added.append(len(update.added("N")["N"])))
    db.append_live_table("M", "T", "d", numbers(0, 1_500_000))
    until(lambda: sum(added) == 1_500_000)
    listener.stop()
    assert len(added) == 1


def test_a_partition_can_be_deleted_from_a_full_disk(db: Database, tmp_path: Path) -> None:
    db.append_live_table("M", "T", "d", numbers(0, 9))
    (location,) = tmp_path.glob("Intraday/*/M/T/d/*")
    (location / ".checkpoint.tmp").symlink_to("/dev/full")  # the write that fails removes it
    assert db.delete_live_table_partition("M", "T", "d")
    assert not list(tmp_path.glob("Intraday/*/reserve"))
    db.append_live_table("M", "T", "d", numbers(9, 10))
    assert column(db.live_table("M", "T")) == [9]
    assert list(tmp_path.glob("Intraday/*/reserve"))


def test_a_live_table_lets_go_of_idle_files_and_goes_on(db: Database, tmp_path: Path) -> None:
    def open_logs() -> int:
        targets = []
        for link in Path("/proc/self/fd").iterdir():
            with suppress(FileNotFoundError):
                targets.append(os.readlink(link))
        return sum(target.startswith(str(tmp_path)) and target.endswith(".log") for target in targets)

    live = db.live_table("M", "T")
    for lo in range(40):
        db.append_live_table("M", "T", str(lo % 20), numbers(lo, lo + 1))
        if lo == 19:
            until(lambda: live.size == 20 and open_logs() <= 20)  # the writers' own
    until(lambda: live.size == 40)
    assert sorted(column(live)) == list(range(40))


def test_a_live_table_follows_all_partitions_and_threads(db: Database) -> None:
    db.append_live_table("M", "T", "old", numbers(0, 5000))
    live = db.live_table("M", "T")
    latest, parts = live.sort_descending(["Sym", "N"]), db.live_partitioned_table("M", "T")

    def append(partition: str, first: int) -> None:
        for lo in range(first, first + 1000, 50):
            db.append_live_table("M", "T", partition, numbers(lo, lo + 50))

    threads = [threading.Thread(target=append, args=work) for work in [("old", 5000), ("new", 6000), ("new", 7000)]]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    until(lambda: latest.size == 8000 and parts.table.size == 2)
    assert column(live.where("Date = `old`")) == list(range(6000))
    assert column(live.where(["Date = `new`", "N >= 7000"])) == list(range(7000, 8000))
    assert rows(latest.drop_columns("Date")) == rows(numbers(0, 8000).sort_descending(["Sym", "N"]))


def test_incremental_appends(db: Database) -> None:
    blink, publisher = table_publisher("p", numbers(0, 0).definition)
    source = dh.input_table(init_table=numbers(0, 3), key_cols="N")
    live = db.live_table("M", "T")
    with db.append_live_table_incremental("M", "T", "blink", blink):
        for lo in (0, 2):
            publisher.add(numbers(lo, lo + 2))
            until(lambda: live.size == lo + 2)  # noqa: B023
    appender = db.append_live_table_incremental("M", "T", "keyed", source)
    source.add(numbers(3, 5))
    source.delete(numbers(0, 1))
    with pytest.raises(DHError, match="only added rows"):
        appender.close()
    assert column(db.live_table("M", "T")) == [*range(4), *range(5)]


@pytest.mark.parametrize("ending", ["appender.close()", "db.close()", "pass"])
def test_rows_that_wait_for_a_cycle_are_appended_at_the_end(tmp_path: Path, ending: str) -> None:
    script = f"""if True:
        import sys, time, deephaven_go as dh
        from deephaven_go.stream.table_publisher import table_publisher
        db, row = dh.db.open(sys.argv[1]), dh.empty_table(1).select("N = ii")
        db.add_partitioned_table_schema("M", "T", "Date", row)
        blink, publisher = table_publisher("p", row.definition)
        slow = dh.table_listener.listen(blink, lambda update, is_replay: time.sleep(0.03))
        appender = db.append_live_table_incremental("M", "T", "d", blink)
        for _ in range(100):
            publisher.add(row)
        {ending}"""
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
    with dh.db.open(tmp_path) as db:
        assert db.live_table("M", "T").size == 100


def test_every_type_comes_back_from_both_formats(db: Database) -> None:
    table = every_type()
    db.add_partitioned_table_schema("M", "Types", "P", table)
    live = db.live_table("M", "Types")
    db.append_live_table("M", "Types", "p", table)
    stored = db.live_table("M", "Types", is_refreshing=False)
    db.merge_partition("M", "Types", "p")
    until(lambda: live.size == 3)
    for back in (live, stored, db.historical_table("M", "Types")):
        assert back.drop_columns("P").definition == table.definition
        assert rows(back.drop_columns("P")) == rows(table)
    with pytest.raises(DHError, match="cannot be stored"):
        db.add_unpartitioned_table("M", "Grouped", numbers(0, 3).group_by("Sym"))


def test_merge_sorts_and_can_be_run_again(db: Database, tmp_path: Path) -> None:
    db.append_live_table("M", "T", "d", numbers(0, 9))
    db.append_live_table("M", "T", "e", numbers(50, 51))
    assert db.merge_partition("M", "T", "d", sort_by="Sym", keep_live=True) == 9
    assert db.live_table("M", "T").size == 10
    db.append_live_table("M", "T", "d", numbers(9, 11))
    assert [db.merge_partition("M", "T", "d", sort_by="Sym") for _ in range(2)] == [2, 0]
    assert column(db.historical_table("M", "T")) == [0, 3, 6, 1, 4, 7, 2, 5, 8, 9, 10]
    assert column(db.live_table("M", "T")) == [50]
    assert not list(tmp_path.glob("Intraday/*/M/T/d/*/log"))
    query = f"select Date, sum(N) from read_parquet('{tmp_path}/History/M/T/**/*.parquet') group by all"
    assert duckdb.sql(query).fetchall() == [("d", 55)]


def test_tables_that_are_made_during_merges_keep_their_rows(db: Database) -> None:
    def merge_often() -> None:
        for lo in range(0, 100, 10):
            db.append_live_table("M", "T", "d", numbers(lo, lo + 10))
            db.merge_partition("M", "T", "d")

    with ThreadPoolExecutor() as pool:
        merging = pool.submit(merge_often)
        while not merging.done():
            for is_refreshing in (False, True):
                seen = column(db.live_table("M", "T", is_refreshing))
                assert not seen or seen == list(range(seen[0], seen[0] + len(seen)))
        merging.result()
    assert column(db.historical_table("M", "T")) == list(range(100))


def test_a_merge_that_stopped_shows_nothing_and_doubles_nothing(db: Database, tmp_path: Path) -> None:
    db.append_live_table("M", "T", "d", numbers(0, 9))
    obstacle = tmp_path / "History/M/T/_index/.d.0.pending.tmp"
    obstacle.mkdir(parents=True)
    with pytest.raises(DHError):
        db.merge_partition("M", "T", "d")
    assert (db.historical_table("M", "T").size, db.live_table("M", "T").size) == (0, 9)
    obstacle.rmdir()
    db.append_live_table("M", "T", "d", numbers(9, 10))
    assert db.merge_partition("M", "T", "d") == 10
    assert column(db.historical_table("M", "T")) == list(range(10))
    assert len(list(tmp_path.rglob("*.parquet"))) == 1


def test_a_file_that_lost_its_entry_is_an_error_and_one_that_never_had_it_is_not(db: Database, tmp_path: Path) -> None:
    for partition in "ab":
        db.append_live_table("M", "T", partition, numbers(0, 9))
        db.merge_partition("M", "T", partition, keep_live=True)
    entry = tmp_path / "History/M/T/_index/a.0"
    entry.rename(f"{entry}.pending")  # as after a crash just before the merge's last step
    assert db.historical_table("M", "T").size == 9
    assert db.merge_partition("M", "T", "a") == 9
    entry.unlink()
    for call in (lambda: db.historical_table("M", "T"), lambda: db.merge_partition("M", "T", "a")):
        with pytest.raises(DHError, match=r"a\.0 is missing, so the rows of .*000000\.parquet"):
            call()
    assert db.delete_table_partition("M", "T", "a")
    assert column(db.historical_table("M", "T"), "Date") == ["b"] * 9

    db.add_unpartitioned_table("M", "Whole", numbers(0, 1))
    shutil.rmtree(tmp_path / "History/M/Whole/_index")
    with pytest.raises(DHError, match="is missing"):
        db.historical_table("M", "Whole")


def test_a_filter_on_partitions_opens_no_other(db: Database, tmp_path: Path) -> None:
    for partition in "abc":
        db.append_live_table("M", "T", partition, numbers(0, 20_000))
        db.add_table_partition("M", "T", partition, numbers(0, 20_000))
    db.close()
    for path in [*tmp_path.glob("Intraday/*/M/T/[ac]/*/log/*.log"), *tmp_path.glob("History/M/T/Date=[ac]/*")]:
        path.write_bytes(b"damaged" * 100)
    with dh.db.open(tmp_path) as again:
        for table in (again.live_table("M", "T"), again.historical_table("M", "T")):
            assert table.size == 60_000
            chosen = table.where(["N >= 0", "Date = `b`"]).sort(["Sym", "N"])
            assert column(chosen) == column(numbers(0, 20_000).sort(["Sym", "N"]))
            with pytest.raises(DHError, match=r"does not start as a log|no longer has"):
                column(table.where("Date = `a`"))


def test_a_flipped_bit_is_never_a_wrong_value(db: Database, tmp_path: Path) -> None:
    noise = empty_table(100_000).select(["X = sin(ii)", "Y = cos(ii)", "Z = new long[]{ii * 6364136223846793005L}"])
    db.add_partitioned_table_schema("M", "Noise", "Date", noise)
    db.append_live_table("M", "Noise", "d", noise)
    db.merge_partition("M", "Noise", "d", keep_live=True)
    db.close()
    (log,), (file,) = tmp_path.rglob("*.log"), tmp_path.rglob("*.parquet")
    for path, shares in ((log, [0.5]), (file, [0.1, 0.9])):
        data = bytearray(path.read_bytes())
        for share in shares:
            data[int(len(data) * share)] ^= 1
        path.write_bytes(data)
    with dh.db.open(tmp_path) as again:
        history = again.historical_table("M", "Noise")
        assert column(history, "Y") == column(noise, "Y")
        for table, name in ((again.live_table("M", "Noise"), "X"), (history, "X"), (history, "Z")):
            with pytest.raises(DHError, match="damaged"):
                column(table, name)


def test_an_added_column_is_null_in_earlier_rows(db: Database) -> None:
    db.append_live_table("M", "T", "a", numbers(0, 1))
    db.add_table_partition("M", "T", "old", numbers(5, 6))
    wider = numbers(1, 2).update("X = 1.5")
    with pytest.raises(DHError, match="no column X"):
        db.append_live_table("M", "T", "a", wider)
    with pytest.raises(DHError, match="update_partitioned_table_schema"):
        db.add_partitioned_table_schema("M", "T", "Date", wider)
    assert [db.update_partitioned_table_schema("M", "T", wider) for _ in range(2)] == [True, False]
    with pytest.raises(DHError, match="cannot be dropped or changed"):
        db.update_partitioned_table_schema("M", "T", wider.update("N = 1.0"))
    db.append_live_table("M", "T", "a", wider)
    assert column(db.live_table("M", "T"), "X") == [None, 1.5]
    db.merge_partition("M", "T", "a")
    assert column(db.historical_table("M", "T"), "X") == [None, 1.5, None]


@pytest.mark.parametrize("value", ["..", "../../../../x", "/", "a b+%2F=\0é", "NULL", "__HIVE_DEFAULT_PARTITION__"])
def test_a_partition_may_be_any_text(tmp_path: Path, value: str) -> None:
    root = tmp_path / "a/b/c/d/db"
    with dh.db.open(root) as db:
        db.add_partitioned_table_schema("M", "T", "Date", numbers(0, 0))
        db.append_live_table("M", "T", value, numbers(0, 1))
    with dh.db.open(root) as db:
        assert column(db.live_table("M", "T"), "Date") == [value]
        db.merge_partition("M", "T", value)
        assert column(db.historical_table("M", "T"), "Date") == [value]
    assert all(root in path.parents for path in tmp_path.rglob("*") if path.is_file())


def test_bad_arguments_are_refused(db: Database) -> None:
    one = numbers(0, 1)
    cases: list[tuple[Callable[[], object], str]] = [
        (lambda: db.add_unpartitioned_table("..", "T", one), "cannot name a namespace"),
        (lambda: db.add_partitioned_table_schema("M", "a/b", "Date", one), "cannot name a table"),
        (lambda: db.add_partitioned_table_schema("M", "U", "../D", one), "D"),
        (lambda: db.add_partitioned_table_schema("M", "U", "D" * 63, one), "at most 62 bytes"),
        (lambda: db.add_partitioned_table_schema("M" * 65, "U", "D", one), "up to 64 letters"),
        (lambda: db.append_live_table("M", "T", "", one), "1 to 64 bytes"),
        (lambda: db.append_live_table("M", "T", "x" * 65, one), "1 to 64 bytes"),
        (lambda: db.delete_table_partition("M", "T", ""), "1 to 64 bytes"),
        (lambda: db.merge_partition("M", "T", ""), "1 to 64 bytes"),
        (lambda: db.merge_partition("M", "T", "d", sort_by="Sim"), 'Did you mean "Sym"'),
        (lambda: db.append_live_table("M", "T", "d", one.update("N = 1")), "has the type int"),
        (lambda: db.append_live_table("M", "T", "d", one.update("Date = `d`")), "partition column"),
        (lambda: db.append_live_table("M", "T", "d", None), "expected a Table"),  # type: ignore[arg-type]
        (lambda: db.live_table("M", "t"), 'Did you mean "M.T"'),
        (lambda: db.input_table("M", "T"), "kind partitioned"),
        (lambda: db.input_table("M", "I", one, "Key"), "no key column"),
        (lambda: db.delete_unpartitioned_table("M", "T"), "kind partitioned"),
        (lambda: db.add_unpartitioned_table("M", "T", one), "already"),
    ]
    for call, message in cases:
        with pytest.raises(DHError, match=message):
            call()


def test_the_catalog_and_deletion(db: Database) -> None:
    db.add_unpartitioned_table("A", "Whole", numbers(0, 3))
    db.add_table_partition("M", "T", "d", numbers(0, 2))
    db.append_live_table("M", "T", "d", numbers(2, 4))
    assert rows(db.catalog_table()) == [("A", "Whole", "User", "unpartitioned"), ("M", "T", "User", "partitioned")]
    assert (db.namespaces(), db.table_names("M"), db.table_names("None")) == (["A", "M"], ["T"], [])
    roles = [(name, c.column_type.value) for name, c in db.table_definition("M", "T").items()]
    assert roles == [("Date", "Partitioning"), ("N", "Normal"), ("Sym", "Normal")]
    assert db.table_definition("A", "Whole") == numbers(0, 0).definition
    assert not db.add_partitioned_table_schema("M", "T", "Date", db.table_definition("M", "T"))
    assert rows(db.historical_table("A", "Whole")) == rows(numbers(0, 3))
    assert [part.size for part in db.historical_partitioned_table("M", "T").constituent_tables] == [2]
    with pytest.raises(DHError, match="delete it first"):
        db.add_table_partition("M", "T", "d", numbers(0, 2))

    assert [db.delete_table_partition("M", "T", "d") for _ in range(2)] == [True, False]
    assert [db.delete_live_table_partition("M", "T", "d") for _ in range(2)] == [True, False]
    db.append_live_table("M", "T", "d", numbers(4, 5))
    assert (column(db.live_table("M", "T")), db.historical_table("M", "T").size) == ([4], 0)
    assert [db.delete_unpartitioned_table("A", "Whole") for _ in range(2)] == [True, False]
    assert db.delete_partitioned_table("M", "T")
    assert db.namespaces() == []
    db.add_partitioned_table_schema("M", "T", "Day", {"N": dtypes.string})
    db.append_live_table("M", "T", "d", new_table({"N": ["again"]}))
    assert rows(db.live_table("M", "T")) == [("d", "again")]


def test_input_tables_are_durable(db: Database, tmp_path: Path) -> None:
    keyed, plain = db.input_table("M", "Keyed", numbers(0, 0), "Sym"), db.input_table("M", "Plain", numbers(0, 0))
    other = db.input_table("M", "Keyed")
    keyed.add(numbers(0, 4))
    keyed.delete(new_table({"Sym": ["s1", "unknown"]}))
    assert rows(keyed) == [(3, "s0"), (2, "s2")]
    assert keyed.key_names == ["Sym"]
    other.add(numbers(5, 6))
    until(lambda: rows(keyed) == [(3, "s0"), (5, "s2")])
    plain.add(numbers(0, 2))
    for call, message in [(plain.delete, "append-only"), (keyed.add, "no column"), (keyed.delete, "type")]:
        with pytest.raises(DHError, match=message):
            call(new_table({"Sym": [1]}) if call == keyed.delete else new_table({"Sym": ["s0"]}))
    db.close()
    with dh.db.open(tmp_path) as again:
        keyed = again.input_table("M", "Keyed", numbers(0, 0), "Sym")
        keyed.add(numbers(6, 7))
        assert rows(keyed) == rows(again.live_table("M", "Keyed", False)) == [(6, "s0"), (5, "s2")]
        assert column(again.input_table("M", "Plain")) == [0, 1]
        assert again.delete_input_table("M", "Keyed")
        with pytest.raises(DHError, match="no table"):
            keyed.add(numbers(0, 1))
        assert again.input_table("M", "Keyed", numbers(0, 0), "Sym").size == 0


def test_a_keyed_input_table_drops_the_edits_that_no_longer_count(db: Database, tmp_path: Path) -> None:
    def edits(turn: int) -> Table:
        return empty_table(20_000).update([f"N = ii + {turn}", "Sym = `k` + (ii * 7 + 3) % 10"])

    keyed, other = db.input_table("M", "Keyed", numbers(0, 0), "Sym"), db.input_table("M", "Keyed")
    keyed.add(numbers(0, 3))
    keyed.delete(new_table({"Sym": ["s1"]}))
    modified: list[int] = []
    untouched = other.where("Sym.startsWith(`s`)")
    until(lambda: untouched.size == 2)
    listener = dh.table_listener.listen(untouched, lambda update, is_replay: modified.append(1))
    for turn in range(30):
        keyed.add(edits(turn))
    wanted = [(0, "s0"), (2, "s2"), *rows(edits(29).last_by("Sym").view(["N", "Sym"]))]
    until(lambda: rows(keyed) == rows(other) == wanted)
    listener.stop()
    assert not modified
    db.close()
    assert sum(path.stat().st_size for path in tmp_path.rglob("*.log")) < 3_000_000  # of 13 MB
    with dh.db.open(tmp_path) as again:
        assert rows(again.live_table("M", "Keyed", False)) == wanted
        keyed = again.input_table("M", "Keyed")
        keyed.add(numbers(4, 5))
        assert rows(keyed) == [wanted[0], (4, "s1"), *wanted[1:]]


def test_handles_share_a_folder(db: Database, tmp_path: Path) -> None:
    with dh.db.open(f"{tmp_path}/.") as second:
        second.append_live_table("M", "T", "d", numbers(0, 1))
    db.append_live_table("M", "T", "d", numbers(1, 2))
    assert column(db.live_table("M", "T")) == [0, 1]


def test_editing_the_file_moves_the_rows_under_a_live_table(db: Database, tmp_path: Path) -> None:
    live, count = db.live_table("M", "T"), 0
    routing = tmp_path / "routing.yaml"

    def append_until(holds: Callable[[], bool]) -> None:
        def step() -> bool:
            nonlocal count
            db.append_live_table("M", "T", "d", numbers(count, count := count + 10))
            return holds()

        until(step)

    append_until(lambda: True)
    routing.write_text(routing.read_text().replace("dbRoot: .", "dbRoot: bigger"))
    append_until(lambda: not list((tmp_path / "Intraday/embedded/M/T/d").iterdir()))
    append_until(lambda: True)
    until(lambda: live.size == count)
    assert column(live) == column(db.live_table("M", "T")) == list(range(count))


def test_version_1_opens_and_a_later_one_is_refused(tmp_path: Path) -> None:
    shutil.copytree(FIXTURE, tmp_path, dirs_exist_ok=True)
    with dh.db.open(tmp_path) as db:
        for stored in (db.live_table("M", "Types"), db.historical_table("M", "Types")):
            assert rows(stored.drop_columns("P")) == rows(every_type())
        assert db.merge_partition("M", "Types", "merged") == 0
        assert rows(db.input_table("M", "Keyed")) == [(3, "s0"), (2, "s2")]
        assert column(db.historical_table("M", "Whole")) == [0, 1]
        schema = tmp_path / "schemas/M/Whole.json"
        schema.write_text(schema.read_text().replace('"version": 1', '"version": 2'))
        with pytest.raises(DHError, match="format version 2"):
            db.historical_table("M", "Whole")


def test_decimals_share_a_scale_in_history(db: Database) -> None:
    db.add_unpartitioned_table("M", "D", empty_table(2).update("X = new java.math.BigDecimal(i == 0 ? `1.0` : `1.25`)"))
    assert column(db.historical_table("M", "D").view("N = `` + X")) == ["1.00", "1.25"]
