"""Reads the parity cases and gets Deephaven's answers to them. Run as a script, it fills the cache of answers."""

import hashlib
import importlib.metadata
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
CACHE = Path(os.environ.get("PARITY_CACHE", ROOT / ".cache" / "parity")).resolve()
RECORDER = (HERE / "recorder.py").read_text()
TABLES = (HERE / "cases" / "_tables.py").read_text()
VERSION = importlib.metadata.version("deephaven-server")


@dataclass(frozen=True)
class Case:
    path: Path
    name: str
    preamble: str
    body: str
    first_line: int

    @property
    def script(self):
        """The preamble and the body, on the same lines as in their file."""
        return self.preamble + "\n" * (self.first_line - 1 - self.preamble.count("\n")) + self.body

    @property
    def answer_path(self):
        key = repr((VERSION, RECORDER, TABLES, self.preamble, self.body))
        return CACHE / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json"


def read_cases():
    """Split each file of cases/ at its `# %% name` lines. What precedes the first one runs before every case."""
    for path in sorted((HERE / "cases").glob("[a-z]*.py")):
        text = path.read_text()
        cells = list(re.finditer(r"(?ms)^# %% ([^\n]+)\n(.*?)(?=^# %% |\Z)", text))
        for cell in cells:
            yield Case(path, cell[1], text[: cells[0].start()], cell[2], text.count("\n", 0, cell.start(2)) + 1)


def fetch_answers(cases):
    """Run the cases that are not cached yet, all in one Deephaven process."""
    missing = {str(case.answer_path): case.script for case in cases if not case.answer_path.exists()}
    if not missing:
        return
    run_on_deephaven(f"{RECORDER}\nstore_answers({TABLES!r}, {missing!r})")


def run_on_deephaven(program):
    """Run a program that writes its results into the cache."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        command = shlex.split(os.environ.get("PARITY_RUNNER", "")) or [sys.executable, "-m", "benchmarks.jvm", scratch]
        run = subprocess.run(command, input=program, cwd=ROOT, text=True, capture_output=True, timeout=1200)
    if run.returncode:
        raise RuntimeError(f"Deephaven failed (it needs Java 17):\n{run.stdout[-2000:]}\n{run.stderr[-2000:]}")


def answer(case):
    return json.loads(case.answer_path.read_text())


if __name__ == "__main__":
    fetch_answers(read_cases())
