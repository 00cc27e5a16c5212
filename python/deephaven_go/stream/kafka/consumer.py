"""Kafka topics as live tables."""

from __future__ import annotations

import atexit
import functools
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar

from deephaven_go import _absent, _core
from deephaven_go._base import encode
from deephaven_go._definition import TableDefinition, TableDefinitionLike
from deephaven_go._partitioned import CONSTITUENT, PartitionedTable
from deephaven_go.dherror import DHError
from deephaven_go.dtypes import DType
from deephaven_go.stream import blink_to_append_only
from deephaven_go.stream.kafka import _properties
from deephaven_go.table import Table
from deephaven_go.table_factory import ring_table

ALL_PARTITIONS = None
SEEK_TO_BEGINNING = -1
DONT_SEEK = -2
SEEK_TO_END = -3
ALL_PARTITIONS_SEEK_TO_BEGINNING = {-1: SEEK_TO_BEGINNING}
ALL_PARTITIONS_DONT_SEEK = {-1: DONT_SEEK}
ALL_PARTITIONS_SEEK_TO_END = {-1: SEEK_TO_END}

_ERROR_ROWS = 100_000
_PARTITION = "__PARTITION__"


class KeyValueSpec:
    """How the keys or the values of records become columns. The functions that end in ``_spec`` make them."""

    IGNORE: ClassVar[KeyValueSpec]
    FROM_PROPERTIES: ClassVar[KeyValueSpec]

    def __init__(self, **fields: object) -> None:
        self._fields = fields


KeyValueSpec.IGNORE = KeyValueSpec(kind="ignore")
KeyValueSpec.FROM_PROPERTIES = KeyValueSpec(kind="simple")


class TableType:
    """Which records a table keeps."""

    Append: ClassVar[TableType]
    Blink: ClassVar[TableType]
    Stream: ClassVar[TableType]

    def __init__(self, from_blink: Callable[[Table], Table]) -> None:
        self._from_blink = from_blink

    @staticmethod
    def blink() -> TableType:
        """Those of the latest delivery."""
        return TableType(lambda table: table)

    @staticmethod
    def stream() -> TableType:
        """An older name for ``blink``."""
        return TableType.blink()

    @staticmethod
    def append() -> TableType:
        """All."""
        return TableType(blink_to_append_only)

    @staticmethod
    def ring(capacity: int) -> TableType:
        """The last ``capacity``."""
        return TableType(lambda table: ring_table(table, capacity))


TableType.Append = TableType.append()
TableType.Blink = TableType.Stream = TableType.blink()


def simple_spec(col_name: str, data_type: DType | None = None) -> KeyValueSpec:
    """Read one column, as Kafka's own serializers write it. Without a type, the properties must give one."""
    types = None if data_type is None else _type_names(TableDefinition({col_name: data_type}))
    return KeyValueSpec(kind="simple", columns=[col_name], types=types)


def json_spec(
    col_defs: TableDefinitionLike | Sequence[tuple[str, DType]], mapping: Mapping[str, str] | None = None
) -> KeyValueSpec:
    """Read columns from JSON objects.

    ``mapping`` has columns by key, or by a JSON pointer such as "/order/price". Others take the key of their own name.
    """
    given: Any = col_defs
    definition = TableDefinition(dict(given) if _is_pairs(given) else given)
    fields = {column: field for field, column in (mapping or {}).items()}
    if unknown := [column for column in fields if column not in definition]:
        raise DHError(message=f"the mapping names the column {unknown[0]}, which col_defs lacks")
    if len(fields) < len(mapping or {}):
        raise DHError(message="the mapping names a column twice")
    paths = [fields.get(name, name) for name in definition]
    return KeyValueSpec(kind="json", columns=list(definition), types=_type_names(definition), fields=paths)


def avro_spec(
    schema: str, schema_version: str = "latest", mapping: Mapping[str, str] | None = None, mapped_only: bool = False
) -> KeyValueSpec:
    """Read a column for each field of an Avro schema, which is JSON text or a subject of the schema registry.

    ``mapping`` has columns by field, such as "order.price". With ``mapped_only``, other fields are left out.
    """
    version = str(schema_version)
    return KeyValueSpec(kind="avro", schema=schema, schema_version=version, mapping=mapping, mapped_only=mapped_only)


