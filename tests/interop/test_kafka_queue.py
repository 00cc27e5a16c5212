"""Virtual queues over several processes, on the real broker."""

import itertools
import json
import signal
import subprocess
import sys
import threading
import time
from collections import defaultdict

import pytest
from confluent_kafka import Consumer, TopicPartition
from confluent_kafka.admin import AdminClient

from benchmarks.waiting import until
from deephaven_go import DHError
from deephaven_go.queue import KafkaQueue

PATIENCE = 90
# Each result tells the count that its event met in the state, and which member ran it.
MEMBER = """
import json, sys, time
from deephaven_go.queue import KafkaQueue

config, topic, output, name = json.loads(sys.argv[1])

def handle(key, event, state):
    state["count"] = state.get("count", 0) + 1
    time.sleep(0.0005)
    return [event, state["count"], name]

with KafkaQueue(config, topic, topic, session_timeout=2) as member:
    member.consume(handle, workers=4, output_topic=output)
    for _ in sys.stdin:
        print(member.partitions, flush=True)
"""


@pytest.fixture
def reader(broker):
    """Makes a function that returns a one-partition topic's committed records so far, as another client sees them."""
    consumers = []

    def follow(topic):
        consumer, records = Consumer({**broker.config, "group.id": "reader", "fetch.wait.max.ms": 20}), []
        consumer.assign([TopicPartition(topic, 0, 0)])
        consumers.append(consumer)
        return lambda: records.extend(r for r in consumer.consume(10_000, 0.02) if not r.error()) or records

    yield follow
    for consumer in consumers:
        consumer.close()


def count(key, event, state):
    state["count"] = state.get("count", 0) + 1
    return event


def test_members_that_are_killed_frozen_and_closed(broker, new_topic, reader):
    topic, output, keys = new_topic(4), new_topic(), [f"key{n}" for n in range(40)]
    results, members, sent, enough = reader(output), {}, [0], threading.Event()

    def start(name):
        command = [sys.executable, "-c", MEMBER, json.dumps([broker.config, topic, output, name])]
        members[name] = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def partitions(name):
        print(file=members[name].stdin, flush=True)
        return json.loads(members[name].stdout.readline())

    def share(*names):
        def shared():
            owned = [partitions(name) for name in names]
            return all(owned) and sorted(itertools.chain(*owned)) == [0, 1, 2, 3]

        until(shared)
        seen = len(results())
        until(lambda: {json.loads(r.value())[2] for r in results()[seen:]} >= set(names))

    def produce():
        while not enough.wait(0.03):
            client.put_many((key, sent[0] + 1) for key in keys)
            sent[0] += 1

    client, producer = KafkaQueue(broker.config, topic, topic), threading.Thread(target=produce)
    producer.start()
    try:
        for name in "abc":
            start(name)
        share("a", "b", "c")
        members["a"].kill()
        members["b"].send_signal(signal.SIGSTOP)
        share("c")
        members["b"].send_signal(signal.SIGCONT)
        share("b", "c")
        members["c"].communicate(timeout=PATIENCE)
        assert members["c"].returncode == 0
        share("b")
        enough.set()
        producer.join()
        client.join()
        assert [client.state(key) for key in keys] == [{"count": sent[0]}] * len(keys)
    finally:
        enough.set()
        producer.join()
        client.close()
        for member in members.values():
            member.kill()
            member.wait()

    until(lambda: len(results()) >= sent[0] * len(keys))
    histories = defaultdict(list)
    for record in results():
        histories[record.key().decode()].append(json.loads(record.value())[:2])
    assert histories == {key: [[n, n] for n in range(1, sent[0] + 1)] for key in keys}


