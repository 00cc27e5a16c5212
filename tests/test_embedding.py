"""The hazards of a Go runtime inside CPython, each in a process of its own."""

import os
import subprocess
import sys
import textwrap

import pytest

IMPORTS = """
import os, signal, sys, threading, time
from deephaven_go import DHError, dtypes, empty_table, input_table, new_table, time_table
from deephaven_go.table_listener import listen
"""


def run(script, before=""):
    done = subprocess.run(
        [sys.executable, "-W", "ignore", "-c", before + IMPORTS + textwrap.dedent(script)],
        text=True,
        capture_output=True,
        timeout=60,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def test_first_tables_import_no_large_library():
    script = """
        new_table({"X": [1, 2], "S": ["a", "b"]}).update("Y = X * 2").where("Y > 2").to_string()
        print(sorted({"numpy", "pyarrow", "pandas"} & set(sys.modules)))
    """
    assert run(script) == "[]"


def test_a_forked_child_gets_an_error_and_exits():
    script = """
        ticks, rows = time_table("PT0.001s"), empty_table(5).update("X = i")
        if os.fork() == 0:
            try:
                rows.size
            except DHError as error:
                print("spawn" in str(error))
            del ticks, rows
            sys.exit(0)
        print(os.wait()[1], rows.size, ticks.await_update())
    """
    assert run(script) == "True\n0 5 True"


@pytest.mark.parametrize(
    "work",
    [
        'empty_table(4 * 10**9).where("sin(ii) > 2")',
        'empty_table(4 * 10**9).where("(boolean)never(ii)")',
        'input_table({"X": dtypes.long}).await_update()',
    ],
)
def test_ctrl_c_stops_the_work_and_nothing_else(work):
    script = f"""
        def never(x):
            return False
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            {work}
        except KeyboardInterrupt:
            print(empty_table(3).update("X = i").size)
    """
    assert run(script) == "3"


def test_a_signal_handlers_exception_arrives_unwrapped():
    script = """
        def ring(*_):
            raise TimeoutError("rang")
        signal.signal(signal.SIGALRM, ring)
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        try:
            input_table({"X": dtypes.long}).await_update()
        except TimeoutError as error:
            print(error)
    """
    assert run(script) == "rang"


def test_exit_is_clean_while_listeners_formulas_and_threads_run():
    script = """
        def twice(x) -> int:
            return 2 * x
        ticks = time_table("PT0.001s").update("X = twice(ii)")
        listen(ticks, lambda update, is_replay: time.sleep(0.002))
        def forever(work):
            while True:
                work()
        idle = input_table({"X": dtypes.long})
        for work in [ticks.snapshot, idle.await_update, lambda: empty_table(4 * 10**9).where("sin(ii) > 2")]:
            threading.Thread(target=forever, args=[work], daemon=True).start()
        threading.Thread(target=forever, args=[lambda: empty_table(9999).update("Y = twice(ii)")], daemon=True).start()
        time.sleep(0.1)
        print(ticks.await_update())
    """
    assert run(script) == "True"


def test_exit_does_not_wait_for_a_listener_that_never_returns():
    script = """
        entered = threading.Event()
        def stuck(update, is_replay):
            entered.set()
            while True:
                time.sleep(0.0001)
        listen(time_table("PT0.001s"), stuck)
        print(entered.wait())
    """
    assert run(script) == "True"


@pytest.mark.parametrize("first", [True, False])
def test_faulthandler_may_be_enabled_before_or_after_the_import(first):
    enable = "import faulthandler; faulthandler.enable()"
    script = f"""
        {"" if first else enable}
        print(empty_table(3_000_000).update("X = sin(ii)").sort("X").head(2).size)
        try:
            empty_table(1).update("X = Y")
        except DHError:
            print("refused")
    """
    assert run(script, before=enable if first else "") == "2\nrefused"


OTHER_LIBRARY = """
package main

import "C"
import "runtime"

//export Collect
func Collect() C.int {
    done := make(chan C.int)
    go func() { runtime.GC(); done <- 7 }()
    return <-done
}

func main() {}
"""


@pytest.fixture(scope="module")
def other_library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("other")
    (folder / "other.go").write_text(OTHER_LIBRARY)
    # From the checkout, so that it gets the extension's toolchain and its cached runtime.
    build = ["go", "build", "-trimpath", "-buildmode=c-shared", "-o", folder / "other.so", folder / "other.go"]
    subprocess.run(build, cwd=os.path.dirname(__file__), check=True)
    return str(folder / "other.so")


@pytest.mark.parametrize("first", [True, False])
def test_another_go_library_can_share_the_process(first, other_library):
    load = f"import ctypes; other = ctypes.CDLL({other_library!r})"
    script = f"""
        {"" if first else load}
        ticks, results = time_table("PT0.001s"), set()
        listen(ticks, lambda update, is_replay: results.add(other.Collect()))
        for _ in range(5):
            empty_table(200_000).update("X = `s` + ii % 1000").sort("X")
            results.add(other.Collect())
        print(results, ticks.await_update())
    """
    assert run(script, before=load if first else "") == "{7} True"


def test_deleting_a_table_lowers_resident_memory():
    script = """
        def resident():
            return int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        def use(factor):
            table = empty_table(10_000_000).update("X = ii * factor")
            table.where("X < factor")
            full = resident()
            del table
            deadline = time.monotonic() + 20
            while resident() > full - 60e6 and time.monotonic() < deadline:
                time.sleep(0.02)
            print(resident() <= full - 60e6)
        use(2)
    """
    assert run(script) == "True"


def test_a_table_that_cannot_fit_raises():
    script = """
        try:
            empty_table(10**13).update("X = ii")
        except MemoryError:
            print(empty_table(2).update("X = ii").size)
    """
    assert run(script) == "2"


@pytest.mark.parametrize(
    "work",
    [
        'empty_table(10**6).update("X = new long[1000 + i % 2]")',
        'input_table(init_table=empty_table(10**6).update("N = i % 2")).update("X = new long[1000 + N]")',
        'empty_table(1).update_view(["X = `ab` + i"] + ["X = X + X"] * 40).select()',
    ],
)
def test_arrays_and_long_strings_count_against_the_limit(work):
    script = f"""
        from deephaven_go.memory import set_memory_limit
        set_memory_limit(50 * 2**20)
        try:
            {work}
        except MemoryError:
            print(empty_table(2).update("X = new long[i]").size)
    """
    assert run(script) == "2"


def test_exit_runs_due_callbacks_and_does_not_wait_for_a_step_that_never_comes():
    script = """
        source, row = input_table({"X": dtypes.long}), new_table({"X": [1]})
        source.add(row)
        source.add_async(row, lambda: (time.sleep(0.05), print("confirmed")))
        source.update_graph.flush()
        stepping = source.update_graph.manual()
        stepping.__enter__()
        source.add_async(row, lambda: print("too early"), lambda error: None)
    """
    assert run(script) == "confirmed"


@pytest.mark.parametrize("method", ["update_view", "lazy_update"])
@pytest.mark.parametrize(("rows", "read"), [(3, "t.to_string()"), (200_000, "t.sum_by()")])
def test_a_function_that_reads_its_own_column_raises(method, rows, read):
    script = f"""
        def peek(x) -> int:
            return len(t.tail(1).to_string()) if x % 50_000 == 2 else 0
        t = empty_table({rows}).{method}("X = peek(i)")
        try:
            {read}
        except DHError as error:
            print("the table that it is computing" in str(error))
    """
    assert run(script) == "True"


def test_gos_signals_interrupt_no_call_of_the_c_library():
    script = """
        import ctypes
        def work():
            while True:
                empty_table(200_000).update("X = `s` + ii").sort("X")
        threading.Thread(target=work, daemon=True).start()
        print({ctypes.CDLL(None).usleep(2000) for _ in range(100)})
    """
    assert run(script) == "{0}"


def test_threads_of_the_engine_keep_their_python_state():
    script = """
        local, calls, done = threading.local(), [], threading.Event()
        def hear(update, is_replay):
            local.count = getattr(local, "count", 0) + 1
            calls.append((threading.get_native_id(), local.count))
            if len(calls) == 40:
                done.set()
        ticks = input_table({"X": dtypes.long})
        listen(ticks, hear)
        while not done.is_set():
            ticks.add(empty_table(1).update("X = ii"))
        threads = [thread for thread, _ in calls]
        print(all(count == threads[: at + 1].count(thread) for at, (thread, count) in enumerate(calls)))
    """
    assert run(script) == "True"


def test_functions_and_listeners_use_tables_beside_a_busy_main_thread():
    script = """
        other, heard = input_table({"X": dtypes.long}), []
        def size(x) -> int:
            return other.size
        ticks = time_table("PT0.001s").update("N = size(ii)")
        listen(ticks, lambda update, is_replay: heard.append(ticks.snapshot().size))
        while len(heard) < 3:
            pass
        while len(heard) < 6:
            ticks.snapshot()
        print(heard == sorted(heard))
    """
    assert run(script) == "True"


def test_an_imported_array_is_released_with_its_table():
    script = """
        import weakref, numpy, pyarrow
        from deephaven_go import arrow
        numbers = numpy.arange(100_000)
        reference, table = weakref.ref(numbers), arrow.to_table(pyarrow.table({"X": numbers}))
        live = time_table("PT0.001s").update("X = ii").natural_join(table, "X")
        del numbers, table
        live.await_update()
        del live
        deadline = time.monotonic() + 20
        while reference() is not None and time.monotonic() < deadline:
            time.sleep(0.01)
        print(reference())
    """
    assert run(script) == "None"


def test_objects_are_released_though_neither_collector_has_a_reason_to_run():
    script = """
        import gc, weakref
        gc.disable()
        alive = weakref.WeakSet()
        class Thing:
            def __init__(self, _):
                alive.add(self)
        table = empty_table(10).update("O = Thing(i)")
        print(len(alive))
        del table
        deadline = time.monotonic() + 20
        while alive and time.monotonic() < deadline:
            time.sleep(0.01)
        print(len(alive))
    """
    assert run(script) == "10\n0"
