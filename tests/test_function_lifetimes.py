"""Memory, threads and signals around Python functions."""

import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from benchmarks.waiting import until
from deephaven_go import (
    dtypes,
    empty_table,
    function_generated_table,
    garbage_collect,
    input_table,
    memory_stats,
    merge,
    new_table,
    set_memory_limit,
    vectorized,
)
from deephaven_go.column import long_col
from deephaven_go.server import serve
from deephaven_go.stream.table_publisher import table_publisher
from deephaven_go.table_listener import listen
from tests.generated_functions import values
from tests.test_embedding import run


class Thing:
    pass


@pytest.fixture
def alive():
    return weakref.WeakSet()


@pytest.fixture
def make(alive):
    def make(_) -> Thing:
        alive.add(thing := Thing())
        return thing

    return make


def test_objects_go_with_their_table(alive, make):
    table = empty_table(1000).update("O = make(i)")
    garbage_collect()
    assert len(alive) == 1000 <= memory_stats().python_objects
    del table
    until(lambda: not alive)


def test_objects_go_with_their_rows(alive, make):
    source = input_table({"K": dtypes.long}, key_cols="K")
    table = source.update("O = make(K)")
    source.add(new_table([long_col("K", range(100))]))
    garbage_collect()
    source.delete(new_table([long_col("K", range(90))]))
    until(lambda: len(alive) == table.size == 10)


def test_a_function_goes_with_the_last_table_that_calls_it():
    def function(x):
        return x

    reference = weakref.ref(function)
    table = input_table({"X": dtypes.long}).update("Y = function(X)")
    del function
    garbage_collect()
    assert reference() is not None
    del table
    until(lambda: garbage_collect() or reference() is None)


def test_repeated_updates_leave_nothing_behind(make):
    source = empty_table(2000).select("X = `s` + i")

    def after(rounds, make=make):
        for _ in range(rounds):
            source.update(["O = make(X)", "Y = np.sin(ii)"])
        garbage_collect()
        return memory_stats()

    before, later = after(2), after(20)
    assert later.python_objects <= before.python_objects
    assert later.engine <= before.engine


def test_the_limit_stops_one_operation():
    def large(_):
        return np.ones(100_000)

    kept = empty_table(1000).select("X = ii")
    garbage_collect()
    set_memory_limit(memory_stats().engine + 20 * 2**20)
    try:
        with pytest.raises(MemoryError):
            empty_table(10**7).select("X = ii")
        with pytest.raises(MemoryError):
            empty_table(100).select("O = large(i)")
        assert kept.head(5).update("O = large(0)").size == 5
    finally:
        set_memory_limit(None)


def test_an_object_counts_with_what_only_it_holds():
    shared = bytes(10**7)

    def make(_) -> Thing:
        thing = Thing()
        vars(thing).update(own=[bytes(10**5)], shared=shared, kind=int)
        return thing

    garbage_collect()
    before = memory_stats().python_bytes
    table = empty_table(10).update("O = make(i)")
    assert 10**6 < memory_stats().python_bytes - before < 2 * 10**6
    assert table.size == 10


def test_eight_threads_build_read_and_drop_live_tables(make):
    shared = input_table({"X": dtypes.long})
    start = threading.Barrier(8)

    def work(number, make=make):
        def compiled(x):
            return x * number

        def plain(x) -> int:
            return shared.size * 0 + x

        start.wait()
        for round_ in range(10):
            heard = threading.Event()
            table = shared.update(["A = compiled(X)", "B = plain(X)", "C = np.negative(X)", "O = make(X)"])
            handle = listen(table, lambda update, is_replay, heard=heard: heard.set())
            shared.add(new_table([long_col("X", [round_] * 5)]))
            assert heard.wait(30)
            assert all(values(table.snapshot(), "A == X * number && B == X && C == -X && O != null"))
            handle.stop()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))
    assert shared.size == 400


@pytest.mark.parametrize("call", ["slow(i)", "sum_of(many)", "special.hyp2f1(i / 7, 900.5, 3.5, 0.7)"])
def test_ctrl_c_stops_a_function(call):
    script = f"""
        if "special" in "{call}":
            from scipy import special
        sum_of, many = sum, range(100_000)
        def slow(x):
            time.sleep(0.01)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            empty_table(2 * 10**9).where("{call} == -1")
        except KeyboardInterrupt:
            print("stopped")
    """
    assert run(script) == "stopped"


def test_variables_and_plain_functions_import_no_numpy():
    script = """
        import datetime
        names, when = ["a"], datetime.datetime.now()
        def f(x: int, extra) -> str:
            return extra[0] * x
        print(empty_table(3).update(["S = f(i, names)", "T = when"]).where("S in names").size, "numpy" in sys.modules)
    """
    assert run(script) == "1 False"


def test_exit_and_fork_with_objects_held():
    script = """
        def slow(x):
            time.sleep(0.001)
            return object()
        ticks = time_table("PT0.001s").update("O = slow(ii)")
        ticks.await_update()
        if os.fork() == 0:
            del ticks
            sys.exit()
        print(os.wait()[1])
    """
    assert run(script) == "0"


