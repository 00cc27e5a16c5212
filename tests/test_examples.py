"""The notebooks in examples/ run."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"


def run_notebook(name):
    variables = {}
    for cell in json.loads((EXAMPLES / name).read_text())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), variables)
    return variables


def test_four_ways_to_call_sin(capsys):
    chart = run_notebook("python_functions.ipynb")["chart"]
    explanation = capsys.readouterr().out
    for way in ["compiled_sin: compiled into Go", "np.sin: a ufunc", "plain_sin: a loop in C"]:
        assert way in explanation
    assert len(ElementTree.fromstring(chart._repr_svg_()).findall("{*}rect")) == 4


@pytest.mark.parametrize("folder", ["../../shared/data", "absent"])
def test_market_data(folder, monkeypatch, capsys):
    """The notebook itself compares its results with Polars, and the live and stored ones with the static ones."""
    monkeypatch.chdir(EXAMPLES)
    monkeypatch.setenv("MARKET_DATA", folder)
    monkeypatch.setenv("REPLAY_SPEED", "20000")
    results = run_notebook("market_data.ipynb")
    assert (results["live_bars"].size, results["stored_bars"].size) == (390, 780)
    assert {row.Signal for row in results["bars"].iter_tuple()} >= {-1, 0, 1}
    printed = capsys.readouterr().out
    assert "signal: compiled into Go" in printed
    assert printed.count("what depends on Src alone") == 1
    assert printed.split()[-1] == str(results["volume"])


def test_the_tour():
    summary = run_notebook("tour.ipynb")["summary"]
    while summary.size < 5:
        summary.await_update()
    assert [row["Sym"] for row in summary.iter_dict()] == ["AAPL", "AMZN", "GOOG", "MSFT", "NVDA"]
