"""Makes ``import deephaven`` mean this package."""

from __future__ import annotations

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

from deephaven_go.dherror import DHError


class _Alias:
    """Finds and loads each module of ``deephaven`` as the very module of ``deephaven_go``."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name.startswith("deephaven.") else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(module.__name__.replace("deephaven", "deephaven_go", 1))


class Server:
    """Stands in for ``deephaven_server.Server``. The engine needs no start, so it listens on no port."""

    instance: Server | None = None

    def __init__(self, host: str | None = None, port: int | None = None, *args: object, **kwargs: object) -> None:
        self.port = port
        Server.instance = self

    def start(self) -> None:
        """Do nothing."""


def as_deephaven() -> None:
    """Make ``import deephaven`` and its submodules mean this package, for the rest of the process."""
    package = sys.modules["deephaven_go"]
    if sys.modules.get("deephaven") is package:
        return
    if sys.modules.setdefault("deephaven", package) is not package:
        raise DHError(message="Deephaven's own package is already imported; call as_deephaven() before that")
    sys.meta_path.insert(0, _Alias())
    server = sys.modules["deephaven_server"] = ModuleType("deephaven_server")
    vars(server)["Server"] = Server
