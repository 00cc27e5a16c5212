"""Kafka topics as live tables, and tables as topics."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from deephaven_go import _absent, _core
from deephaven_go._base import encode
from deephaven_go.dherror import DHError


def topics(kafka_config: Mapping[str, Any]) -> list[str]:
    """Return the names of the cluster's topics, in order."""
    return _core.kafka_topics(encode(_properties(kafka_config)))


def _properties(given: Mapping[str, Any]) -> dict[str, str]:
    if not isinstance(given, Mapping):
        raise DHError(message=f"expected a dict of Kafka properties, not {type(given).__name__}")
    return {name: _text(value) for name, value in given.items() if value is not None}


def _text(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


_absent.explain_in(__name__)
