"""What a dotted name in a formula stands for."""

from collections.abc import Mapping, Sequence

from deephaven_go import _core
from deephaven_go._functions.values import type_of
from deephaven_go._value import Value

# -128 and -32768 are nulls in the narrow types, and seldom meant as such.
_INTEGERS = (("byte", range(-127, 2**7)), ("short", range(-32767, 2**15)), ("int", range(-(2**31), 2**31)))


def _type_of_variable(value: object) -> str:
    type_name = type_of(value, collections=True)
    if type_name == "long" and isinstance(value, int):
        return next((name for name, values in _INTEGERS if int(value) in values), type_name)
    return type_name


def look_up(scope: Mapping[str, object], path: Sequence[str]) -> tuple[int, object, str] | None:
    """Resolve a prefix of the path, and return its length, its value and the value's type."""
    try:
        value = scope[path[0]]
    except KeyError:
        return None
    for used, name in enumerate(path[1:], 1):
        if isinstance(value, Value) or value is None:
            return used, value, ""
        type_name = _type_of_variable(value)
        if type_name != "PyObject" and (not hasattr(value, name) or _is_formula_member(value, type_name, name)):
            return used, value, type_name
        try:
            value = getattr(value, name)
        except AttributeError as error:
            raise AttributeError(f"{'.'.join(path[:used])} has no attribute {name!r}") from error
    return len(path), value, _type_of_variable(value)


def _is_formula_member(value: object, type_name: str, name: str) -> bool:
    """Whether the formula language's member hides Python's. A named tuple keeps its fields."""
    return not hasattr(value, "_fields") and _core.type_has_method(type_name, name)
