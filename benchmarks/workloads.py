"""The workloads and their targets. data.py describes the tables and functions.py the functions that they name."""

from dataclasses import replace

from benchmarks.files import FILES
from benchmarks.model import BEST_PEER, Group, Target, Workload

TWICE_DEEPHAVEN = Target(2, "deephaven")
MILLION = 1_000_000


def within(factor: float, against: str) -> Target:
    return Target(1 / factor, against)


def formula(name: str, table: str, polars: str, duckdb: str) -> Workload:
    return Workload(name, f't.select("R = {table}")', f"t.select(R={polars})", f"select {duckdb} R from t")


def where(name: str, table: str, polars: str, duckdb: str) -> Workload:
    return Workload(
        name,
        f't.where({table}).select(["Id", "X"])',
        f't.filter({polars}).select("Id", "X")',
        f"select Id, X from t where {duckdb}",
    )


def sum_by(name: str, key: str) -> Workload:
    return Workload(
        name,
        f't.view(["{key}", "X"]).sum_by("{key}").select()',
        f't.group_by("{key}").agg(c.X.sum())',
        f"select {key}, sum(X) X from t group by all",
    )


def join(name: str, right: str, key: str) -> Workload:
    return Workload(
        name,
        f't.natural_join({right}, "{key}", "Weight").select(["X", "Weight"])',
        f't.join({right}, on="{key}", how="left").select("X", "Weight")',
        f"select X, Weight from t left join {right} using ({key})",
    )


def window(name: str, table: str, polars: str, duckdb: str = "", frame: str = "") -> Workload:
    return Workload(
        name,
        f't.update_by(updateby.{table}, by="Sym").select("R")',
        f't.select(R=c.X.{polars}.over("Sym"))',
        f"select {duckdb} over (partition by Sym order by Timestamp {frame} preceding) R from t" if duckdb else (),
    )


def quote_filter(name: str, filters: str, *targets: Target) -> Workload:
    return Workload(name, f't.where({filters}).select("X")', rows=400_000, targets=targets)


def call(name: str, table: str, polars: str, duckdb: str, *targets: Target) -> Workload:
    return replace(formula(name, table, polars, duckdb), rows=MILLION, targets=targets)


START_UP = Workload(
    "Import and first table",
    'empty_table(10).update("X = i * 2")',
    'import polars as pl; pl.DataFrame({"i": range(10)}).select(X=pl.col.i * 2)',
    'import duckdb; duckdb.sql("create table t as select range * 2 X from range(10)")',
    kind="start-up",
)

TWO_DOUBLES = 'xy = t.select(["A = X + 1", "B = X * 2"])'
BOUNDARY = (
    Workload("sin", 't.select("R = sin(X)")', numpy="np.sin(X)", rows=100_000, targets=(Target(4, "numpy"),)),
    Workload(
        "np.sin in a formula",
        't.select("R = (double)np.sin(X)")',
        numpy="np.sin(X)",
        rows=100_000,
        targets=(within(1.3, "numpy"), Target(100, "deephaven")),
    ),
    Workload(
        "A formula not seen before",
        't.select(f"R = X * 2 + Y / {fresh()}e30")',
        "t.select(R=c.X * 2 + c.Y / (fresh() * 1e30))",
        rows=10,
        targets=(Target(2000, "deephaven"),),
    ),
    quote_filter("String match", '"Sym == `S0123`"', Target(4, "deephaven"), within(1.2, "String contains")),
    quote_filter("String contains", '"Sym.contains(`0123`)"', Target(4, "deephaven"), within(1.2, "String match")),
    quote_filter("Cheap filter first", '["Sym == `S0123`", "sin(X) > 0"]', within(1.2, "Costly filter first")),
    quote_filter("Costly filter first", '["sin(X) > 0", "Sym == `S0123`"]', within(1.2, "Cheap filter first")),
    Workload(
        "From Arrow",
        "arrow.to_table(source)",
        setup=f"{TWO_DOUBLES}; source = arrow.to_arrow(xy).replace_schema_metadata().combine_chunks()",
        targets=(Target(50, "deephaven"),),
    ),
    Workload("To Arrow", "arrow.to_arrow(xy)", setup=TWO_DOUBLES, targets=(Target(100, "deephaven"),)),
    Workload("To pandas", "pandas.to_pandas(xy)", setup=TWO_DOUBLES, targets=(Target(4, "deephaven"),)),
)

