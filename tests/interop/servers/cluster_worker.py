"""A worker of the cluster test: it writes numbered rows in three ways, and checks all the rows that it reads live.

After each round it prints how many rows were acknowledged, and how many it has seen of each writer. A line on its
standard input ends the writing.
"""

import json
import os
import sys
import threading
import time

import numpy as np

from deephaven_go import db, empty_table, table_listener
from deephaven_go.binary_log import BinaryLog

BATCH = 200
address, logs = sys.argv[1:]
writer, database, stopping = f"w{os.getpid()}", db.open(address), threading.Event()
seen, mistakes = {}, []


def follow(namespace, name):
    def on_update(update, is_replay):
        if len(update.removed("N")["N"]) or len(update.modified("N")["N"]):
            mistakes.append(f"{name}: rows changed")
        added = update.added(["Writer", "N"])
        for other in set(added["Writer"]):
            numbers, key = added["N"][added["Writer"] == other], f"{name} {other}"
            start = seen.get(key, 0)
            if not np.array_equal(numbers, np.arange(start, start + len(numbers))):
                mistakes.append(f"{key}: {numbers} after {start} rows")
            seen[key] = start + len(numbers)

    table = database.live_table(namespace, name)
    return table_listener.listen(table, on_update, do_replay=True, on_error=lambda error: mistakes.append(str(error)))


listeners = [follow("Feed", "Binary"), follow("Feed", "Text"), follow("Desk", "Direct"), follow("Users", "Aggregated")]
threading.Thread(target=lambda: (sys.stdin.readline(), stopping.set()), daemon=True).start()
log, written, parent = BinaryLog(logs, "Feed", "Binary", "day", writer=writer), 0, os.getppid()
while os.getppid() == parent:
    if not (stopped := stopping.is_set()):
        rows = empty_table(BATCH).update(["Writer = writer", "N = ii + written"])
        log.append(rows)
        database.append_live_table("Desk", "Direct", "day", rows)
        database.append_live_table("Users", "Aggregated", "day", rows)
        written += BATCH
    report = {"writer": writer, "written": written, "stopped": stopped, "seen": dict(seen), "mistakes": mistakes[:3]}
    os.write(1, f"report {json.dumps(report)}\n".encode())  # in one piece, even if the worker is killed
    time.sleep(0.02)
