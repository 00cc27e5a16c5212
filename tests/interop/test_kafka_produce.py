"""What librdkafka reads of tables that were written to a real broker."""

import json
import struct
import subprocess
import sys

import pytest

from deephaven_go import DHError, dtypes, empty_table, input_table, new_table
from deephaven_go.stream.kafka.producer import KeyValueSpec, json_spec, produce, simple_spec
from servers.topics import receive, send

IGNORE = KeyValueSpec.IGNORE


def pairs(broker, topic):
    return [(record.key(), record.value()) for record in receive(broker, topic)]


def test_json_and_simple_values(broker, new_topic):
    table = new_table({"Id": [1, 2], "Sym": ['é"', None], "X": [0.5, None]}).update("T = '2024-01-02T03:04:05Z'")
    nested = json_spec(exclude_columns=["Id"], mapping={"Sym": "q.sym", "X": "q.x"}, nested_delim=".")
    produce(table, broker.config, topic := new_topic(), simple_spec("Id"), nested)
    produce(table, broker.config, topic, IGNORE, json_spec(["X"], output_nulls=True, timestamp_field="at"))
    produce(table, broker.config | {"compression.type": "zstd"}, topic, simple_spec("X"), simple_spec("Sym"))
    found = pairs(broker, topic)
    assert found[:2] == [
        (struct.pack(">q", 1), '{"q":{"sym":"é\\"","x":0.5},"T":"2024-01-02T03:04:05Z"}'.encode()),
        (struct.pack(">q", 2), b'{"q":{},"T":"2024-01-02T03:04:05Z"}'),
    ]
    stamped = json.loads(found[3][1])
    assert (stamped["X"], int(stamped["at"]) > 1e18) == (None, True)
    assert found[4:] == [(struct.pack(">d", 0.5), 'é"'.encode()), (None, None)]


def test_changes_of_a_live_table_until_it_is_stopped(broker, new_topic):
    source = input_table(init_table=new_table({"Id": [1, 2], "K": ["a", "b"], "V": ["x", "y"]}), key_cols="Id")
    stop = produce(source, broker.config, topic := new_topic(), simple_spec("K"), simple_spec("V"), False, False)
    source.add(new_table({"Id": [1, 3], "K": ["a", "c"], "V": ["z", ""]}))
    source.delete(new_table({"Id": [2]}))
    source.add(new_table({"Id": [1], "K": ["d"], "V": ["z"]}))
    stop()
    source.delete(new_table({"Id": [1]}))
    stop()
    assert pairs(broker, topic) == [(b"a", b"z"), (b"c", b""), (b"b", None), (b"a", None), (b"d", b"z")]


def test_last_by_key_columns(broker, new_topic):
    table = new_table({"K": list("aba"), "V": list("123")})
    produce(table, broker.config, topic := new_topic(), simple_spec("K"), simple_spec("V"), last_by_key_columns=True)
    assert pairs(broker, topic) == [(b"a", b"3"), (b"b", b"2")]


def test_columns_say_where_and_when(broker, new_topic):
    usual, other = new_topic(2), new_topic(2)
    table = new_table({"V": list("abc"), "To": [None, other, None]})
    table = table.update(["P = i == 2 ? 0 : NULL_INT", "T = epochMillisToInstant(5000 + i)"])
    where = {"partition": 1, "topic_col": "To", "partition_col": "P", "timestamp_col": "T"}
    produce(table, broker.config, usual, IGNORE, simple_spec("V"), **where)
    found = [receive(broker, *place) for place in [(usual, 1), (other, 1), (usual, 0)]]
    assert [(record.value(), record.timestamp()[1]) for [record] in found] == [(b"a", 5000), (b"b", 5001), (b"c", 5002)]


def test_keys_go_where_the_java_client_puts_them_in_order(broker, new_topic):
    ours, theirs, keys = new_topic(2), new_topic(2), [str(n % 50) for n in range(40_000)]
    table = new_table({"K": keys}).update("V = `` + i")
    produce(table, broker.config | {"buffer.memory": 1000}, ours, simple_spec("K"), simple_spec("V"))
    send(broker, theirs, [str(n) for n in range(len(keys))], keys, {"partitioner": "murmur2_random"})
    assert pairs(broker, ours) == pairs(broker, theirs) != []


def test_exit_waits_for_unsent_rows(broker, new_topic):
    script = f"""
from deephaven_go import DynamicTableWriter, dtypes, kafka_producer as k
writer = DynamicTableWriter({{"V": dtypes.string}})
config = {broker.config | {"linger.ms": 30_000}}
k.produce(writer.table, config, {(topic := new_topic())!r}, k.KeyValueSpec.IGNORE, k.simple_spec("V"))
writer.write_row("last")
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert pairs(broker, topic) == [(None, b"last")]


def test_stop_raises_for_a_row_that_was_not_sent(broker, new_topic):
    source = input_table({"V": dtypes.string})
    stop = produce(source, broker.config, topic := new_topic(), IGNORE, simple_spec("V"))
    source.add(new_table({"V": ["x" * 2_000_000]}))
    with pytest.raises(DHError, match="MESSAGE_TOO_LARGE"):
        stop()
    assert pairs(broker, topic) == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"value_spec": simple_spec("Y")}, "Y"),
        ({"value_spec": IGNORE}, "cannot both"),
        ({"value_spec": json_spec(mapping={"X": "a"}, timestamp_field="a.b", nested_delim=".")}, "clashes"),
        ({"topic": None}, "topic_col"),
        ({"topic": "no spaces"}, "INVALID_TOPIC"),
        ({"timestamp_col": "X"}, "must be java.time.Instant"),
        ({"partition": 7}, "partition"),
        ({"publish_initial": False}, "needs a live table"),
    ],
)
def test_wrong_arguments(broker, new_topic, options, message):
    usual = {"topic": new_topic(), "key_spec": IGNORE, "value_spec": json_spec()}
    with pytest.raises(DHError, match=message):
        produce(empty_table(1).update("X = i"), broker.config, **usual | options)
