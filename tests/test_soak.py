"""A few seconds of the soak, for its comparison with recomputation."""

import subprocess
import sys
from pathlib import Path


def test_a_mixed_graph_equals_recomputation():
    command = [sys.executable, "-m", "benchmarks.soak", "--minutes", "0.04", "--rounds", "2", "--pause", "0"]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], text=True, capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr
