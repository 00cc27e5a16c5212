"""Operations that depend on when rows arrive."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from deephaven_go._base import TableBase, names
from deephaven_go._time import duration_nanos

if TYPE_CHECKING:
    from deephaven_go.table import Table


class Streaming(TableBase):
    """These slow a live table down, or bound what it keeps."""

    def snapshot_when(
        self,
        trigger_table: TableBase,
        stamp_cols: str | Sequence[str] | None = None,
        initial: bool = False,
        incremental: bool = False,
        history: bool = False,
    ) -> Table:
        """Copy this table whenever the trigger changes, with columns from the trigger's last row.

        `stamp_cols` picks or renames those columns. `initial` takes a copy now too. `incremental` copies and stamps
        only the rows that changed. `history` keeps every copy, one for each row of the trigger.
        """
        modes = {"initial": initial, "incremental": incremental, "history": history}
        return self._apply("snapshot_when", trigger_table, variables=None, stamp_cols=names(stamp_cols), **modes)

    def retain(self, timestamp_col: str, age: object) -> Table:
        """Keep each row until its time is `age` ago by the wall clock. A row with a null time stays.

        `age` is a duration such as "PT5m", a timedelta or nanoseconds. On a blink table the result holds the only copy
        of the rows, so memory follows the rows kept. On any other it is a filter, and the parent still holds its own.
        """
        return self._apply("retain", timestamp_col=timestamp_col, age=duration_nanos(age))

    def remove_blink(self) -> Table:
        """Return a blink table as an ordinary one, so that aggregations see only the rows that it has now."""
        return self._apply("remove_blink")
