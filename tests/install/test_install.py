"""The wheel, the sdist and a git URL each install into a clean environment and run the demo there."""

import os
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
# The Makefile sets these; a user who runs pip does not.
USER_LACKS = ("PYTHONPATH", "GOEXPERIMENT", "CGO_CPPFLAGS")

# With a cold Go cache the first build takes minutes.
pytestmark = pytest.mark.timeout(900)
# Another Go library in the process must not find this one's runtime.
EXPORTS = """
import ctypes, deephaven_go._core as core
print([name for name in ("PyInit__core", "crosscall2", "_cgo_panic") if hasattr(ctypes.CDLL(core.__file__), name)])
"""


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name not in USER_LACKS}
    done = subprocess.run(command, cwd=cwd, env=environment, text=True, capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """Holds the sdist, and the wheel that was built from it."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT, cwd=folder)
    return folder


def test_one_wheel_serves_every_python(dist):
    [wheel] = dist.glob("*.whl")
    assert "-cp311-abi3-" in wheel.name


def test_the_browsers_files_are_packed(dist):
    """Those under server/ are embedded in the extension when the wheel is built from the sdist."""
    scripts = [*ROOT.glob("server/*/assets/*"), *ROOT.glob("python/**/*.js")]
    with tarfile.open(next(dist.glob("*.tar.gz"))) as sdist, zipfile.ZipFile(next(dist.glob("*.whl"))) as wheel:
        packed = {name.partition("/")[2] for name in sdist.getnames()}
        assert {str(path.relative_to(ROOT)) for path in scripts} <= packed
        assert "deephaven_go/_notebook/widget.js" in wheel.namelist()


@pytest.mark.parametrize("source", ["*.whl", "*.tar.gz", "git"])
def test_installs_and_runs_the_demo(source, dist, tmp_path):
    requirement = f"git+{ROOT.as_uri()}" if source == "git" else next(dist.glob(source))
    python = tmp_path / "venv" / "bin" / "python"
    run(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    run(python, "-m", "pip", "install", "--no-compile", requirement, cwd=tmp_path)

    location = run(python, "-c", "import deephaven_go; print(deephaven_go.__file__)", cwd=tmp_path)
    assert Path(location.strip()).is_relative_to(tmp_path)
    assert run(python, "-c", EXPORTS, cwd=tmp_path).strip() == "['PyInit__core']"
    assert "equals the static one" in run(python, "-m", "deephaven_go", "demo", cwd=tmp_path)
