"""Reducing groups of rows, and spreading them out again."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from deephaven_go import agg as aggregations
from deephaven_go._base import TableBase, names
from deephaven_go._methods.formatting import format_columns_of
from deephaven_go.agg import Aggregation
from deephaven_go.dherror import DHError

if TYPE_CHECKING:
    from deephaven_go.table import Table

_Names = str | Sequence[str] | None
_KEEP_FORMATS = {"first", "last", "sorted_first", "sorted_last", "min", "max", "distinct", "unique"}


def specs(aggs: Aggregation | Sequence[Aggregation], variables: dict[str, object]) -> list[dict[str, object]]:
    """Return the engine's fields for one or several aggregations, and add the variables that they name."""
    listed = aggs if isinstance(aggs, Sequence) else [aggs]
    if not all(isinstance(item, Aggregation) for item in listed):
        raise DHError(message=f"expected aggregations from deephaven_go.agg, not {aggs!r}")
    return [item._spec(variables) for item in listed]


class Aggregating(TableBase):
    """A result has the keys in `by` first, and a row for each group, in the order in which the groups appeared."""

    def agg_by(
        self,
        aggs: Aggregation | Sequence[Aggregation],
        by: _Names = None,
        preserve_empty: bool = False,
        initial_groups: Table | None = None,
    ) -> Table:
        """Compute the aggregations for each group, in one pass.

        With preserve_empty a group stays when it has no rows. The keys of initial_groups come first, in its order.

        >>> from deephaven_go import agg, empty_table
        >>> t = empty_table(6).update(["Key = ii % 2", "X = ii"])
        >>> t.agg_by([agg.min_("Low = X"), agg.max_("High = X")], "Key").column_names
        ['Key', 'Low', 'High']
        """
        variables: dict[str, object] = {}
        fields = specs(aggs, variables)
        if not fields:
            raise DHError(message="agg_by needs an aggregation; select_distinct gives the keys alone")
        others = [] if initial_groups is None else [initial_groups]
        return self._apply(
            "agg_by", *others, variables=variables, aggregations=fields, by=names(by), preserve_empty=preserve_empty
        )

    def agg_all_by(self, agg: Aggregation, by: _Names = None) -> Table:
        """Apply one aggregation to every column that is not a key. The columns that it names are ignored."""
        variables: dict[str, object] = {}
        (fields,) = specs([agg], variables)
        formats = [name for name in format_columns_of(self) if name not in names(by)]
        keeps = fields["kind"] in _KEEP_FORMATS
        source = cast("Table", self).drop_columns(formats) if formats and not keeps else self
        return source._apply("agg_all_by", variables=variables, aggregation=fields, by=names(by))

    def count_by(self, col: str, by: _Names = None) -> Table:
        """Count each group's rows into a column named col."""
        return self.agg_by(aggregations.count_(col), by)

    def sum_by(self, by: _Names = None) -> Table:
        """Add each group's values, in every column."""
        return self.agg_all_by(aggregations.sum_(), by)

    def abs_sum_by(self, by: _Names = None) -> Table:
        """Add each group's absolute values, in every column."""
        return self.agg_all_by(aggregations.abs_sum(), by)

    def avg_by(self, by: _Names = None) -> Table:
        """Take each group's mean, in every column."""
        return self.agg_all_by(aggregations.avg(), by)

    def var_by(self, by: _Names = None) -> Table:
        """Take each group's sample variance, in every column."""
        return self.agg_all_by(aggregations.var(), by)

    def std_by(self, by: _Names = None) -> Table:
        """Take each group's sample standard deviation, in every column."""
        return self.agg_all_by(aggregations.std(), by)

    def min_by(self, by: _Names = None) -> Table:
        """Take each group's lowest value, in every column."""
        return self.agg_all_by(aggregations.min_(), by)

    def max_by(self, by: _Names = None) -> Table:
        """Take each group's highest value, in every column."""
        return self.agg_all_by(aggregations.max_(), by)

    def median_by(self, by: _Names = None) -> Table:
        """Take each group's median, in every column."""
        return self.agg_all_by(aggregations.median(), by)

    def group_by(self, by: _Names = None) -> Table:
        """Collect each group's values as a vector, in every column."""
        return self.agg_all_by(aggregations.group(), by)

    def first_by(self, by: _Names = None) -> Table:
        """Keep each group's first row."""
        return self.agg_all_by(aggregations.first(), by)

    def last_by(self, by: _Names = None) -> Table:
        """Keep each group's last row."""
        return self.agg_all_by(aggregations.last(), by)

    def weighted_sum_by(self, wcol: str, by: _Names = None) -> Table:
        """Take each group's sum of every other column, weighted by wcol."""
        return self.agg_all_by(aggregations.weighted_sum(wcol), by)

    def weighted_avg_by(self, wcol: str, by: _Names = None) -> Table:
        """Take each group's mean of every other column, weighted by wcol."""
        return self.agg_all_by(aggregations.weighted_avg(wcol), by)

    def head_by(self, num_rows: int, by: _Names = None) -> Table:
        """Keep the first rows of each group, group after group."""
        return self._apply("head_by", num_rows=num_rows, by=names(by))

    def tail_by(self, num_rows: int, by: _Names = None) -> Table:
        """Keep the last rows of each group, group after group."""
        return self._apply("tail_by", num_rows=num_rows, by=names(by))

    def select_distinct(self, formulas: _Names = None) -> Table:
        """Keep one row for each distinct result of the columns or formulas, or of all columns."""
        return self._apply("select_distinct", formulas=names(formulas))

    def ungroup(self, cols: _Names = None) -> Table:
        """Give each element of the columns, or of all arrays and vectors, a row. Other values are repeated.

        >>> from deephaven_go import empty_table
        >>> empty_table(2).update("X = new int[]{1, 2, 3}").ungroup().size
        6
        """
        return self._apply("ungroup", columns=names(cols))
