"""Plans for functions that take whole arrays: ufuncs of numpy, scipy and numba, and vectorized functions."""

import contextlib
import functools
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

import numpy as np

from deephaven_go._functions.arrays import DTYPES, Array, type_of_dtype
from deephaven_go._functions.plan import Argument, Plan, by_position
from deephaven_go._functions.vectorized import Vectorized

_LEADS_TO_ROWS = frozenset(("tolist", "size", "shape", "flat"))
_DEFAULT_ERRORS = {"divide": "warn", "over": "warn", "under": "ignore", "invalid": "warn"}
_PROMOTED = {"byte": "int", "short": "int", "char": "int", "null": "double"}


def plan_vectorized(function: Vectorized, arguments: Sequence[Argument], result_hint: str) -> Plan:
    call = by_position(function.function, arguments)
    how = f"once per chunk, with {'Arrow' if function.arrow else 'numpy'} arrays"
    nulls = ["pass" if function.arrow or argument.is_constant else "skip" for argument in arguments]
    result = "" if result_hint == "PyObject" else result_hint.removesuffix("[]")
    return Plan(_with_arrow(call, arguments) if function.arrow else call, "arrays", how, result, nulls)


def _with_arrow(call: Callable[..., Any], arguments: Sequence[Argument]) -> Callable[..., Any]:
    import pyarrow as pa

    types = {"String": pa.string(), "Instant": pa.timestamp("ns", "UTC")}

    def convert(value: Any, argument: Argument) -> object:
        if argument.is_constant:
            return value
        return pa.array(value, types.get(argument.type_name), from_pandas=value.dtype.kind in "mM")

    return lambda *values: call(*map(convert, values, arguments))


def type_without_rows(call: Callable[..., Any], values: Sequence[Any], constants: Sequence[bool]) -> str | None:
    """Return the type of what a function makes of empty arrays, or None if it may give another for rows."""
    walked = []

    class Watched(np.ndarray[Any, Any]):
        """Notices code that prepares a loop over the rows."""

        def __iter__(self) -> Iterator[Any]:
            yield from self.tolist()

        def __len__(self) -> int:
            return len(self.tolist())

        def __getattribute__(self, name: str) -> Any:
            if name in _LEADS_TO_ROWS and not sys._getframe(1).f_globals.get("__name__", "").startswith("numpy."):
                walked.append(True)
            return super().__getattribute__(name)

    arguments = [value if constant else value.view(Watched) for value, constant in zip(values, constants, strict=True)]
    try:
        with warnings.catch_warnings(action="ignore"):  # such as that of the mean of nothing
            result = call(*arguments)
            dtype = np.asarray(result).dtype
    except Exception:
        return None
    if dtype.kind == "U" or str(getattr(result, "type", "")) in ("string", "large_string"):
        return "String"
    # Whatever a loop over the rows would have given, numpy makes doubles of no results, and pandas keeps the type.
    by_default = dtype.kind == "f" or any(dtype == value.dtype for value in arguments if isinstance(value, Watched))
    return None if by_default and (walked or isinstance(result, list | tuple)) else type_of_dtype(dtype)


def plan_ufunc(function: Any, arguments: Sequence[Argument]) -> Plan | None:
    """Return None if the ufunc must be called row by row."""
    ufunc = getattr(function, "ufunc", function)
    if ufunc is None or ufunc.nout != 1 or all(types.endswith("O") for types in ufunc.types or "?"):
        return None
    given = sum(not argument.keyword for argument in arguments)
    if given != ufunc.nin:
        raise TypeError(f"{ufunc.__name__} takes {ufunc.nin} argument(s), not {given}")
    known = any(
        getattr(sys.modules.get(module), ufunc.__name__, None) is ufunc for module in ("numpy", "scipy.special")
    )
    parallel = known or not getattr(sys.modules.get("numba.np.ufunc.parallel"), "_is_initialized", False)
    how = "a ufunc, once per chunk" + (" on all cores" if parallel else "")
    plan = Plan(function, "ufunc", how, "", ["skip"] * len(arguments), pure=known, parallel=parallel)
    names = [_PROMOTED.get(argument.type_name, argument.type_name) for argument in arguments]
    if ufunc.signature and any(character.isalpha() for character in ufunc.signature):
        return _plan_gufunc(plan, ufunc, names) if given == len(arguments) else None
    if any(name not in DTYPES and name != "dynamic" for name in names[:given]):
        return None
    copying = plan._replace(way="arrays", function=_in_error_state(by_position(function, arguments)), parallel=known)
    if "dynamic" in names or given < len(arguments):
        return copying
    dtype = function(*[np.empty(0, DTYPES[name]) for name in names]).dtype  # also makes numba compile
    result = type_of_dtype(dtype)
    if result is None:
        return None
    if dtype != DTYPES.get(result) or np.geterr() != _DEFAULT_ERRORS:
        return copying._replace(result=result)
    exact = (*[DTYPES[name] for name in names], dtype)
    return plan._replace(function=Ufunc(getattr(function, "ufunc", function), exact), result=result)


class Ufunc(functools.partial[Any]):
    """A ufunc with its inner loop for some types, if numpy offers one that needs no cast.

    As a partial it calls the ufunc without a Python frame, which a traceback could keep with the engine's memory in it.
    """

    loop: object = None

    def __new__(cls, ufunc: Any, dtypes: tuple[np.dtype[Any], ...]) -> Self:
        self = super().__new__(cls, ufunc)
        # numpy calls these methods unstable. The capsule's name tells the extension whether it knows the layout.
        with contextlib.suppress(AttributeError, TypeError, ValueError):
            resolved, loop = ufunc._resolve_dtypes_and_context((*dtypes[:-1], None))
            if resolved == dtypes:
                ufunc._get_strided_loop(loop)
                self.loop = loop
        return self


def warn_of_errors(ufunc: Ufunc, bits: int) -> None:
    """Give the warnings that numpy would have, had it run the loop itself."""
    for bit, error in enumerate(("divide by zero", "overflow", "invalid value")):
        if bits >> bit & 1:
            warnings.warn(f"{error} encountered in {ufunc.func.__name__}", RuntimeWarning, stacklevel=2)


def _in_error_state(call: Callable[..., Any]) -> Callable[..., Any]:
    """Carry the caller's np.errstate to the threads that do the work."""
    state = np.geterr()

    def in_state(*args: object) -> object:
        with np.errstate(**state):
            return np.atleast_1d(call(*args))

    return in_state


def _plan_gufunc(plan: Plan, ufunc: np.ufunc, names: Sequence[str]) -> Plan | None:
    inputs, _, output = (ufunc.signature or "").replace(" ", "").partition("->")
    cores = inputs[1:-1].split("),(")
    if any("," in core for core in (*cores, output)) or any(name.removesuffix("[]") not in DTYPES for name in names):
        return None
    if [bool(core) for core in cores] != [name.endswith("[]") for name in names]:
        raise TypeError(f"{ufunc.__name__} has the signature {ufunc.signature}, but gets {', '.join(names)}")
    result = type_of_dtype(ufunc.resolve_dtypes((*[DTYPES[name.removesuffix("[]")] for name in names], None))[-1])

    def call(rows: int, *flat: Array) -> object:
        shaped = [a.reshape(rows, len(a) // rows) if core else a for a, core in zip(flat, cores, strict=True)]
        return ufunc(*map(np.asarray, shaped)).reshape(-1)

    if result is None:
        return None
    how = plan.how.replace("a ufunc, once per chunk", "a generalized ufunc, once per chunk and array length")
    return plan._replace(function=call, way="gufunc", how=how, result=result + "[]" * (output != "()"))
