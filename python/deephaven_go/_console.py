"""Runs the scripts of a server's clients."""

from __future__ import annotations

import contextlib
import logging
import threading
import traceback
import weakref
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from deephaven_go import _core
from deephaven_go._alias import as_deephaven
from deephaven_go.dherror import DHError
from deephaven_go.plot.figure import Figure
from deephaven_go.table import RollupTable, Table, TreeTable

if TYPE_CHECKING:
    from deephaven_go.server import Server

Showable = Table | RollupTable | TreeTable | Figure
SHOWABLE = (Table, RollupTable, TreeTable, Figure)


def tables_in(variables: Mapping[str, object]) -> dict[str, Showable]:
    """Return the tables and plots whose names do not start with an underscore."""
    return {name: value for name, value in list(variables.items()) if isinstance(value, SHOWABLE) and name[:1] != "_"}


class Console:
    """Globals in which one script runs at a time. Their tables and the server's published ones are kept the same."""

    def __init__(self, server: Server, variables: dict[str, Any], more: Mapping[str, object]) -> None:
        self.globals = variables
        self.globals.update(more)
        self._server: Server = weakref.proxy(server)  # the server's handle holds the console
        self._published: dict[str, Showable] = {}
        self._turn = threading.Lock()
        self._started = threading.Event()
        with contextlib.suppress(DHError):  # the real Deephaven is loaded here
            as_deephaven()

    def start(self) -> None:
        """Publish the globals' tables, and let scripts run."""
        self._publish()
        self._started.set()

    def run(self, code: str) -> str:
        """Run a script, and return the text of its error, if any."""
        return self.attempt(lambda: exec(compile(code, "<console>", "exec"), self.globals))

    def attempt(self, script: Callable[[], object]) -> str:
        """Do what ``run`` does, for a function that compiles its code as ``<console>``."""
        self._started.wait()
        with self._turn:
            self._adopt()
            try:
                script()
            except BaseException as error:
                frames = error.__traceback__
                while frames and frames.tb_frame.f_code.co_filename != "<console>":
                    frames = frames.tb_next
                text = "".join(traceback.format_exception(type(error), error, frames))
                return text.encode(errors="replace").decode()
            finally:
                self._publish()
        return ""

    def _adopt(self) -> None:
        for name in self._server.names:
            known = self._published.get(name)
            table = _core.server_lookup(self._server._handle, name, known if isinstance(known, Table) else None)
            if table is not None:
                self.globals[name] = self._published[name] = table

    def _publish(self) -> None:
        tables = tables_in(self.globals)
        for name in self._published.keys() - tables.keys():
            if self.globals.get(name) is not self._published[name]:
                self._server.unpublish(name)
        for name, table in tables.items():
            if table is not self._published.get(name):
                try:
                    self._server.publish(name, table)
                except DHError as error:  # such as a rollup that has failed, which should not fail each later script
                    logging.getLogger("deephaven_go").warning("%s is not published: %s", name, error)
        self._published = tables
