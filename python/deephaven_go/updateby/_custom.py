"""Operations that users define."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from deephaven_go._base import names
from deephaven_go._steps import boxed, check_step
from deephaven_go.updateby._operation import Cols, UpdateByOperation

if TYPE_CHECKING:
    from deephaven_go.dtypes import DType

_NUMBERS = itertools.count()


def custom(
    step: Callable[..., Any],
    cols: Cols,
    initial: object = None,
    *,
    extra_cols: Cols | None = None,
    result: Callable[[Any], object] | None = None,
    dtype: DType | None = None,
    skip_nulls: bool = True,
) -> UpdateByOperation:
    """Carry a state through each group: at each row, `state = step(state, value, *extra_values)`.

    The new column shows the state, or `result(state)`; with `result` the state may be any object. Its type is `dtype`,
    else the one that the function is known to return, else long for integers, else double. With `skip_nulls`, a row
    with a null value repeats the last result. A step is compiled where any function would be.

    >>> from deephaven_go import empty_table
    >>> def halve_and_add(state: float, x: int) -> float:
    ...     return state / 2 + x
    >>> t = empty_table(3).update("X = 4").update_by(custom(halve_and_add, "R = X", 0.0))
    >>> [row["R"] for row in t.iter_dict()]
    [4.0, 6.0, 7.0]
    """
    check_step(step, initial, result)
    parts: dict[str, object] = {"next": step, "initial": initial}
    if result is not None:
        parts = {"next": boxed(step, initial, False), "next_of_copy": boxed(step, initial, True), "result": result}
    # Several operations of one update_by share a scope.
    prefix = f"_custom{next(_NUMBERS)}_"
    variables = {prefix + part: value for part, value in parts.items() if value is not None}
    spec: dict[str, object] = {name.removeprefix(prefix): name for name in variables}
    spec |= {"extra": names(extra_cols), "type": dtype._name if dtype else "", "takes_nulls": not skip_nulls}
    return UpdateByOperation("custom", variables, cols=names(cols), step=spec)
