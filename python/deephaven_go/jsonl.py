"""JSON Lines files, with one object for each row."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from deephaven_go import _core, _files
from deephaven_go._base import encode, names
from deephaven_go._definition import TableDefinitionLike, typed_columns

if TYPE_CHECKING:
    from deephaven_go.table import Table


def read(path: _files.Place, table_definition: TableDefinitionLike | None = None) -> Table:
    r"""Return the table in a file, at a URL or in a file object. Nested or mixed values keep their JSON text.

    `table_definition` chooses the columns and their types, which are otherwise found from the values.

    >>> import io
    >>> read(io.StringIO('{"Sym": "A", "Size": 5}\n{"Sym": "B"}')).definition
    TableDefinition({'Sym': java.lang.String, 'Size': long})
    """
    options = {"label": _files.label(path), "columns": typed_columns(table_definition or {})}
    with _files.source(path) as local, _files.progress("Reading JSON Lines") as progress:
        return _core.read_jsonl(progress, local, encode(options))


def write(table: Table, path: _files.Place, cols: Sequence[str] | None = None) -> None:
    """Save the table's rows of now, compressed if the name ends with .gz or .zst."""
    with _files.target(path) as local, _files.progress("Writing JSON Lines") as progress:
        _core.write_jsonl(progress, table, local, names(cols))
