"""Delimited text files. `read` and `write` are also `deephaven_go.read_csv` and `write_csv`."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from deephaven_go import _columns, _core, _files
from deephaven_go._base import encode, names
from deephaven_go.column import ColumnDefinition
from deephaven_go.dherror import DHError

if TYPE_CHECKING:
    from deephaven_go._definition import TableDefinition
    from deephaven_go.dtypes import DType
    from deephaven_go.table import Table


class CsvWarning(UserWarning):
    """The reader made a guess that the file's author may not have meant."""


def read(
    path: _files.Place,
    header: Mapping[str, DType] | TableDefinition | None = None,
    headless: bool = False,
    header_row: int = 0,
    skip_rows: int = 0,
    num_rows: int = sys.maxsize,
    ignore_empty_lines: bool = False,
    allow_missing_columns: bool = False,
    ignore_excess_columns: bool = False,
    delimiter: str | None = None,
    quote: str = '"',
    ignore_surrounding_spaces: bool = True,
    trim: bool = False,
    *,
    decimal: str | None = None,
    day_first: bool | None = None,
    time_zone: str | None = None,
    null_values: str | Sequence[str] | None = None,
    encoding: str | None = None,
) -> Table:
    r"""Return the table in a file, at a URL or in a file object, each of which may be compressed.

    A column gets the narrowest type that holds all its cells, unless `header` gives one. The delimiter, the decimal
    mark and the order of day and month are found from the file; where it leaves them open, the error says so.

    >>> import io
    >>> read(io.StringIO("Day;Price\n31.01.2024;1,5\n")).definition
    TableDefinition({'Day': java.time.LocalDate, 'Price': double})
    """
    if header is not None and not isinstance(header, Mapping):
        raise DHError(message=f"header maps names to types; it cannot be a {type(header).__name__}")
    types = {
        name: kind.data_type if isinstance(kind, ColumnDefinition) else kind for name, kind in (header or {}).items()
    }
    options = {
        "header": [{"name": name, "type": _columns.type_names(kind, None)[0]} for name, kind in types.items()],
        "headless": headless,
        "header_row": header_row,
        "skip_rows": skip_rows,
        "num_rows": None if num_rows == sys.maxsize else num_rows,
        "ignore_empty_lines": ignore_empty_lines,
        "allow_missing_columns": allow_missing_columns,
        "ignore_excess_columns": ignore_excess_columns,
        "delimiter": delimiter,
        "quote": quote,
        "keep_spaces": not ignore_surrounding_spaces,
        "trim": trim,
        "decimal": decimal,
        "day_first": day_first,
        "time_zone": time_zone,
        "null_values": names(null_values),
        "encoding": "utf-8" if hasattr(path, "encoding") else encoding,
        "label": _files.label(path),
    }
    with _files.source(path) as local, _files.progress("Reading CSV") as progress:
        table, doubts = _core.read_csv(progress, local, encode(options))
    for doubt in doubts:
        warnings.warn(f"{_files.label(path)}, {doubt}", CsvWarning, stacklevel=2)
    return table


def write(table: Table, path: _files.Place, cols: Sequence[str] = (), *, escape_formulas: bool = True) -> None:
    """Save the table's rows of now, compressed if the name ends with .gz or .zst.

    Text that a spreadsheet would run, such as ``=A1``, gets an apostrophe in front, which `read` takes off again.
    """
    with _files.target(path) as local, _files.progress("Writing CSV") as progress:
        _core.write_csv(progress, table, local, encode({"cols": names(cols), "keep_formulas": not escape_formulas}))
