"""Virtual queues: events are handled in order for each key, and in parallel across keys."""

from deephaven_go.queue._feed import Feed
from deephaven_go.queue._kafka import KafkaQueue
from deephaven_go.queue._monitor import DeadLetter
from deephaven_go.queue._order_book import OrderBook
from deephaven_go.queue._settings import CircuitBreaker, Retry
from deephaven_go.queue._virtual import VirtualQueue

__all__ = ["CircuitBreaker", "DeadLetter", "Feed", "KafkaQueue", "OrderBook", "Retry", "VirtualQueue"]
