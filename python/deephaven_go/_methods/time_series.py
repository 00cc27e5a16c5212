"""Columns that depend on neighbouring rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from deephaven_go._base import TableBase, names
from deephaven_go.dherror import DHError

if TYPE_CHECKING:
    from deephaven_go.table import Table
    from deephaven_go.updateby import UpdateByOperation


class TimeSeries(TableBase):
    """Cumulative, exponential and rolling calculations."""

    def update_by(
        self, ops: UpdateByOperation | Sequence[UpdateByOperation], by: str | Sequence[str] | None = None
    ) -> Table:
        """Add or replace the columns that operations from `updateby` compute, in row order within each group.

        >>> from deephaven_go import empty_table, updateby
        >>> t = empty_table(4).update(["Key = i % 2", "X = i + 1"])
        >>> [row["Sum"] for row in t.update_by(updateby.cum_sum("Sum = X"), by="Key").iter_dict()]
        [1, 2, 4, 6]
        """
        from deephaven_go.updateby import UpdateByOperation

        listed = list(ops) if isinstance(ops, Sequence) else [ops]
        if not all(isinstance(op, UpdateByOperation) for op in listed):
            raise DHError(message="update_by takes operations from the updateby module, such as cum_sum('Sum = X')")
        variables: dict[str, object] = {}
        specs = [op._spec(variables) for op in listed]
        return self._apply("update_by", variables=variables, ops=specs, by=names(by))
