"""Marks functions that work on whole arrays."""

import functools
from collections.abc import Callable
from typing import Any, overload


class Vectorized:
    """A function that formulas call once per chunk."""

    def __init__(self, function: Callable[..., Any], arrow: bool) -> None:
        functools.update_wrapper(self, function)
        self.function = function
        self.arrow = arrow

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    def __get__(self, instance: object, owner: type | None = None) -> "Vectorized":
        return self if instance is None else Vectorized(self.function.__get__(instance, owner), self.arrow)


@overload
def vectorized(function: Callable[..., Any], /) -> Vectorized: ...
@overload
def vectorized(*, arrow: bool = False) -> Callable[[Callable[..., Any]], Vectorized]: ...
def vectorized(
    function: Callable[..., Any] | None = None, /, *, arrow: bool = False
) -> Vectorized | Callable[[Callable[..., Any]], Vectorized]:
    """Mark a function that takes an array for each column and returns an array of the same length.

    It gets read-only numpy arrays of many rows at a time, without the rows where an argument is null. With
    ``arrow=True`` it gets Arrow arrays, nulls included. Constants arrive as scalars.

    >>> from deephaven_go import empty_table
    >>> @vectorized
    ... def clipped(x, limit):
    ...     return x.clip(0, limit)
    >>> empty_table(9).where("clipped(ii, 5) == 5").size
    4
    """
    return functools.partial(Vectorized, arrow=arrow) if function is None else Vectorized(function, arrow)
