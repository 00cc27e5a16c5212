"""The notebooks in examples/ run."""

import json
from pathlib import Path
from xml.etree import ElementTree


def run_notebook(name):
    variables = {}
    for cell in json.loads((Path(__file__).parent.parent / "examples" / name).read_text())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), variables)
    return variables


def test_four_ways_to_call_sin(capsys):
    chart = run_notebook("python_functions.ipynb")["chart"]
    explanation = capsys.readouterr().out
    for way in ["compiled_sin: compiled into Go", "np.sin: a ufunc", "plain_sin: a loop in C"]:
        assert way in explanation
    assert len(ElementTree.fromstring(chart._repr_svg_()).findall("{*}rect")) == 4


def test_the_tour():
    summary = run_notebook("tour.ipynb")["summary"]
    while summary.size < 5:
        summary.await_update()
    assert [row["Sym"] for row in summary.iter_dict()] == ["AAPL", "AMZN", "GOOG", "MSFT", "NVDA"]
