"""What the parity cases cannot show: where we differ from Deephaven, and what it lacks."""

import math
from collections import Counter
from decimal import Decimal
from typing import Any

import pyarrow as pa
import pytest

from deephaven_go import DHError, agg, arrow, dtypes, empty_table, filters, input_table, new_table
from deephaven_go.table import NodeType, Table
from deephaven_go.table_factory import InputTable
from deephaven_go.update_graph import get_update_graph


def rows(table: Table) -> list[tuple[Any, ...]]:
    get_update_graph().flush()
    return [tuple(row.values()) for row in arrow.to_arrow(table).to_pylist()]


def put(table: InputTable, *added: tuple[Any, ...]) -> None:
    schema = arrow.to_arrow(table).schema
    table.add(arrow.to_table(pa.table(list(zip(*added, strict=True)), schema=schema)))


def drop(table: InputTable, *ids: int) -> None:
    table.delete(new_table({"Id": list(ids)}))


@pytest.fixture
def values() -> InputTable:
    table = input_table({"Id": dtypes.long, "Key": dtypes.string, "X": dtypes.double}, key_cols="Id")
    put(table, (1, "a", 0.1), (2, "b", 5.0), (3, "a", 0.2))
    return table


@pytest.mark.parametrize("visitor", [1e300, 1.7e308, math.inf, math.nan])
def test_a_value_that_leaves_leaves_no_trace(values: InputTable, visitor: float) -> None:
    moments = [agg.sum_("S = X"), agg.avg("A = X"), agg.var("V = X"), agg.weighted_avg("X", "W = X"), agg.max_("X")]
    result = values.agg_by(moments, "Key")
    before = repr(rows(result))
    put(values, (4, "a", visitor), (5, "a", visitor))
    assert repr(rows(result)) != before
    drop(values, 4, 5)
    assert repr(rows(result)) == before


def test_sums_are_correctly_rounded_and_variance_does_not_cancel() -> None:
    table = empty_table(200_000).update(["X = sin(ii) * pow(10, ii % 30)", "C = 1.2345", "L = 1000000000000L + ii % 3"])
    assert rows(table.view("X").sum_by()) == [(math.fsum(x for (x,) in rows(table.view("X"))),)]
    assert rows(table.head(3).agg_by(agg.var(["C", "L"]))) == [(0.0, 1.0)]
    assert rows(table.view("L = 9000000000000000000L").avg_by()) == [(9e18,)]


def test_aggregations_agree_with_vector_functions_on_nulls_and_nan() -> None:
    table = empty_table(4).update(["Key = i < 2", "X = i < 2 ? NULL_DOUBLE : i == 2 ? 1.0 : 0.0 / 0"])
    direct = table.agg_by([agg.std("S = X"), agg.max_("M = X")], "Key")
    by_formula = table.agg_by([agg.formula("S = std(X)"), agg.formula("M = max(X)")], "Key")
    assert repr(rows(direct)) == repr(rows(by_formula)) == "[(True, None, None), (False, nan, nan)]"


def test_big_numbers_keep_their_decimals() -> None:
    table = arrow.to_table(pa.table({"X": [Decimal("2.0"), Decimal("-3.0"), None, Decimal("3.5")]}))
    result = table.agg_by(
        [f(f"{f.__name__} = X") for f in (agg.sum_, agg.abs_sum, agg.avg, agg.var, agg.std, agg.max_)]
    )
    assert rows(result) == [tuple(map(Decimal, ["2.5", "8.5", "0.8333333333", "11.5833333333", "3.4034296428", "3.5"]))]


def test_a_key_that_returns_goes_last(values: InputTable) -> None:
    result = values.count_by("N", "Key")
    drop(values, 1, 3)
    assert rows(result) == [("b", 1)]
    put(values, (1, "a", 1.0))
    assert rows(result) == [("b", 1), ("a", 1)]


def test_count_where_takes_filter_objects_and_functions(values: InputTable) -> None:
    def small(x: float) -> bool:
        return x < 1

    result = values.agg_by([agg.count_where("A", filters.in_("Key", ["b"])), agg.count_where("B", "small(X)")])
    drop(values, 1)
    assert rows(result) == [(1, 1)]


def test_custom_with_remove_sees_only_the_changes(values: InputTable) -> None:
    calls: list[str] = []

    def add(state: Counter[float], x: float) -> Counter[float]:
        calls.append(f"+{x}")
        return state + Counter([x])

    def remove(state: Counter[float], x: float) -> Counter[float]:
        calls.append(f"-{x}")
        return state - Counter([x])

    mode = agg.custom(add, "X", Counter(), remove=remove, result=lambda state: state.most_common(1)[0][0])
    result = values.agg_by(mode, "Key")
    calls.clear()
    put(values, (4, "a", 0.2), (5, "c", None))
    drop(values, 1)
    assert rows(result) == [("a", 0.2), ("b", 5.0), ("c", None)]
    assert calls == ["+0.2", "-0.1"]


