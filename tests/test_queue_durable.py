"""Virtual queues on disk, and the ends of their processes."""

import collections
import datetime
import decimal
import fractions
import shutil
import signal
import subprocess
import sys
import textwrap
import uuid
import zoneinfo
from collections import Counter, OrderedDict, defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from deephaven_go import DHError, empty_table, new_table
from deephaven_go.queue import Retry, VirtualQueue
from deephaven_go.time import to_j_period, to_j_zdt

FIXTURE = Path(__file__).parent / "data" / "queue_v1"

VALUES = [
    *(None, True, 2**80, float("inf"), "\ud800", b"\xff", bytearray(b"a"), 1j, decimal.Decimal("1.10")),
    *((1, [2]), {3}, frozenset({4}), collections.deque([5], 2), {1: 2}, {"$tuple": [1]}),
    datetime.datetime(2024, 11, 3, 1, 30, fold=1, tzinfo=zoneinfo.ZoneInfo("America/New_York")),
    *(datetime.datetime(2024, 1, 2), datetime.date(2024, 1, 2), datetime.time(3, 4), datetime.timedelta(-1, 2, 3)),
    *(np.int32(6), np.datetime64(7, "ns"), np.arange(4.0).reshape(2, 2), np.array(["a", None])),
    *(to_j_zdt("2024-01-02T03:04:05 UTC"), to_j_period("P1D")),
]


def record(key: Any, event: Any, state: dict[str, Any]) -> None:
    state.setdefault("seen", []).append(event)


def write_values(path: Path) -> None:
    """FIXTURE is what this wrote in version 1."""
    with VirtualQueue(path) as q:
        q.consume(record)
        q.put(("handled", 1), VALUES)
        q.join()
        q.pause("waiting")
        q.put("waiting", VALUES)
        q.pause(7)
        q.put_table(new_table({"K": [7], "Size": np.array([8], "int16")}), by="K")


@pytest.mark.parametrize("fresh", [True, False])
def test_values_come_back_as_they_were(tmp_path: Path, fresh: bool) -> None:
    if fresh:
        write_values(tmp_path)
    else:
        shutil.copytree(FIXTURE, tmp_path, dirs_exist_ok=True)
    with VirtualQueue(tmp_path) as q:
        assert repr(q.state(("handled", 1))) == repr({"seen": [VALUES]})
        q.consume(record)
    assert repr(q.state("waiting")) == repr({"seen": [VALUES]})
    assert q.state(7) == {"seen": [{"K": 7, "Size": 8}]}


def test_a_state_may_hold_the_usual_collections(tmp_path: Path) -> None:
    key = uuid.UUID(int=7)
    kept = {"c": Counter("aab"), "o": OrderedDict([(2, (1,)), (1, key)]), "d": defaultdict(list, {(1, 2): [3]})}
    with VirtualQueue(tmp_path) as q:
        q.consume(lambda key, event, state: state.update(event))
        q.put(key, kept)
        with pytest.raises(DHError, match="its factory"):
            q.put(key, defaultdict(lambda: 1))
    with VirtualQueue(tmp_path) as q:
        assert repr(q.state(key)) == repr(kept)


def test_pickle_needs_consent(tmp_path: Path) -> None:
    half = fractions.Fraction(1, 2)
    with VirtualQueue(tmp_path, retry=Retry(1, dead_letter=True)) as q:
        with pytest.raises(DHError, match=r"Fraction .* allow_pickle"):
            q.put("a", half)
        q.consume(lambda key, event, state: state.update(half=half))
        q.put("a", 1)
        q.join()
        assert "allow_pickle" in q.take_dead_letters()[0].error
    with VirtualQueue(tmp_path, allow_pickle=True) as q:
        q.put("a", half)
    for _ in ("as an event", "in a state"):
        with pytest.raises(DHError, match="pickled"):
            VirtualQueue(tmp_path)
        with VirtualQueue(tmp_path, allow_pickle=True) as q:
            q.consume(record)
        assert q.state("a") == {"seen": [half]}


def test_closing_without_a_consumer_keeps_the_events(tmp_path: Path) -> None:
    with VirtualQueue(tmp_path) as q:
        q.put_table(empty_table(3).update("K = 1"), by="K")
    with VirtualQueue(tmp_path) as q:
        q.consume(record)
    assert len(q.state(1)["seen"]) == 3


def start(script: str, *arguments: object) -> subprocess.Popen[str]:
    prelude = "import signal, sys, time\nfrom deephaven_go.queue import VirtualQueue\n"
    prelude += "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    command = [sys.executable, "-u", "-c", prelude + textwrap.dedent(script), *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_a_killed_process_loses_and_repeats_nothing(tmp_path: Path) -> None:
    script = """
        q = VirtualQueue(sys.argv[1], snapshot_bytes=2000)
        q.consume(lambda key, event, state: state.setdefault("seen", []).append(event))
        for i in range(10**9):
            q.put(i % 3, i)
            print(i)
    """
    with start(script, tmp_path) as child:
        assert child.stdout
        try:
            for _ in range(100):
                child.stdout.readline()
            with pytest.raises(DHError, match=str(tmp_path)):
                VirtualQueue(tmp_path)
        finally:
            child.kill()
        acknowledged = 100 + child.stdout.read().count("\n")
    with VirtualQueue(tmp_path) as q:
        q.consume(record)
    total = sum(len(q.state(key)["seen"]) for key in range(3))
    assert total in (acknowledged, acknowledged + 1)
    assert [q.state(key)["seen"] for key in range(3)] == [list(range(key, total, 3)) for key in range(3)]


def test_ctrl_c_ends_every_wait_and_the_exit_does_not_hang() -> None:
    script = """
        import os, threading
        def interrupted(wait):
            try:
                threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
                wait()
            except KeyboardInterrupt:
                print("interrupted")
        busy, started = VirtualQueue(), threading.Event()
        busy.consume(lambda key, event, state: busy.put(key, event))
        q = VirtualQueue(capacity=1)
        def forever(key, event, state):
            started.set()
            while True:
                time.sleep(0.001)
        q.consume(forever)
        q.put("a", 1)
        started.wait()
        for wait in (lambda: q.put("a", 2), q.join, q.close, lambda: q.close(drain=False)):
            interrupted(wait)
        busy.put("a", 1)
    """
    with start(script) as child:
        try:
            output, errors = child.communicate(timeout=100)
        finally:
            child.send_signal(signal.SIGKILL)
    assert (output.split(), child.returncode) == (["interrupted"] * 4, 0), errors
    assert "Traceback" not in errors
