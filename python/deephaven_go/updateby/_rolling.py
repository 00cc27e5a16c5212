"""Operations over a window of a group's rows. They pass over nulls.

By ticks the window has `rev_ticks` rows that end with the row itself, and the `fwd_ticks` after it. By time it has the
rows from `rev_time` before the row's time through `fwd_time` after it. A negative reach moves that end past the row.
"""

from __future__ import annotations

from deephaven_go._base import names
from deephaven_go.filters import Filters, listed
from deephaven_go.updateby._operation import Cols, Span, UpdateByOperation, nanos, time_column


def _by_ticks(kind: str, cols: Cols | None, rev: int, fwd: int, **fields: object) -> UpdateByOperation:
    return UpdateByOperation(f"rolling_{kind}", None, cols=names(cols), rev=rev, fwd=fwd, **fields)


def _by_time(kind: str, ts_col: str, cols: Cols | None, rev: Span, fwd: Span, **fields: object) -> UpdateByOperation:
    return _by_ticks(kind, cols, nanos(rev), nanos(fwd), time=time_column(ts_col), **fields)


def rolling_sum_tick(cols: Cols, rev_ticks: int, fwd_ticks: int = 0) -> UpdateByOperation:
    """The sum in a window of rows."""
    return _by_ticks("sum", cols, rev_ticks, fwd_ticks)


def rolling_sum_time(ts_col: str, cols: Cols, rev_time: Span, fwd_time: Span = 0) -> UpdateByOperation:
    """The sum in a window of time."""
    return _by_time("sum", ts_col, cols, rev_time, fwd_time)


def rolling_avg_tick(cols: Cols, rev_ticks: int, fwd_ticks: int = 0) -> UpdateByOperation:
    """The mean in a window of rows."""
    return _by_ticks("avg", cols, rev_ticks, fwd_ticks)


def rolling_avg_time(ts_col: str, cols: Cols, rev_time: Span, fwd_time: Span = 0) -> UpdateByOperation:
    """The mean in a window of time."""
    return _by_time("avg", ts_col, cols, rev_time, fwd_time)


def rolling_min_tick(cols: Cols, rev_ticks: int, fwd_ticks: int = 0) -> UpdateByOperation:
    """The least value in a window of rows."""
    return _by_ticks("min", cols, rev_ticks, fwd_ticks)


def rolling_min_time(ts_col: str, cols: Cols, rev_time: Span, fwd_time: Span = 0) -> UpdateByOperation:
    """The least value in a window of time."""
    return _by_time("min", ts_col, cols, rev_time, fwd_time)


def rolling_max_tick(cols: Cols, rev_ticks: int, fwd_ticks: int = 0) -> UpdateByOperation:
    """The greatest value in a window of rows."""
    return _by_ticks("max", cols, rev_ticks, fwd_ticks)


def rolling_max_time(ts_col: str, cols: Cols, rev_time: Span, fwd_time: Span = 0) -> UpdateByOperation:
    """The greatest value in a window of time."""
    return _by_time("max", ts_col, cols, rev_time, fwd_time)


def rolling_prod_tick(cols: Cols, rev_ticks: int, fwd_ticks: int = 0) -> UpdateByOperation:
    """The product in a window of rows."""
    return _by_ticks("prod", cols, rev_ticks, fwd_ticks)


def rolling_prod_time(ts_col: str, cols: Cols, rev_time: Span, fwd_time: Span = 0) -> UpdateByOperation:
    """The product in a window of time."""
    return _by_time("prod", ts_col, cols, rev_time, fwd_time)


def rolling_count_tick(cols: Cols, rev_ticks: int, fwd_ticks: int = 0) -> UpdateByOperation:
    """The number of values that are not null in a window of rows."""
    return _by_ticks("count", cols, rev_ticks, fwd_ticks)


