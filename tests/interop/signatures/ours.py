"""Evaluates a formula here, into the form that on_deephaven.py stores."""

import pyarrow as pa

from deephaven_go import DHError, arrow, column, constants, new_table
from signatures import calls, samples

_PLAIN = {"byte", "short", "int", "long", "float", "double", "java.lang.Boolean", "java.lang.String"}
_PLAIN_ARRAYS = {"[S", "[I", "[J", "[F", "[D", "[Ljava.lang.Boolean;", "[Ljava.lang.String;"}
_NULLS = [getattr(constants, f"NULL_{kind}") for kind in ["BYTE", "SHORT", "INT", "LONG", "FLOAT", "DOUBLE"]]


def arguments_for(section):
    picks = [column.int_col(name, values) for name, values in samples.all_picks().items()]
    return new_table(picks).update(["Row = i", *calls.columns(section)])


def _read(table):
    kind = table.definition["Result"].data_type.j_name
    if kind == "char":
        table = table.view("Result = (int)Result")
    elif kind in ("[B", "[C"):
        table = table.view("Result = Result + 0")
    elif kind.endswith("Vector"):
        table = table.view("Result = Result.toArray()")
    elif kind not in _PLAIN | _PLAIN_ARRAYS:
        table = table.view("Result = Result.toString()")
    cells = arrow.to_arrow(table)["Result"]
    return cells.to_pylist() if cells.type != pa.null() else [None] * len(cells)


def type_of(arguments, formula):
    """The formula's type, on an empty table."""
    return arguments.head(0).select(f"Result = {formula}").definition["Result"].data_type.j_name


def evaluate(arguments, formula, rows):
    """Return the formula's value, or its error, in each of the rows."""
    try:
        return _read(arguments.where("Row in rows").select(f"Result = {formula}"))
    except DHError as error:
        if len(rows) == 1:
            return [{"failed": str(error)}]
    return evaluate(arguments, formula, rows[: len(rows) // 2]) + evaluate(arguments, formula, rows[len(rows) // 2 :])


def in_form_of(our, their):
    """Deephaven's value as ours is read: an Object or an array of objects as a text, and a null element as None."""
    if isinstance(our, list) and isinstance(their, list):
        return [None if x is None and y in _NULLS else y for x, y in zip(our, their, strict=False)] + their[len(our) :]
    if isinstance(our, str) and type(their) is int:
        return str(their)
    if isinstance(our, str) and isinstance(their, list):
        return f"[{', '.join('null' if element is None else str(element) for element in their)}]"
    return their