def test_custom_without_remove_folds_a_changed_group_anew(values: InputTable) -> None:
    path = agg.custom(lambda text, x, n: f"{text}/{n}:{x}", "X", "", extra_cols="Id", dtype=dtypes.string)
    result = values.agg_by(path, "Key")
    put(values, (1, "a", 7.0), (4, "b", 1.0))
    assert rows(result) == [("a", "/1:7.0/3:0.2"), ("b", "/2:5.0/4:1.0")]


@pytest.mark.parametrize("groups", [1, 100])
def test_a_compiled_custom_aggregation_matches_python(groups: int) -> None:
    def decay(state: float, x: float) -> float:
        return state * 0.5 + x

    expected = [0.0] * groups
    for n in range(10_000):
        expected[n % groups] = decay(expected[n % groups], n)
    table = empty_table(10_000).update(["Key = i % groups", "X = 1.0 * i"])
    assert rows(table.agg_all_by(agg.custom(decay, initial=0.0), "Key")) == list(enumerate(expected))


def test_an_exception_in_a_custom_aggregation_is_reported(values: InputTable) -> None:
    with pytest.raises(DHError, match="ZeroDivisionError"):
        values.agg_by(agg.custom(lambda state, x: state + 1 // int(x), "X", 0))


def test_a_rollup_ticks_at_every_level(values: InputTable) -> None:
    rollup = values.rollup([agg.sum_("Id"), agg.median("X")], "Key", include_constituents=True)
    expanded, total = rollup.expanded(), rollup.level(1)
    put(values, (2, "a", 5.0), (4, None, 0.2))
    assert rows(total) == [(None, 10, 0.2)]
    assert rows(expanded) == [
        (1, None, 10, 0.2),
        (2, "a", 6, 0.2),
        (3, "a", 1, 0.1),
        (3, "a", 2, 5.0),
        (3, "a", 3, 0.2),
        (2, None, 4, 0.2),
        (3, None, 4, 0.2),
    ]
    drop(values, 1, 2, 3, 4)
    assert rows(expanded) == [(1, None, None, None)]


def test_rollup_operations() -> None:
    table = empty_table(8).update(["A = i % 2", "B = i % 4 < 2 ? `x` : `y`", "X = i"])
    rollup = table.rollup([agg.formula("X = max(X) + 100", reaggregating=True), agg.count_("N")], ["A", "B"])
    descending = rollup.node_operation_recorder(NodeType.AGGREGATED).sort_descending("X")
    shown = rollup.with_node_operations([descending]).with_update_view("Twice = 2 * N").with_filters("X != 7")
    assert rows(shown.expanded()) == [
        (1, None, None, 306, 7, 14),
        (2, 0, None, 206, 4, 8),
        (3, 0, "y", 106, 2, 4),
        (3, 0, "x", 104, 2, 4),
        (2, 1, None, 205, 3, 6),
        (3, 1, "x", 105, 2, 4),
        (3, 1, "y", 103, 1, 2),
    ]
    assert shown.expanded(2).size == 3
    assert rows(table.rollup([], "A").expanded()) == [(1, None), (2, 0), (2, 1)]
    with pytest.raises(DHError, match="from 1 to 3"):
        rollup.level(4)


def test_a_tree_follows_moves_filters_and_orphans() -> None:
    table = input_table({"Id": dtypes.long, "Parent": dtypes.long}, key_cols="Id")
    put(table, (1, None), (2, 1), (3, 2), (4, 1), (5, 9))
    tree = table.tree("Id", "Parent")
    reversed_without_4 = tree.node_operation_recorder().sort_descending("Id").where("Id != 4")
    views = [
        tree,
        table.tree("Id", "Parent", promote_orphans=True).with_node_operations(reversed_without_4),
        tree.with_filters("Id == 3"),
    ]

    def outlines() -> list[str]:
        return [" ".join("." * (depth - 1) + str(n) for depth, n, _ in rows(view.expanded())) for view in views]

    assert outlines() == ["1 .2 ..3 .4", "5 1 .2 ..3", "1 .2 ..3"]
    put(table, (2, 4), (9, None))
    assert outlines() == ["1 .4 ..2 ...3 9 .5", "9 .5 1", "1 .4 ..2 ...3"]
    assert rows(tree.level(2)) == [(4, 1), (5, 9)]
    with pytest.raises(DHError, match="two rows have the identifier 1"):
        table.update("Id = 1L").tree("Id", "Parent")
