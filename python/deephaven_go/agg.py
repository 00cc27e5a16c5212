"""Aggregations for Table.agg_by, agg_all_by and rollup.

`cols` is one or several of "Input" and "Result = Input". It is left out for agg_all_by. Unless a function says
otherwise it skips nulls, and gives null for a group without values.

>>> from deephaven_go import agg, empty_table
>>> t = empty_table(10).update(["Key = ii % 2", "X = ii"])
>>> t.agg_by([agg.sum_("Total = X"), agg.count_("N")], "Key").where(["Total == 25", "N == 5"]).size
1
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

from deephaven_go._base import names
from deephaven_go._steps import boxed, check_step
from deephaven_go.filters import Filters, listed
from deephaven_go.filters import specs as filter_specs

if TYPE_CHECKING:
    from deephaven_go.dtypes import DType

_Columns = str | Sequence[str] | None


class Aggregation:
    """A way to reduce each group to one value. The functions of this module make them."""

    def __init__(self, kind: str, cols: _Columns, held: Mapping[str, object] | None = None, **fields: object) -> None:
        self._fields = {"kind": kind, "columns": names(cols), **fields}
        self._held = held or {}

    def __repr__(self) -> str:
        return f"Aggregation({', '.join(f'{name}={value!r}' for name, value in self._fields.items())})"

    def _spec(self, variables: dict[str, object]) -> dict[str, object]:
        """Return the engine's fields. Python objects go into the variables, and the fields name them."""
        spec = dict(self._fields)
        for field, value in self._held.items():
            spec[field] = name = f"__{field}_{len(variables)}"
            variables[name] = value
        if "filters" in spec:
            spec["filters"] = filter_specs(cast("Filters", spec["filters"]), variables)
        return spec


def sum_(cols: _Columns = None) -> Aggregation:
    """Add the values. Integers and booleans give a long, and a floating sum is exact until it is rounded once."""
    return Aggregation("sum", cols)


def abs_sum(cols: _Columns = None) -> Aggregation:
    """Add the absolute values."""
    return Aggregation("abs_sum", cols)


def avg(cols: _Columns = None) -> Aggregation:
    """Take the mean."""
    return Aggregation("avg", cols)


def var(cols: _Columns = None) -> Aggregation:
    """Take the sample variance, which is NaN for one value."""
    return Aggregation("var", cols)


def std(cols: _Columns = None) -> Aggregation:
    """Take the sample standard deviation, which is NaN for one value."""
    return Aggregation("std", cols)


def weighted_sum(wcol: str, cols: _Columns = None) -> Aggregation:
    """Add the products of the values and the weights in wcol."""
    return Aggregation("weighted_sum", cols, other=wcol)


def weighted_avg(wcol: str, cols: _Columns = None) -> Aggregation:
    """Take the mean, weighted by wcol, of the rows that have both a value and a weight."""
    return Aggregation("weighted_avg", cols, other=wcol)


def count_(col: str) -> Aggregation:
    """Count the rows into a column named col."""
    return Aggregation("count", col)


def count_where(col: str, filters: Filters) -> Aggregation:
    """Count the rows that pass all the filters into a column named col."""
    return Aggregation("count_where", col, filters=listed(filters))


def partition(col: str, include_by_columns: bool = True) -> Aggregation:
    """Put a table of each group's rows into a column named col."""
    return Aggregation("partition", [col], drop_keys=not include_by_columns)


def count_distinct(cols: _Columns = None, count_nulls: bool = False) -> Aggregation:
    """Count the distinct values. Null and NaN count only with count_nulls."""
    return Aggregation("count_distinct", cols, nulls=count_nulls)


def distinct(cols: _Columns = None, include_nulls: bool = False) -> Aggregation:
    """List the distinct values in order, as a vector. Null and NaN are listed only with include_nulls."""
    return Aggregation("distinct", cols, nulls=include_nulls)


def unique(cols: _Columns = None, include_nulls: bool = False, non_unique_sentinel: object = None) -> Aggregation:
    """Take the group's one distinct value, or non_unique_sentinel if it has several."""
    held = None if non_unique_sentinel is None else {"sentinel": non_unique_sentinel}
    return Aggregation("unique", cols, held, nulls=include_nulls)


def min_(cols: _Columns = None) -> Aggregation:
    """Take the lowest value, or NaN if there is one."""
    return Aggregation("min", cols)


def max_(cols: _Columns = None) -> Aggregation:
    """Take the highest value, or NaN if there is one."""
    return Aggregation("max", cols)


def median(cols: _Columns = None, average_evenly_divided: bool = True) -> Aggregation:
    """Take the middle value. Of two, take the upper, or with average_evenly_divided the mean of two numbers."""
    return pct(0.5, cols, average_evenly_divided)


def pct(percentile: float, cols: _Columns = None, average_evenly_divided: bool = False) -> Aggregation:
    """Take the value at a percentile between 0 and 1."""
    return Aggregation("pct", cols, percentile=percentile, average=average_evenly_divided)


def first(cols: _Columns = None) -> Aggregation:
    """Take the value of the first row, even if it is null."""
    return Aggregation("first", cols)


def last(cols: _Columns = None) -> Aggregation:
    """Take the value of the last row, even if it is null."""
    return Aggregation("last", cols)


def sorted_first(order_by: str, cols: _Columns = None) -> Aggregation:
    """Take the value of the row that a sort by order_by would put first."""
    return Aggregation("sorted_first", cols, other=order_by)


def sorted_last(order_by: str, cols: _Columns = None) -> Aggregation:
    """Take the value of the row that a sort by order_by would put last."""
    return Aggregation("sorted_last", cols, other=order_by)


def group(cols: _Columns = None) -> Aggregation:
    """Collect the values in row order, nulls included, as a vector."""
    return Aggregation("group", cols)


def formula(
    formula: str, formula_param: str | None = None, cols: _Columns = None, reaggregating: bool = False
) -> Aggregation:
    """Compute "Result = expression", in which a key is one value and any other column is the group's vector.

    With formula_param the formula is only an expression, and that name stands for each of cols in turn. In a rollup,
    reaggregating makes each level read the results of the level below, instead of the rows.
    """
    return Aggregation("formula", cols, formula=formula, parameter=formula_param or "", reaggregating=reaggregating)


def custom(
    add: Callable[..., Any],
    cols: _Columns = None,
    initial: object = None,
    *,
    remove: Callable[..., Any] | None = None,
    result: Callable[[Any], object] | None = None,
    extra_cols: _Columns = None,
    dtype: DType | None = None,
    skip_nulls: bool = True,
) -> Aggregation:
    """Fold each group's rows, in order: `state = add(state, value, *extra_values)`, starting from `initial`.

    `remove` undoes `add` for a row that leaves or changes; the order of the rows must then not matter. Without it such
    a group is folded anew. The column shows the state, or `result(state)`; with `result` the state may be any object.
    Its type is `dtype`, else the one that the function is known to return, else long for integers, else double.

    >>> from deephaven_go import empty_table
    >>> t = empty_table(4).update("X = ii + 1").agg_by(custom(lambda product, x: product * x, "X", 1.0))
    >>> [row["X"] for row in t.iter_dict()]
    [24.0]
    """
    check_step(add, initial, remove, result)
    parts = {"add": add, "remove": remove, "initial": initial}
    if result is not None:
        parts = {"add": boxed(add, initial), "remove": remove and boxed(remove, initial), "result": result}
    held = {name: value for name, value in parts.items() if value is not None}
    return Aggregation(
        "custom", cols, held, extra=names(extra_cols), type=dtype._name if dtype else "", nulls=not skip_nulls
    )
