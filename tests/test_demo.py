"""The demo, run as a user runs it."""

import subprocess
import sys
from pathlib import Path

import pytest

QUOTES = Path(__file__).parents[2] / "shared" / "data" / "quotes.parquet"


def demo(*args):
    return subprocess.run([sys.executable, "-m", "deephaven_go", "demo", *args], text=True, capture_output=True)


def test_generated_quotes():
    done = demo()
    assert done.returncode == 0, done.stderr
    assert "equals the static one" in done.stdout
    assert float(done.stdout.split()[-1].rstrip(".")) < 3e-16


@pytest.mark.skipif(not QUOTES.exists(), reason="the public market data is not beside this checkout")
def test_real_quotes():
    done = demo(QUOTES)
    assert done.returncode == 0, done.stderr
    assert "131,401 quotes" in done.stdout


def test_csv_file(tmp_path):
    (tmp_path / "quotes.csv").write_text("Src,Bid,Ask\nNYSE,10.0,10.5\nIEX,0.0,1.0\n")
    done = demo(tmp_path / "quotes.csv")
    assert done.returncode == 0, done.stderr
    assert "10.25" in done.stdout


def test_missing_file_is_one_clear_error(tmp_path):
    done = demo(tmp_path / "absent.parquet")
    assert done.returncode == 1
    assert "absent.parquet" in done.stderr
    assert "Traceback" not in done.stderr