def consume(
    kafka_config: Mapping[str, Any],
    topic: str,
    partitions: Sequence[int] | None = None,
    offsets: Mapping[int, int] | None = None,
    key_spec: KeyValueSpec | None = None,
    value_spec: KeyValueSpec | None = None,
    table_type: TableType | None = None,
) -> Table:
    """Return a live table, blink by default, with a row for each record. It reads for as long as it exists.

    ``offsets`` says where each partition starts. A record that cannot be decoded goes to ``error_table()``.
    """
    with _consumer(kafka_config, topic, partitions, offsets, key_spec, value_spec) as (rows, _):
        return _converter(table_type)(rows)


def consume_to_partitioned_table(
    kafka_config: Mapping[str, Any],
    topic: str,
    partitions: Sequence[int] | None = None,
    offsets: Mapping[int, int] | None = None,
    key_spec: KeyValueSpec | None = None,
    value_spec: KeyValueSpec | None = None,
    table_type: TableType | None = None,
) -> PartitionedTable:
    """Like ``consume``, with a table for each of the topic's partitions. The key column is Partition."""
    with _consumer(kafka_config, topic, partitions, offsets, key_spec, value_spec, _PARTITION) as (rows, numbers):
        convert = _converter(table_type)

        def rows_of(number: Table) -> Table:
            [partition] = next(number.iter_tuple(), [-1])
            return convert(rows.where(f"{_PARTITION} == {partition}").drop_columns(_PARTITION))

        _core.flush()
        parts = numbers.partition_by("Partition").transform(rows_of)
        table = parts.table.rename_columns(f"Table = {CONSTITUENT}")
        return PartitionedTable(table, ["Partition"], True, "Table", True, parts._blank)


def error_table() -> Table:
    """Return a live table of the last 100,000 records, of all consumers, that gave no row, and why."""
    return _error_log()[0]


@functools.cache
def _error_log() -> tuple[Table, _core.Handle]:
    rows, log = _core.kafka_error_log()
    return ring_table(rows, _ERROR_ROWS), log


@contextmanager
def _consumer(
    config: Mapping[str, Any],
    topic: str,
    partitions: Sequence[int] | None,
    offsets: Mapping[int, int] | None,
    key: KeyValueSpec | None,
    value: KeyValueSpec | None,
    partition_column: str = "",
) -> Iterator[tuple[Table, Table]]:
    """Gives the blink table and a table of its partitions. Records flow once the block has built on them."""
    spec = {
        "config": _properties(config),
        "topic": topic,
        "partitions": None if partitions is None else list(partitions),
        "offsets": offsets,
        "key": _fields_of(key),
        "value": _fields_of(value),
        "partition_column": partition_column,
    }
    rows, numbers, consumer = _core.kafka_consumer(encode(spec), _error_log()[1])
    try:
        yield rows, numbers
    finally:
        _core.kafka_run_consumer(consumer)


def _fields_of(spec: KeyValueSpec | None) -> object:
    if not isinstance(spec, KeyValueSpec | None):
        raise DHError(message=f"expected a spec of {__name__}, not {type(spec).__module__}.{type(spec).__name__}")
    return (spec or KeyValueSpec.FROM_PROPERTIES)._fields


def _converter(table_type: TableType | None) -> Callable[[Table], Table]:
    if not isinstance(table_type, TableType | None):
        raise DHError(message=f"expected a TableType, such as TableType.append(), not {type(table_type).__name__}")
    return (table_type or TableType.Blink)._from_blink


def _is_pairs(col_defs: object) -> bool:
    return isinstance(col_defs, Sequence) and all(isinstance(item, tuple) for item in col_defs)


def _type_names(definition: TableDefinition) -> list[str]:
    return [kind for _, kind, _ in _core.column_types(definition._empty_table())]


_absent.explain_in(__name__)
atexit.register(_core.kafka_stop_consumers)  # so that they commit
os.register_at_fork(after_in_child=lambda: atexit.unregister(_core.kafka_stop_consumers))
