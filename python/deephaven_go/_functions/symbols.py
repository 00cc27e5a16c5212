"""Values during the symbolic run of a function, and the nodes that the package udf compiles."""

import types
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from deephaven_go._functions import cache

SCALARS = (type(None), bool, int, float, str)
_MOST_NODES = 2000


class NotCompilableError(Exception):
    """The text says why, in words that follow "since"."""


@dataclass(frozen=True, eq=False)
class Known:
    """An object that is the same for every row."""

    value: Any


@dataclass(frozen=True)
class Method:
    receiver: "Symbol"
    name: str


@dataclass(frozen=True)
class Slice:
    bounds: tuple["Symbol", ...]


# An int is the position of a node, and a tuple stands for a tuple.
Symbol: TypeAlias = int | Known | Method | Slice | tuple["Symbol", ...]
ALL_ROWS = 0


def is_scalar(symbol: Symbol) -> bool:
    return isinstance(symbol, Known) and type(symbol.value) in SCALARS


class Trace:
    """The nodes so far, and what they assume."""

    def __init__(self) -> None:
        self.nodes: dict[tuple[str, int, tuple[int, ...], str], int] = {("bool", ALL_ROWS, (), "True"): ALL_ROWS}
        self.assumptions: list[Callable[[], bool]] = []
        self.settled: list[Callable[[], bool]] = []  # assumptions that a formula need not check once it is made
        self.sees_objects = False  # whether the assumptions keep something that may be large
        self.path = ALL_ROWS  # the node that tells which rows reach the current instruction

    def _add(self, op: str, path: int, args: tuple[int, ...] = (), text: str = "") -> int:
        if len(self.nodes) > _MOST_NODES:
            raise NotCompilableError("it is too long")
        return self.nodes.setdefault((op, path, args, text), len(self.nodes))

    def node(self, symbol: Symbol) -> int:
        if isinstance(symbol, int):
            return symbol
        if not isinstance(symbol, Known) or not is_scalar(symbol):
            name = type(symbol.value if isinstance(symbol, Known) else symbol).__name__
            raise NotCompilableError(f"it computes with a value of the type {name}")
        if isinstance(symbol.value, int) and symbol.value.bit_length() > 64:
            raise NotCompilableError("it has an integer beyond 64 bits")
        if isinstance(symbol.value, str) and symbol.value.encode(errors="ignore").decode() != symbol.value:
            raise NotCompilableError("it has a string that is not Unicode")
        return self._add(type(symbol.value).__name__, ALL_ROWS, text=str(symbol.value))

    def argument(self, position: int) -> int:
        return self._add("argument", ALL_ROWS, text=str(position))

    def apply(self, op: str, *operands: Symbol) -> int:
        """Add an operation that may fail, for the rows of the current path."""
        return self._add(op, self.path, tuple(map(self.node, operands)))

    def combine(self, op: str, *operands: Symbol) -> int:
        """Add an operation that cannot fail."""
        return self._add(op, ALL_ROWS, tuple(map(self.node, operands)))

    def result(self, symbol: Symbol) -> None:
        """Make the symbol's value the last node."""
        node = self.node(symbol)
        self._add("choose", ALL_ROWS, (ALL_ROWS, node, node), "result")

    def choose(self, condition: Symbol, yes: Symbol, no: Symbol) -> Symbol:
        if yes == no or (isinstance(yes, Known) and isinstance(no, Known) and yes.value is no.value):
            return yes
        if isinstance(yes, tuple) and isinstance(no, tuple) and len(yes) == len(no):
            return tuple(self.choose(condition, *pair) for pair in zip(yes, no, strict=True))
        return self.combine("choose", condition, yes, no)

    def watch(self, read: Callable[[], object], settled: bool = False) -> Known:
        """Return what a name has now, and assume that it keeps it."""
        value = read()
        (self.settled if settled else self.assumptions).append(lambda: read() is value)
        is_small = type(value) in (*SCALARS, type, types.ModuleType, types.BuiltinFunctionType)
        self.sees_objects |= not is_small and not cache.is_at_top_level(value)
        return Known(value)
