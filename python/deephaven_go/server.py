"""Serves tables to other processes: Deephaven's clients, Arrow Flight clients and ``deephaven_go.barrage``."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, Self
from urllib.parse import quote

from deephaven_go import _core
from deephaven_go._base import encode
from deephaven_go._console import SHOWABLE, Console, Showable
from deephaven_go._input_table import InputTable
from deephaven_go._terminal import Terminal
from deephaven_go.dherror import DHError
from deephaven_go.plot._model import plotly_script
from deephaven_go.plot.figure import Figure
from deephaven_go.table import Table

_running: set[Server] = set()


class Server:
    """A running server, made by ``serve``. It serves until ``close``, or the program's end."""

    port: int
    psk: str
    """The key that clients log in with."""
    url: str
    """The address of the web page, with the key."""
    _handle: _core.Handle
    _page: _core.Handle

    def __init__(self) -> None:
        raise DHError(message="a Server comes from serve()")

    @property
    def names(self) -> list[str]:
        """The names of the published tables, those that clients have bound included."""
        return _core.server_names(self._handle)

    def publish(self, name: str, table: Showable) -> None:
        """Give clients the table under that name. They can write to an input table.

        A plot, a rollup or a tree is shown on the web page alone.
        """
        if not isinstance(table, SHOWABLE):
            raise DHError(message=f"only a Table or a Figure can be published, and {name} is a {type(table).__name__}")
        if isinstance(table, Table):
            _core.server_publish(self._handle, name, table, table._input if isinstance(table, InputTable) else None)
            _core.page_show(self._page, name)
            return
        if isinstance(table, Figure):
            _core.page_show(self._page, name, *table._spec())
        else:
            _core.page_show(self._page, name, table._shown())
        _core.server_publish(self._handle, name, None, None)

    def unpublish(self, name: str) -> None:
        """Take the name back. Clients that have opened its table keep it."""
        _core.server_publish(self._handle, name, None, None)
        _core.page_show(self._page, name)

    def table(self, name: str) -> Table:
        """Return a published table, such as one that a client has bound."""
        if (table := _core.server_lookup(self._handle, name, None)) is None:
            raise DHError(message=f"no table is published as {name!r}")
        return table

    def close(self) -> None:
        """Drop all connections, and let go of all tables."""
        _core.server_close(self._handle)
        _running.discard(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def serve(
    tables: Mapping[str, Showable] | None = None,
    port: int = 10000,
    *,
    host: str = "127.0.0.1",
    psk: str | None = None,
    anonymous: bool = False,
    tls_cert: str | os.PathLike[str] | None = None,
    tls_key: str | os.PathLike[str] | None = None,
    insecure: bool = False,
    variables: Mapping[str, object] | None = None,
    console: bool | dict[str, Any] = False,
    limits: Mapping[str, int] | None = None,
) -> Server:
    """Start serving the tables by name, in the background. Port 0 takes any free port.

    Clients log in with ``psk``, which is generated unless given, or with ``anonymous`` without one. A host other than
    loopback needs a key and TLS, or ``insecure``. Clients' formulas can name only columns, built-ins and ``variables``.
    ``console`` lets clients run any Python in this process; a dict is then their globals.
    docs/server.md lists the ``limits``.

    >>> from deephaven_go import empty_table, uri
    >>> with serve({"numbers": empty_table(3).update("X = i")}, port=0) as server:
    ...     uri.resolve(f"dh+plain://127.0.0.1:{server.port}/scope/numbers?psk={server.psk}").size
    3
    """
    if psk == "":
        raise DHError(message="the key is empty; pass None for a generated one, or anonymous=True")
    config = {
        "host": host,
        "port": port,
        "psk": psk,
        "anonymous": anonymous,
        "tls_cert": tls_cert and os.fspath(tls_cert),
        "tls_key": tls_key and os.fspath(tls_key),
        "insecure": insecure,
        "limits": dict(limits or {}),
    }
    server = object.__new__(Server)
    scripts = None
    if console is True or isinstance(console, dict):
        scripts = Console(server, {"__name__": "__main__"} if console is True else console, variables or {})
        variables = scripts.globals
    server._handle, server.port, server.psk = _core.serve(encode(config), variables, scripts.run if scripts else None)
    shown = "127.0.0.1" if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    server.url = f"{'https' if tls_cert else 'http'}://{shown}:{server.port}/?psk={quote(server.psk, safe='')}"
    try:
        terminal = Terminal(scripts).answer if scripts else None
        server._page = _core.page_mount(server._handle, str(plotly_script() or ""), terminal)
        for name, table in (tables or {}).items():
            server.publish(name, table)
        if scripts:
            scripts.start()
    except BaseException:
        server.close()
        raise
    _running.add(server)
    return server
