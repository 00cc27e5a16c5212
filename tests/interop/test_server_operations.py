"""Unmodified pydeephaven gets from us what it gets from Deephaven."""

import datetime

import numpy as np
import pyarrow as pa
import pytest
from pydeephaven import SortDirection, agg, filters
from pydeephaven import updateby as by
from pydeephaven.table import MultiJoinInput, NaturalJoinType, multi_join

from deephaven_go.server import serve
from servers.tables import KEY, log_in

ROWS = pa.table(
    {
        "Sym": ["a", "B", None, "a", "b", "a", "B", "ab"],
        "N": pa.array([3, None, -1, 7, 3, 0, -5, 2], pa.int32()),
        "X": [1.5, -2.0, None, 4.25, 0.0, 8.0, 3.0, -6.5],
        "Id": range(8),
        "Time": pa.array([n * n * 10**9 for n in range(8)], pa.timestamp("ns", "UTC")),
    }
)
OTHER = pa.table({"Sym": ["a", "B", "z"], "Id": [2, 4, 6], "Y": [10.0, 20.0, None]})
TYPES = pa.table(
    {
        "Flag": [True, None],
        **{f"I{bits}": pa.array([1, None], f"int{bits}") for bits in (8, 16, 32, 64)},
        "Char": pa.array([65, None], pa.uint16()),
        "Float": pa.array([1.5, None], pa.float32()),
        "Day": pa.array([datetime.date(2024, 2, 29), None], pa.date64()),
        "Clock": pa.array([5, None], pa.time64("ns")),
        "Text": ["é", None],
    }
)
SIMPLE = [
    "sum_",
    "abs_sum",
    "avg",
    "var",
    "std",
    "min_",
    "max_",
    "first",
    "last",
    "median",
    "group",
    "count_distinct",
    "distinct",
    "unique",
]
WINDOWS = ["sum", "avg", "count", "min", "max", "prod", "std", "group"]
DECAYS = ["ema", "ems", "emmin", "emmax", "emstd"]
AGGREGATIONS = [
    *(getattr(agg, name)(cols=f"A_{name} = X") for name in SIMPLE),
    agg.count_("Count"),
    agg.count_where("Positive", ["X > 0"]),
    agg.pct(0.25, "Quartile = X"),
    agg.weighted_avg("Id", "WAvg = X"),
    agg.weighted_sum("Id", "WSum = X"),
    agg.sorted_first("N", "Lowest = Id"),
    agg.sorted_last("N", "Highest = Id"),
]
STEPS = [
    *(
        getattr(by, name)(f"U_{name} = X")
        for name in ["cum_sum", "cum_prod", "cum_min", "cum_max", "forward_fill", "delta"]
    ),
    by.delta("Zeroed = N", by.DeltaControl.ZERO_DOMINATES),
    by.ema_tick(2, "Reset = X", by.OperationControl(on_null=by.BadDataBehavior.RESET)),
    by.cum_count_where("Seen", "X > 0"),
    *(getattr(by, f"{name}_tick")(2.5, f"K_{name} = X") for name in DECAYS),
    *(getattr(by, f"{name}_time")("Time", "PT10S", f"T_{name} = X") for name in DECAYS),
    *(getattr(by, f"rolling_{name}_tick")(f"K_{name} = X", 2, 1) for name in WINDOWS),
    *(getattr(by, f"rolling_{name}_time")("Time", f"T_{name} = X", "PT20S", 10**9) for name in WINDOWS),
    by.rolling_wavg_tick("Id", "K_wavg = X", 3),
    by.rolling_wavg_time("Time", "Id", "T_wavg = X", "PT30S"),
    by.rolling_count_where_tick("K_where", "X > 0", 2),
    by.rolling_count_where_time("Time", "T_where", "X > 0", "PT30S"),
    by.rolling_formula_tick("max(v)", "v", "K_formula = Id", 2),
    by.rolling_formula_time("Time", "min(v)", "v", "T_formula = Id", "PT30S"),
]
N, SYM = filters.ColumnName("N"), filters.ColumnName("Sym")
CONDITIONS = {
    **{name: getattr(filters, name)(N, 2) for name in ["eq", "ne", "lt", "le", "gt", "ge"]},
    "columns": filters.lt(N, filters.ColumnName("Id")),
    "double": filters.gt(filters.ColumnName("X"), 1.5),
    "any case": filters.eq(SYM, "b", case_sensitive=False),
    "in": filters.in_("N", [3, 7]),
    "in any case": filters.in_("Sym", ["A", "b"], case_sensitive=False),
    "combined": filters.or_(
        [filters.is_null("X"), filters.and_([filters.is_not_null("N"), filters.not_(filters.eq(SYM, "a"))])]
    ),
    "matches": filters.matches("Sym", "a.*"),
    "does not match": filters.matches("Sym", "a", invert=True),
    "contains": filters.contains("Sym", "b", case_sensitive=False),
}


def written(s, t, r):
    keyed = s.input_table(schema=OTHER.schema, key_cols="Sym")
    keyed.add(r)
    keyed.add(r.head(1).update("Y = 0.5"))
    keyed.delete(r.tail(1).view("Sym"))
    return keyed


def appended(s, t, r):
    log = s.input_table(init_table=r.head(0))
    log.add(r)
    log.add(r)
    return log


def bound(s, t, r):
    s.bind_table("bound", r)
    return s.open_table("bound")


