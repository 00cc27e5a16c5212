"""Tables as HTML."""

from html import escape

from deephaven_go import _core
from deephaven_go._methods.formatting import shown_columns_of
from deephaven_go.table import Table


def to_html(table: Table) -> str:
    """Return all rows as an HTML table, with the text of the cells escaped.

    >>> from deephaven_go import new_table
    >>> to_html(new_table({"Tag": ["<b>"]})).splitlines()[-2]
    '<tr><td>&lt;b&gt;</td></tr>'
    """
    table = _core.frozen(table, ())
    _, columns = _core.preview(table, shown_columns_of(table), table.size, 0)
    head = "".join(f"<th>{escape(name)}</th>\n" for name, _, _ in columns)
    rows = (
        "".join(f"<td>{'(null)' if cell is None else escape(cell)}</td>" for cell in row)
        for row in zip(*(cells for _, _, cells in columns), strict=True)
    )
    body = "".join(f"<tr>{row}</tr>\n" for row in rows)
    return f'<table border="1">\n<tr>\n{head}</tr>\n{body}</table>\n'
