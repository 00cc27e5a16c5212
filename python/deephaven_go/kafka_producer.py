"""Another name for ``stream.kafka.producer``."""

import sys

from deephaven_go.stream.kafka import producer
from deephaven_go.stream.kafka.producer import *  # noqa: F403 (for type checkers)

sys.modules[__name__] = producer
