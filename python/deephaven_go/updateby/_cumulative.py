"""Operations over all rows of a group so far. They pass over nulls."""

from __future__ import annotations

from deephaven_go._base import names
from deephaven_go.filters import Filters, listed
from deephaven_go.updateby._operation import Cols, DeltaControl, UpdateByOperation


def cum_sum(cols: Cols) -> UpdateByOperation:
    """The sum so far, as a long or a double."""
    return UpdateByOperation("cum_sum", cols=names(cols))


def cum_prod(cols: Cols) -> UpdateByOperation:
    """The product so far, as a long or a double."""
    return UpdateByOperation("cum_prod", cols=names(cols))


def cum_min(cols: Cols) -> UpdateByOperation:
    """The least value so far."""
    return UpdateByOperation("cum_min", cols=names(cols))


def cum_max(cols: Cols) -> UpdateByOperation:
    """The greatest value so far."""
    return UpdateByOperation("cum_max", cols=names(cols))


def cum_count(cols: Cols) -> UpdateByOperation:
    """How many values so far are not null."""
    return UpdateByOperation("cum_count", cols=names(cols))


def cum_avg(cols: Cols) -> UpdateByOperation:
    """The mean so far."""
    return UpdateByOperation("cum_avg", cols=names(cols))


def cum_std(cols: Cols) -> UpdateByOperation:
    """The sample standard deviation so far."""
    return UpdateByOperation("cum_std", cols=names(cols))


def forward_fill(cols: Cols) -> UpdateByOperation:
    """The last value that is not null."""
    return UpdateByOperation("forward_fill", cols=names(cols))


def cum_count_where(col: str, filters: Filters) -> UpdateByOperation:
    """How many rows so far pass all the filters, in a new column named `col`."""
    return UpdateByOperation("cum_count_where", cols=[col], filters=listed(filters))


def delta(cols: Cols, delta_control: DeltaControl = DeltaControl.NULL_DOMINATES) -> UpdateByOperation:
    """The difference from the row before; for instants, in nanoseconds."""
    return UpdateByOperation("delta", cols=names(cols), after_null=delta_control)
