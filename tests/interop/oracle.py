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

from signatures import calls, samples

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
CACHE = Path(os.environ.get("PARITY_CACHE", ROOT / ".cache" / "parity")).resolve()
RECORDER = (HERE / "recorder.py").read_text()
EVALUATOR = (HERE / "signatures" / "on_deephaven.py").read_text()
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
        return _path_for(RECORDER, TABLES, self.preamble, self.body)


def _path_for(*key):
    return CACHE / f"{hashlib.sha256(repr((VERSION, *key)).encode()).hexdigest()[:32]}.json"


def read_cases():
    """Split each file of cases/ at its `# %% name` lines. What precedes the first one runs before every case."""
    for path in sorted((HERE / "cases").glob("[a-z]*.py")):
        text = path.read_text()
        cells = list(re.finditer(r"(?ms)^# %% ([^\n]+)\n(.*?)(?=^# %% |\Z)", text))
        for cell in cells:
            yield Case(path, cell[1], text[: cells[0].start()], cell[2], text.count("\n", 0, cell.start(2)) + 1)


def _cases_program(cases):
    missing = {str(case.answer_path): case.script for case in cases if not case.answer_path.exists()}
    return f"{RECORDER}\nstore_answers({TABLES!r}, {missing!r})\n" if missing else ""


def results_path(section):
    """Where Deephaven's results for the calls of one section of the library are kept."""
    return _path_for(EVALUATOR, samples.all_picks(), calls.columns(section), [call.formula for call in section])


def _calls_program(sections):
    missing = [section for section in sections if not results_path(section).exists()]
    formulas = {str(results_path(section)): [call.formula for call in section] for section in missing}
    columns = calls.columns([call for section in missing for call in section])
    return f"{EVALUATOR}\nstore_results({samples.all_picks()!r}, {columns!r}, {formulas!r})\n" if missing else ""


def fetch_answers(cases=(), sections=()):
    """Run the cases and the sections of calls that are not cached yet, all in one Deephaven process."""
    # The calls go first, because some cases change settings.
    if program := _calls_program(sections) + _cases_program(cases):
        run_on_deephaven(program)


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
    fetch_answers(read_cases(), calls.by_section().values())
