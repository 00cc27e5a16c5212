"""Turns a pure function into the nodes that the package udf compiles, by running its bytecode on symbols."""

import functools
import inspect
import json
import math
import sys
import types
from collections.abc import Callable, Sequence
from typing import Any

from deephaven_go._functions import cache, operations
from deephaven_go._functions.bytecode import Run
from deephaven_go._functions.symbols import Known, Method, NotCompilableError, Symbol, Trace

_NEWEST_PYTHON = (3, 14)
_DEEPEST_CALL = 16
_MISSING = object()

Translation = tuple[str, str | None, Callable[[], bool] | None]
_TRANSLATIONS: cache.Cache[Translation] = cache.Cache()


def translate(function: object, keywords: Sequence[str]) -> Translation:
    """Return the nodes as JSON, the reason if there are none, and a test of whether both are still right.

    `keywords` has a name, or "", for each argument.
    """
    key = (function, *keywords) if cache.is_at_top_level(function) else None
    if known := _TRANSLATIONS.get(key):
        return known
    trace = Trace()
    arguments = [(keyword, trace.argument(position)) for position, keyword in enumerate(keywords)]
    source, refusal = "", None
    try:
        if sys.version_info[:2] > _NEWEST_PYTHON:
            raise NotCompilableError("the bytecode of this Python version is not known")
        positional = [symbol for keyword, symbol in arguments if not keyword]
        trace.result(_Calls(trace).call(Known(function), positional, {key: value for key, value in arguments if key}))
        source = json.dumps([dict(zip(("op", "path", "args", "text"), node, strict=True)) for node in trace.nodes])
    except NotCompilableError as error:
        refusal = str(error)
    except RecursionError:
        refusal = "it nests too deeply"
    translation = source, refusal, _all_hold(trace.assumptions) if trace.assumptions else None
    if key and not trace.sees_objects:
        _TRANSLATIONS.put(key, translation, _all_hold(trace.assumptions + trace.settled))
    return translation


def _all_hold(assumptions: Sequence[Callable[[], bool]]) -> Callable[[], bool]:
    return lambda: all(holds() for holds in assumptions)


class _Calls:
    """Inlines the functions that a function calls."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.active: list[types.CodeType] = []

    def call(self, callee: Symbol, args: Sequence[Symbol], keywords: dict[str, Symbol]) -> Symbol:
        if isinstance(callee, Method) and not keywords:
            return operations.call_method(self.trace, callee, args)
        if not isinstance(callee, Known):
            raise NotCompilableError("it calls something that differs between rows")
        function = callee.value
        if type(function) is types.FunctionType:
            return self._inline(function, args, keywords)
        if type(function) is types.MethodType:
            return self.call(Known(function.__func__), [Known(function.__self__), *args], keywords)
        if type(function) is functools.partial:
            given: dict[str, Symbol] = {name: Known(value) for name, value in function.keywords.items()}
            return self.call(Known(function.func), [*map(Known, function.args), *args], given | keywords)
        is_builtin = type(function) in (type, types.BuiltinFunctionType)
        result = operations.call_builtin(self.trace, function, args, keywords) if is_builtin else None
        if result is None:
            name = function.__name__ if is_builtin else f"a {type(function).__name__}"
            raise NotCompilableError(f"it calls {name}" if self.active else "it is not a plain Python function")
        return result

    def _inline(self, function: types.FunctionType, args: Sequence[Symbol], keywords: dict[str, Symbol]) -> Symbol:
        code = function.__code__
        self.trace.settled.append(cache.unedited(function))
        if code in self.active or len(self.active) > _DEEPEST_CALL:
            raise NotCompilableError("it is recursive")
        if code.co_exceptiontable or code.co_flags & inspect.CO_VARKEYWORDS:
            raise NotCompilableError("it uses try, with, yield, a comprehension or **kwargs")
        variables = _bind(function, args, keywords)
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            variables[name] = self._read(name, functools.partial(_contents, cell))
        self.active.append(code)
        result = Run(self.trace, code, variables, functools.partial(self._global, function), self.call).result()
        self.active.pop()
        return result

    def _global(self, function: types.FunctionType, name: str) -> Symbol:
        untyped: Any = function  # the stubs lack __builtins__
        spaces: tuple[Any, Any] = untyped.__globals__, untyped.__builtins__
        if type(spaces[0]) is not dict:
            raise NotCompilableError("its globals are not a plain dict")
        return self._read(name, lambda: spaces[0].get(name, spaces[1].get(name, _MISSING)))

    def _read(self, name: str, read: Callable[[], object]) -> Symbol:
        """Nobody rebinds `math` or `abs`, and not watching them spares the function all entries into Python."""
        value: Any = read()
        is_fixed = (
            value is math
            or type(value) is types.BuiltinFunctionType
            or any(value is c for c in (bool, int, float, str))
        )
        symbol = self.trace.watch(read, settled=is_fixed and value.__name__ == name)
        if symbol.value is _MISSING:
            raise NotCompilableError(f"{name} is not defined")
        return symbol


def _contents(cell: types.CellType) -> object:
    try:
        return cell.cell_contents
    except ValueError:
        return _MISSING


def _bind(function: types.FunctionType, args: Sequence[Symbol], keywords: dict[str, Symbol]) -> dict[str, Symbol]:
    """Bind by the code's own parameters, whatever a decorator claims."""
    bare = types.FunctionType(function.__code__, {}, None, function.__defaults__, function.__closure__)
    bare.__kwdefaults__ = function.__kwdefaults__
    signature = inspect.signature(bare)
    try:
        given = signature.bind(*args, **keywords).arguments
    except TypeError:
        raise NotCompilableError(f"it calls {function.__name__} with wrong arguments") from None
    return {
        name: given.get(name, () if parameter.kind is parameter.VAR_POSITIONAL else Known(parameter.default))
        for name, parameter in signature.parameters.items()
    }
