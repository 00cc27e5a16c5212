"""Tables from SQL databases, through ADBC."""

from __future__ import annotations

import importlib
import os
from typing import TYPE_CHECKING, Any, Literal

from deephaven_go.dbc._interrupts import interruptibly
from deephaven_go.dbc.adbc import read_cursor, translated_errors
from deephaven_go.dherror import DHError

if TYPE_CHECKING:
    from deephaven_go.table import Table

_DRIVERS = {"postgres": "postgresql", "postgresql": "postgresql", "sqlite": "sqlite"}
_SQLITE_BATCH_ROWS = 4_000_000


def read_sql(conn: Any, query: str, driver: Literal["odbc", "adbc", "connectorx"] = "connectorx") -> Table:
    """Return the result of a query as a static table.

    ``conn`` is an ADBC connection, which stays open, or a ``postgresql://`` or ``sqlite://`` URI. A URI is opened with
    ADBC whether ``driver`` is "adbc" or "connectorx".

    >>> read_sql("sqlite://:memory:", "select 1 as X union all select 2").size
    2
    """
    if not isinstance(conn, str):
        return _query(conn, query)
    if driver not in ("adbc", "connectorx"):
        raise DHError(message=f"the driver {driver!r} is not offered; pass an ADBC connection, or use driver='adbc'")
    with translated_errors("cannot connect to the database"):
        connection = _connect(conn)
    with connection:
        return _query(connection, query)


def _query(connection: Any, query: str) -> Table:
    if not hasattr(connection, "adbc_get_info"):
        kind = f"{type(connection).__module__}.{type(connection).__name__}"
        raise DHError(message=f"expected an ADBC connection or a URI, not {kind}")
    with translated_errors("the query failed"), connection.cursor() as cursor:
        if interruptibly(connection.adbc_get_info, connection.adbc_cancel)["vendor_name"] == "SQLite":
            # The driver takes a column's type from the first batch, and fails on a later value of another type.
            cursor.adbc_statement.set_options(**{"adbc.sqlite.query.batch_rows": str(_SQLITE_BATCH_ROWS)})
        interruptibly(lambda: cursor.execute(query), cursor.adbc_cancel)
        return read_cursor(cursor)


def _connect(uri: str) -> Any:
    scheme, _, rest = uri.partition(":")
    if (name := _DRIVERS.get(scheme)) is None:
        raise DHError(message="a URI must start with postgresql:// or sqlite://; for others, pass an ADBC connection")
    try:
        dbapi = importlib.import_module(f"adbc_driver_{name}.dbapi")
    except ImportError as error:
        raise DHError(message=f"the driver is missing: pip install adbc-driver-{name}") from error
    if name == "sqlite":
        uri = rest.removeprefix("//")
        if uri != ":memory:" and not os.path.isfile(uri):  # SQLite would make an empty one
            raise DHError(message=f"there is no SQLite database at {uri}")
    return interruptibly(lambda: dbapi.connect(uri, autocommit=True))
