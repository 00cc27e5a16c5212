"""Run the load, print the use of each resource after each round, and fail if one keeps growing."""

import argparse
import os
import statistics
import sys
import tempfile
import time

from deephaven_go import garbage_collect, memory_stats

from .load import Load

TICKS_PER_VISITOR = 20
# How far the last third of the rounds may stand above the middle third. Go keeps the threads that it once needed.
SLACK = {"engine MB": 4, "Go heap MB": 4, "resident MB": 20, "objects": 500, "handles": 2}
SLACK |= {"goroutines": 4, "threads": 3, "files": 2}


def usage() -> dict[str, float]:
    garbage_collect()
    stats = memory_stats()
    return {
        "engine MB": stats.engine / 1e6,
        "Go heap MB": stats.go_heap / 1e6,
        "resident MB": stats.resident / 1e6,
        "objects": stats.python_objects,
        "handles": stats.handles,
        "goroutines": stats.goroutines,
        "threads": len(os.listdir("/proc/self/task")),
        "files": len(os.listdir("/proc/self/fd")),
    }


def run_round(load: Load, seconds: float, pause: float) -> None:
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        load.replace_visitor()
        for _ in range(TICKS_PER_VISITOR):
            load.tick()
            time.sleep(pause)
    load.check()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--pause", type=float, default=0.01, help="seconds between ticks")
    options = parser.parse_args()
    history = []
    print("| rows | queries made |", " | ".join(SLACK), "|\n" + "| ---: " * (len(SLACK) + 2) + "|")
    with tempfile.TemporaryDirectory() as directory:
        load = Load(directory)
        for _ in range(options.rounds):
            run_round(load, options.minutes * 60 / options.rounds, options.pause)
            history.append(usage())
            figures = [load.written, load.visitors_seen, *history[-1].values()]
            print("|", " | ".join(f"{figure:,.0f}" for figure in figures), "|", flush=True)
        load.close()
    third, grown = len(history) // 3, []
    for name, slack in SLACK.items() if third else ():
        middle, last = (statistics.median(h[name] for h in part) for part in (history[third:-third], history[-third:]))
        if last > middle + slack:
            grown.append(f"{name} grew from {middle:,.0f} to {last:,.0f}")
    print("\nEvery result equals recomputation.", *grown, sep="\n")
    return 1 if grown else 0


sys.exit(main())
