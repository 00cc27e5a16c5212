"""Starts a cluster on this machine, feeds it quotes and reads them back, until Ctrl-C.

Kill a service, or edit the configuration, and the count goes on. A service that ends is started again.
"""

import argparse
import contextlib
import datetime
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

from deephaven_go import db, empty_table
from deephaven_go.binary_log import BinaryLog

PROGRAM = [sys.executable, "-m", "deephaven_go"]
QUOTES = ["Time = now()", "Sym = `S` + ii % 10", "Price = 100 + random()"]


def configure(folder, address):
    """Stores the configuration, unless an earlier run has."""
    routing = Path(__file__).with_name("routing.yaml").read_text()
    if "://" in address:  # the processes share no folder for paths to be relative to
        routing = re.sub(r"dbRoot: (\w+)", lambda root: f"dbRoot: '{folder / root[1]}'", routing)
    dhconfig = [*PROGRAM, "dhconfig", "routing"]
    if subprocess.run([*dhconfig, "export", "--config", address], capture_output=True).returncode != 0:
        subprocess.run([*dhconfig, "import", "--config", address, "--file", "-"], input=routing, text=True, check=True)


def keep_running(folder, address, running):
    services = {
        "dis1": ["dis"],
        "dis2": ["dis"],
        "tailer": ["tailer", "--logs", folder / "logs", "--trim"],
        "aggregator": ["log-aggregator", "--logs", folder / "aggregator"],
        "proxy": ["proxy"],
    }
    for name, command in services.items():
        if name not in running or running[name].poll() is not None:
            with (folder / f"{name}.log").open("a") as log:
                running[name] = subprocess.Popen([*PROGRAM, *command, "--name", name, "--config", address], stderr=log)
            print(f"Started {name}: process {running[name].pid}, log {log.name}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", default="local-cluster", help="for data and logs (default: %(default)s)")
    parser.add_argument("--config", help="etcd://host:port (default: routing.yaml in the folder)")
    args = parser.parse_args()
    folder, running = Path(args.folder).resolve(), {}
    (folder / "logs").mkdir(parents=True, exist_ok=True)
    address = args.config or str(folder)
    configure(folder, address)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        keep_running(folder, address, running)
        print(f"In another shell: dhconfig routing explain Market.Quotes --config {address}")
        with (
            contextlib.suppress(KeyboardInterrupt),
            db.open(address) as database,
            BinaryLog(folder / "logs", "Market", "Quotes", str(datetime.date.today()), writer="example") as log,
        ):
            database.add_partitioned_table_schema("Market", "Quotes", "Date", empty_table(0).update(QUOTES))
            quotes = database.live_table("Market", "Quotes")
            while True:
                for _ in range(10):
                    log.append(empty_table(100).update(QUOTES))
                    time.sleep(0.1)
                print(f"Market.Quotes has {quotes.size:,} rows", flush=True)
                keep_running(folder, address, running)
    finally:
        for process in running.values():
            process.terminate()
        for process in running.values():
            process.wait()


if __name__ == "__main__":
    main()
