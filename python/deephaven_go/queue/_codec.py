"""Keys, events and states as bytes.

The first byte is the format: ``j`` is JSON, with tags such as ``{"$tuple": [...]}`` for other types, ``r`` is a
table's row, and ``p`` is a pickle. Only the last can run code when it is loaded.
"""

from __future__ import annotations

import base64
import collections
import datetime
import decimal
import json
import sys
import uuid
import zoneinfo
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from deephaven_go import _core
from deephaven_go._time import is_a
from deephaven_go._value import Period, ZonedDateTime
from deephaven_go.dherror import DHError

Name: TypeAlias = str | int | bytes

_ATOMS = frozenset({type(None), bool, int, float, str})
_NUMPY_KINDS = "biufcmMSU"


class Row(NamedTuple):
    """A table's row as it is stored: numpy's type codes and values, with null constants."""

    names: list[str]
    codes: list[str]
    values: list[Any]


def _plain(value: Any) -> Any:
    kind = type(value)
    if kind in _ATOMS:
        return value
    if kind is list:
        return [item if type(item) in _ATOMS else _plain(item) for item in value]
    if kind is dict:
        if all(type(key) is str and key[:1] != "$" for key in value):
            return {key: item if type(item) in _ATOMS else _plain(item) for key, item in value.items()}
        return {"$dict": _pairs(value)}
    if kind in _WRITERS:
        return {f"${kind.__name__}": _WRITERS[kind](value)}
    if is_a(value, "numpy", "generic") or kind is getattr(sys.modules.get("numpy"), "ndarray", None):
        tag = "$numpy" if is_a(value, "numpy", "generic") else "$ndarray"
        if value.dtype.kind in _NUMPY_KINDS:
            return {tag: [value.dtype.str, value.shape, _text(value.tobytes())]}
        if value.dtype.kind == "O" and value.ndim == 1:
            return {"$objects": _plain(list(value))}
    raise TypeError(f"a {kind.__name__} is not among the types that a queue can store")


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _clock(value: datetime.datetime | datetime.time) -> list[Any]:
    zone = value.tzinfo
    if isinstance(zone, zoneinfo.ZoneInfo) and zone.key:
        return [value.replace(tzinfo=None).isoformat(), value.fold, zone.key]
    return [value.isoformat(), value.fold, None]


def _from_clock(kind: Any, text: str, fold: int, zone: str | None) -> Any:
    value = kind.fromisoformat(text).replace(fold=fold)
    return value.replace(tzinfo=zoneinfo.ZoneInfo(zone)) if zone else value


def _array(code: str, shape: list[int], data: str) -> Any:
    import numpy as np

    if np.dtype(code).kind not in _NUMPY_KINDS:
        raise ValueError(f"an array of {code} cannot be loaded")
    return np.ndarray(shape, code, bytearray(base64.b64decode(data)))


def objects(items: list[Any]) -> Any:
    import numpy as np

    return np.fromiter(items, object, len(items))


def _items(values: Any) -> Any:
    return _plain(list(values))


def _pairs(mapping: Any) -> Any:
    return [[_plain(key), _plain(item)] for key, item in mapping.items()]


def _with_factory(mapping: collections.defaultdict[Any, Any]) -> Any:
    for name, factory in _FACTORIES.items():
        if factory is mapping.default_factory:
            return [name, _pairs(mapping)]
    raise TypeError(f"a queue can store a defaultdict only if its factory is one of {', '.join(_FACTORIES)}")


_FACTORIES: dict[str, Callable[[], Any]] = {
    kind.__name__: kind for kind in (int, float, str, list, dict, set, collections.deque, collections.Counter)
}

_WRITERS: dict[type, Callable[[Any], Any]] = {
    tuple: _items,
    set: _items,
    frozenset: lambda value: sorted(_items(value), key=repr),  # equal keys must give equal bytes
    collections.deque: lambda value: [_items(value), value.maxlen],
    collections.Counter: _pairs,
    collections.OrderedDict: _pairs,
    collections.defaultdict: _with_factory,
    uuid.UUID: str,
    bytes: _text,
    bytearray: _text,
    complex: repr,
    decimal.Decimal: str,
    datetime.datetime: _clock,
    datetime.time: _clock,
    datetime.date: datetime.date.isoformat,
    datetime.timedelta: lambda value: [value.days, value.seconds, value.microseconds],
    ZonedDateTime: str,
    Period: str,
}