FORMULAS = (
    formula("Four arithmetic operations", "(X + Y) * (X - Y) / 3", "(c.X + c.Y) * (c.X - c.Y) / 3", "(X+Y)*(X-Y)/3"),
    formula("sin", "sin(X)", "c.X.sin()", "sin(X)"),
    formula("log times exp", "log(X) * exp(Y)", "c.X.log() * c.Y.exp()", "ln(X) * exp(Y)"),
    formula(
        "Ternary on a nullable int",
        "isNull(Size) ? 0 : Size * 2",
        "pl.when(c.Size.is_null()).then(0).otherwise(c.Size * 2)",
        "if(Size is null, 0, Size * 2)",
    ),
    where("Two numeric conditions", '"X > 50 && Y > 0.8"', "c.X > 50, c.Y > 0.8", "X > 50 and Y > 0.8"),
    where("String match", '"Sym == `S0123`"', 'c.Sym == "S0123"', "Sym = 'S0123'"),
    *(
        where(
            f"contains, {count} strings",
            f'"{name}.contains(`{part}`)"',
            f'contains(t, "{name}", "{part}")',
            f"contains({name}, '{part}')",
        )
        for count, name, part in [("1k", "Sym", "12"), ("1M", "Name", "123")]
    ),
)

RELATIONAL = (
    sum_by("Sum by 1k strings", "Sym"),
    Workload(
        "Five aggregates by two keys",
        't.agg_by([agg.sum_("A = X"), agg.avg("B = Y"), agg.min_("C = X"), agg.max_("D = Size"), agg.count_("E")],'
        ' ["Sym", "Venue"]).select()',
        't.group_by("Sym", "Venue").agg(A=c.X.sum(), B=c.Y.mean(), C=c.X.min(), D=c.Size.max(), E=pl.len())',
        "select Sym, Venue, sum(X) A, avg(Y) B, min(X) C, max(Size) D, count(*) E from t group by all",
    ),
    sum_by("Sum by 1M longs", "Id"),
    sum_by("Sum by 1M strings", "Name"),
    Workload(
        "Median by 1k",
        't.view(["Sym", "X"]).median_by("Sym").select()',
        't.group_by("Sym").agg(c.X.median())',
        "select Sym, median(X) X from t group by all",
    ),
    Workload(
        "Last by 1k",
        't.view(["Sym", "X"]).last_by("Sym").select()',
        't.group_by("Sym").agg(c.X.last())',
        "select Sym, arg_max(X, Timestamp) X from t group by all",
    ),
    join("Join to 1k strings", "syms", "Sym"),
    join("Join to 1M longs", "ids", "Id"),
    Workload(
        "As-of join by 1k",
        't.aj(quotes, ["Sym", "Timestamp"], "Bid").select(["X", "Bid"])',
        't.join_asof(quotes, on="Timestamp", by="Sym", check_sortedness=False).select("X", "Bid")',
        "select X, Bid from t asof left join quotes using (Sym, Timestamp)",
    ),
    Workload(
        "Sort by a double",
        't.sort("X").select(["Id", "X"])',
        't.select("Id", "X").sort("X")',
        "select Id, X from t order by X",
        ordered_by="X",
    ),
    Workload(
        "Sort by a string and a double",
        't.sort(["Sym", "X"]).select(["Sym", "X"])',
        't.select("Sym", "X").sort("Sym", "X")',
        "select Sym, X from t order by Sym nulls first, X",
        ordered_by="X",
    ),
)

TIME_SERIES = (
    window("Cumulative sum", 'cum_sum("R = X")', "cum_sum()", "sum(X)", "rows unbounded"),
    window("EMA by ticks", 'ema_tick(20, "R = X")', "ewm_mean(alpha=1 - np.exp(-1 / 20), adjust=False)"),
    window(
        "Deviation over 100 rows",
        'rolling_std_tick("R = X", 100)',
        "rolling_std(100, min_samples=1)",
        "stddev_samp(X)",
        "rows 99",
    ),
    window(
        "Mean over one minute",
        'rolling_avg_time("Timestamp", "R = X", "PT1m")',
        'rolling_mean_by("Timestamp", "1m", closed="both")',
        "avg(X)",
        "range interval 1 minute",
    ),
    Workload(
        "One-minute bars",
        't.update_view("Bar = lowerBin(Timestamp, MINUTE)").agg_by([agg.first("O = X"), agg.max_("H = X"),'
        ' agg.min_("L = X"), agg.last("C = X")], ["Sym", "Bar"]).select()',
        't.group_by("Sym", Bar=c.Timestamp.dt.truncate("1m"))'
        ".agg(O=c.X.first(), H=c.X.max(), L=c.X.min(), C=c.X.last())",
        "select Sym, date_trunc('minute', Timestamp) Bar, arg_min(X, Timestamp) O, max(X) H, min(X) L,"
        " arg_max(X, Timestamp) C from t group by all",
    ),
)

