"""Runs one parity case on one engine and records, as plain data, what its checks saw.

The oracle receives this file as text, so it imports nothing from the project.
"""

import importlib
import inspect
import json
import os
import re
import time


class Recorder:
    """Its public methods are the functions that a case may call."""

    def __init__(self, engine):
        self._engine = engine
        self.checks = []

    def check(self, value):
        """Both engines give this table, or this plain value."""
        self._note("", self._describe(value))

    def check_raises(self, function, *args, **kwargs):
        """Both engines refuse this call, with an exception of the same name."""
        outcome = self._attempt(lambda: function(*args, **kwargs))
        self._note(repr(args), outcome | {"should_raise": True})

    def check_formulas(self, table, text):
        """Each line of the text is an expression over the table, and both engines give the same column for it."""
        formulas = _lines(text)
        select = _in_scope_of_caller(table.select)
        try:
            # Deephaven compiles the formulas of one call together, five times faster than one by one.
            together = select([f"Result{n} = {formula}" for n, formula in enumerate(formulas)])
            outcomes = [{"table": [column | {"name": "Result"}]} for column in self._describe(together)["table"]]
        except Exception:
            outcomes = [self._attempt(select, [f"Result = {formula}"]) for formula in formulas]
        for formula, outcome in zip(formulas, outcomes, strict=True):
            self._note(formula, outcome)

    def check_filters(self, table, text):
        """Each line of the text is a filter, and both engines keep the same rows."""
        where = _in_scope_of_caller(table.where)
        for condition in _lines(text):
            self._note(condition, self._attempt(where, condition))

    @staticmethod
    def wait_for(table, size):
        """Wait until a live table has this many rows."""
        deadline = time.monotonic() + 10
        while table.snapshot().size != size:
            if time.monotonic() > deadline:
                raise TimeoutError(f"the table has {table.size} rows, not {size}")
            time.sleep(0.002)

    def _note(self, label, outcome):
        self.checks.append({"label": label, "line": inspect.currentframe().f_back.f_back.f_lineno, **outcome})

    def _attempt(self, function, *args):
        try:
            return self._describe(function(*args))
        except Exception as error:
            return _describe_error(error)

    def _describe(self, value):
        if not hasattr(value, "meta_table"):
            return {"value": json.loads(json.dumps(value, default=str))}
        table = value.snapshot() if value.is_refreshing else value
        data = importlib.import_module(f"{self._engine}.arrow").to_arrow(table)
        return {
            "table": [
                {"name": name, "type": str(table.definition[name].data_type), "values": _plain_values(data[name])}
                for name in table.column_names
            ]
        }


def _lines(text):
    return [line.strip() for line in text.splitlines() if line.strip()]


def _in_scope_of_caller(method):
    """Wrap a table method so that its formulas see the variables of the case, not those of this module."""
    case = inspect.currentframe().f_back.f_back
    return eval("lambda _argument: _method(_argument)", {**case.f_globals, **case.f_locals, "_method": method})


def _plain_values(column):
    import pyarrow as pa

    if pa.types.is_date(column.type):
        column = column.cast(pa.date32()).cast(pa.int32())
    elif pa.types.is_temporal(column.type):
        column = column.cast(pa.int64())  # datetime would drop the nanoseconds.
    return json.loads(json.dumps(column.to_pylist(), default=str))


def _describe_error(error):
    lines = [line for line in _lines(str(error)) if not line.startswith(("at ", "File ", "Traceback", "return ", "^"))]
    return {"raised": type(error).__name__, "message": "\n".join(lines[:5])[:600]}


def record(engine, tables, script):
    """Run the shared tables and then the script, with `deephaven` in their imports replaced by `engine`."""
    recorder = Recorder(engine)
    scope = {name: getattr(recorder, name) for name in dir(Recorder) if not name.startswith("_")}
    try:
        for source in (tables, script):
            exec(re.sub(r"(?m)^(\s*from) deephaven\b", rf"\1 {engine}", source), scope)
    except Exception as error:
        recorder.checks.append({"label": "the case stopped", "line": 0, **_describe_error(error)})
    return recorder.checks


def store_answers(tables, scripts_by_path):
    """Record each script on Deephaven, into its file."""
    for path, script in scripts_by_path.items():
        partial = f"{path}.{time.monotonic_ns()}"
        with open(partial, "w") as file:
            json.dump(record("deephaven", tables, script), file)
        os.replace(partial, path)
