"""Python's operators and built-in functions on symbols."""

import functools
import inspect
import math
import operator
import types
from collections.abc import Callable, Sequence
from typing import Any

from deephaven_go._functions.symbols import SCALARS, Known, Method, NotCompilableError, Slice, Symbol, Trace, is_scalar

_FOLDED: dict[str, Callable[..., object]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "neg": operator.neg,
}
_UNARY: dict[object, str] = {abs: "abs", len: "len", int: "to int", float: "to float", str: "to str", round: "round"}
_MATH_OF_TWO = ("pow", "atan2", "fmod", "copysign")
_MOST_MEMBERS = 64
_END = Known(2**62)
_PLAIN_LOOKUPS: list[object] = [
    class_.__getattribute__ for class_ in (object, type, types.ModuleType, types.SimpleNamespace)
]
_MISSING = object()


def operate(trace: Trace, op: str, *operands: Symbol) -> Symbol:
    constants = [x.value for x in operands if isinstance(x, Known) and type(x.value) in (int, float)]
    if op in _FOLDED and len(constants) == len(operands) and all(abs(x) < 2**64 for x in constants):
        return Known(_FOLDED[op](*constants))
    return trace.apply(op, *operands)


def members(trace: Trace, collection: Symbol) -> Sequence[Symbol] | None:
    """Return the items of a small collection, or None for something else."""
    if isinstance(collection, tuple):
        return collection
    if not isinstance(collection, Known) or type(collection.value) not in (tuple, frozenset, list, set):
        return None
    live = collection.value
    if len(live) > _MOST_MEMBERS:
        raise NotCompilableError(f"it uses a collection of more than {_MOST_MEMBERS} items")
    items = tuple(live)
    if isinstance(live, list | set):
        trace.assumptions.append(lambda: len(live) == len(items) and all(map(operator.is_, live, items)))
    return [Known(item) for item in items]


def _any(trace: Trace, conditions: Sequence[Symbol]) -> Symbol:
    found: Symbol = Known(False)
    for condition in conditions:
        found = trace.combine("or", found, condition)
    return found


def contains(trace: Trace, item: Symbol, collection: Symbol) -> Symbol:
    items = members(trace, collection)
    if items is None:
        return trace.apply("in", item, collection)
    # Python tests identity first, which matters for NaN.
    if not all(isinstance(member, Known) and is_scalar(member) and member.value == member.value for member in items):
        raise NotCompilableError("it looks for a value among others that are not plain constants")
    return _any(trace, [trace.apply("==", item, member) for member in items])


def identical(trace: Trace, a: Symbol, b: Symbol) -> Symbol:
    if isinstance(a, Known) and isinstance(b, Known):
        return Known(a.value is b.value)
    for x, singleton in ((a, b), (b, a)):
        if isinstance(singleton, Known) and (singleton.value is None or isinstance(singleton.value, bool)):
            return trace.combine(f"is {singleton.value}", x)
    raise NotCompilableError("it compares identities")


def _is_none(symbol: Symbol) -> bool:
    return isinstance(symbol, Known) and symbol.value is None


def subscript(trace: Trace, container: Symbol, index: Symbol) -> Symbol:
    if isinstance(index, Known) and isinstance(index.value, slice):
        index = Slice((Known(index.value.start), Known(index.value.stop), Known(index.value.step)))
    if isinstance(index, Slice):
        start, stop, *step = index.bounds
        if not all(map(_is_none, step)):
            raise NotCompilableError("it slices with a step")
        return trace.apply("[:]", container, Known(0) if _is_none(start) else start, _END if _is_none(stop) else stop)
    if isinstance(index, Known) and type(index.value) is int and not _is_set(container):
        items = members(trace, container)
        if items is not None and -len(items) <= index.value < len(items):
            return items[index.value]
    return trace.apply("[]", container, index)


def _is_set(symbol: Symbol) -> bool:
    return isinstance(symbol, Known) and isinstance(symbol.value, set | frozenset)


def attribute(trace: Trace, owner: Symbol, name: str) -> Symbol:
    if not isinstance(owner, Known) or is_scalar(owner):
        return Method(owner, name)
    holder = owner.value
    stored = inspect.getattr_static(holder, name, _MISSING)
    is_plain = type(stored) in SCALARS or inspect.isfunction(stored) or not hasattr(type(stored), "__get__")
    if stored is _MISSING or not is_plain or type(holder).__getattribute__ not in _PLAIN_LOOKUPS:
        raise NotCompilableError(f"it uses the attribute {name} of a {type(holder).__name__}")
    if isinstance(holder, types.ModuleType):
        return trace.watch(lambda: vars(holder).get(name, stored), settled=holder is math)
    trace.watch(lambda: inspect.getattr_static(holder, name, _MISSING))
    return Known(getattr(holder, name))


def call_method(trace: Trace, method: Method, args: Sequence[Symbol]) -> Symbol:
    op = f".{method.name}{len(args) + 1 if args else ''}"
    choices = args[0].value if op in (".startswith2", ".endswith2") and isinstance(args[0], Known) else None
    if type(choices) is tuple and choices and all(type(choice) is str for choice in choices):
        return _any(trace, [trace.apply(op, method.receiver, Known(choice)) for choice in choices])
    return trace.apply(op, method.receiver, *args)


def call_builtin(trace: Trace, function: Any, args: Sequence[Symbol], keywords: dict[str, Symbol]) -> Symbol | None:
    """Return None for a function that is not known, or not with these arguments."""
    if function is round and list(keywords) == ["ndigits"]:
        args, keywords = [*args, keywords["ndigits"]], {}
    if keywords or not (inspect.isbuiltin(function) or function in (bool, int, float, str)):
        return None
    if function is round and len(args) == 2:
        return trace.apply("round", args[0]) if _is_none(args[1]) else trace.apply("round2", *args)
    if function in (min, max) and len(args) > 1:
        beats = "<" if function is min else ">"
        return functools.reduce(lambda best, x: trace.choose(trace.apply(beats, x, best), x, best), args)
    if function is math.log and len(args) == 2:
        return trace.apply("/", trace.apply("math.log", args[0]), trace.apply("math.log", args[1]))
    name: str = function.__name__
    if function is getattr(math, name, None):
        return trace.apply(f"math.{name}", *args) if len(args) == (2 if name in _MATH_OF_TWO else 1) else None
    if len(args) == 2 and function in (pow, divmod):
        return trace.apply("**", *args) if function is pow else (trace.apply("//", *args), trace.apply("%", *args))
    if len(args) == 1 and function is bool:
        return trace.combine("truth", *args)
    return trace.apply(_UNARY[function], *args) if len(args) == 1 and function in _UNARY else None
