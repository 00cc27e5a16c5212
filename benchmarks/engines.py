"""How each engine loads a table, runs a workload's code and hands back the result."""

import importlib
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from benchmarks import functions
from benchmarks.data import SYMS, TABLES
from benchmarks.jvm import start_deephaven
from benchmarks.model import OURS, Workload

Scope = dict[str, Any]
Run = Callable[[], Any]
STRING_COLUMNS = {"Sym", "Name"}


def forms(engine: str, workload: Workload) -> tuple[str, ...]:
    """The ways to set an engine up for a workload. Each gets a process of its own, and the fastest counts."""
    if not workload.spellings(engine):
        return ()
    if engine == "deephaven" and workload.kind == "live":
        return ("0 ms cycle", "1 ms cycle")
    if engine in ("polars", "duckdb") and workload.words(engine) & STRING_COLUMNS:
        return ("", "enum")
    return ("",)


class Engine(ABC):
    def __init__(self, form: str, scratch: str) -> None:
        self.form, self.scratch = form, scratch

    @abstractmethod
    def load(self, table: Any) -> Any:
        """Return the engine's own form, in memory, of an Arrow table."""

    @abstractmethod
    def prepare(self, workload: Workload, code: str, scope: Scope) -> list[Run]:
        """Return the ways to run the code over the loaded tables in scope. Each computes and stores the result."""

    @abstractmethod
    def to_arrow(self, result: Any) -> Any: ...

    def discard(self) -> None:  # noqa: B027 (most engines free a result when Python drops it)
        """Free the last result, outside the timing."""


class Ours(Engine):
    package = "deephaven_go"

    def module(self, name: str) -> Any:
        return importlib.import_module(f"{self.package}.{name}")

    def load(self, table: Any) -> Any:
        return self.module("arrow").to_table(table)

    def prepare(self, workload: Workload, code: str, scope: Scope) -> list[Run]:
        words = workload.words(OURS)
        scope |= {name: self.module(name) for name in words & {"agg", "arrow", "csv", "pandas", "parquet", "updateby"}}
        scope |= {name: getattr(importlib.import_module(self.package), name) for name in words & {"merge"}}
        exec(workload.setup, scope)
        return [eval(f"lambda: {code}", scope)]

    def to_arrow(self, result: Any) -> Any:
        return self.module("arrow").to_arrow(result) if hasattr(result, "meta_table") else pa.table(result)


class Deephaven(Ours):
    package = "deephaven"

    def __init__(self, form: str, scratch: str) -> None:
        super().__init__(form, scratch)
        start_deephaven(scratch, "-Xmx14g", cycle_millis=int(form.split()[0]) if form else 1000)

    def load(self, table: Any) -> Any:
        import pyarrow.parquet as pq

        # Through Parquet, equal strings become one Java object, which is Deephaven's best case.
        path = f"{self.scratch}/{id(table)}-{table.num_rows}.parquet"
        pq.write_table(table, path, data_page_version="1.0", compression="none")
        return self.module("parquet").read(path).select()


class Polars(Engine):
    def __init__(self, form: str, scratch: str) -> None:
        super().__init__(form, scratch)
        self.pl = importlib.import_module("polars")

    def load(self, table: Any) -> Any:
        frame = self.pl.DataFrame(table).rechunk()
        if self.form == "enum":
            names = STRING_COLUMNS & set(frame.columns)
            frame = frame.cast({name: self.pl.Enum(_distinct(table, name)) for name in names})
        if "Timestamp" in frame.columns:
            frame = frame.set_sorted("Timestamp")
        return frame.lazy()

    def prepare(self, workload: Workload, code: str, scope: Scope) -> list[Run]:
        query = eval(f"lambda: {code}", scope | {"pl": self.pl, "c": self.pl.col, "contains": self._contains})
        return [partial(lambda mode: query().collect(engine=mode), mode) for mode in ("in-memory", "streaming")]

    def to_arrow(self, result: Any) -> Any:
        return result.to_arrow()

    def _contains(self, frame: Any, name: str, part: str) -> Any:
        if self.form != "enum":
            return self.pl.col(name).str.contains(part, literal=True)
        kind = frame.collect_schema()[name]
        matches = kind.categories.filter(kind.categories.str.contains(part, literal=True))
        return self.pl.col(name).is_in(matches.cast(kind).implode())


class DuckDB(Engine):
    def __init__(self, form: str, scratch: str) -> None:
        super().__init__(form, scratch)
        self.db = importlib.import_module("duckdb").connect(config={"temp_directory": scratch})
        self.db.execute("set enable_progress_bar = false")
        self.loaded = 0
        signature = {"parameters": ["double"], "return_type": "double"}
        self.db.create_function("fee", functions.fee, **signature)
        self.db.create_function("tally", functions.tally, **signature, side_effects=True)
        self.db.create_function("np_sin", lambda x: pa.array(np.sin(x.to_numpy())), **signature, type="arrow")

    def load(self, table: Any) -> Any:
        # A timestamp with a zone would send every time function through ICU.
        types = {"Timestamp": "timestamp"}
        for name in STRING_COLUMNS & set(table.column_names) if self.form == "enum" else ():
            values = _distinct(table, name)
            types[name] = f"{name}_enum_{len(values)}"  # tables of other sizes have other values
            self.db.register("source", pa.table({"value": values}))
            self.db.execute(f"create type if not exists {types[name]} as enum (select value from source)")
        columns = ", ".join(f"{c}::{types[c]} as {c}" if c in types else c for c in table.column_names)
        self.loaded += 1
        self.db.register("source", table)
        self.db.execute(f"set timezone = 'UTC'; create table table{self.loaded} as select {columns} from source")
        self.db.unregister("source")
        return f"table{self.loaded}"

    def prepare(self, workload: Workload, code: str, scope: Scope) -> list[Run]:
        for name in scope.keys() & TABLES:
            self.db.execute(f"create or replace view {name} as from {scope[name]}")
        code = code.replace("{path}", scope.get("path", ""))
        return [partial(self.db.execute, code if workload.kind == "write" else f"create table result as {code}")]

    def to_arrow(self, result: Any) -> Any:
        return self.db.table("result").to_arrow_table()

    def discard(self) -> None:
        self.db.execute("drop table if exists result")


class Numpy(Engine):
    def load(self, table: Any) -> Any:
        return {name: table[name].to_numpy() for name in table.column_names}

    def prepare(self, workload: Workload, code: str, scope: Scope) -> list[Run]:
        return [eval(f"lambda: {code}", scope | scope["t"])]

    def to_arrow(self, result: Any) -> Any:
        return pa.table({"R": result})


def _distinct(table: Any, name: str) -> Any:
    """The values of an enum, sorted so that it sorts as its strings do. Every table shares those of Sym."""
    return SYMS if name == "Sym" else table[name].unique().drop_null().sort().to_pylist()


ENGINE_CLASSES: dict[str, type[Engine]] = {
    OURS: Ours,
    "deephaven": Deephaven,
    "polars": Polars,
    "duckdb": DuckDB,
    "numpy": Numpy,
}
