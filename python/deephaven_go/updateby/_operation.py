"""An operation of update_by, and the options that operations take."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any, TypeAlias, cast

from deephaven_go._time import duration_nanos
from deephaven_go.dherror import DHError
from deephaven_go.filters import Filter, specs

Cols: TypeAlias = str | Sequence[str]
Span: TypeAlias = Any
"""A duration: nanoseconds, a string such as "PT1m", or a timedelta of any kind."""


class MathContext(Enum):
    """How many digits the exponential operations keep of a BigDecimal."""

    UNLIMITED = -1
    DECIMAL32 = 7
    DECIMAL64 = 16
    DECIMAL128 = 34


class BadDataBehavior(Enum):
    """At a null or a NaN: start afresh, pass over it, raise, or (for NaN) give NaN from there on."""

    RESET = "reset"
    SKIP = "skip"
    THROW = "throw"
    POISON = "poison"


class DeltaControl(Enum):
    """What `delta` gives for a value that follows a null or no row: null, the value, or zero."""

    NULL_DOMINATES = "null"
    VALUE_DOMINATES = "value"
    ZERO_DOMINATES = "zero"


@dataclass(frozen=True)
class OperationControl:
    """How the exponential operations treat nulls, NaN and big numbers."""

    on_null: BadDataBehavior = BadDataBehavior.SKIP
    on_nan: BadDataBehavior = BadDataBehavior.SKIP
    big_value_context: MathContext = MathContext.DECIMAL128


class UpdateByOperation:
    """A calculation for `Table.update_by`. The functions of `updateby` make them."""

    def __init__(self, kind: str, variables: Mapping[str, object] | None = None, **fields: object) -> None:
        self._fields = {"kind": kind, **fields}
        self._variables = variables or {}

    def _spec(self, variables: dict[str, object]) -> dict[str, object]:
        """Return the engine's form of the operation, and add what it names to the variables."""
        variables.update(self._variables)
        filters = cast("list[str | Filter] | None", self._fields.get("filters"))
        return {**self._fields, "filters": specs(filters, variables)}

    def __repr__(self) -> str:
        return f"UpdateByOperation({', '.join(f'{name}={value!r}' for name, value in self._fields.items())})"


def nanos(span: Span) -> int:
    """Return the nanoseconds of a duration that must be given."""
    length = duration_nanos(span)
    if length is None:
        raise DHError(message=f"expected a duration such as 'PT1m', not {span!r}")
    return length


def time_column(name: str) -> str:
    """Refuse a missing name, which the engine would take to mean ticks."""
    if not name:
        raise DHError(message="ts_col must name a column")
    return name
