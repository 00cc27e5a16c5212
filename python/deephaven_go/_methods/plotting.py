"""The way from a table to its plots."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from deephaven_go._base import TableBase

if TYPE_CHECKING:
    from deephaven_go.plot._shortcuts import Plots
    from deephaven_go.table import Table


class Plotting(TableBase):
    @property
    def plot(self) -> Plots:
        """Plots that tick with the table: ``line``, ``scatter``, ``bar``, ``histogram`` and ``ohlc``.

        >>> from deephaven_go import empty_table
        >>> empty_table(10).update(["X = i", "Y = i * i", "Odd = i % 2"]).plot.line("X", "Y", by="Odd")
        Figure: Y
        """
        from deephaven_go.plot._shortcuts import Plots

        return Plots(cast("Table", self))
