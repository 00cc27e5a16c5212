"""The benchmarks notice a wrong result, and our results agree with DuckDB's. Nothing here asserts on time."""

import subprocess
import sys

import pyarrow as pa
import pytest

from benchmarks.checksum import agree, checksum
from benchmarks.model import BEST_PEER, OURS, Group, Measurement, Target, Workload
from benchmarks.report import GroupReport
from oracle import ROOT

RESULT = {"Sym": ["a", "b", None], "X": [1.0, 2.0, 6.0]}


@pytest.mark.parametrize(
    "change", [{"Sym": ["a", "c", None]}, {"Sym": ["a", "b", "b"]}, {"X": [1.0, 3.0, 5.0]}, {"X": [2.0, 1.0, 6.0]}]
)
def test_checksum_notices_a_change(change):
    assert not agree(checksum(pa.table(RESULT), "X"), checksum(pa.table(RESULT | change), "X"))


def test_checksum_ignores_encoding_and_order():
    table = pa.table(RESULT)
    other = pa.table({"X": table["X"].cast(pa.int32()), "Sym": table["Sym"].dictionary_encode()}).take([2, 0, 1])
    assert agree(checksum(table), checksum(other))


@pytest.mark.parametrize(
    ("our_ms", "our_sum", "expected"),
    [(1, 5, "4x best peer (2x met)"), (4, 5, "1x best peer (2x **MISSED**)"), (1, 6, "checksum of ours differs")],
)
def test_report_compares_with_the_faster_peer(our_ms, our_sum, expected):
    row = Workload("Work", "")
    figures = {OURS: (our_ms, our_sum), "polars": (8, 5), "duckdb": (4, 5)}
    results = {(row, e): [Measurement({"median ms": ms}, {"R": [1, 1, x, x * x]})] for e, (ms, x) in figures.items()}
    report = GroupReport(Group("Group", (row,), each=(Target(2, BEST_PEER),)), [row], results).markdown()
    assert expected in report
    assert ("best peer" in report) == (our_sum == 5)


def test_formulas_and_filters_agree_with_duckdb(tmp_path):
    options = ["--groups", "formulas", "--size", "1e5", "--engines", "ours", "duckdb", "--cache", tmp_path]
    done = subprocess.run([sys.executable, "-m", "benchmarks", *options], cwd=ROOT, text=True, capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Geometric mean of 8 of 8 rows" in done.stdout