_READERS: dict[str, Callable[[Any], Any]] = {
    "$dict": dict,
    "$tuple": tuple,
    "$set": set,
    "$frozenset": frozenset,
    "$deque": lambda parts: collections.deque(*parts),
    "$Counter": lambda pairs: collections.Counter(dict(pairs)),
    "$OrderedDict": collections.OrderedDict,
    "$defaultdict": lambda parts: collections.defaultdict(_FACTORIES[parts[0]], parts[1]),
    "$UUID": uuid.UUID,
    "$bytes": base64.b64decode,
    "$bytearray": lambda text: bytearray(base64.b64decode(text)),
    "$complex": complex,
    "$Decimal": decimal.Decimal,
    "$datetime": lambda parts: _from_clock(datetime.datetime, *parts),
    "$time": lambda parts: _from_clock(datetime.time, *parts),
    "$date": datetime.date.fromisoformat,
    "$timedelta": lambda parts: datetime.timedelta(*parts),
    "$ZonedDateTime": lambda text: _core.evaluate("parseZonedDateTime(a0)", text),
    "$Period": lambda text: _core.evaluate("parsePeriod(a0)", text),
    "$numpy": lambda parts: _array(*parts)[()],
    "$ndarray": lambda parts: _array(*parts),
    "$objects": objects,
}


def _tagged(fields: dict[str, Any]) -> Any:
    if len(fields) == 1 and (tag := next(iter(fields)))[:1] == "$":
        if tag not in _READERS:
            raise DHError(message=f"a later release stored this value, of type {tag}")
        return _READERS[tag](fields[tag])
    return fields


_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_from_json = json.JSONDecoder(object_hook=_tagged).decode


def encode(value: Any, allow_pickle: bool = False) -> bytes:
    """Return bytes from which ``decode`` makes an equal value of the same type."""
    try:
        if type(value) is Row:
            return b"r" + _to_json(_items(value)).encode()
        return b"j" + _to_json(_plain(value)).encode()
    except (TypeError, ValueError, RecursionError) as error:
        if not allow_pickle:
            raise DHError(message=f"{error}; store plain values, or pass allow_pickle=True") from None
    import pickle

    try:
        return b"p" + pickle.dumps(value, 5)
    except Exception as error:
        raise DHError(error, "the value cannot be pickled") from error


def decode(data: bytes, allow_pickle: bool = False) -> Any:
    """Return the value that ``encode`` was given."""
    kind, body = data[:1], data[1:]
    if kind == b"j":
        return _from_json(body.decode())
    if kind == b"r":
        return Row(*_from_json(body.decode()))
    if kind != b"p":
        raise DHError(message="the stored value is in a format that this release does not know")
    if not allow_pickle:
        raise DHError(
            message="the stored value is a pickle, which can run code; if you trust it, pass allow_pickle=True"
        )
    import pickle

    return pickle.loads(body)


def _builtin(key: Any) -> Any:
    if isinstance(key, tuple):
        return tuple(map(_builtin, key))
    if is_a(key, "numpy", "generic") and key.dtype.kind not in "mM":
        key = key.item()
    return key + 0.0 if type(key) is float else key  # -0.0 is 0.0


def name_of(key: Any) -> Name:
    """Return what the engine knows a key by."""
    if type(key) is str and key.isascii():
        return key
    key = _builtin(key)
    if type(key) is int and -(2**63) <= key < 2**63:
        return key
    if type(key) is str and key.encode(errors="replace").decode() == key:
        return key
    try:
        hash(key)
        return encode(key)
    except (TypeError, DHError):
        what = "a string, a number, a time, a UUID, bytes, None or a tuple of those"
        raise DHError(message=f"a key is {what}, not a {type(key).__name__}") from None


def key_of(name: Name) -> Any:
    return decode(name) if isinstance(name, bytes) else name
