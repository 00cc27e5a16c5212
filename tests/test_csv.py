"""CSV and JSON Lines through the Python API. The Go packages test the parsers' corners."""

import bz2
import gzip
import http.server
import io
import json
import signal
import sys
import threading
import time
import zipfile
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

from deephaven_go import DHError, _files, arrow, dtypes, empty_table, jsonl, new_table, read_csv, write_csv
from deephaven_go.csv import CsvWarning

SPECTRUM = sorted(Path(__file__).parents[2].glob("shared/formats/csv/*.csv"))
TEXT = "Sym,Price\nCafé,1.5\nB,\n"
ROWS = {"Sym": ["Café", "B"], "Price": [1.5, None]}


def rows(table):
    return arrow.to_arrow(table).to_pydict()


def zipped(data):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("t.csv", data)
        archive.writestr("__MACOSX/._t.csv", "x")
    return buffer.getvalue()


@pytest.fixture
def table():
    return empty_table(3000).update(
        [
            "I = i % 7 == 0 ? null : i",
            "D = Math.exp(i / 20.0 - 50)",
            "S = i % 5 == 0 ? null : i % 5 == 1 ? `` : `a,b ` + i",
            "T = '2024-01-02T03:04:05Z' + ii * 1_000_001",
            "Day = toLocalDate(T, 'UTC')",
            "P = i % 3 == 0",
        ]
    )


@pytest.mark.parametrize("path", SPECTRUM, ids=lambda path: path.stem)
def test_spectrum(path):
    expected = json.loads(path.with_suffix(".json").read_text("utf-8"))
    table = read_csv(path, header=dict.fromkeys(expected[0], dtypes.string))
    assert arrow.to_arrow(table).to_pylist() == expected


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, zipped])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_packed_and_marked_files(tmp_path, pack, encoding):
    (path := tmp_path / "t").write_bytes(pack(TEXT.encode(encoding)))
    assert rows(read_csv(path)) == ROWS


def test_other_encodings_need_their_name():
    with pytest.raises(DHError, match=r"line 2: .*encoding="):
        read_csv(io.BytesIO(TEXT.encode("cp1252")))
    assert rows(read_csv(io.BytesIO(TEXT.encode("cp1252")), encoding="windows-1252")) == ROWS


def test_urls():
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(404 if "missing" in self.path else 200)
            self.send_header("Content-Length", str(len(TEXT.encode()) + ("short" in self.path)))
            self.end_headers()
            self.wfile.write(TEXT.encode())

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        assert rows(read_csv(f"{url}/t.csv")) == ROWS
        with pytest.raises(DHError, match="ended 1 bytes early"):
            read_csv(f"{url}/short.csv")
        with pytest.raises(DHError, match="404") as raised:
            read_csv(f"{url}/missing.csv?token=secret")
        assert "secret" not in str(raised.value)
        server.shutdown()


def test_a_guess_is_a_warning():
    with pytest.warns(CsvWarning, match="line 3 is taken as the header"):
        assert rows(read_csv(io.StringIO("Prices\n\n" + TEXT))) == ROWS


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz", "t.csv.zst"])
def test_write_then_read(tmp_path, table, name):
    write_csv(table, tmp_path / name)
    assert arrow.to_arrow(read_csv(tmp_path / name)) == arrow.to_arrow(table)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_others_read_ours_and_we_theirs(tmp_path, table):
    write_csv(table, path := tmp_path / "t.csv", ["I", "D", "S"])
    assert pl.read_csv(path).to_dict(as_series=False) == rows(table.view(["I", "D", "S"]))
    pl.DataFrame(table).write_csv(path)
    assert arrow.to_arrow(read_csv(path)) == arrow.to_arrow(table)
    pd.DataFrame({"A": [1.5]}).to_csv(path)
    assert rows(read_csv(path)) == {"Column1": [0], "A": [1.5]}


def test_formulas_stay_text():
    table = new_table({"A": ["=1+1", "@x", "'=y", "-5"], "B": [1.5] * 4})
    write_csv(table, text := io.StringIO())
    assert [line.split(",")[0] for line in text.getvalue().split()[1:]] == ['"\'=1+1"', '"\'@x"', "\"''=y\"", "-5"]
    assert rows(read_csv(io.StringIO(text.getvalue()))) == rows(table)
    write_csv(table, text := io.StringIO(), escape_formulas=False)
    assert text.getvalue().startswith("A,B\n=1+1,")


def test_a_failed_write_keeps_the_old_file(tmp_path):
    (path := tmp_path / "t.csv").write_text(TEXT, "utf-8")
    with pytest.raises(DHError):
        write_csv(empty_table(5).update_view("X = `a`.substring(i)"), path)
    assert rows(read_csv(path)) == ROWS
    with pytest.raises(DHError, match="cannot write"):
        write_csv(new_table(ROWS), tmp_path)


def test_json_lines(tmp_path, table):
    table = table.update("I = (long)I")
    jsonl.write(table, path := tmp_path / "t.jsonl.gz")
    assert arrow.to_arrow(jsonl.read(path)) == arrow.to_arrow(table)
    jsonl.write(
        new_table({"A": [float("inf"), 1.0], "S": ['"\n', None]}).update("L = new int[]{i}"), text := io.StringIO()
    )
    lines = [{"A": "Infinity", "S": '"\n', "L": [0]}, {"A": 1.0, "S": None, "L": [1]}]
    assert list(map(json.loads, text.getvalue().splitlines())) == lines
    assert rows(jsonl.read(io.StringIO(text.getvalue())))["A"] == [float("inf"), 1.0]


def test_progress_bar_shows_on_a_terminal_only(monkeypatch):
    monkeypatch.setattr(_files, "_QUIET_SECONDS", 0)
    for is_terminal in (False, True):
        monkeypatch.setattr(sys, "stderr", screen := io.StringIO())
        monkeypatch.setattr(screen, "isatty", lambda answer=is_terminal: answer)
        with _files.progress("Reading"):
            while is_terminal and not screen.getvalue():
                time.sleep(0.001)
        assert ("Reading [...." in screen.getvalue()) == is_terminal


def test_ctrl_c_stops_a_write_and_leaves_no_file(tmp_path):
    def when_started():
        while not any(tmp_path.iterdir()):
            time.sleep(0.001)
        signal.raise_signal(signal.SIGINT)

    large = empty_table(2_000_000).update("X = ii * 1e9").view([f"X{n} = X" for n in range(50)])
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits none
    threading.Thread(target=when_started, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        write_csv(large, tmp_path / "t.csv")
    assert list(tmp_path.iterdir()) == []


def test_long_cells_get_their_quotes(tmp_path):
    cells = [f"{'a' * size}{special}z" for size in (1, 40, 600_000) for special in ',"\n\r-']
    write_csv(new_table({"Text": cells, "Row": list(range(len(cells)))}), tmp_path / "t.csv")
    assert arrow.to_arrow(read_csv(tmp_path / "t.csv"))["Text"].to_pylist() == cells
