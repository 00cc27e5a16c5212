"""Virtual queues: events are handled in order for each key, and in parallel across keys."""

from deephaven_go.queue._order_book import OrderBook as OrderBook
