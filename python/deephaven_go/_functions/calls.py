"""Chooses how a function in a formula is called."""

import inspect
import json
import operator
import sys
import warnings
from collections.abc import Callable, Sequence
from typing import Any

from deephaven_go._functions import cache, hints
from deephaven_go._functions.plan import Argument, Plan, by_position
from deephaven_go._functions.vectorized import Vectorized
from deephaven_go._scope import Scope

_LOOP = "a loop in C, one crossing per chunk"
_COMPARISONS: dict[str, Callable[[Any, Any], object]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_PLANS: cache.Cache[tuple[str, Callable[..., Any]]] = cache.Cache()


def plan(
    target: Any, listed: Sequence[tuple[str, str, bool, bool]], cast_to_array: bool
) -> tuple[str, Callable[..., Any]]:
    """Return the plan for a callable, or for a member's kind and name, as JSON and the function to call."""
    key = (target, cast_to_array, *listed) if cache.is_at_top_level(target) or _is_ufunc(target) else None
    if known := _PLANS.get(key):
        return known
    arguments = [Argument(*argument) for argument in listed]
    fields = (_call(target, arguments) if callable(target) else _member(target[0], target[1], arguments))._asdict()
    function = fields.pop("function")
    if fields["way"] == "loop" and (cast_to_array or fields["result"].endswith("[]")):
        function = _copying(function)
    answer = json.dumps(fields), function
    if key:
        _PLANS.put(key, answer, _unchanged(target))
    return answer


def warn_of_objects(scope: Scope, columns: Sequence[str], calls: Sequence[str]) -> None:
    """Say that a live table has fixed these columns as objects, for want of rows."""
    message = (
        f"{', '.join(columns)} will hold Python objects: the live table has no rows yet, so nothing tells the type of "
        f"{', '.join(dict.fromkeys(calls))}. Add a return hint, such as -> float or -> object, or a cast"
    )
    file, _, line = scope.caller.rpartition(":")
    warnings.warn_explicit(message, RuntimeWarning, file, int(line))


def _unchanged(function: Any) -> Callable[[], bool]:
    """Return a test of whether all that a plan depends on is as it is now."""
    if _is_ufunc(function):
        numpy, modules = sys.modules["numpy"], sys.modules

        def state() -> object:
            return numpy.geterr(), getattr(modules.get("numba.np.ufunc.parallel"), "_is_initialized", False)

        before = state()
        return lambda: state() == before
    annotations, unedited = dict(function.__annotations__), cache.unedited(function)
    return lambda: unedited() and function.__annotations__ == annotations


def _member(kind: str, name: str, arguments: Sequence[Argument]) -> Plan:
    if kind == "comparison":
        compare = (lambda item, items: item in items) if name == "in" else _comparing(_COMPARISONS[name])
        return Plan(compare, "loop", _LOOP, "boolean", ["pass", "pass"])
    functions: dict[str, Callable[..., Any]] = {
        "attribute": operator.attrgetter(name),
        "method": lambda receiver, /, *args, **kwargs: getattr(receiver, name)(*args, **kwargs),
        "item": operator.getitem,
        "unwrap": _unwrap,
    }
    nulls = ["skip"] + ["skip" if kind == "item" else "try"] * (len(arguments) - 1)
    return Plan(by_position(functions[kind], arguments), "loop", _LOOP, "", nulls, collections=kind == "unwrap")


def _comparing(compare: Callable[[Any, Any], object]) -> Callable[[object, object], bool]:
    """Null is lowest, as in all comparisons of formulas."""
    return lambda a, b: bool(compare(a is not None, b is not None) if a is None or b is None else compare(a, b))


def _unwrap(value: object) -> object:
    """An enum that is also a number or a string counts as that."""
    return getattr(value, "_value_", value) if isinstance(value, int | float | str) else value


def _call(function: Callable[..., Any], arguments: Sequence[Argument]) -> Plan:
    if isinstance(function, Vectorized) or _is_ufunc(function):
        from deephaven_go._functions import array_calls

        if isinstance(function, Vectorized):
            return array_calls.plan_vectorized(function, arguments, _result_hint(function, _signature(function)))
        return array_calls.plan_ufunc(function, arguments) or _loop(function, arguments)._replace(
            how=f"{_LOOP}, since the ufunc has no loop for whole columns of these types",
            collections=True,
            compilable=False,
        )
    return _loop(function, arguments)


def _is_ufunc(function: object) -> bool:
    class_ = getattr(sys.modules.get("numpy"), "ufunc", ())
    return isinstance(function, class_) or (
        type(function).__module__.startswith("numba.") and hasattr(function, "ufunc")
    )


def _signature(function: Callable[..., Any]) -> inspect.Signature | None:
    if inspect.isbuiltin(function) or isinstance(function, type) or _is_ufunc(function):
        return None
    try:
        return inspect.signature(function)
    except (TypeError, ValueError, NameError):
        return None


def _result_hint(function: Callable[..., Any], signature: inspect.Signature | None) -> str:
    if function in (bool, int, float, str):
        return hints.result_type(function)
    return hints.result_type(hints.resolve(signature.return_annotation, function)) if signature else ""


def _parameters(
    function: Callable[..., Any], signature: inspect.Signature | None, arguments: Sequence[Argument]
) -> list[hints.Parameter]:
    # These would make "None" or NaN of a null, or compile for it.
    packages = {str(getattr(x, "__module__", "")).partition(".")[0] for x in (function, type(function))}
    takes_no_none = function in (bool, int, float, str) or bool(packages & {"numpy", "scipy", "numba"})
    rules = ["skip" if takes_no_none and argument.type_name != "null" else "try" for argument in arguments]
    parameters = [hints.Parameter(rule) for rule in rules]
    if signature is None:
        return parameters
    try:
        bound = by_position(signature.bind, arguments)(*range(len(arguments)))
    except TypeError:
        if hasattr(function, "__wrapped__"):  # a decorator may change the parameters
            return parameters
        raise
    knows_sentinels = any(
        name.startswith("NULL_") for name in getattr(getattr(function, "__code__", 0), "co_names", ())
    )
    for name, given in bound.arguments.items():
        hint = hints.resolve(signature.parameters[name].annotation, function)
        for position in [given] if isinstance(given, int) else given.values() if isinstance(given, dict) else given:
            if not arguments[position].is_original and (hint is not signature.empty or not takes_no_none):
                parameters[position] = hints.parameter(name, hint, arguments[position].type_name, knows_sentinels)
    return parameters


def _loop(function: Callable[..., Any], arguments: Sequence[Argument]) -> Plan:
    signature = _signature(function)
    result = _result_hint(function, signature)
    parameters = _parameters(function, signature, arguments)
    converts = any(parameter.convert for parameter in parameters)
    call = by_position(function, arguments)
    if converts:
        call = _converting(call, [parameter.convert for parameter in parameters])
    how = f"{_LOOP}; not compiled, since its arguments must be converted" if converts else _LOOP
    nulls, raw_times = [parameter.nulls for parameter in parameters], [parameter.raw_time for parameter in parameters]
    return Plan(call, "loop", how, result, nulls, raw_times, compilable=not converts)


def _converting(call: Callable[..., Any], converters: Sequence[Callable[[Any], object] | None]) -> Callable[..., Any]:
    return lambda *args: call(
        *[convert(arg) if convert else arg for convert, arg in zip(converters, args, strict=True)]
    )


def _copying(call: Callable[..., Any]) -> Callable[..., Any]:
    """Results are read when a chunk is done, and by then a function may have reused an array that it returned."""

    def copying(*args: object) -> object:
        result = call(*args)
        return result.copy() if hasattr(result, "copy") else result

    return copying
