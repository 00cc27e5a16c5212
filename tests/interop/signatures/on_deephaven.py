"""Evaluates formulas on Deephaven cell by cell, so that a row that fails costs no other. It receives this as text."""

import contextlib
import json
import os

import jpy

from deephaven import column, new_table

_COLUMNS = jpy.get_type("io.deephaven.engine.table.impl.select.SelectColumnFactory")
_COMPILER = jpy.get_type("io.deephaven.engine.table.impl.QueryCompilerRequestProcessor")
_FAILED = {"failed": True}
# One formula that javac refuses makes it compile its whole batch again.
_BATCH = 100


def _plain(value):
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    kind = value.getClass()
    if kind.isArray():
        return [_plain(element) for element in value]
    if hasattr(value, "copyToArray") or (hasattr(value, "toArray") and kind.getName().startswith("java.util.")):
        return _plain(value.toArray())
    return value.toString()


def _cell(source, row):
    try:
        return _plain(source.get(row))
    except RuntimeError:
        return _FAILED


def _evaluate(table, formulas):
    compiler, parsed = _COMPILER.batch(), {}
    for formula in formulas:
        with contextlib.suppress(RuntimeError):
            result = _COLUMNS.getExpression(f"Result = {formula}")
            result.initDef(table.getDefinition().getColumnNameMap(), compiler)
            parsed[formula] = result
    with contextlib.suppress(RuntimeError):
        compiler.compile()
    for formula, result in parsed.items():
        with contextlib.suppress(RuntimeError):
            result.initInputs(table.getRowSet(), table.getColumnSourceMap())
            source = result.getDataView()
            cells = [_cell(source, row) for row in range(table.size())]
            yield formula, {"type": result.getReturnedType().getName(), "values": cells}


def store_results(picks, columns, formulas_by_path):
    """Write the type and the values of each formula that Deephaven accepts."""
    table = new_table([column.int_col(name, values) for name, values in picks.items()]).update(columns).j_table
    jpy.VerboseExceptions.enabled = False
    for path, formulas in formulas_by_path.items():
        results = {}
        for start in range(0, len(formulas), _BATCH):
            results.update(_evaluate(table, formulas[start : start + _BATCH]))
        with open(f"{path}.partial", "w") as file:
            json.dump(results, file)
        os.replace(f"{path}.partial", path)
    jpy.VerboseExceptions.enabled = True
