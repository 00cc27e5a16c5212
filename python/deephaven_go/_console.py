"""Runs the scripts of a server's clients."""

from __future__ import annotations

import contextlib
import threading
import traceback
import weakref
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from deephaven_go import _core
from deephaven_go._alias import as_deephaven
from deephaven_go.dherror import DHError
from deephaven_go.table import Table

if TYPE_CHECKING:
    from deephaven_go.server import Server


def tables_in(variables: Mapping[str, object]) -> dict[str, Table]:
    """Return the tables whose names do not start with an underscore."""
    return {name: value for name, value in list(variables.items()) if isinstance(value, Table) and name[:1] != "_"}


class Console:
    """Globals in which one script runs at a time. Their tables and the server's published ones are kept the same."""

    def __init__(self, server: Server, variables: dict[str, Any], more: Mapping[str, object]) -> None:
        self.globals = variables
        self.globals.update(more)
        self._server: Server = weakref.proxy(server)  # the server's handle holds the console
        self._published: dict[str, Table] = {}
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
        self._started.wait()
        with self._turn:
            self._adopt()
            try:
                exec(compile(code, "<console>", "exec"), self.globals)
            except BaseException as error:
                frames = error.__traceback__ and error.__traceback__.tb_next
                text = "".join(traceback.format_exception(type(error), error, frames))
                return text.encode(errors="replace").decode()
            finally:
                self._publish()
        return ""

    def _adopt(self) -> None:
        for name in self._server.names:
            if (table := _core.server_lookup(self._server._handle, name, self._published.get(name))) is not None:
                self.globals[name] = self._published[name] = table

    def _publish(self) -> None:
        tables = tables_in(self.globals)
        for name in self._published.keys() - tables.keys():
            if self.globals.get(name) is not self._published[name]:
                self._server.unpublish(name)
        for name, table in tables.items():
            if table is not self._published.get(name):
                self._server.publish(name, table)
        self._published = tables
