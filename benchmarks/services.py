"""etcd and the services of a cluster, as processes on loopback."""

import json
import os
import shutil
import subprocess
import sys
import threading
import urllib.error
import urllib.request
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from benchmarks.broker import free_ports
from benchmarks.waiting import until

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def fetch(url: str, body: object = None) -> str:
    """The text of a page, whatever its status. A body is posted as JSON."""
    try:
        with _DIRECT.open(url, None if body is None else json.dumps(body).encode(), timeout=30) as page:
            return str(page.read().decode())
    except urllib.error.HTTPError as error:
        with error:
            return error.read().decode()


class Process:
    """A program that can be killed and started again. `lines` has what it printed since its start."""

    def __init__(self, *command: object) -> None:
        self.command = [str(part) for part in command]

    def start(self) -> Self:
        pipe = subprocess.PIPE
        self.child = subprocess.Popen(self.command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True)
        self.lines: list[str] = []
        self._reader = threading.Thread(target=self.lines.extend, args=(self.child.stdout,), daemon=True)
        self._reader.start()
        return self

    def printed(self, text: str) -> str:
        """Wait for a line with the text."""

        def found() -> str:
            ended = not self._reader.is_alive()
            line = next((line for line in self.lines[:] if text in line), "")
            if ended and not line:
                raise RuntimeError(f"{' '.join(self.command)} ended:\n{''.join(self.lines[-30:])}")
            return line

        return until(found, f"{' '.join(self.command)} prints {text}")

    def kill(self) -> None:
        self.child.kill()
        self.wait()

    def wait(self) -> int:
        self.child.wait(60)
        self._reader.join()
        with self.child:
            return self.child.returncode

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.kill()


class Service(Process):
    """One of our services."""

    def __init__(self, kind: str, address: object, *arguments: object) -> None:
        super().__init__(sys.executable, "-m", "deephaven_go", kind, "--config", address, "--metrics", 0, *arguments)

    def ready(self) -> Self:
        self.printed('"msg":"started"')
        return self

    def page(self, path: str) -> str:
        return fetch(f"http://{json.loads(self.printed('serving health'))['address']}/{path}")

    def health(self) -> Any:
        return json.loads(self.page("health"))

    def metric(self, name: str) -> int:
        [line] = [line for line in self.page("metrics").splitlines() if line.startswith(f"deephaven_{name}{{")]
        return int(line.split()[-1])


def etcd_program() -> Path:
    """On the path, or else fetched from conda-forge."""
    fetched = Path(__file__).resolve().parents[1] / ".cache/etcd"
    if found := shutil.which("etcd", path=f"{os.environ['PATH']}:{fetched / 'bin'}"):
        return Path(found)
    if not shutil.which("micromamba"):
        raise RuntimeError("install etcd (apt-get install etcd-server), or micromamba, which then fetches it")
    subprocess.run(["micromamba", "create", "-qy", "-p", fetched, "-c", "conda-forge", "etcd"], check=True)
    return fetched / "bin/etcd"


class Etcd(Process):
    """A single member. It does not sync, so that a busy disk cannot make it miss its clients' time limits."""

    def __init__(self, folder: Path, scheme: str = "http", options: Sequence[object] = ()) -> None:
        self.port, peer_port = free_ports(2)
        self.address = f"{scheme.replace('http', 'etcd')}://127.0.0.1:{self.port}"
        self.url, peer = f"{scheme}://127.0.0.1:{self.port}", f"http://127.0.0.1:{peer_port}"
        super().__init__(
            *(etcd_program(), "--data-dir", folder, "--heartbeat-interval", 20, "--election-timeout", 200),
            *("--listen-client-urls", self.url, "--advertise-client-urls", self.url, "--listen-peer-urls", peer),
            *("--initial-advertise-peer-urls", peer, "--initial-cluster", f"default={peer}", *options),
            "--unsafe-no-fsync",
        )

    def start(self) -> Self:
        super().start().printed("ready to serve client requests")
        return self
