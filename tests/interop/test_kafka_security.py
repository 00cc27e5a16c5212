"""SASL and TLS against a real broker, with the properties of the Java client and of librdkafka."""

import pytest
from confluent_kafka.admin import AdminClient, ScramCredentialInfo, ScramMechanism, UserScramCredentialUpsertion

from deephaven_go import DHError, dtypes, kafka_consumer, kafka_producer, new_table
from deephaven_go.stream import kafka
from servers.certificates import PASSWORD, USER
from servers.topics import columns, consume

TRUST = {"ssl.ca.location": "authority.pem"}
LOGIN = TRUST | {"sasl.username": USER, "sasl.password": PASSWORD}
JAAS = f'org.apache.kafka.common.security.scram.ScramLoginModule required username="{USER}" password="{PASSWORD}";'
CLIENT = {"ssl.certificate.location": "client.pem", "ssl.key.location": "client.key"}
STORES = {"ssl.truststore.location": "trust.p12", "ssl.keystore.location": "client.p12"}
STORES |= {"ssl.truststore.password": "secret", "ssl.keystore.password": "secret"}
ANY_NAME = {"ssl.endpoint.identification.algorithm": ""}


@pytest.fixture(scope="module")
def connect(broker, keys):
    admin = AdminClient(broker.config)
    for mechanism in (ScramMechanism.SCRAM_SHA_256, ScramMechanism.SCRAM_SHA_512):
        login = UserScramCredentialUpsertion(USER, ScramCredentialInfo(mechanism, 4096), PASSWORD.encode())
        admin.alter_user_scram_credentials([login])[USER].result()

    def config(protocol, given, host="127.0.0.1"):
        files = {name: keys / value for name, value in given.items() if name.endswith(".location")}
        address = broker.addresses[protocol].replace("127.0.0.1", host)
        return given | files | {"bootstrap.servers": address, "security.protocol": protocol}

    return config


@pytest.mark.parametrize(
    ("protocol", "given"),
    [
        ("SSL", TRUST | CLIENT),
        ("SSL", TRUST | CLIENT | {"ssl.key.location": "locked.key", "ssl.key.password": "secret"}),
        ("SSL", STORES),
        ("SASL_SSL", LOGIN),
        ("SASL_SSL", LOGIN | {"sasl.mechanisms": "SCRAM-SHA-256"}),
        ("SASL_SSL", TRUST | {"sasl.mechanism": "SCRAM-SHA-512", "sasl.jaas.config": JAAS}),
    ],
)
def test_there_and_back(broker, new_topic, connect, protocol, given):
    config, topic, ignore = connect(protocol, given), new_topic(), kafka_producer.KeyValueSpec.IGNORE
    kafka_producer.produce(new_table({"V": ["a"]}), config, topic, ignore, kafka_producer.simple_spec("V"))
    assert columns(consume(broker, topic, kafka_consumer.simple_spec("V", dtypes.string), config), 1)["V"] == ["a"]


@pytest.mark.parametrize(
    ("protocol", "given", "message"),
    [
        ("SASL_SSL", LOGIN | {"sasl.password": "guessed"}, "SASL_AUTHENTICATION_FAILED"),
        ("SASL_SSL", LOGIN | {"ssl.ca.location": "stranger.pem"}, "unknown authority"),
        ("SASL_SSL", LOGIN | ANY_NAME | {"ssl.ca.location": "stranger.pem"}, "unknown authority"),
        ("SASL_SSL", LOGIN | {"sasl.mechanism": "GSSAPI"}, "must be one of PLAIN"),
        ("SASL_SSL", TRUST, "needs sasl.username"),
        ("SSL", TRUST, "Kafka at"),
        ("SSL", STORES | {"ssl.keystore.password": "guessed"}, "cannot read ssl.keystore"),
    ],
)
def test_refusals_say_why_and_keep_secrets(connect, protocol, given, message):
    with pytest.raises(DHError, match=message) as raised:
        kafka.topics(connect(protocol, given) | {"default.api.timeout.ms": 1500})
    assert "guessed" not in str(raised.value)


def test_the_brokers_name_is_checked_unless_that_is_turned_off(connect, new_topic):
    config = connect("SASL_SSL", LOGIN, "localhost")
    with pytest.raises(DHError, match="localhost"):
        kafka.topics(config | {"default.api.timeout.ms": 500})
    assert new_topic() in kafka.topics(config | ANY_NAME)
