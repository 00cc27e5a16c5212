"""The queries of `benchmarks.wide`: a name, then the same work in our API and in Polars'.

t has Time (ascending), Sym (1,000 strings), Text (a long string per ten rows), Id (a long per ten rows), Code (a short,
100 values), X and Y (doubles), F (a float), N (an int) and Flag. r has a row per Id, with that Text, and Weight.
"""

KEYS = ["Sym", "Text", "Id", "Code"]


def formula(name: str, ours: str, polars: str) -> tuple[str, str, str]:
    return name, f"t.select({f'Z = {ours}'!r})", f"t.select({polars})"


def where(name: str, ours: str, polars: str) -> tuple[str, str, str]:
    return f"where {name}", f"t.where({ours!r}).view(['Id', 'X'])", f"t.filter({polars}).select('Id', 'X')"


def by(name: str, ours: str, polars: str, key: str = "Sym") -> tuple[str, str, str]:
    return f"{name} by {key}", f"t.agg_by(agg.{ours}, {key!r})", f"t.group_by({key!r}).agg({polars})"


def over(name: str, ours: str, polars: str, key: str = "Sym") -> tuple[str, str, str]:
    return f"{name} over {key}", f"t.update_by(uby.{ours}, {key!r}).view('Z')", f"t.select(({polars}).over({key!r}))"


def sort(*keys: str) -> tuple[str, str, str]:
    shown = f"{list(dict.fromkeys([*keys, 'Y']))}"
    return f"sort by {', '.join(keys)}", f"t.view({shown}).sort({list(keys)})", f"t.select({shown}).sort({list(keys)})"


