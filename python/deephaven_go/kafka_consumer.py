"""Another name for ``stream.kafka.consumer``."""

import sys

from deephaven_go.stream.kafka import consumer
from deephaven_go.stream.kafka.consumer import *  # noqa: F403 (for type checkers)

sys.modules[__name__] = consumer
