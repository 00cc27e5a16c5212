"""What every family of table operations builds on."""

from __future__ import annotations

import functools
import json
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum
from typing import TYPE_CHECKING, Any

from deephaven_go import _absent, _core, _files
from deephaven_go._scope import Scope
from deephaven_go.dherror import DHError

if TYPE_CHECKING:
    from deephaven_go.table import Table

# perfmon puts its timer here when the log of operations is first asked for.
run: Callable[[str, str, tuple[TableBase, ...], Scope], Table] = _core.apply


class TableBase:
    """Holds a table of the engine, which is freed with the last Python object or derived table that needs it."""

    _handle: _core.Handle
    j_table = _absent.Attribute(_absent.JAVA)
    j_object = _absent.Attribute(_absent.JAVA)

    def __init__(self) -> None:
        raise DHError(message="a Table comes from a factory, such as new_table or empty_table, or from another table")

    def _apply(
        self, operation: str, /, *others: TableBase, variables: Mapping[str, object] | None = None, **fields: object
    ) -> Table:
        return _files.loading(run, operation, encode(fields), (self, *others), Scope(variables))

    def __reduce__(self) -> str:
        raise TypeError("a Table cannot be pickled; convert it with deephaven_go.arrow.to_arrow")

    def __copy__(self) -> TableBase:
        return self

    def __deepcopy__(self, memo: object) -> TableBase:
        return self


def apply(
    operation: str, /, *tables: TableBase, variables: Mapping[str, object] | None = None, **fields: object
) -> Table:
    """Run an operation of the engine, whose arguments are the fields."""
    return _files.loading(run, operation, encode(fields), tables, Scope(variables))


def names(values: str | Sequence[str] | None) -> list[str]:
    """Return none, one or several strings as a list."""
    if values is None:
        return []
    if isinstance(values, str):
        return [values]
    listed = list(values) if isinstance(values, Iterable) else [values]
    for value in listed:
        if not isinstance(value, str):
            raise DHError(message=f"expected a string or a sequence of strings, not {type(value).__name__}")
    return listed


def encode(fields: object) -> str:
    """Return the JSON that the engine decodes into a struct."""
    try:
        return _ENCODER.encode(fields)
    except (TypeError, ValueError, RecursionError) as error:
        raise DHError(message=f"wrong argument: {error}") from None


def wrap(handle: _core.Handle) -> Table:
    """Return a Table that owns the handle."""
    table = object.__new__(_table_class())
    table._handle = handle
    return table


@functools.cache
def _table_class() -> type[Table]:
    from deephaven_go.table import Table

    return Table


def _plain(value: Any) -> object:
    if isinstance(value, Enum):
        return value.value
    if hasattr(value, "__dataclass_fields__"):
        return {name: getattr(value, name) for name in value.__dataclass_fields__}
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "__index__"):
        return operator.index(value)
    raise TypeError(f"a {type(value).__name__} cannot be used here")


_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False, allow_nan=False, default=_plain)
