"""The other end of a topic, through librdkafka, and waiting for tables."""

import confluent_kafka

from benchmarks.waiting import until
from deephaven_go.arrow import to_arrow
from deephaven_go.stream.kafka import consumer

SECONDS = 60


def send(broker, topic, values, keys=None, settings=None, **options):
    producer = confluent_kafka.Producer(broker.config | (settings or {}))
    for value, key in zip(values, keys or [None] * len(values), strict=True):
        producer.produce(topic, value, key, **options)
    assert producer.flush(SECONDS) == 0


def receive(broker, topic, partition=0):
    """All records that the partition has now."""
    reader = confluent_kafka.Consumer(broker.config | {"group.id": "unused", "fetch.wait.max.ms": 10})
    place = confluent_kafka.TopicPartition(topic, partition, 0)
    _, end = reader.get_watermark_offsets(place, SECONDS)
    reader.assign([place])
    records = reader.consume(end, SECONDS)
    reader.close()
    return records


def consume(broker, topic, value_spec, config=None, **options):
    """An append-only table of a whole topic's values."""
    usual = {
        "offsets": consumer.ALL_PARTITIONS_SEEK_TO_BEGINNING,
        "key_spec": consumer.KeyValueSpec.IGNORE,
        "table_type": consumer.TableType.append(),
    }
    return consumer.consume(broker.config | (config or {}), topic, value_spec=value_spec, **usual | options)


def columns(table, size):
    """The table's values, once it has that many rows."""
    until(lambda: table.size >= size)
    assert table.size == size
    return to_arrow(table).to_pydict()


def errors(topic, size):
    return columns(consumer.error_table().where(f"Topic == `{topic}`").drop_columns("KafkaTimestamp"), size)
