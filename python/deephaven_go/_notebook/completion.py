"""Completes the names of columns inside strings, in IPython and its notebooks."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from deephaven_go._base import TableBase
from deephaven_go._methods.formatting import shown_columns_of

# A comment, a whole string, a string that is still open, a name, or a bracket or line break.
_TOKEN = re.compile(
    r"""\#.*|(?P<quote>"{3}|'{3}|["'])(?P<text>(?s:\\.|[^\\])*?)(?:(?P<closed>(?P=quote))|\Z)|(?P<name>\w+)|[][(){}\n]"""
)
_DEFINITION = re.compile(r"\s*([^\W\d][\w$]*)\s*=(?!=)")
_LAST_WORD = re.compile(r"[\w$]*\Z")


def columns_for(code: str, variables: Mapping[str, object]) -> tuple[str, list[str]]:
    """Return the word that ends the code, if that is in a string, and the columns that start so.

    They are those of the tables that the statement names, and those that its formulas define. Nothing is evaluated.

    >>> from deephaven_go import new_table
    >>> columns_for('t.update("Profit = 1").where("pr', {"t": new_table({"Price": [1], "Size": [2]})})
    ('pr', ['Price', 'Profit'])
    """
    columns: list[str] = []
    depth = 0
    for token in _TOKEN.finditer(code):
        depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
        if token[0] == "\n" and depth <= 0:
            columns, depth = [], 0
        elif isinstance(table := variables.get(token["name"]), TableBase):
            columns += shown_columns_of(table)
        elif token["closed"] and columns and (defined := _DEFINITION.match(token["text"])):
            columns.append(defined[1])
        elif token["quote"] and not token["closed"] and token["text"].count("`") % 2 == 0:
            word = _LAST_WORD.findall(token["text"])[0]
            return word, [name for name in dict.fromkeys(columns) if name.lower().startswith(word.lower())]
    return "", []


def install(shell: Any) -> None:
    """Add the completion to an IPython shell."""
    from IPython.core.completer import SimpleCompletion, context_matcher

    def complete(context: Any) -> Any:
        lines = context.full_text.split("\n")[: context.cursor_line]
        word, columns = columns_for("\n".join([*lines, context.text_until_cursor]), shell.user_ns)
        completions = [SimpleCompletion(name, type="column") for name in columns]
        return {"completions": completions, "matched_fragment": word, "suppress": bool(columns), "ordered": True}

    matcher = context_matcher(identifier="deephaven_go.columns", priority=10)(complete)
    shell.Completer.custom_matchers.append(matcher)