def rolling_count_time(ts_col: str, cols: Cols, rev_time: Span, fwd_time: Span = 0) -> UpdateByOperation:
    """The number of values that are not null in a window of time."""
    return _by_time("count", ts_col, cols, rev_time, fwd_time)


def rolling_std_tick(cols: Cols, rev_ticks: int, fwd_ticks: int = 0) -> UpdateByOperation:
    """The sample standard deviation in a window of rows."""
    return _by_ticks("std", cols, rev_ticks, fwd_ticks)


def rolling_std_time(ts_col: str, cols: Cols, rev_time: Span, fwd_time: Span = 0) -> UpdateByOperation:
    """The sample standard deviation in a window of time."""
    return _by_time("std", ts_col, cols, rev_time, fwd_time)


def rolling_median_tick(cols: Cols, rev_ticks: int, fwd_ticks: int = 0) -> UpdateByOperation:
    """The median in a window of rows."""
    return _by_ticks("median", cols, rev_ticks, fwd_ticks)


def rolling_median_time(ts_col: str, cols: Cols, rev_time: Span, fwd_time: Span = 0) -> UpdateByOperation:
    """The median in a window of time."""
    return _by_time("median", ts_col, cols, rev_time, fwd_time)


def rolling_group_tick(cols: Cols, rev_ticks: int, fwd_ticks: int = 0) -> UpdateByOperation:
    """A vector of the values, nulls included, in a window of rows."""
    return _by_ticks("group", cols, rev_ticks, fwd_ticks)


def rolling_group_time(ts_col: str, cols: Cols, rev_time: Span, fwd_time: Span = 0) -> UpdateByOperation:
    """A vector of the values, nulls included, in a window of time."""
    return _by_time("group", ts_col, cols, rev_time, fwd_time)


def rolling_wavg_tick(wcol: str, cols: Cols, rev_ticks: int, fwd_ticks: int = 0) -> UpdateByOperation:
    """The mean, weighted by `wcol`, in a window of rows."""
    return _by_ticks("wavg", cols, rev_ticks, fwd_ticks, weight=wcol)


def rolling_wavg_time(ts_col: str, wcol: str, cols: Cols, rev_time: Span, fwd_time: Span = 0) -> UpdateByOperation:
    """The mean, weighted by `wcol`, in a window of time."""
    return _by_time("wavg", ts_col, cols, rev_time, fwd_time, weight=wcol)


def rolling_count_where_tick(col: str, filters: Filters, rev_ticks: int, fwd_ticks: int = 0) -> UpdateByOperation:
    """In a new column `col`, how many rows pass all the filters in a window of rows."""
    return _by_ticks("count_where", [col], rev_ticks, fwd_ticks, filters=listed(filters))


def rolling_count_where_time(
    ts_col: str, col: str, filters: Filters, rev_time: Span, fwd_time: Span = 0
) -> UpdateByOperation:
    """In a new column `col`, how many rows pass all the filters in a window of time."""
    return _by_time("count_where", ts_col, [col], rev_time, fwd_time, filters=listed(filters))


def rolling_formula_tick(
    formula: str, formula_param: str | None = None, cols: Cols | None = None, rev_ticks: int = 0, fwd_ticks: int = 0
) -> UpdateByOperation:
    """A formula on a window of rows.

    In "R = max(X) - min(Y)" each column is a vector of the window's values, and a key column is one value. With
    `formula_param`, as in "max(v) - min(v)", that name stands for each of `cols` in turn.
    """
    return _by_ticks("formula", cols, rev_ticks, fwd_ticks, formula=formula, param=formula_param)


def rolling_formula_time(
    ts_col: str,
    formula: str,
    formula_param: str | None = None,
    cols: Cols | None = None,
    rev_time: Span = 0,
    fwd_time: Span = 0,
) -> UpdateByOperation:
    """A formula on a window of time, written as for `rolling_formula_tick`."""
    return _by_time("formula", ts_col, cols, rev_time, fwd_time, formula=formula, param=formula_param)
