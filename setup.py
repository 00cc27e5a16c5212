"""Builds the Go engine into one extension module that serves every CPython from 3.11 on."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError, PlatformError

ROOT = Path(__file__).resolve().parent


def go_setting(name: str) -> str:
    return subprocess.run(["go", "env", name], cwd=ROOT, text=True, stdout=subprocess.PIPE).stdout.strip()


def check_tools() -> None:
    if sysconfig.get_config_var("Py_GIL_DISABLED"):
        raise PlatformError("deephaven_go does not support free-threaded Python")
    if shutil.which("go") is None:
        raise PlatformError("building deephaven_go needs Go on the PATH; get it from https://go.dev/dl/")
    compiler = shlex.split(go_setting("CC") or "cc")[0]
    if shutil.which(compiler) is None:
        raise PlatformError(f"building deephaven_go needs a C compiler, but {compiler} is not on the PATH")
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        raise PlatformError("building deephaven_go needs Python's C headers, which a package such as python3-dev has")


def go_environment() -> dict[str, str]:
    experiments = [name for name in go_setting("GOEXPERIMENT").split(",") if name not in ("", "simd")]
    include = f"-I{sysconfig.get_path('include')}"
    include = f'"{include}"' if " " in include else include
    flags = os.environ.get("CGO_CPPFLAGS", "")
    return os.environ | {
        "CGO_ENABLED": "1",
        "CGO_CPPFLAGS": flags if include in flags else f"{include} {flags}".strip(),
        "GOEXPERIMENT": ",".join(["simd", *experiments]),
    }


def link_flags() -> str:
    # Only the module's init function is exported, so that another Go library can live in the same process.
    if sys.platform == "darwin":
        return "-Wl,-undefined,dynamic_lookup,-exported_symbol,_PyInit__core"
    return f"-Wl,--version-script={ROOT / 'bridge' / 'exports.map'}"


class BuildGo(build_ext):
    def build_extension(self, ext: Extension) -> None:
        check_tools()
        target = Path(self.get_ext_fullpath(ext.name)).resolve()
        build = ["go", "build", "-trimpath", "-buildvcs=false", "-buildmode=c-shared", "-o", str(target)]
        build += [f"-ldflags=-s -w -extldflags '\"{link_flags()}\"'", "./bridge"]
        if subprocess.run(build, cwd=ROOT, env=go_environment()).returncode != 0:
            raise CompileError("Go could not build deephaven_go; its messages are above")
        target.with_suffix(".h").unlink(missing_ok=True)


setup(
    ext_modules=[Extension("deephaven_go._core", sources=[], py_limited_api=True)],
    cmdclass={"build_ext": BuildGo},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
