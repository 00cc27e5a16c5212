"""What the extension needs to know in order to call a function at one place in a formula."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple


class Argument(NamedTuple):
    keyword: str
    type_name: str
    is_constant: bool
    is_original: bool  # the function gets the caller's own object, not the engine's likeness of it


class Plan(NamedTuple):
    function: Callable[..., Any]  # takes all arguments by position
    way: str  # "loop", "ufunc", "gufunc" or "arrays"
    how: str
    result: str  # a type, or "" if the values decide
    nulls: Sequence[str]  # for each argument, its dh_null_rule
    raw_times: Sequence[bool] = ()  # for each argument of a loop, whether it is passed as nanoseconds
    collections: bool = False  # whether a collection that the function returns is an array
    pure: bool = False
    parallel: bool = False
    compilable: bool = False  # whether the function gets and gives plain Python values


def by_position(function: Callable[..., Any], arguments: Sequence[Argument]) -> Callable[..., Any]:
    """Return the function with its keyword arguments taken by position."""
    keywords = [argument.keyword for argument in arguments if argument.keyword]
    count = len(arguments) - len(keywords)
    if any(argument.keyword for argument in arguments[:count]) or len(set(keywords)) < len(keywords):
        raise TypeError("keyword arguments must come last, and each only once")
    if not keywords:
        return function
    return lambda *values: function(*values[:count], **dict(zip(keywords, values[count:], strict=True)))
