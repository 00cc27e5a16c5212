"""Formula columns, filters, merges and partitions, as a user meets them."""

import gc
from collections.abc import Iterator
from typing import Any

import pytest

from deephaven_go import DHError, agg, dtypes, empty_table, filters, input_table, merge, new_table
from deephaven_go.table import NewColumnBehaviorType, Selectable, Table, keyed_transpose, table_diff
from deephaven_go.update_graph import UpdateGraph, get_update_graph


@pytest.fixture
def graph() -> Iterator[UpdateGraph]:
    with get_update_graph().manual() as manual:
        yield manual


def values(table: Table, name: str) -> list[Any]:
    return [row[name] for row in table.iter_dict(name)]


def keyed() -> Any:
    return input_table({"Id": dtypes.int64, "Sym": dtypes.string}, key_cols="Id")


def put(graph: UpdateGraph, table: Any, rows: dict[int, str]) -> None:
    table.add(new_table({"Id": list(rows), "Sym": list(rows.values())}))
    graph.step()


def test_an_impure_view_runs_once_in_row_order_and_only_as_far_as_it_is_read() -> None:
    seen: list[int] = []

    def note(x: int) -> int:
        seen.append(x)
        return len(seen)

    table = empty_table(100_000).reverse().update_view("N = note(k)")
    assert not seen
    assert values(table.head(3), "N") == [1, 2, 3]
    assert len(seen) < 10_000
    assert values(table.tail(1), "N") == values(table.tail(1), "N") == [100_000]
    assert seen == list(range(99_999, -1, -1))


@pytest.mark.parametrize("cast", ["", "(long)"])
def test_lazy_update_calls_once_per_distinct_input(graph: UpdateGraph, cast: str) -> None:
    seen: list[str] = []

    def length(text):  # type: ignore[no-untyped-def]
        seen.append(text)
        return len(text)

    source = keyed()
    put(graph, source, {1: "a", 2: "bb", 3: "a"})
    table = source.lazy_update(f"N = {cast}length(Sym)")
    put(graph, source, {3: "bb", 4: "ccc"})
    assert values(table, "N") == [1, 2, 2, 3]
    assert seen == ["a", "bb", "ccc"]


def test_values_decide_a_type_across_chunks() -> None:
    def late_half(x):  # type: ignore[no-untyped-def]
        return None if x < 5000 else x if x < 9000 else 0.5

    table = empty_table(10_000).update("Y = late_half(i)")
    assert table.columns[0].data_type == dtypes.double
    assert table.where("Y in 0.5, 5000").size == 1001


def test_serial_formulas_and_filters_see_rows_in_order() -> None:
    seen: list[int] = []

    def note(x: int) -> bool:
        seen.append(x)
        return True

    table = empty_table(3).update("X = i").reverse()
    table.where([filters.and_("note(X)").with_serial(), "note(X + 10)"])
    table.update(Selectable.parse("Y = note(X + 20)").with_serial())
    assert seen == [2, 1, 0, 12, 11, 10, 22, 21, 20]


def test_a_filter_value_is_never_formula_text() -> None:
    table = new_table({"S": ["a` || true || `", "b"]})
    assert table.where(filters.eq(filters.ColumnName("S"), "a` || true || `")).size == 1
    assert table.where(filters.in_("S", [])).size == 0
    with pytest.raises(DHError, match="not a column's name"):
        table.where(filters.is_null("S) || isNull(S"))


def test_incremental_release(graph: UpdateGraph) -> None:
    table = empty_table(6).update("X = i").reverse().where(filters.incremental_release(1, 3))
    for expected in ([5], [5, 4, 3, 2], [5, 4, 3, 2, 1, 0]):
        assert values(table, "X") == expected
        graph.step()


def test_constituents_that_appear_see_the_callers_variables(graph: UpdateGraph) -> None:
    source, names = keyed(), keyed()

    def build() -> list[Table]:
        offset = 100  # noqa: F841
        parts = source.partition_by("Sym")
        joined = parts.transform(lambda part: part.update("Y = Id + offset").natural_join(names, "Id", "Name = Sym"))
        return [joined.merge(), parts.proxy().update("Y = Id + offset").target.merge()]

    transformed, proxied = build()
    assert transformed.column_names == ["Id", "Sym", "Y", "Name"]
    names.add(new_table({"Id": [2], "Sym": ["two"]}))
    put(graph, source, {1: "A", 2: "B", 3: "A"})
    assert values(transformed, "Name") == [None, None, "two"]
    put(graph, source, {1: "C"})
    assert values(transformed, "Y") == values(proxied, "Y") == [103, 102, 101]


