"""The hardware and versions behind a measurement."""

import importlib.metadata
import os
import platform
import re
from pathlib import Path

from benchmarks.model import OURS

_DISTRIBUTIONS = {OURS: "deephaven_go", "deephaven": "deephaven-server"}


def processor() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}"


def version(engine: str) -> str:
    name = _DISTRIBUTIONS.get(engine, engine)
    return " ".join([name, *[found.version for found in importlib.metadata.distributions(name=name)][:1]])


def describe(engines: list[str]) -> str:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    software = ", ".join([f"Python {platform.python_version()}", *map(version, engines)])
    return f"{processor()}, {memory:.0f} GiB, {platform.system()}. {software}."
