"""Rows as a durable queue's events. Each is stored on its own, but they are encoded and decoded by the column."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Sequence
from typing import Any

from deephaven_go.queue._codec import Row, _from_json, _plain, _to_json, decode, encode, objects
from deephaven_go.queue._rows import Arrays, Run

_quoted = json.encoder.encode_basestring_ascii


def _prefix(names: list[str], codes: list[str]) -> str:
    """Return what precedes the list of values in each row of one shape."""
    return "r" + _to_json([names, codes])[:-1] + ","


def _as_json(values: list[Any], kind: str) -> Iterable[str]:
    if kind in "iuM" or (kind == "f" and math.isfinite(sum(values))):
        return map(repr, values)
    return [_quoted(value) if type(value) is str else _to_json(_plain(value)) for value in values]


def encode_rows(arrays: Arrays, allow_pickle: bool) -> list[bytes]:
    """Return what ``encode`` does for each row."""
    names, codes = list(arrays), [array.dtype.str for array in arrays.values()]
    columns = [(a.view("int64") if a.dtype.kind == "M" else a).tolist() for a in arrays.values()]
    try:
        texts = [_as_json(values, a.dtype.kind) for values, a in zip(columns, arrays.values(), strict=True)]
    except (TypeError, ValueError, RecursionError):
        return [encode(Row(names, codes, list(values)), allow_pickle) for values in zip(*columns, strict=True)]
    prefix = _prefix(names, codes)
    return [f"{prefix}[{values}]]".encode() for values in map(",".join, zip(*texts, strict=True))]


def decode_events(payloads: list[bytes], allow_pickle: bool) -> list[Any]:
    """Return the events, with a run for consecutive rows of one shape."""
    parts: list[Any] = []
    at = 0
    while at < len(payloads):
        event, at = decode(payloads[at], allow_pickle), at + 1
        if type(event) is not Row:
            parts.append(event)
            continue
        rows, start = [event.values], at
        if at < len(payloads):
            prefix = _prefix(event.names, event.codes).encode()
            while at < len(payloads) and payloads[at].startswith(prefix):
                at += 1
            rows += _from_json(f"[{b','.join([p[len(prefix) : -1] for p in payloads[start:at]]).decode()}]")
        parts.append(_run(event.names, event.codes, rows))
    return parts


def _run(names: list[str], codes: list[str], rows: Sequence[Sequence[Any]]) -> Run:
    import numpy as np

    columns = zip(names, codes, zip(*rows, strict=True), strict=True)
    return Run({name: objects(list(v)) if code == "|O" else np.array(v, code) for name, code, v in columns})
