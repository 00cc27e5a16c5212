"""A real PostgreSQL server on loopback."""

import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from benchmarks.broker import free_ports


def programs():
    """The folder of initdb and pg_ctl: on the path, or where Debian puts them, or else fetched from conda-forge."""
    fetched = Path(__file__).resolve().parents[3] / ".cache/postgres"
    places = [shutil.which("initdb"), *Path("/usr/lib/postgresql").glob("*/bin/initdb"), *fetched.glob("bin/initdb")]
    if found := next(filter(None, places), None):
        return Path(found).parent
    if not shutil.which("micromamba"):
        raise RuntimeError("install PostgreSQL (apt-get install postgresql), or micromamba, which then fetches it")
    subprocess.run(["micromamba", "create", "-qy", "-p", fetched, "-c", "conda-forge", "postgresql"], check=True)
    return fetched / "bin"


@contextmanager
def running():
    """Gives the URI of a new server."""
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    [port], password, found = free_ports(1), secrets.token_hex(8), programs()
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments):
            command = [found / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(password)
        if user:
            shutil.chown(folder, user)
        run("initdb", "--no-sync", "--no-locale", "-E", "UTF8", "-U", "tester", "-A", "md5", "--pwfile", "password")
        options = f"-h 127.0.0.1 -p {port} -k '' -F"
        run("pg_ctl", "start", "--wait", "--log", "server.log", "-o", options)
        try:
            yield f"postgresql://tester:{password}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "--mode", "immediate")
