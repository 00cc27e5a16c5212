"""What is claimed about a table."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

from deephaven_go import _core
from deephaven_go._base import TableBase, names
from deephaven_go._methods.ordering import SortDirection
from deephaven_go.dherror import DHError

if TYPE_CHECKING:
    from deephaven_go.table import Table


class Attributes(TableBase):
    """Attributes pass through filters, sorts, `update_view`, `flatten`, `natural_join` and a `merge` that agrees."""

    def attributes(self) -> dict[str, Any]:
        """Return the attributes. A live table's include AddOnly, AppendOnly and BlinkTable where they hold."""
        return dict(json.loads(_core.attributes(self._handle)))

    def with_attributes(self, attrs: Mapping[str, Any]) -> Table:
        """Add attributes, whose values JSON can hold. AddOnly, AppendOnly and BlinkTable are checked at every tick.

        >>> from deephaven_go import empty_table
        >>> empty_table(1).with_attributes({"Owner": "risk"}).attributes()
        {'Owner': 'risk'}
        """
        return self._apply("attributes", set=attrs)

    def without_attributes(self, attrs: str | Sequence[str]) -> Table:
        """Drop attributes."""
        return self._apply("attributes", drop=names(attrs))

    def restrict_sort_to(self, cols: str | Sequence[str]) -> Table:
        """Allow sorting only by these columns."""
        return self.with_attributes({"SortableColumns": self._joined(cols)})

    def with_keys(self, cols: str | Sequence[str]) -> Table:
        """Name the columns that identify a row, for those who display the table."""
        return self._apply("attributes", set={"keyColumns": self._joined(cols)}, drop=["uniqueKeys"])

    def with_unique_keys(self, cols: str | Sequence[str]) -> Table:
        """Like `with_keys`, and say that no two rows have the same key."""
        return self.with_attributes({"keyColumns": self._joined(cols), "uniqueKeys": True})

    def with_order_for_column(self, col_name: str, order: SortDirection = SortDirection.ASCENDING) -> Table:
        """Record that a column is sorted. No result depends on it."""
        if not isinstance(order, SortDirection):
            raise DHError(message=f"order is SortDirection.ASCENDING or SortDirection.DESCENDING, not {order!r}")
        orders = dict(item.split("=") for item in self.attributes().get("SortedColumns", "").split(",") if item)
        orders[self._joined(col_name)] = order.name.capitalize()
        return self.with_attributes({"SortedColumns": ",".join(map("=".join, sorted(orders.items())))})

    def assert_sorted(
        self, col_name: str, order: SortDirection = SortDirection.ASCENDING, description: str | None = None
    ) -> Table:
        """Fail, now or at a later tick, if the column is not in that order."""
        marked = self.with_order_for_column(col_name, order)
        pairs = marked.view([f"Row = {col_name}", "Present = true"]).view(
            ["Row", "Previous = Row_[i - 1]", "Follows = Present_[i - 1]"]
        )
        low, high = ("Row", "Previous") if order is SortDirection.ASCENDING else ("Previous", "Row")
        wrong = f"{low} < {high}"
        if marked.definition[col_name].data_type.j_name in ("float", "double"):  # NaN sorts last
            wrong += f" || isNaN({high}) && !isNaN({low})"
        violations = pairs.where(["Follows", wrong]).view(["Previous", "Row"])
        return marked._require_none(violations, f"{description or col_name} is not in {order.name.lower()} order")

    def _require_none(self, violations: Table, message: str) -> Table:
        return self._apply("require_none", violations, message=message)

    def _joined(self, cols: str | Sequence[str]) -> str:
        cast("Table", self).drop_columns(cols)  # refuses an unknown name
        return ",".join(names(cols))
