"""Table servers in processes of their own: ours, and Deephaven."""

import contextlib
import os
import socket
import subprocess
import sys

import pydeephaven

from benchmarks.broker import free_ports
from benchmarks.waiting import until

KEY = "the-tests-key"
KEY_LOGIN = "io.deephaven.authentication.psk.PskAuthenticationHandler"

_DEEPHAVEN = """
import sys
from deephaven_server import Server
port, scratch, key = sys.argv[1:]
settings = [f"authentication.psk={key}", f"deephaven.cacheDir={scratch}/cache", f"deephaven.dataDir={scratch}/data",
            "PeriodicUpdateGraph.targetCycleDurationMillis=10", "barrage.minUpdateInterval=10"]
Server("127.0.0.1", int(port), ["-Xmx2g", "-XX:TieredStopAtLevel=1", *(f"-D{s}" for s in settings)]).start()
sys.stdin.read()
import os; os._exit(0)
"""


def free_port():
    return free_ports(1)[0]


def log_in(port):
    return pydeephaven.Session("127.0.0.1", port, KEY_LOGIN, KEY)


@contextlib.contextmanager
def _running(command, port, **options):
    def listens():
        assert process.poll() is None, "the server ended"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([sys.executable, *command], stdin=subprocess.PIPE, **options) as process:
        try:
            until(listens, "the server listens", 100)
            yield process
        finally:
            process.kill()


def ours(script, port):
    """Run `deephaven-go serve` on the script file."""
    command = ["-m", "deephaven_go", "serve", str(script), "--port", str(port)]
    return _running(command, port, env=os.environ | {"DEEPHAVEN_GO_PSK": KEY})


def deephaven(scratch, port):
    return _running(["-c", _DEEPHAVEN, str(port), str(scratch), KEY], port, stdout=subprocess.DEVNULL)
