"""Reading what librdkafka wrote to a real broker."""

import json
import struct
import subprocess
import sys
from datetime import UTC, date, datetime
from decimal import Decimal

import confluent_kafka
import pytest
from confluent_kafka.admin import AdminClient, NewPartitions

from benchmarks.broker import free_ports
from benchmarks.waiting import until
from deephaven_go import DHError, dtypes, empty_table, input_table, kafka_consumer, kafka_producer
from deephaven_go.stream import kafka
from deephaven_go.stream.kafka.consumer import KeyValueSpec, TableType, json_spec, simple_spec
from servers.topics import columns, consume, errors, send

TEXT = simple_spec("V", dtypes.string)
FACTS = ["KafkaPartition", "KafkaOffset", "KafkaTimestamp"]


def test_json_fills_columns_of_every_type(broker, new_topic):
    moment = datetime(2023, 11, 14, 22, 13, 20, tzinfo=UTC)
    cases = {
        "I": (dtypes.int32, [1, "12", 3.0], [1, 12, 3]),
        "D": (dtypes.double, [0.1, float("-inf"), None], [0.1, float("-inf"), None]),
        "S": (dtypes.string, ['é\n"😀', "", {"a": [1]}], ['é\n"😀', "", '{"a": [1]}']),
        "B": (dtypes.bool_, [True, 0, "true"], [True, False, True]),
        "T": (dtypes.Instant, [moment.isoformat(), 1_700_000_000_000, "2023-11-14T17:13:20 ET"], [moment] * 3),
        "Day": (dtypes.LocalDate, ["2024-02-29", None, None], [date(2024, 2, 29), None, None]),
        "Exact": (dtypes.BigDecimal, ["0.10", 2, None], [Decimal("0.10"), 2, None]),
        "List": (dtypes.long_array, [[1, None], [], None], [[1, None], [], None]),
    }
    rows = [{name: sent[i] for name, (_, sent, _) in cases.items()} | {"a/b": {"c": [0, i]}} for i in range(3)]
    send(broker, topic := new_topic(), [json.dumps(row) for row in rows], ["k", "", None], timestamp=1_700_000_000_000)
    types = {name: kind for name, (kind, _, _) in cases.items()}
    spec = json_spec(types | {"Deep": dtypes.short, "Absent": dtypes.long}, {"/a~1b/c/1": "Deep"})
    table = consume(broker, topic, spec, key_spec=simple_spec("K", dtypes.string))
    assert table.column_names == [*FACTS, "K", *cases, "Deep", "Absent"]
    expected = {name: values for name, (_, _, values) in cases.items()}
    expected |= dict(zip(FACTS, ([0] * 3, [0, 1, 2], [moment] * 3), strict=True))
    assert columns(table, 3) == expected | {"K": ["k", "", None], "Deep": [0, 1, 2], "Absent": [None] * 3}


def test_bad_records_go_to_the_error_table_and_the_stream_goes_on(broker, new_topic):
    bad = ['{"X": 1', '{"X": 1.5}', '{"X": 3000000000}', b'{"S": "\xff"}', "[1]", "", '{"S":' + "[" * 100_000]
    send(broker, topic := new_topic(), ['{"X": 1}', *bad, None, '{"X": 2}'])
    found = columns(consume(broker, topic, json_spec({"X": dtypes.int32})), 3)
    assert (found["X"], found["KafkaOffset"]) == ([1, None, 2], [0, 8, 9])
    reported = errors(topic, len(bad))
    assert reported["KafkaOffset"] == list(range(1, 8))
    assert (reported["Error"][1], reported["Value"][1]) == ('value: column X: "1.5" is not of the type int', bad[1])
    assert "nested more than 200" in reported["Error"][-1]


def test_properties_name_the_columns_and_their_types(broker, new_topic):
    send(broker, topic := new_topic(), [struct.pack(">d", 2.5), b"short"], [struct.pack(">q", -7)] * 2)
    config = {
        "key.deserializer": "org.apache.kafka.common.serialization.LongDeserializer",
        "deephaven.value.column.name": "Price",
        "deephaven.value.column.type": "double",
        "deephaven.timestamp.column.name": "",
        "deephaven.partition.column.name": "",
        "deephaven.valuebytes.column.name": "Bytes",
    }
    table = consume(broker, topic, None, config, key_spec=None)
    assert columns(table, 1) == {"KafkaOffset": [0], "Bytes": [8], "KafkaKey": [-7], "Price": [2.5]}
    assert errors(topic, 1)["Error"] == ["value: a double takes 8 bytes, not 5"]


@pytest.mark.parametrize("codec", ["gzip", "snappy", "lz4", "zstd"])
def test_blink_and_ring_tables_of_compressed_records(broker, new_topic, codec):
    values = [str(n) for n in range(5000)]
    send(broker, topic := new_topic(), values, settings={"compression.type": codec})
    blink = consume(broker, topic, TEXT, table_type=None)
    count, ring = blink.count_by("N"), consume(broker, topic, TEXT, table_type=TableType.ring(3))
    assert blink.is_blink
    until(lambda: columns(count, 1)["N"] == [5000] and columns(ring, 3)["V"] == values[-3:])