LIVE_QUERIES = {
    "Formula and filter": 't.update("R = X * Y + 1").where("X > 90")',
    "Three aggregates by 1k": 't.agg_by([agg.sum_("A = X"), agg.avg("B = Y"), agg.count_("C")], "Sym")',
    "EMA by 1k": 't.update_by(updateby.ema_tick(20, "R = X"), by="Sym")',
    "Mean over one minute by 1k": 't.update_by(updateby.rolling_avg_time("Timestamp", "R = X", "PT1m"), by="Sym")',
    "As-of join, both sides live": 't.aj(t.where("Venue < 20"), ["Sym", "Timestamp"], "Bid = X")',
    "Last by 1M keys, formula, sum by 1k, sort": 't.last_by("Id").view(["Sym", "R = X * 2"]).sum_by("Sym").sort("R")',
    "Last by 1M keys, sorted": 't.last_by("Id").sort("X")',
    "100 filtered sums, merged": 'merge([t.where(f"Venue == {n}").view("X").sum_by() for n in range(100)])',
}


def live(name: str, rows: int, mean: float, figure: str = "median ms") -> Group:
    workloads = tuple(Workload(title, query, kind="live", rows=rows) for title, query in LIVE_QUERIES.items())
    return Group(name, workloads, figure, Target(mean, "deephaven"), (TWICE_DEEPHAVEN,))


FUNCTIONS = (
    call("np.sin", "(double)np.sin(X)", "np.sin(c.X)", "np_sin(X)", Target(1.2, BEST_PEER)),
    call(
        "A pure function with a branch",
        "fee(X)",
        "c.X.map_elements(fee, pl.Float64)",
        "fee(X)",
        Target(50, BEST_PEER),
        within(1.2, "The same as a formula"),
    ),
    Workload("The same as a formula", 't.select("R = X > 50 ? X * 0.01 : X * 0.02 + 1")', rows=MILLION),
    replace(
        call("A function with a side effect", "tally(X)", "c.X.map_elements(tally, pl.Float64)", "tally(X)"),
        numpy="np.fromiter(map(tally, X.tolist()), float)",
        targets=(Target(1.3, BEST_PEER),),
    ),
    Workload(
        "A numba ufunc",
        't.select("R = native_fee(X)")',
        numpy="native_fee(X)",
        rows=MILLION,
        targets=(within(1.3, "numpy"),),
    ),
    Workload("The built-in EMA", 't.update_by(updateby.ema_tick(20, "R = X"), by="Sym").select("R")', rows=MILLION),
    Workload(
        "A custom EMA step",
        't.update_by(updateby.custom(ema_step, "R = X"), by="Sym").select("R")',
        rows=MILLION,
        ours_only=True,
        targets=(within(3, "The built-in EMA"),),
    ),
)

KAFKA = Workload(
    "JSON to an append-only table, 1M records",
    "consumer.consume(config, topic, offsets=consumer.ALL_PARTITIONS_SEEK_TO_BEGINNING,"
    " key_spec=consumer.KeyValueSpec.IGNORE, value_spec=consumer.json_spec(columns),"
    " table_type=consumer.TableType.append())",
    kind="kafka",
    rows=MILLION,
)

_DOWNLOAD = "Download 5M rows of int, double, string"
NETWORK = (
    Workload(_DOWNLOAD, "download Venue X Sym", kind="network", rows=5 * MILLION, targets=(Target(6, "deephaven"),)),
    Workload("Upload 5M rows of two numbers", "upload Id X", kind="network", rows=5 * MILLION),
    Workload("Add a row, until a subscriber of the sort hears", "tick Id X", kind="network", rows=600),
    Workload(
        "The download's rows by subscription, 100k a tick",
        "subscribe Venue X Sym",
        kind="network",
        rows=5 * MILLION,
        ours_only=True,
        targets=(within(2, _DOWNLOAD),),
    ),
)

GROUPS = (
    Group("Start-up", (START_UP,), each=(Target(40, "deephaven"),)),
    Group("Start-up memory", (START_UP,), "peak MB", each=(Target(8, "deephaven"),)),
    Group("Boundary", BOUNDARY, each=(TWICE_DEEPHAVEN,)),
    Group("Formulas and filters", FORMULAS, mean=Target(2, BEST_PEER), each=(Target(1, BEST_PEER), TWICE_DEEPHAVEN)),
    Group("Relational", RELATIONAL, mean=Target(3, BEST_PEER), each=(Target(1.2, BEST_PEER), TWICE_DEEPHAVEN)),
    Group("Time series", TIME_SERIES, mean=Target(5, BEST_PEER), each=(Target(2, BEST_PEER), TWICE_DEEPHAVEN)),
    live("Live, 100k rows a tick", 100_000, 8),
    live("Live, 1k rows a tick", 1_000, 10),
    live("Live, one row a tick", 1, 6),
    live("Live, one row a tick, slowest ticks", 1, 6, "p99 ms"),
    Group("Python functions", FUNCTIONS, each=(TWICE_DEEPHAVEN,)),
    Group("Files", FILES, mean=Target(1.5, BEST_PEER), each=(Target(1, BEST_PEER), TWICE_DEEPHAVEN)),
    Group("Network", NETWORK, each=(TWICE_DEEPHAVEN,)),
    Group("Kafka", (KAFKA,), each=(Target(3, "deephaven"),)),
)
