"""What type hints ask of a function's arguments and say of its result."""

import datetime as dt
import inspect
import sys
import types
import typing
from collections import abc
from collections.abc import Callable
from decimal import Decimal
from typing import Any, NamedTuple

_SCALARS: dict[object, str] = {
    bool: "boolean",
    int: "long",
    float: "double",
    str: "String",
    bytes: "byte[]",
    bytearray: "byte[]",
    dt.datetime: "Instant",
    dt.date: "LocalDate",
    dt.time: "LocalTime",
    dt.timedelta: "Duration",
    Decimal: "BigDecimal",
}
_SEQUENCES = (list, tuple, abc.Sequence, abc.MutableSequence, abc.Iterable, abc.Collection)
_INTEGERS = ("byte", "char", "short", "int", "long")
_NUMBERS = (*_INTEGERS, "float", "double")
_NULL_NUMBERS = {"byte": -(2**7), "char": 2**16 - 1, "short": -(2**15), "int": -(2**31), "long": -(2**63)}
_NULL_FLOATS = {"float": -3.4028234663852886e38, "double": -sys.float_info.max}
_UNDECIDED = ("dynamic", "null", "PyObject", "Object")


class Parameter(NamedTuple):
    """How one argument reaches the function."""

    nulls: str = "try"  # see dh_null_rule
    convert: Callable[[Any], object] | None = None
    raw_time: bool = False  # whether `convert` takes nanoseconds


def resolve(hint: object, function: object) -> object:
    """Evaluate a hint that is written as a string. One that cannot be is no hint."""
    if isinstance(hint, typing.ForwardRef):
        hint = hint.__forward_arg__
    if not isinstance(hint, str):
        return hint
    owner = inspect.unwrap(getattr(function, "func", function))  # type: ignore[arg-type]
    module = sys.modules.get(getattr(owner, "__module__", None) or "")
    try:
        return eval(hint, getattr(owner, "__globals__", None) or (vars(module) if module else {}))
    except Exception:
        return inspect.Parameter.empty


def _alternatives(hint: Any) -> tuple[Any, ...]:
    origin = typing.get_origin(hint)
    if origin is typing.Annotated:
        return _alternatives(hint.__origin__)
    if origin in (typing.Union, types.UnionType):
        return tuple(option for part in typing.get_args(hint) for option in _alternatives(part))
    return (types.NoneType if hint is None else hint,)


def _class_of(hint: object) -> Any:
    origin = typing.get_origin(hint) or hint
    value = getattr(origin, "__value__", None)  # numpy's NDArray may be a `type` alias
    return origin if value is None else _class_of(value)


def _is(class_: object, module: str, name: str) -> bool:
    return isinstance(class_, type) and issubclass(class_, getattr(sys.modules.get(module), name, ()))


def _type_of(hint: Any) -> str | None:
    """Return the type that a hint names. An array whose elements it leaves open is "[]"."""
    class_, arguments = _class_of(hint), typing.get_args(hint)
    if not isinstance(class_, type):
        return None
    if class_ in _SCALARS:
        return _SCALARS[class_]
    if _is(class_, "pandas", "Timestamp") or _is(class_, "pandas", "Timedelta"):
        return "Instant" if issubclass(class_, dt.datetime) else "Duration"
    if _is(class_, "numpy", "ndarray"):
        element = (typing.get_args(arguments[-1]) or arguments)[0] if arguments else None
        return (_type_of(element) or "") + "[]"
    if class_ in _SEQUENCES:
        homogeneous = len(arguments) == 1 or arguments[1:] == (...,)
        return ((result_type(arguments[0]) if homogeneous else "") or "") + "[]"
    if _is(class_, "numpy", "generic"):
        from deephaven_go._functions import arrays

        return arrays.type_of_class(class_)
    return None


def result_type(hint: object) -> str:
    """Return the type of a function with this result hint, or "" if the values decide."""
    options = [option for option in _alternatives(hint) if option is not types.NoneType]
    if hint is inspect.Signature.empty or Any in options or not options:
        return ""
    names = {_type_of(option) for option in options}
    if len(names) > 1 or not isinstance(_class_of(options[0]), type):
        return ""
    name = names.pop()
    return "PyObject" if name in (None, "[]") else str(name)


def _fits(type_name: str, wanted: str) -> bool:
    if wanted.endswith("[]"):
        return type_name.endswith("[]") and (wanted == "[]" or _fits(type_name[:-2], wanted[:-2]))
    if wanted in _NUMBERS:
        return type_name in (_INTEGERS if wanted in _INTEGERS else _NUMBERS) or type_name == "boolean"
    return type_name == wanted or type_name in _UNDECIDED


def _distance(type_name: str, hint: object) -> int:
    """Rank the members of a union: the column's own type, then the next wider number, and narrower ones last."""
    wanted = _type_of(hint)
    if type_name not in _NUMBERS or wanted not in _NUMBERS:
        return 0
    steps = _NUMBERS.index(wanted) - _NUMBERS.index(type_name)
    if wanted == "float" and type_name in ("int", "long"):
        return len(_NUMBERS)
    return steps if steps >= 0 else len(_NUMBERS) - steps


def _local_datetime(nanos: int) -> dt.datetime:
    return dt.datetime.fromtimestamp(nanos // 10**9).replace(microsecond=nanos // 1000 % 10**6)


def _conversion(hint: Any, type_name: str) -> Parameter:
    class_ = _class_of(hint)
    if class_ is dt.datetime and type_name == "Instant":
        return Parameter(convert=_local_datetime, raw_time=True)
    if _is(class_, "pandas", "Timestamp"):
        return Parameter(convert=lambda nanos: class_(nanos, tz="UTC"), raw_time=True)
    if _is(class_, "pandas", "Timedelta") or _is(class_, "numpy", "datetime64") or _is(class_, "numpy", "timedelta64"):
        return Parameter(convert=lambda nanos: class_(nanos, "ns"), raw_time=True)
    if _is(class_, "numpy", "generic"):
        return Parameter(convert=class_)
    if class_ in (bytes, bytearray):
        return Parameter(convert=lambda array: class_(sys.modules["numpy"].asarray(array).tobytes()))
    if class_ in (list, tuple, abc.MutableSequence):
        return Parameter(convert=lambda array: tuple(array.tolist()) if class_ is tuple else array.tolist())
    return Parameter()


def parameter(name: str, hint: object, type_name: str, knows_sentinels: bool) -> Parameter:
    """Decide how values of a type reach a parameter. A function that names Deephaven's nulls gets those for null."""
    options = _alternatives(hint)
    optional = types.NoneType in options
    if knows_sentinels and not optional and (sentinel := (_NULL_NUMBERS | _NULL_FLOATS).get(type_name)):
        return Parameter("pass", lambda value: sentinel if value is None else value)
    named = [(option, _type_of(option)) for option in options if option is not types.NoneType]
    fitting = [option for option, wanted in named if wanted and _fits(type_name, wanted)]
    if type_name in _UNDECIDED or not fitting:
        if type_name not in _UNDECIDED and named and all(wanted for _, wanted in named):
            raise TypeError(f"the parameter {name} has the hint {inspect.formatannotation(hint)}, but gets {type_name}")
        skips = named and all(wanted in _NUMBERS for _, wanted in named)
        return Parameter("pass" if optional else "skip" if skips else "try")
    _, convert, raw_time = _conversion(min(fitting, key=lambda option: _distance(type_name, option)), type_name)
    if optional:
        return Parameter("pass", convert and (lambda value: None if value is None else convert(value)), raw_time)
    return Parameter("skip" if convert or type_name in _NUMBERS else "try", convert, raw_time)
