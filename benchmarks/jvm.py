"""Starts Deephaven in this process. Run as a module, it then executes the script on standard input."""

import os
import secrets
import sys


def start_deephaven(scratch: str, *jvm_args: str, cycle_millis: int) -> None:
    """Start a server that listens on loopback only and keeps its files under `scratch`."""
    from deephaven_server import Server

    settings = {
        "authentication.psk": secrets.token_hex(16),
        "QueryTable.memoizeResults": "false",
        "PeriodicUpdateGraph.targetCycleDurationMillis": cycle_millis,
        "deephaven.cacheDir": f"{scratch}/cache",
        "deephaven.dataDir": f"{scratch}/data",
    }
    flags = [f"-D{name}={value}" for name, value in settings.items()]
    Server(host="127.0.0.1", port=0, jvm_args=[*flags, *jvm_args]).start()


if __name__ == "__main__":
    # Short scripts finish before the optimising compiler would pay for itself.
    # Java would take its language and encoding from the machine, and answers would follow them.
    text = ["-Duser.language=en", "-Duser.country=US", "-Dfile.encoding=UTF-8"]
    start_deephaven(sys.argv[1], "-Xmx3g", "-XX:TieredStopAtLevel=1", *text, cycle_millis=10)
    exec(sys.stdin.read(), {"__name__": "__main__"})
    sys.stdout.flush()
    os._exit(0)  # The server's threads would keep the process alive.
