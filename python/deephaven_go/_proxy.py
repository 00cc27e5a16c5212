"""Table methods that apply to every constituent of a partitioned table."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from typing import Any

from deephaven_go._base import TableBase, names
from deephaven_go._partitioned import PartitionedTable
from deephaven_go._scope import Scope
from deephaven_go.dherror import DHError
from deephaven_go.update_graph import UpdateGraph

_JOINS = ("aj", "exact_join", "join", "natural_join", "raj")
_METHODS = (
    *_JOINS,
    *("select", "update", "view", "update_view", "lazy_update", "drop_columns", "rename_columns"),
    *("where", "where_one_of", "where_in", "where_not_in", "head", "tail", "reverse", "sort", "sort_descending"),
    *("snapshot", "snapshot_when", "update_by", "select_distinct", "agg_by", "agg_all_by", "group_by", "ungroup"),
    *("count_by", "first_by", "last_by", "min_by", "max_by", "median_by", "sum_by", "abs_sum_by", "avg_by"),
    *("std_by", "var_by", "weighted_avg_by", "weighted_sum_by"),
)


class PartitionedTableProxy:
    """Has Table's methods, with their arguments. Each returns the proxy of its results, whose `target` holds them.

    A join with another proxy pairs the constituents by key. With require_matching_keys both must have the same keys,
    and with sanity_check_joins no value that is joined on may occur in two constituents of one side.

    >>> from deephaven_go import empty_table
    >>> parts = empty_table(10).update("Key = i % 3").partition_by("Key")
    >>> parts.proxy().update("Rank = i").where("Rank == 3").target.merge().size
    1
    """

    def __init__(self, target: PartitionedTable, require_matching_keys: bool, sanity_check_joins: bool) -> None:
        self.target = target
        self.require_matching_keys = require_matching_keys
        self.sanity_check_joins = sanity_check_joins

    @property
    def is_refreshing(self) -> bool:
        """Whether the target can change."""
        return self.target.is_refreshing

    @property
    def update_graph(self) -> UpdateGraph:
        """The graph in which live tables tick."""
        return self.target.update_graph

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *_METHODS]

    def __getattr__(self, name: str) -> Callable[..., PartitionedTableProxy]:
        import inspect  # slow to import

        from deephaven_go.table import Table

        if name not in _METHODS:
            raise AttributeError(f"a PartitionedTableProxy has no method {name!r}; use target.transform")
        method = getattr(Table, name)

        @functools.wraps(method)
        def forward(*args: Any, **kwargs: Any) -> PartitionedTableProxy:
            arguments = inspect.signature(method).bind(None, *args, **kwargs).arguments
            del arguments["self"]
            return self._forward(method, arguments)

        return forward

    def _forward(self, method: Callable[..., Any], arguments: dict[str, Any]) -> PartitionedTableProxy:
        call = _with_named_variables(method, arguments)
        role = next((name for name, value in arguments.items() if isinstance(value, PartitionedTableProxy)), None)
        if role is None:
            result = self.target.transform(call)
        else:
            other = arguments[role].target
            checked = self._guarded(other, method.__name__, arguments.get("on"))
            result = checked.partitioned_transform(other, lambda left, right: call(left, **{role: right}))
        return PartitionedTableProxy(result, self.require_matching_keys, self.sanity_check_joins)

    def _guarded(self, other: PartitionedTable, method: str, on: Any) -> PartitionedTable:
        """Return the target, made to fail whenever one of the proxy's checks does."""
        ours, table = self.target, self.target.table
        if self.require_matching_keys:
            for side, rest in ((ours, other), (other, ours)):
                unmatched = side.keys().where_not_in(rest.table, side._matches(rest))
                table = table._require_none(unmatched, "only one side has this key (see require_matching_keys)")
        if self.sanity_check_joins and method in _JOINS:
            matches = [re.findall(r"[\w$]+", match) for text in names(on) for match in text.split(",")]
            exact = matches[:-1] if method in ("aj", "raj") else matches
            if not all(matches):
                raise DHError(message=f"expected column names to join on, not {on!r}")
            for side, end in ((ours, 0), (other, -1)) if exact else ():
                shared = _shared_values(side, list(dict.fromkeys(match[end] for match in exact)))
                table = table._require_none(shared, "several constituents have this join key (see sanity_check_joins)")
        return ours._with(table, ours._blank)


def _shared_values(parts: PartitionedTable, columns: list[str]) -> Any:
    counts = parts.transform(lambda part: part.select_distinct(columns)).merge().count_by("__COUNT__", columns)
    return counts.where("__COUNT__ > 1").view(columns)


def _with_named_variables(method: Callable[..., Any], arguments: dict[str, Any]) -> Callable[..., Any]:
    """Freeze the caller's variables that the arguments mention, for constituents that appear later."""
    scope = Scope()
    text = repr([value for value in arguments.values() if not isinstance(value, TableBase)])
    variables = {name: scope[name] for name in set(re.findall(r"\w+", text)) if name in scope}
    # Formulas look in the first frame outside this package, which this function provides.
    enter = eval("lambda __method, __table, __arguments: __method(__table, **__arguments)", variables)
    return lambda table, /, **changed: enter(method, table, arguments | changed)
