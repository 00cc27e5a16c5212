"""Lays out the cells that the engine has spelled."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from deephaven_go import _core
from deephaven_go._base import TableBase
from deephaven_go._methods.formatting import shown_columns_of

_END_ROWS = 5
_END_COLUMNS = 10
_WIDEST_CELL = 40
_NULL = "(null)"
_GAP = "…"
_NUMBERS = {"byte", "short", "int", "long", "float", "double", "BigDecimal", "BigInteger"}


@dataclass
class _Column:
    name: str
    type: str
    cells: list[str]


def grid(table: TableBase, rows: int, names: Sequence[str]) -> str:
    """Return the first rows under their column names, laid out as Deephaven does."""
    padded = []
    for column in _read(table, names or shown_columns_of(table), rows, 0)[1]:
        width = max(20 if column.type in ("long", "double") else 10, *map(_width, [column.name, *column.cells]))
        is_number = column.type in _NUMBERS
        cells = [_pad(cell, width, is_number and cell != _NULL) for cell in column.cells]
        padded.append([_pad(column.name, width, True), "-" * width, *cells])
    return _join(padded, rule=1) + "\n"


def summary(table: TableBase) -> str:
    """Return the table's size with its first and last rows and columns."""
    title, columns = _ends(table)
    padded = []
    for column in columns:
        texts = [column.name, column.type, *column.cells]
        width = max(map(_width, texts))
        padded.append([f" {_pad(text, width, column.type in _NUMBERS)} " for text in texts])
        padded[-1].insert(2, "-" * (width + 2))
    return "\n".join(line.rstrip() for line in f"{title}\n{_join(padded, rule=2)}".splitlines())


def html(table: TableBase) -> str:
    """Return what `summary` shows, as HTML."""
    title, columns = _ends(table)
    head = "".join(f"<th>{escape(c.name)}<br><small>{escape(c.type)}</small></th>" for c in columns)
    styles = ["right" if c.type in _NUMBERS else "left" for c in columns]
    rows = (
        "".join(f'<td style="text-align:{side}">{escape(cell)}</td>' for side, cell in zip(styles, row, strict=True))
        for row in zip(*(c.cells for c in columns), strict=True)
    )
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    # The classes keep MathJax from reading the text between two dollar signs as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><small>{title}</small>'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def failure_html(error: Exception) -> str:
    """Return why a table cannot be read, as HTML."""
    return f'<pre class="tex2jax_ignore mathjax_ignore">Table that cannot be read: {escape(str(error))}</pre>'


def _read(table: TableBase, names: Sequence[str], first: int, last: int) -> tuple[int, list[_Column]]:
    size, columns = _core.preview(table, names, first, last)
    return size, [
        _Column(name, kind.rpartition(".")[2], [_NULL if cell is None else _printable(cell) for cell in cells])
        for name, kind, cells in columns
    ]


def _ends(table: TableBase) -> tuple[str, list[_Column]]:
    names = shown_columns_of(table)
    hides_columns = len(names) > 2 * _END_COLUMNS
    shown = names[:_END_COLUMNS] + names[-_END_COLUMNS:] if hides_columns else names
    size, columns = _read(table, shown, _END_ROWS, _END_ROWS)
    for column in columns:
        column.cells = [cell if len(cell) <= _WIDEST_CELL else cell[: _WIDEST_CELL - 1] + _GAP for cell in column.cells]
        if size > 2 * _END_ROWS:
            column.cells.insert(_END_ROWS, _GAP)
    if hides_columns:
        columns.insert(_END_COLUMNS, _Column(_GAP, "", [_GAP] * len(columns[0].cells)))
    kind = "Live table" if _core.is_refreshing(table) else "Table"
    return f"{kind}: {_count(size, 'row')}, {_count(len(names), 'column')}", columns


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _printable(text: str) -> str:
    """Spell out line breaks and terminal codes, so that a cell cannot redraw the screen."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else not unicodedata.combining(c) for c in text)


def _pad(text: str, width: int, to_the_right: bool) -> str:
    spaces = " " * (width - _width(text))
    return spaces + text if to_the_right else text + spaces


def _join(padded: Sequence[Sequence[str]], rule: int) -> str:
    return "\n".join(("+" if i == rule else "|").join(row) for i, row in enumerate(zip(*padded, strict=True)))