QUERIES = [
    formula("integer arithmetic", "Id % 1000 + N * 3", "c.Id % 1000 + c.N * 3"),
    formula("float arithmetic", "F * F + F", "c.F * c.F + c.F"),
    formula("power", "pow(X, 1.5)", "c.X ** 1.5"),
    formula("square root", "sqrt(X * X + Y * Y)", "(c.X * c.X + c.Y * c.Y).sqrt()"),
    formula("tanh", "Math.tanh(Y)", "c.Y.tanh()"),
    formula("round", "round(X * 100) / 100.0", "c.X.round(2)"),
    formula("clamp", "min(max(X, 10.0), 90.0)", "c.X.clip(10, 90)"),
    formula("cast", "(int) X", "c.X.cast(pl.Int32)"),
    formula("fill nulls", "replaceIfNull(Y, 0.0)", "c.Y.fill_null(0)"),
    formula("previous row", "X - X_[i - 1]", "c.X.diff()"),
    formula(
        "choice of strings",
        "X > 60 ? `high` : X > 30 ? `mid` : `low`",
        "pl.when(c.X > 60).then(pl.lit('high')).when(c.X > 30).then(pl.lit('mid')).otherwise(pl.lit('low'))",
    ),
    formula("number to text", "`` + N", "c.N.cast(pl.String)"),
    formula("double to text", "`` + X", "c.X.cast(pl.String)"),
    formula("concatenate", "Sym + `:` + Text", "c.Sym + ':' + c.Text"),
    formula("upper case", "isNull(Text) ? null : Text.toUpperCase()", "c.Text.str.to_uppercase()"),
    formula("substring", "isNull(Text) ? null : Text.substring(9, 14)", "c.Text.str.slice(9, 5)"),
    formula(
        "replace", "isNull(Text) ? null : Text.replace(`/`, `-`)", "c.Text.str.replace_all('/', '-', literal=True)"
    ),
    formula("length", "isNull(Text) ? null : Text.length()", "c.Text.str.len_chars()"),
    formula("day of month", "dayOfMonth(Time, 'ET')", "c.Time.dt.convert_time_zone('America/New_York').dt.day()"),
    formula("time bins", "lowerBin(Time, 'PT5m')", "c.Time.dt.truncate('5m')"),
    formula("date as text", "formatDate(Time, 'UTC')", "c.Time.dt.strftime('%Y-%m-%d')"),
    where("flag", "Flag", "c.Flag"),
    where("either", "X > 99 || N == 5", "(c.X > 99) | (c.N == 5)"),
    where("in numbers", "N in 1, 5, 9, 200, 333", "c.N.is_in([1, 5, 9, 200, 333])"),
    where("in strings", "Sym in `S1`, `S22`, `S333`", "c.Sym.is_in(['S1', 'S22', 'S333'])"),
    where("equal text", "Text == `customer/77/orders/open`", "c.Text == 'customer/77/orders/open'"),
    where("prefix", "!isNull(Text) && Text.startsWith(`customer/7`)", "c.Text.str.starts_with('customer/7')"),
    where("pattern", "!isNull(Text) && Text.matches(`.*/[1-3]+/.*`)", "c.Text.str.contains('^.*/[1-3]+/.*$')"),
    where("text order", "Text > `customer/8`", "c.Text > 'customer/8'"),
    *(by("mean", "avg('Y')", "c.Y.mean()", key) for key in KEYS),
    *(by("count", "count_('Z')", "pl.len()", key) for key in KEYS),
    *(by("median", "median('X')", "c.X.median()", key) for key in ["Sym", "Id"]),
    *(by("count_distinct", "count_distinct('N')", "c.N.n_unique()", key) for key in ["Sym", "Id"]),
    *(by("group", "group('X')", "c.X", key) for key in ["Sym", "Id"]),
    by("std", "std('X')", "c.X.std()"),
    by("weighted_avg", "weighted_avg('N', 'X')", "(c.X * c.N).sum() / c.N.sum()"),
    by("maximum text", "max_('Text')", "c.Text.max()"),
    by("first text", "first('Text')", "c.Text.first()"),
    by("distinct texts", "count_distinct('Text')", "c.Text.n_unique()"),
    by("distinct", "distinct('N')", "c.N.unique()"),
    by("sorted_last", "sorted_last('X', 'Y')", "c.Y.get(c.X.arg_max())"),
    by("count_where", "count_where('Z', 'X > 50')", "(c.X > 50).sum()"),
    by("formula", "formula('Z = max(X) - min(X)')", "c.X.max() - c.X.min()"),
    by("pct", "pct(0.9, 'X')", "c.X.quantile(0.9)"),
    by("abs_sum", "abs_sum('F')", "c.F.abs().sum()"),
    by("minimum", "min_('F')", "c.F.min()", "Id"),
    ("totals", "t.view(['X', 'Y', 'N']).sum_by()", "t.select(pl.sum('X', 'Y', 'N'))"),
    ("median of all", "t.view('X').median_by()", "t.select(c.X.median())"),
    ("count_distinct of all", "t.agg_by(agg.count_distinct('Id'), [])", "t.select(c.Id.n_unique())"),
    *((f"select_distinct {key}", f"t.select_distinct({key!r})", f"t.select({key!r}).unique()") for key in KEYS),
    ("select_distinct of two", "t.select_distinct(['Sym', 'N'])", "t.select('Sym', 'N').unique()"),
    ("head_by", "t.view(['Id', 'X']).head_by(2, 'Id')", "t.select('Id', 'X').group_by('Id').head(2)"),
    (
        "rollup",
        "t.rollup([agg.sum_('X')], ['Sym', 'Code']).level(3)",
        "t.group_by('Sym', 'Code').agg(c.X.sum())",
    ),
    (
        "partition, transform, merge",
        "t.view(['Sym', 'X']).partition_by('Sym').transform(lambda p: p.where('X > 50')).merge()",
        "pl.concat([p.filter(pl.col('X') > 50) for p in t.select('Sym', 'X').collect().partition_by('Sym')]).lazy()",
    ),
    ("tail_by", "t.view(['Sym', 'X']).tail_by(5, 'Sym')", "t.select('Sym', 'X').group_by('Sym').tail(5)"),
    (
        "group, ungroup",
        "t.view(['Sym', 'X']).group_by('Sym').ungroup()",
        "t.group_by('Sym').agg(c.X).explode('X')",
    ),
    *(sort(*keys) for keys in [["Sym"], ["Text"], ["Id"], ["Code"], ["F"], ["Time"], ["Code", "Text"], ["N", "X"]]),
    ("top 100", "t.view(['X', 'Y']).sort_descending('X').head(100)", "t.select('X', 'Y').top_k(100, by='X')"),
    ("reverse", "t.view(['Sym', 'X']).reverse().flatten()", "t.select('Sym', 'X').reverse()"),
    ("merge", "dh.merge([t.view(['Sym', 'X'])] * 2)", "pl.concat([t.select('Sym', 'X')] * 2, rechunk=True)"),
    *(
        query
        for key in ["Id", "Text"]
        for query in [
            (
                f"natural_join on {key}",
                f"t.natural_join(r, {key!r}, 'Weight').view(['X', 'Weight'])",
                f"t.join(r, on={key!r}, how='left').select('X', 'Weight')",
            ),
            (
                f"join on {key}",
                f"t.join(r, {key!r}, 'Weight').view(['X', 'Weight'])",
                f"t.join(r, on={key!r}).select('X', 'Weight')",
            ),
            (
                f"where_in on {key}",
                f"t.where_in(r.where('Weight > 0.9'), {key!r}).view('X')",
                f"t.join(r.filter(c.Weight > 0.9), on={key!r}, how='semi').select('X')",
            ),
        ]
    ),
    (
        "join from the small side",
        "r.join(t, 'Id', 'X').view(['X', 'Weight'])",
        "r.join(t, on='Id').select('X', 'Weight')",
    ),
    (
        "where_not_in",
        "t.where_not_in(r.where('Weight > 0.5'), 'Id').view('X')",
        "t.join(r.filter(c.Weight > 0.5), on='Id', how='anti').select('X')",
    ),
    *(
        (
            f"{how} outer join",
            f"outer.{how}_outer_join(t, r.where('Weight > 0.5'), 'Id', 'Weight').view(['X', 'Weight'])",
            f"t.join(r.filter(c.Weight > 0.5), on='Id', how={how!r}).select('X', 'Weight')",
        )
        for how in ["left", "full"]
    ),
    (
        "cross join",
        "r.view('Weight').join(t.view('X').head(10))",
        "r.select('Weight').join(t.select('X').head(10), how='cross')",
    ),
    (
        "multi_join",
        "multi_join([r.view(['Id', 'Weight']), r.reverse().view(['Id', 'Text'])], 'Id').table",
        "r.select('Id', 'Weight').join(r.reverse().select('Id', 'Text'), on='Id', how='full', coalesce=True)",
    ),
    (
        "raj",
        "t.view('Y').raj(r.view(['Y = Weight', 'Id']).sort('Y'), 'Y', 'Id')",
        "t.select('Y').sort('Y').join_asof(r.select('Id', Y=c.Weight).sort('Y'), on='Y', strategy='forward')",
    ),
    *(over("cum_max", "cum_max('Z = X')", "c.X.cum_max()", key) for key in KEYS),
    over("forward_fill", "forward_fill('Z = Y')", "c.Y.forward_fill()"),
    over("delta", "delta('Z = X')", "c.X.diff()"),
    over("rolling maximum", "rolling_max_tick('Z = X', 50)", "c.X.rolling_max(50, min_samples=1)"),
    over("rolling median", "rolling_median_tick('Z = X', 50)", "c.X.rolling_median(50, min_samples=1)"),
    over("rolling sum", "rolling_sum_tick('Z = N', 50)", "c.N.rolling_sum(50, min_samples=1)"),
    over("cum_prod", "cum_prod('Z = F')", "c.F.cum_prod()"),
    over("emstd", "emstd_tick(20, 'Z = X')", "c.X.ewm_std(span=20)"),
    over(
        "rolling weighted mean",
        "rolling_wavg_tick('N', 'Z = X', 50)",
        "(c.X * c.N).rolling_sum(50) / c.N.rolling_sum(50)",
    ),
    over(
        "rolling count_where",
        "rolling_count_where_tick('Z', 'X > 50', 50)",
        "(c.X > 50).cast(pl.Int32).rolling_sum(50)",
    ),
    over(
        "rolling formula",
        "rolling_formula_tick('Z = max(X) - min(X)', rev_ticks=10)",
        "c.X.rolling_max(10, min_samples=1) - c.X.rolling_min(10, min_samples=1)",
    ),
    ("cum_sum of all", "t.update_by(uby.cum_sum('Z = X'), []).view('Z')", "t.select(c.X.cum_sum())"),
    (
        "rolling mean of all",
        "t.update_by(uby.rolling_avg_tick('Z = X', 100), []).view('Z')",
        "t.select(c.X.rolling_mean(100, min_samples=1))",
    ),
]