def test_garbage_collect_returns_the_memory_of_objects():
    script = """
        from deephaven_go import garbage_collect, memory_stats
        kept = []
        def large(x) -> object:
            kept.append(b"x" * (1000 + x))
            return b"x" * (100_000 + x)
        table = empty_table(1000).update("O = large(i)")
        full = memory_stats().resident
        del table
        garbage_collect()
        print(memory_stats().resident < full - 60e6)
    """
    assert run(script) == "True"


class Owner:
    """Holds a table that calls the owner."""

    def __init__(self, build):
        self.source = input_table({"X": dtypes.long})
        self.source.add(new_table({"X": [1, 2]}))
        self.step, self.seen = 1, []
        self.table = build(self)

    def plain(self, x) -> int:
        self.seen.append(x)
        return x + 1

    def compiled(self, x):
        return x + self.step

    @vectorized
    def arrays(self, x) -> int:
        return x + 1

    def derive(self, table=None):
        return (table or self.source.snapshot()).update("Y = self.plain(X)")


def call_plain(owner, x) -> int:
    return owner.plain(x)


def static():
    return new_table({"X": [1, 2]})


CYCLES = {
    "method": lambda self: self.source.update("Y = self.plain(X)"),
    "compiled": lambda self: self.source.view("Y = self.compiled(X)"),
    "vectorized": lambda self: self.source.update("Y = self.arrays(X)"),
    "argument": lambda self: self.source.update("Y = call_plain(self, X)"),
    "ancestor": lambda self: self.derive(self.source).sort("X").natural_join(self.source, "X").last_by("X"),
    "merge": lambda self: merge([self.derive(self.source), self.derive(self.source).where("X < 0")]),
    "partitions": lambda self: self.source.partition_by("X").transform(self.derive).merge(),
    "generated": lambda self: function_generated_table(self.derive, self.source),
    "static views": lambda self: static().update_view("A = self.plain(X)").update_view("Y = self.plain(A - 1)"),
    "lazy": lambda self: static().lazy_update("Y = self.plain(X)"),
}


@pytest.mark.parametrize("cycle", CYCLES)
def test_an_object_that_its_table_calls_lives_as_long_as_the_table_is_used(cycle, caplog):
    garbage_collect()
    handles, owner = memory_stats().handles, Owner(CYCLES[cycle])
    reference, source, derived = weakref.ref(owner), owner.source, owner.table.view("Y")
    del owner
    garbage_collect()
    source.add(new_table({"X": [3]}))
    assert reference() is not None
    assert [y for (y,) in derived.iter_tuple()] == ([2, 3, 4] if derived.is_refreshing else [2, 3])
    del derived
    garbage_collect()
    assert reference() is None
    source.add(new_table({"X": [4]}))
    del source
    assert (memory_stats().handles, caplog.text) == (handles, "")


def test_a_listener_keeps_the_object_that_it_calls_until_it_is_stopped():
    owner = Owner(CYCLES["method"])
    owner.handle = listen(owner.table, lambda update, _, owner=owner: owner.seen.append("heard"))
    reference, source, seen = weakref.ref(owner), owner.source, owner.seen
    del owner
    garbage_collect()
    source.add(new_table({"X": [3]}))
    assert seen == [1, 2, 3, "heard"]
    reference().handle.stop()
    until(lambda: garbage_collect() or reference() is None)


def test_a_served_table_keeps_the_object_that_it_calls():
    owner = Owner(CYCLES["method"])
    reference, source, seen = weakref.ref(owner), owner.source, owner.seen
    with serve({"t": owner.table.view("Y")}, port=0):
        del owner
        garbage_collect()
        source.add(new_table({"X": [3]}))
        assert seen == [1, 2, 3]
    until(lambda: garbage_collect() or reference() is None)


def test_an_object_in_a_column_outlives_the_formula_that_named_it():
    owner = Owner(lambda self: self.source.update(["O = self", "Y = call_plain(O, X) + call_plain(self, X)"]))
    reference, copy = weakref.ref(owner), owner.table.snapshot()
    del owner
    garbage_collect()
    assert values(copy, "O") == [reference()] * 2 != [None] * 2


def test_a_publisher_that_is_collected_with_its_owner_shuts_down_once():
    class Feed:
        def __init__(self):
            self.table, self.publisher = table_publisher("feed", {"X": dtypes.long}, self.flush, self.close)

        def flush(self, publisher):
            pass

        def close(self):
            closed.append(self.table.size)

    closed = []
    reference = weakref.ref(Feed())
    until(lambda: garbage_collect() or reference() is None)
    assert closed == [0]


def test_the_collector_frees_ticking_cycles_while_other_threads_run():
    script = """
        import gc, weakref
        from deephaven_go import garbage_collect
        clock, alive = time_table("PT0.0002s").tail(3), weakref.WeakSet()
        class Owner:
            def __init__(self):
                alive.add(self)
                self.table = clock.update("Y = self.size(Timestamp)")
            def size(self, _) -> int:
                return len(vars(self))
            def __del__(self):
                time.sleep(0.001)  # cycles run meanwhile
        kept = Owner().table.view("Y")
        for _ in range(10):
            for _ in range(5):
                Owner()
            gc.collect()
        while len(alive) > 1:
            garbage_collect()
        print(len(alive), kept.await_update(), kept.is_failed)
    """
    assert run(script) == "1 True False"
