"""The variables that a formula can name."""

import os
import sys
import threading
from collections.abc import Iterator, Mapping
from types import FrameType

_PACKAGE = os.path.dirname(__file__) + os.sep
_DEMO = _PACKAGE + "_demo.py"
_FUNCTION_FLAG = 1  # inspect.CO_OPTIMIZED; importing inspect would slow the start
_COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")


class _Frozen(threading.local):
    """The variables of the execution contexts that this thread has entered."""

    def __init__(self) -> None:
        self.layers: list[Mapping[str, object]] = []


frozen = _Frozen()


class Scope(Mapping[str, object]):
    """Explicit variables, then the locals and globals of the first caller outside the package, read on demand."""

    __slots__ = ("_frame", "_variables")

    def __init__(self, variables: Mapping[str, object] | None = None) -> None:
        frame = sys._getframe(1)
        while frame.f_back and (file := frame.f_code.co_filename).startswith(_PACKAGE) and file != _DEMO:
            frame = frame.f_back
        self._frame = frame
        self._variables = variables or {}

    @property
    def caller(self) -> str:
        """The caller's file and line."""
        return f"{self._frame.f_code.co_filename}:{self._frame.f_lineno}"

    def __getitem__(self, name: str) -> object:
        for layer in self._layers(name):
            if name in layer:
                return layer[name]
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return iter({name: None for layer in self._layers(None) for name in list(layer) if isinstance(name, str)})

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _layers(self, name: str | None) -> Iterator[Mapping[str, object]]:
        yield self._variables
        frame: FrameType | None = self._frame
        while frame:
            if frame.f_code.co_flags & _FUNCTION_FLAG or frame.f_locals is not frame.f_globals:
                yield _locals(frame, name)
            frame = frame.f_back if frame.f_code.co_name in _COMPREHENSIONS else None
        yield from reversed(frozen.layers)
        yield self._frame.f_globals


def is_own_function(scope: Scope, name: str) -> bool:
    """Whether the name is a function that hides the built-in one of formulas.

    `from math import sqrt` hides nothing, and neither does `def median(table)` from the formulas that it makes.
    """
    value = scope.get(name)
    if not callable(value) or getattr(value, "__code__", None) is scope._frame.f_code:
        return False
    home = str(getattr(value, "__module__", ""))
    package = home.partition(".")[0]
    is_library = package in sys.stdlib_module_names or package in ("deephaven_go", "deephaven", "numpy")
    modules = (home if is_library else "", "random", "numpy", "numpy.random", "scipy.special")
    return not any(getattr(sys.modules.get(module), "__dict__", {}).get(name) is value for module in modules)


def _locals(frame: FrameType, name: str | None) -> Mapping[str, object]:
    code = frame.f_code
    if not code.co_flags & _FUNCTION_FLAG or sys.version_info >= (3, 13):
        return frame.f_locals
    if name is not None and name not in code.co_varnames + code.co_cellvars + code.co_freevars:
        return {}
    # The frame keeps this snapshot, which would keep tables alive after `del`. It is emptied unless the user holds it.
    snapshot = frame.f_locals
    copy = dict(snapshot)
    if sys.getrefcount(snapshot) <= 3 and frame.f_trace is None:
        snapshot.clear()
    return copy