# Here t has a key K of 100 values and 499 doubles, and many is a list of 10,000 small tables like the t above.
# Polars takes those eagerly: one lazy plan over them all runs for minutes.
SHAPES = [
    ("500 columns: filter", "t.where('C0 > 0.5')", "t.filter(c.C0 > 0.5)"),
    ("500 columns: sum by", "t.sum_by('K')", "t.group_by('K').sum()"),
    ("500 columns: last by", "t.last_by('K')", "t.group_by('K').last()"),
    ("500 columns: sort", "t.sort('C0')", "t.sort('C0')"),
    (
        "500 columns: formulas",
        "t.select([f'C{i} = C{i} * 2 + 1' for i in range(499)])",
        "t.select([c(f'C{i}') * 2 + 1 for i in range(499)])",
    ),
    (
        "500 columns: join",
        "t.view('K').natural_join(t.first_by('K'), 'K')",
        "t.select('K').join(t.group_by('K').first(), on='K', how='left')",
    ),
    ("10,000 tables: merge", "dh.merge(many)", "pl.concat(many, rechunk=True).lazy()"),
    (
        "10,000 tables: filter each",
        "dh.merge([m.where('X > 50').view('Y') for m in many])",
        "pl.concat([m.filter(c.X > 50).select('Y') for m in many], rechunk=True).lazy()",
    ),
    (
        "10,000 tables: sum each",
        "dh.merge([m.view(['Code', 'X']).sum_by('Code') for m in many])",
        "pl.concat([m.group_by('Code').agg(c.X.sum()) for m in many], rechunk=True).lazy()",
    ),
]