def test_a_handover_waits_for_running_keys(broker, new_topic):
    topic, keys = new_topic(2), [f"key{n}" for n in range(16)]
    running, runs, overlaps = {key: threading.Lock() for key in keys}, defaultdict(list), []

    def handle(key, event, state):
        if running[key].locked():
            overlaps.append(key)
        with running[key]:
            runs[key].append(event)
            time.sleep(0.02)
            count(key, event, state)

    def send_until(condition):
        def send():
            first.put_many((key, len(sent)) for key in keys)
            sent.append(len(sent))
            return condition()

        until(send)

    sent = []
    with KafkaQueue(broker.config, topic, topic) as first:
        first.consume(handle, workers=16)
        send_until(lambda: len(runs) == len(keys))
        with KafkaQueue(broker.config, topic, topic) as second:
            second.consume(handle, workers=16)
            send_until(lambda: second.partitions)
            second.join()
        first.put_many((key, len(sent)) for key in keys)
        first.join()
        assert [first.state(key) for key in keys] == [{"count": len(sent) + 1}] * len(keys)
    assert not overlaps
    assert [sorted(set(runs[key])) for key in keys] == [[*sent, len(sent)]] * len(keys)


def test_a_parked_key_holds_up_no_other_and_they_are_not_repeated(broker, new_topic, reader):
    topic, output, mended = new_topic(), new_topic(), threading.Event()
    results = reader(output)

    def handle(key, event, state):
        if key == "stateless":
            return event
        count(key, event, state)
        if event == "poison" and not mended.is_set():
            raise ValueError("no good")
        return event

    with KafkaQueue(broker.config, topic, topic, attempts=2) as first:
        first.put_many([("bad", "before"), ("bad", "poison"), ("good", "one"), ("bad", "after"), ("stateless", "two")])
        first.consume(handle, output_topic=output)
        with pytest.raises(DHError, match="ValueError: no good"):
            first.join()
        until(lambda: len(results()) == 3)
        assert (first.state("bad"), first.state("good"), first.state("stateless")) == ({"count": 1}, {"count": 1}, {})
    with KafkaQueue(broker.config, topic, topic, attempts=1) as second:
        second.consume(handle, output_topic=output)
        assert until(lambda: second.parked) == {"bad": "ValueError: no good"}
        mended.set()
        second.resume("bad")
        second.join()
        assert (second.state("bad"), second.state("good")) == ({"count": 3}, {"count": 1})
    until(lambda: len(results()) >= 5)
    assert [json.loads(record.value()) for record in results()[3:]] == ["poison", "after"]


def test_dead_letters(broker, new_topic, reader):
    topic, dead = new_topic(), new_topic()

    def handle(key, event, state):
        state["text"] = state.get("text", "") + "x" * event

    with KafkaQueue(broker.config, topic, topic, attempts=1, dead_letter_topic=dead) as member:
        member.put_many(("key", event) for event in [1, "not a number", 2_000_000, 2])
        with pytest.raises(TimeoutError):
            member.join(timeout=0.05)
        member.consume(handle)
        member.join(timeout=PATIENCE)
        assert member.state("key") == {"text": "xxx"}
    letters = reader(dead)
    until(lambda: len(letters()) == 2)
    first, second = (dict(letter.headers()) for letter in letters())
    assert (first["offset"], second["offset"]) == (b"1", b"2")
    assert b"TypeError" in first["error"]
    assert b"bytes" in second["error"]


def test_deleted_events_are_reported(broker, new_topic):
    topic = new_topic()
    with pytest.raises(DHError, match="absent"):
        KafkaQueue(broker.config, "absent", "group")
    with KafkaQueue(broker.config, topic, topic) as member:
        member.put("key", 1)
        member.consume(count)
        member.join()
    member, admin = KafkaQueue(broker.config, topic, topic), AdminClient(broker.config)
    member.put_many([("key", 2), ("key", 3)])
    for deleted in admin.delete_records([TopicPartition(topic, 0, 2)]).values():
        deleted.result(PATIENCE)
    member.consume(count)
    for call in (member.join, member.close):
        with pytest.raises(DHError, match="deleted events that were not handled"):
            call()


def test_a_stuck_handler_does_not_hold_up_the_exit(broker, new_topic):
    script = f"""
import threading
from deephaven_go.queue import KafkaQueue
member, started = KafkaQueue({broker.config}, {new_topic()!r}, "stuck"), threading.Event()
member.put("key", 1)
member.consume(lambda *_: started.set() or threading.Event().wait())
started.wait()
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=PATIENCE)