OPERATIONS = {
    "upload": lambda s, t, r: s.import_table(TYPES),
    "upload in batches": lambda s, t, r: s.import_table(pa.concat_tables([ROWS, ROWS]).combine_chunks()),
    "empty_table": lambda s, t, r: s.empty_table(3).update("I = ii"),
    "time_table": lambda s, t, r: s.time_table("PT1H", "2020-01-01T00:00:00 UTC").where(
        "Timestamp < '2020-01-01T00:00:00 UTC'"
    ),
    **{
        name: lambda s, t, r, name=name: getattr(t, name)(["Id", "Y = X * 2"])
        for name in ("update", "lazy_update", "view", "update_view", "select")
    },
    "drop_columns": lambda s, t, r: t.drop_columns(["X", "Time"]),
    "select_distinct": lambda s, t, r: t.select_distinct("Sym"),
    "where": lambda s, t, r: t.where(["N > 0", "Sym = `a`"]),
    **{f"filter {name}": lambda s, t, r, c=condition: t.where(c) for name, condition in CONDITIONS.items()},
    "where_in": lambda s, t, r: t.where_in(r, "Sym"),
    "where_not_in": lambda s, t, r: t.where_not_in(r, "Sym"),
    "sort": lambda s, t, r: t.sort(["Sym", "X"], [SortDirection.DESCENDING, SortDirection.ASCENDING]),
    "sort_descending": lambda s, t, r: t.sort_descending("N"),
    "head and tail": lambda s, t, r: t.head(5).tail(2),
    "slice": lambda s, t, r: t.slice(2, -1),
    "head_by": lambda s, t, r: t.head_by(1, "Sym"),
    "tail_by": lambda s, t, r: t.tail_by(2, "Sym"),
    "group_by": lambda s, t, r: t.group_by("Sym"),
    "ungroup": lambda s, t, r: t.group_by("Sym").ungroup(),
    "ungroup_null_fill": lambda s, t, r: t.group_by("Sym").update("Pair = new int[]{1, 2}").ungroup(null_fill=True),
    **{
        name: lambda s, t, r, name=name: getattr(t.drop_columns("Time"), name)("Sym")
        for name in ["first_by", "last_by", "sum_by", "avg_by", "std_by", "var_by", "median_by", "min_by", "max_by"]
    },
    "count_by": lambda s, t, r: t.count_by("Count", "Sym"),
    "agg_by": lambda s, t, r: t.agg_by(AGGREGATIONS, "Sym"),
    "unique": lambda s, t, r: t.agg_by(agg.unique("One = N", True, np.int32(-9)), "Sym"),
    "formula of each": lambda s, t, r: t.agg_by(agg.formula("max(each)", "each", "Each = Id"), "Sym"),
    "formula": lambda s, t, r: t.agg_by(agg.formula("Spread = max(Id) - min(Id)"), "Sym"),
    "partition": lambda s, t, r: t.agg_by([agg.partition("Rows"), agg.count_("Count")], "Sym").drop_columns("Rows"),
    "agg_all_by": lambda s, t, r: t.agg_all_by(agg.max_(), "Sym"),
    "update_by": lambda s, t, r: t.update_by(STEPS, "Sym"),
    "natural_join": lambda s, t, r: t.natural_join(r, "Sym", "Y"),
    "last match": lambda s, t, r: r.natural_join(t, "Sym", "X", NaturalJoinType.LAST_MATCH),
    "exact_join": lambda s, t, r: r.exact_join(t, "Id", "X"),
    "join": lambda s, t, r: t.join(r, "Sym", "Y"),
    "aj": lambda s, t, r: t.aj(r, ["Sym", "Id"], "Y"),
    "strict aj": lambda s, t, r: t.aj(r, ["Id > Id"], "Y"),
    "raj": lambda s, t, r: t.raj(r, ["Sym", "Id"], "Y"),
    "multi_join": lambda s, t, r: multi_join([MultiJoinInput(t, "Id", "X"), MultiJoinInput(r, "Id", "Y")]).table,
    "merge": lambda s, t, r: s.merge_tables([t.tail(3), t]),
    "merge in order": lambda s, t, r: s.merge_tables([t.tail(3), t], "Id"),
    "snapshot": lambda s, t, r: appended(s, t, r).snapshot(),
    "snapshot_when": lambda s, t, r: t.snapshot_when(appended(s, t, r), "Y", initial=True),
    "meta_table": lambda s, t, r: t.meta_table.view(["Name", "DataType"]),
    "query": lambda s, t, r: s.query(t).where("Id > 1").natural_join(r, "Sym", "Y").sort("X").tail(4).exec(),
    "keyed input": written,
    "bind": bound,
}


@pytest.fixture(scope="module")
def sessions(deephaven_port):
    with serve(port=0, psk=KEY) as server, log_in(server.port) as ours, log_in(deephaven_port) as theirs:
        yield [(session, session.import_table(ROWS), session.import_table(OTHER)) for session in (ours, theirs)]


def described(table):
    return [(field.name, field.type, field.metadata[b"deephaven:type"]) for field in table.schema]


@pytest.mark.parametrize("name", OPERATIONS)
def test_operation(sessions, name):
    ours, theirs = (OPERATIONS[name](*session) for session in sessions)
    assert (ours.is_refreshing, ours.size) == (theirs.is_refreshing, theirs.size)
    ours, theirs = ours.to_arrow(), theirs.to_arrow()
    assert described(ours) == described(theirs)
    for column in theirs.column_names:
        if pa.types.is_floating(theirs[column].type):
            assert ours[column].to_pylist() == pytest.approx(theirs[column].to_pylist(), nan_ok=True), column
        else:
            assert ours[column] == theirs[column], column


def test_not_equal_in_any_case_keeps_the_other_rows(sessions):
    condition = filters.ne(SYM, "b", case_sensitive=False)
    ours, theirs = (t.where(condition).to_arrow()["Sym"].to_pylist() for _, t, _ in sessions)
    assert ours == ["a", None, "a", "a", "ab"]
    assert theirs == ["B", "b", "B"]  # see docs/differences.md
