"""Avro through a real broker and a mock registry, against fastavro."""

import io
import json
import struct
from datetime import UTC, datetime
from decimal import Decimal

import fastavro
import pyarrow as pa
import pytest

from benchmarks.waiting import until
from deephaven_go import DHError, kafka_producer, new_table
from deephaven_go.arrow import to_table
from deephaven_go.stream.kafka.consumer import avro_spec
from servers.registry import Registry
from servers.topics import columns, consume, errors, receive, send

IGNORE = kafka_producer.KeyValueSpec.IGNORE
MOMENT = datetime(1969, 12, 31, 1, 2, 3, 4000, tzinfo=UTC)


def record(name="R", **fields):
    listed = [{"name": n} | (t[0] if isinstance(t, tuple) else {"type": t}) for n, t in fields.items()]
    return {"type": "record", "name": name, "fields": listed}


def encode(schema, value, number=None):
    fastavro.schemaless_writer(out := io.BytesIO(), schema, value)
    return (b"" if number is None else struct.pack(">bi", 0, number)) + out.getvalue()


def values(table, size):
    return {name: found for name, found in columns(table, size).items() if not name.startswith("Kafka")}


@pytest.fixture
def registry():
    with Registry() as running:
        yield running


PLAIN = {
    "i": ("int", -5),
    "l": (["null", "long"], 2**40),
    "f": ("float", 0.5),
    "d": (["double", "null"], None),
    "b": ("boolean", True),
    "s": ("string", "é"),
    "e": ({"type": "enum", "name": "E", "symbols": ["X", "Y"]}, "Y"),
    "t": ({"type": "long", "logicalType": "timestamp-millis"}, MOMENT),
    "m": ({"type": "bytes", "logicalType": "decimal", "precision": 6, "scale": 2}, Decimal("-1.28")),
    "a": ({"type": "array", "items": ["null", "string"]}, ["x", None]),
    "raw": ({"type": "fixed", "name": "F", "size": 2}, b"\x01\x02"),
    "n": (["null", record("N", z="E")], {"z": "X"}),
}
PLAIN = {f"v{name}": case for name, case in PLAIN.items()}
SCHEMA = record(**{name: kind for name, (kind, _) in PLAIN.items()})
VALUE = {name: value for name, (_, value) in PLAIN.items()}


def test_every_type_there_and_back(broker, new_topic, registry):
    payload = encode(SCHEMA, VALUE, registry.add("all", SCHEMA))
    send(broker, topic := new_topic(), [payload])
    table = consume(broker, topic, avro_spec("all"), registry.config)
    expected = {name: [value] for name, value in VALUE.items() if name != "vn"} | {"vn__z": ["X"]}
    found = values(table, 1)
    assert found | {"vraw": [bytes(found["vraw"][0])]} == expected
    config, back = broker.config | registry.config, new_topic()
    kafka_producer.produce(table.snapshot(), config, back, IGNORE, kafka_producer.avro_spec("all"))
    assert [sent.value() for sent in receive(broker, back)] == [payload]


def test_without_a_registry_and_with_nested_values_as_json(broker, new_topic):
    schema = record(tags={"type": "map", "values": "int"}, next=["null", "R"], other=["int", "string"], x="int")
    inner = {"tags": {}, "next": None, "other": 1, "x": 2}
    send(broker, topic := new_topic(), [encode(schema, {"tags": {"a": 1}, "next": inner, "other": "s", "x": 7})])
    found = values(consume(broker, topic, avro_spec(json.dumps(schema))), 1)
    assert [json.loads(found[name][0]) for name in ("tags", "next", "other")] == [{"a": 1}, inner, "s"]
    only = avro_spec(json.dumps(schema), mapping={"x": "X"}, mapped_only=True)
    assert values(consume(broker, topic, only), 1) == {"X": [7]}


def test_versions_resolve_and_misfits_are_reported(broker, new_topic, registry):
    old = record(gone="string", count="int", price="float")
    new = record(
        size=({"type": "long", "aliases": ["count"]},), price="double", venue=({"type": "string", "default": "N"},)
    )
    wrong = record(price="string")
    payloads = [
        encode(old, {"gone": "g", "count": 1, "price": 0.5}, registry.add("s", old)),
        encode(new, {"size": 2, "price": 1.5, "venue": "L"}, registry.add("s", new)),
        encode(wrong, {"price": "high"}, registry.add("s", wrong)),
    ]
    send(broker, topic := new_topic(), [b"{}", b"\0\0\0\0\x63", payloads[1][:-1], *reversed(payloads)])
    table = consume(broker, topic, avro_spec("s", "2"), registry.config)
    assert values(table, 2) == {"size": [2, 1], "price": [1.5, 0.5], "venue": ["L", "N"]}
    causes = ["number of a schema", "schema 99: the schema registry does not", "cut short", "price was written as"]
    assert all(cause in found for cause, found in zip(causes, errors(topic, 4)["Error"], strict=True))


def test_references_and_a_registry_that_is_down_for_a_while(broker, new_topic, registry):
    registry.add("part", part := record("Part", x="int"))
    number = registry.add("whole", record(part="Part"), [{"name": "Part", "subject": "part", "version": 1}])
    table = consume(broker, topic := new_topic(), avro_spec("whole", mapping={"part.x": "X"}), registry.config)
    registry.is_down = True
    send(broker, topic, [encode(record(part=part), {"part": {"x": 3}}, number)])
    until(lambda: registry.turned_away > 1)
    registry.is_down = False
    assert values(table, 1) == {"X": [3]}


def test_a_published_schema(broker, new_topic, registry):
    rows = [{"Sym": "A", "T": MOMENT, "Fee": Decimal("1.50"), "L": [1, 2]}, dict.fromkeys(["Sym", "T", "Fee", "L"])]
    options = {"column_properties": {"Fee.precision": 5, "Fee.scale": 2}, "schema_namespace": "test"}
    spec = kafka_producer.avro_spec("t-value", "1", {"sym": "Sym"}, "sent", publish_schema=True, **options)
    table = to_table(pa.Table.from_pylist(rows))
    kafka_producer.produce(table, broker.config | registry.config, topic := new_topic(), IGNORE, spec)
    schema = json.loads(registry.entries[0]["schema"])
    found = [fastavro.schemaless_reader(io.BytesIO(sent.value()[5:]), schema) for sent in receive(broker, topic)]
    assert all(row.pop("sent").year > 2020 for row in found)
    assert [{"Sym": row.pop("sym")} | row for row in found] == rows


@pytest.mark.parametrize(
    ("field", "message"), [("string", "X: the value is null"), ("long", "cannot be written as the Avro type long")]
)
def test_rows_that_the_schema_cannot_hold(broker, new_topic, field, message):
    spec = kafka_producer.avro_spec(json.dumps(record(X=field)))
    with pytest.raises(DHError, match=message):
        kafka_producer.produce(new_table({"X": ["a", None]}), broker.config, new_topic(), IGNORE, spec)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({}, "Not found"),
        ({"basic.auth.user.info": "a:b"}, "Unauthorized"),
        ({"schema.registry.url": ""}, "need schema"),
    ],
)
def test_a_subject_that_cannot_be_had(broker, new_topic, registry, change, message):
    with pytest.raises(DHError, match=message):
        consume(broker, new_topic(), avro_spec("absent"), registry.config | change)
