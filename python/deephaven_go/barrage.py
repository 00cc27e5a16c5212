"""Tables of another process, a ``deephaven_go`` server or Deephaven, as local tables."""

from __future__ import annotations

from typing import Self

from deephaven_go import _core
from deephaven_go._base import encode
from deephaven_go.dherror import DHError
from deephaven_go.table import Table


class RemoteTable(Table):
    """A table that follows one on a server."""

    _subscription: _core.Handle

    @property
    def is_stale(self) -> bool:
        """Whether the connection is lost, so that the rows are the last ones heard of."""
        return _core.remote_is_stale(self._subscription)


class BarrageSession:
    """A login to a server, made by ``barrage_session``. A ticket is ``b"s/NAME"``, or the bytes of a shared ticket."""

    _handle: _core.Handle

    def subscribe(self, ticket: bytes) -> RemoteTable:
        """Return a table that follows the ticket's, once it has all rows. The copy of a static table is static."""
        table = object.__new__(RemoteTable)
        table._handle, table._subscription = _core.remote_subscribe(self._handle, _hex(ticket))
        return table

    def snapshot(self, ticket: bytes) -> Table:
        """Return a static copy of the ticket's table."""
        return _core.remote_snapshot(self._handle, _hex(ticket))

    def close(self) -> None:
        """Log out. The session's live tables fail."""
        _core.remote_close(self._handle)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _hex(ticket: object) -> str:
    if not isinstance(ticket, bytes):
        raise DHError(message=f'a ticket is bytes, such as b"s/NAME", not {type(ticket).__name__}')
    return ticket.hex()


def barrage_session(
    host: str,
    port: int = 10000,
    auth_type: str = "Anonymous",
    auth_token: str = "",
    use_tls: bool = False,
    tls_root_certs: bytes | None = None,
    extra_headers: dict[str, str] | None = None,
    *,
    reconnect: bool = True,
) -> BarrageSession:
    """Log in to a server. For a key, ``auth_type`` is "psk" or the class name of Deephaven's handler.

    After a lost connection a table is stale until it has reconnected, and then all its rows are replaced. Without
    ``reconnect`` it fails instead, and the copy of an append-only table is append-only.

    >>> from deephaven_go import empty_table, server
    >>> with server.serve({"numbers": empty_table(3).update("X = i")}, port=0) as served:
    ...     barrage_session("127.0.0.1", served.port, "psk", served.psk).subscribe(b"s/numbers").size
    3
    """
    if tls_root_certs and not use_tls:
        raise DHError(message="tls_root_certs needs use_tls=True")
    config = {
        "address": f"[{host}]:{port}" if ":" in host and host[0] != "[" else f"{host}:{port}",
        "auth_type": auth_type,
        "auth_token": auth_token,
        "use_tls": use_tls,
        "tls_root_certs": (tls_root_certs or b"").decode(errors="replace"),
        "extra_headers": extra_headers,
        "no_reconnect": not reconnect,
    }
    session = object.__new__(BarrageSession)
    session._handle = _core.remote_dial(encode(config))
    return session
