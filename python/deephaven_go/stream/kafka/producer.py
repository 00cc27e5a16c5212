"""Tables as Kafka topics."""

from __future__ import annotations

import atexit
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from deephaven_go import _core
from deephaven_go._base import encode, names
from deephaven_go.dherror import DHError, report
from deephaven_go.stream.kafka import _properties
from deephaven_go.table import Table

_running: set[_core.Handle] = set()


class KeyValueSpec:
    """How columns become the keys or the values of records. The functions that end in ``_spec`` make them."""

    IGNORE: ClassVar[KeyValueSpec]

    def __init__(
        self,
        include: Sequence[str] | None = None,
        exclude: Sequence[str] | None = None,
        field_names: Mapping[str, str] | None = None,
        **fields: object,
    ) -> None:
        if include is not None and exclude is not None:
            raise DHError(message="give the columns to include or those to exclude, not both")
        self._include, self._exclude = None if include is None else names(include), names(exclude)
        self._field_names, self._fields = dict(field_names or {}), fields

    def _fields_for(self, table: Table) -> dict[str, object]:
        table.drop_columns([*self._field_names])  # refuses an unknown name
        columns = table.drop_columns(self._exclude).column_names if self._include is None else self._include
        return self._fields | {"columns": columns, "fields": [self._field_names.get(name, name) for name in columns]}


KeyValueSpec.IGNORE = KeyValueSpec([], kind="ignore")


def simple_spec(col_name: str) -> KeyValueSpec:
    """Write one column, as Kafka's own serializers do."""
    return KeyValueSpec([col_name], kind="simple")


def json_spec(
    include_columns: Sequence[str] | None = None,
    exclude_columns: Sequence[str] | None = None,
    mapping: Mapping[str, str] | None = None,
    nested_delim: str | None = None,
    output_nulls: bool = False,
    timestamp_field: str | None = None,
) -> KeyValueSpec:
    """Write JSON objects.

    ``mapping`` has keys by column, which ``nested_delim`` splits into nested objects. ``timestamp_field`` names one
    more key, for the time of sending.
    """
    fields = {"nested_delim": nested_delim, "output_nulls": output_nulls, "timestamp_field": timestamp_field}
    return KeyValueSpec(include_columns, exclude_columns, mapping, kind="json", **fields)


def avro_spec(
    schema: str,
    schema_version: str = "latest",
    field_to_col_mapping: Mapping[str, str] | None = None,
    timestamp_field: str | None = None,
    include_only_columns: Sequence[str] | None = None,
    exclude_columns: Sequence[str] | None = None,
    publish_schema: bool = False,
    schema_namespace: str | None = None,
    column_properties: Mapping[str, str] | None = None,
) -> KeyValueSpec:
    """Write Avro records of a subject of the schema registry or, without a registry, of a schema given as JSON.

    ``publish_schema`` first registers a schema made from the columns. A BigDecimal column X then needs "X.precision"
    and "X.scale" in ``column_properties``.
    """
    return KeyValueSpec(
        include_only_columns,
        exclude_columns,
        {column: field for field, column in (field_to_col_mapping or {}).items()},
        kind="avro",
        schema=schema,
        schema_version=str(schema_version),
        mapping=field_to_col_mapping,
        timestamp_field=timestamp_field,
        publish_schema=publish_schema,
        schema_namespace=schema_namespace,
        column_properties=_properties(column_properties or {}),
    )


def produce(
    table: Table,
    kafka_config: Mapping[str, Any],
    topic: str | None,
    key_spec: KeyValueSpec,
    value_spec: KeyValueSpec,
    last_by_key_columns: bool = False,
    publish_initial: bool = True,
    partition: int | None = None,
    topic_col: str | None = None,
    partition_col: str | None = None,
    timestamp_col: str | None = None,
) -> Callable[[], None]:
    """Send a record for each row, and later for each added or modified one. A removed row sends its key and no value.

    It returns when the broker has the rows of now. Its result stops the producer: that waits until the broker has all
    earlier changes, and raises if any was not sent. The three ``_col`` columns, where not null, say where a row goes
    and with what time.
    """
    for given in (key_spec, value_spec):
        if not isinstance(given, KeyValueSpec):
            raise DHError(message=f"expected a spec of {__name__}, not {type(given).__module__}.{type(given).__name__}")
    if not isinstance(table, Table):
        raise DHError(message=f"expected a Table, not {type(table).__name__}")
    spec = {
        "config": _properties(kafka_config),
        "topic": topic,
        "partition": partition,
        "key": key_spec._fields_for(table),
        "value": value_spec._fields_for(table),
        "topic_col": topic_col,
        "partition_col": partition_col,
        "timestamp_col": timestamp_col,
    }
    producer, keys = _core.kafka_producer(encode(spec), table)
    _core.kafka_start_producer(
        producer, table.last_by(keys) if last_by_key_columns and keys else table, publish_initial
    )
    _running.add(producer)
    if not table.is_refreshing:
        _stop(producer)
    return lambda: _stop(producer)


def _stop(producer: _core.Handle) -> None:
    if producer in _running:
        _running.discard(producer)
        _core.kafka_stop_producer(producer)


@atexit.register
def _stop_all() -> None:
    for producer in list(_running):
        try:
            _stop(producer)
        except DHError as error:
            report("a Kafka producer", error)


os.register_at_fork(after_in_child=_running.clear)