def test_partitions_and_offsets(broker, new_topic):
    topic = new_topic(4)
    for partition in range(4):
        send(broker, topic, [f"{partition}a", f"{partition}b"], partition=partition)
    offsets = {0: 1, 1: kafka_consumer.SEEK_TO_END, 2: kafka_consumer.SEEK_TO_BEGINNING}
    chosen = consume(broker, topic, TEXT, partitions=[0, 1, 2], offsets=offsets)
    later = consume(broker, topic, TEXT, offsets=None)
    for partition in (3, 1):
        send(broker, topic, [f"{partition}c"], partition=partition)
    assert sorted(columns(chosen, 4)["V"]) == ["0b", "1c", "2a", "2b"]
    assert sorted(columns(later, 2)["V"]) == ["1c", "3c"]


def test_partitioned_table_follows_new_partitions(broker, new_topic):
    send(broker, topic := new_topic(2), ["a", "b", "c"], partition=1)
    config = broker.config | {"auto.offset.reset": "earliest", "metadata.max.age.ms": 300}
    parts = kafka_consumer.consume_to_partitioned_table(
        config, topic, key_spec=KeyValueSpec.IGNORE, value_spec=TEXT, table_type=TableType.ring(2)
    )
    assert (parts.table.column_names, parts.table.size) == (["Partition", "Table"], 2)
    assert parts.get_constituent([0]).column_names == [*FACTS, "V"]
    admin = AdminClient(broker.config)
    admin.create_partitions([NewPartitions(topic, 3)])[topic].result()
    until(lambda: parts.table.size == 3)
    send(broker, topic, ["d"], partition=2)
    assert columns(parts.merge(), 3)["V"] == ["b", "c", "d"]


def test_a_group_resumes_where_the_last_process_ended(broker, new_topic):
    send(broker, topic := new_topic(), ["a", "b"])
    config = broker.config | {"group.id": topic, "auto.offset.reset": "earliest"}
    script = f"""
from deephaven_go import dtypes, kafka_consumer as k
table = k.consume({config}, {topic!r}, key_spec=k.KeyValueSpec.IGNORE, value_spec=k.simple_spec("V", dtypes.string))
assert table.await_update(60_000)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    send(broker, topic, ["c"])
    assert columns(consume(broker, topic, TEXT, config, offsets=None), 1)["V"] == ["c"]


def test_records_that_the_broker_deleted_are_reported(broker, new_topic):
    send(broker, topic := new_topic(), list("abcd"))
    admin = AdminClient(broker.config)
    for deleted in admin.delete_records([confluent_kafka.TopicPartition(topic, 0, 3)]).values():
        deleted.result()
    assert columns(consume(broker, topic, TEXT, offsets={0: 1}), 1)["V"] == ["d"]
    assert errors(topic, 1)["Error"] == ["the broker deleted the offsets 1 to 2 before they were read"]


def test_a_missing_topic_is_made(broker):
    table = consume(broker, "made-on-demand", TEXT, offsets=None)
    assert "made-on-demand" in kafka.topics(broker.config)
    send(broker, "made-on-demand", ["a"])
    assert columns(table, 1)["V"] == ["a"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"partitions": [1]}, "partitions 0 to 0, and no 1"),
        ({"offsets": {0: 5}}, "no offset 5"),
        ({"offsets": None, "config": {"auto.offset.reset": "none"}}, "no committed offset"),
        ({"key_spec": None}, "type of column KafkaKey is unknown"),
        ({"key_spec": TEXT}, "V"),
        ({"key_spec": kafka_producer.simple_spec("K")}, "expected a spec of .*consumer"),
        ({"table_type": TableType.ring(0)}, "capacity"),
        ({"config": {"bootstrap.servers": ""}}, "need bootstrap.servers"),
        ({"config": {"fetch.max.bytes": "lots"}}, "fetch.max.bytes must be a whole number"),
    ],
)
def test_wrong_arguments(broker, new_topic, options, message):
    with pytest.raises(DHError, match=message):
        consume(broker, new_topic(), TEXT, **options)


def test_a_broker_that_is_not_there():
    config = {"bootstrap.servers": f"127.0.0.1:{free_ports(1)[0]}", "default.api.timeout.ms": 300}
    with pytest.raises(DHError, match="connection refused"):
        kafka.topics(config)


def test_a_broker_that_is_killed_and_restarted_loses_nothing(broker, new_topic):
    def numbers(start):
        return empty_table(20_000).update(f"N = ii + {start}")

    source, topic = input_table(init_table=numbers(0)), new_topic(2)
    table = consume(broker, topic, simple_spec("N", dtypes.long))
    spec = kafka_producer.simple_spec("N")
    stop = kafka_producer.produce(source, broker.config, topic, spec, spec)
    source.add(numbers(20_000))
    broker.kill()
    try:
        source.add(numbers(40_000))
    finally:
        broker.start()
    source.add(numbers(60_000))
    stop()
    assert sorted(columns(table, 80_000)["N"]) == list(range(80_000))
    errors(topic, 0)