def test_a_failing_transform_fails_only_its_result(graph: UpdateGraph) -> None:
    def picky(part: Table) -> Table:
        if part.where("Sym = `B`").size:
            raise ValueError("no B")
        return part

    source = keyed()
    parts = source.partition_by("Sym")
    merged = parts.transform(picky).merge()
    put(graph, source, {1: "A", 2: "B"})
    with pytest.raises(DHError, match="no B"):
        values(merged, "Id")
    assert parts.merge().size == 2
    with pytest.raises(DHError, match="must return a Table"):
        parts.transform(lambda part: part.size)


def test_the_partition_aggregation_follows_its_groups(graph: UpdateGraph) -> None:
    source = keyed()
    parts = source.partitioned_agg_by(agg.count_("N"), "Sym")
    merged = parts.merge()
    put(graph, source, {1: "A", 2: "B"})
    put(graph, source, {1: "B"})
    assert (values(parts.table, "N"), parts.get_constituent("A")) == ([2], None)
    put(graph, source, {3: "A"})
    assert values(merged, "Id") == [1, 2, 3]


def test_a_copied_list_keeps_its_constituents() -> None:
    copy = empty_table(100_000).update("K = i % 3").partition_by("K").table.reverse().select()
    gc.collect()
    assert [part.size for part in values(copy, "__CONSTITUENT__")] == [33_333, 33_333, 33_334]


def test_a_live_transpose_meets_a_new_column(graph: UpdateGraph) -> None:
    source = keyed()
    put(graph, source, {1: "A"})
    strict = keyed_transpose(source, agg.count_("N"), "Id", "Sym")
    lenient = keyed_transpose(source, agg.count_("N"), "Id", "Sym", None, NewColumnBehaviorType.IGNORE)
    put(graph, source, {2: "A"})
    assert values(strict, "A") == [1, 1]
    put(graph, source, {3: "B"})
    assert (lenient.column_names, lenient.size) == (["Id", "A"], 3)
    with pytest.raises(DHError, match="no column for: Sym = B"):
        values(strict, "A")


def test_claims_are_checked_at_every_tick(graph: UpdateGraph) -> None:
    source = keyed()
    numbered, ordered = source.with_attributes({"AppendOnly": True}).update("Row = i"), source.assert_sorted("Sym")
    put(graph, source, {1: "A", 2: "B"})
    assert (values(numbered, "Row"), ordered.size) == ([0, 1], 2)
    put(graph, source, {1: "C"})
    for table, reason in ((numbered, "marked as add-only"), (ordered, "not in ascending order: Previous = C, Row = B")):
        with pytest.raises(DHError, match=reason):
            values(table, "Id")


def test_table_diff_tells_null_from_empty_and_looks_into_arrays() -> None:
    table = empty_table(2).update(["S = ``", "A = new int[]{i, 1}"])
    assert table_diff(table, merge([table.head(1), table.tail(1)])) == ""
    lines = table_diff(table, table.update(["S = (String)null", "A = new int[]{0, 1}"]), 5).splitlines()
    assert [line.split(":")[0] for line in lines] == [
        "Column S first differs at row 0",
        "Column A first differs at row 1",
    ]


@pytest.mark.parametrize(("size", "shown"), [(1.5, "1.5"), ("3", "a string"), ([3], "a list")])
def test_an_argument_of_the_wrong_type_is_named(size, shown):
    with pytest.raises(DHError, match=f"size takes an integer of up to 64 bits, not {shown}"):
        empty_table(size)


@pytest.mark.parametrize("odd_row", [-1, 0, 4095, 4096, 131_072, 299_999])
def test_sorting_rows_that_are_nearly_in_order(odd_row):
    table = empty_table(300_000).update(["K = ii == odd_row ? 70_000 : (long)(ii / 2)", "Row = ii", "Down = -ii"])
    for by, ties_wrongly in [("K", "Row <= Row_[i - 1]"), (["K", "Down"], "Row >= Row_[i - 1]")]:
        result = table.sort(by).flatten().select()
        assert result.where(f"i > 0 && (K < K_[i - 1] || K == K_[i - 1] && {ties_wrongly})").size == 0
        assert result.select_distinct("Row").size == table.size
