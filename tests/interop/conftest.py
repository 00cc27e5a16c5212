"""Other people's servers, started on loopback once for all tests that ask for them."""

import itertools

import pytest

from benchmarks.broker import Broker
from servers import certificates, postgres, tables
from servers.browser import PATIENCE_MS, chromium

_topic_numbers = itertools.count()


@pytest.fixture(scope="session")
def keys(tmp_path_factory):
    """The folder of the test authority and the certificates that it signed."""
    return certificates.make(tmp_path_factory.mktemp("keys"))


@pytest.fixture(scope="session")
def broker(tmp_path_factory, keys):
    """Apache Kafka. `broker.config` connects to it; a test that kills it must start it again."""
    with Broker(tmp_path_factory.mktemp("kafka"), ("SSL", "SASL_SSL"), certificates.broker_settings(keys)) as running:
        yield running


@pytest.fixture
def new_topic(broker):
    """Makes an empty topic with some number of partitions, and returns its name."""
    return lambda partitions=1: broker.create_topic(f"topic-{next(_topic_numbers)}", partitions)


@pytest.fixture(scope="session")
def postgres_uri():
    with postgres.running() as uri:
        yield uri


@pytest.fixture(scope="session")
def deephaven_port(tmp_path_factory):
    """The port of a Deephaven server whose key is `tables.KEY`."""
    port = tables.free_port()
    with tables.deephaven(tmp_path_factory.mktemp("deephaven"), port):
        yield port


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop running on this thread, so it lives no longer than a module."""
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    """A tab without cookies. An uncaught error in its scripts fails the test."""
    errors = []
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(PATIENCE_MS)
        tab = context.new_page()
        tab.on("pageerror", lambda error: errors.append(error.stack or error.message))
        yield tab
    assert not errors
