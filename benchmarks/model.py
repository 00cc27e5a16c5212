"""What a benchmark is: workloads, their targets, and the measurements that come back."""

import hashlib
import re
from dataclasses import dataclass, field
from typing import Literal

OURS = "ours"
ENGINES = (OURS, "deephaven", "polars", "duckdb", "numpy")
BEST_PEER = "best peer"  # The faster of Polars and DuckDB.
FULL_SIZE = 10_000_000

# Source text, or several spellings of which the fastest counts.
Code = str | tuple[str, ...]


@dataclass(frozen=True)
class Target:
    """We are at least `ratio` times as fast as `against`: an engine, BEST_PEER, or another workload of the group."""

    ratio: float
    against: str


@dataclass(frozen=True)
class Workload:
    name: str
    table: str  # An expression in Deephaven's API, which both we and Deephaven run.
    polars: Code = ()  # An expression over LazyFrames.
    duckdb: Code = ()  # A query.
    numpy: Code = ()  # An expression over arrays named after the columns.
    setup: str = ""  # Statements that run, untimed, before `table`.
    kind: Literal["static", "live", "start-up", "read", "write", "kafka", "network"] = "static"
    rows: int = FULL_SIZE  # Of the input, or of one tick, at full size.
    ordered_by: str = ""  # The column whose order the checksum covers.
    ours_only: bool = False
    targets: tuple[Target, ...] = ()

    def spellings(self, engine: str) -> tuple[str, ...]:
        if self.ours_only and engine == "deephaven":
            return ()
        code: Code = self.table if engine in (OURS, "deephaven") else getattr(self, engine)
        return (code,) if isinstance(code, str) else code

    def words(self, engine: str) -> set[str]:
        """The names in this engine's code, which decide the tables, columns and functions that it is given."""
        return set(re.findall(r"\w+", " ".join((self.setup, *self.spellings(engine)))))


@dataclass(frozen=True)
class Group:
    """One table of the report."""

    name: str
    workloads: tuple[Workload, ...]
    figure: str = "median ms"
    mean: Target | None = None  # For the geometric mean of the rows.
    each: tuple[Target, ...] = ()  # For every row that the opponent runs.


@dataclass(frozen=True)
class Settings:
    size: int
    variant: str
    cache: str

    def scaled(self, rows: int) -> int:
        """Inputs of a million rows or more shrink with the size; smaller ones measure overhead and stay."""
        return rows * self.size // FULL_SIZE if rows >= 1_000_000 else rows


@dataclass
class Measurement:
    figures: dict[str, float] = field(default_factory=dict)
    checksum: dict[str, list[float]] = field(default_factory=dict)
    form: str = ""
    error: str = ""
    lacking: bool = False  # The engine has no such operation.


def digest(*parts: object) -> str:
    """A file name that changes whenever one of the parts does."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
