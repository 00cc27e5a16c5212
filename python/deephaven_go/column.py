"""Columns with data, for new_table, and the definitions of columns."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum
from typing import Any

from deephaven_go import _columns, dtypes
from deephaven_go.dherror import DHError
from deephaven_go.dtypes import DType


class ColumnType(Enum):
    """The role of a column."""

    NORMAL = "Normal"
    PARTITIONING = "Partitioning"

    def __repr__(self) -> str:
        return self.name


class ColumnDefinition:
    """A column's name and type. The component type is that of an array's or a vector's elements."""

    name: str
    data_type: DType
    component_type: DType | None
    column_type: ColumnType

    def __init__(
        self,
        name: str,
        data_type: DType,
        component_type: DType | None = None,
        column_type: ColumnType = ColumnType.NORMAL,
    ) -> None:
        type_name, _ = _columns.type_names(data_type, component_type)
        if component_type is None and type_name.endswith("[]"):
            component_type = dtypes.from_name(type_name[:-2])
        self.name = name
        self.data_type = data_type
        self.component_type = component_type
        self.column_type = column_type

    def _key(self) -> tuple[object, ...]:
        return self.name, self.data_type, self.component_type, self.column_type

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ColumnDefinition) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        return f"ColumnDefinition({self.name!r}, {self.data_type})"


class Column(ColumnDefinition):
    """An older name for ColumnDefinition."""


class InputColumn(ColumnDefinition):
    """A column with a copy of its values. None is null, and a value that does not fit the type is an error."""

    def __init__(
        self,
        name: str,
        data_type: DType,
        component_type: DType | None = None,
        column_type: ColumnType = ColumnType.NORMAL,
        input_data: Any = None,
    ) -> None:
        super().__init__(name, data_type, component_type, column_type)
        try:
            self._values = _columns.from_values(data_type, component_type, () if input_data is None else input_data)
        except DHError as error:
            raise DHError(message=f"column {name}: {error}") from error.__cause__


def col_def(
    name: str, data_type: DType, component_type: DType | None = None, column_type: ColumnType = ColumnType.NORMAL
) -> ColumnDefinition:
    """Return the definition of a column.

    >>> col_def("Price", dtypes.double)
    ColumnDefinition('Price', double)
    """
    return ColumnDefinition(name, data_type, component_type, column_type)


def bool_col(name: str, data: Iterable[Any]) -> InputColumn:
    """Return a column of booleans."""
    return InputColumn(name, dtypes.bool_, input_data=data)


def byte_col(name: str, data: Iterable[Any]) -> InputColumn:
    """Return a column of 8-bit integers."""
    return InputColumn(name, dtypes.byte, input_data=data)


def char_col(name: str, data: Iterable[Any]) -> InputColumn:
    """Return a column of characters, given as text or as code units."""
    return InputColumn(name, dtypes.char, input_data=data)


def short_col(name: str, data: Iterable[Any]) -> InputColumn:
    """Return a column of 16-bit integers."""
    return InputColumn(name, dtypes.short, input_data=data)


def int_col(name: str, data: Iterable[Any]) -> InputColumn:
    """Return a column of 32-bit integers."""
    return InputColumn(name, dtypes.int32, input_data=data)


def long_col(name: str, data: Iterable[Any]) -> InputColumn:
    """Return a column of 64-bit integers."""
    return InputColumn(name, dtypes.long, input_data=data)


def float_col(name: str, data: Iterable[Any]) -> InputColumn:
    """Return a column of 32-bit floats."""
    return InputColumn(name, dtypes.float32, input_data=data)


def double_col(name: str, data: Iterable[Any]) -> InputColumn:
    """Return a column of 64-bit floats."""
    return InputColumn(name, dtypes.double, input_data=data)


def string_col(name: str, data: Iterable[Any]) -> InputColumn:
    """Return a column of strings."""
    return InputColumn(name, dtypes.string, input_data=data)


def datetime_col(name: str, data: Iterable[Any]) -> InputColumn:
    """Return a column of instants, given as datetimes, as text or as nanoseconds since the epoch."""
    return InputColumn(name, dtypes.Instant, input_data=data)


def pyobj_col(name: str, data: Iterable[Any]) -> InputColumn:
    """Return a column of Python objects."""
    return InputColumn(name, dtypes.PyObject, input_data=data)


def jobj_col(name: str, data: Iterable[Any]) -> InputColumn:
    """Return a column of objects of any type."""
    return InputColumn(name, dtypes.JObject, input_data=data)
