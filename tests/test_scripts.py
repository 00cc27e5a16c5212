"""Running Deephaven scripts unchanged, and the errors for what is absent."""

import subprocess
import sys

import pytest

import deephaven_go

SCRIPT = """
import sys
from deephaven_server import Server
Server(port=10000, jvm_args=["-Xmx4g"]).start()

import deephaven
import deephaven.stream.table_publisher
from deephaven import dtypes as dht, empty_table
from deephaven.table import Table
import deephaven_go.table

factor = int(sys.argv[1])
table = empty_table(3).update("X = ii * factor")
print([row.X for row in table.iter_tuple()], Table is deephaven_go.table.Table, deephaven.constants.MAX_BYTE, dht.long)
table.update("Y = Z")
"""


def test_run_executes_a_deephaven_script(tmp_path):
    (tmp_path / "query.py").write_text(SCRIPT)
    command = [sys.executable, "-m", "deephaven_go", "run", tmp_path / "query.py", "2", "--its-own"]
    done = subprocess.run(command, text=True, capture_output=True)
    assert (done.returncode, done.stdout) == (1, "[0, 2, 4] True 127 long\n")
    assert 'query.py", line 15' in done.stderr


@pytest.mark.parametrize(
    ("statement", "kind"),
    [
        ("import deephaven_go.learn.gather", ModuleNotFoundError),
        ("from deephaven_go import configuration", ImportError),
        ("from deephaven_go.experimental import iceberg", ImportError),
        ("from deephaven_go.dtypes import from_jtype", ImportError),
        ("deephaven_go.perfmon.ancestor_image", AttributeError),
        ("deephaven_go.empty_table(1).j_table", AttributeError),
    ],
)
def test_an_absent_name_says_why(statement, kind):
    with pytest.raises(kind, match="does not offer Deephaven's"):
        exec(statement, {"deephaven_go": deephaven_go})


def test_unknown_names_fail_as_usual():
    assert not hasattr(deephaven_go, "nonsense")
    assert not hasattr(deephaven_go, "learn")
