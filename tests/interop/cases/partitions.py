"""Merges, filter objects, attributes and tables of tables."""

from deephaven import SortDirection, agg, column, filters, input_table, merge, merge_sorted, new_table
from deephaven.filters import ColumnName, Filter, PatternMode
from deephaven.table import PartitionedTable, Selectable, keyed_transpose, table_diff

# %% merge
check(merge([trades, trades.sort("Price").move_columns_up("Size"), trades.head(0), trades.where("Venue = 2")]))
check(merge([words, words.reverse()]).sort("W"))
check(merge_sorted([trades.tail(9), trades.head(7).drop_columns("Size").update("Size = 1L")], "Id"))
check(trades.where("Venue = 2").flatten().update("Key = k"))
check([trades.where("Venue = 2").is_flat, trades.reverse().flatten().is_flat])
live = input_table(init_table=trades, key_cols="Id").sort("Price")
check([table.is_flat for table in [live, live.flatten(), live.flatten().view("Id"), live.flatten().where("Id > 1")]])
check_raises(live.flatten().update, "Key = k")
check_raises(merge, [])
check_raises(merge, [trades, trades.drop_columns("Id")])
check_raises(merge, [trades, trades.update("Id = Size")])

# %% filter objects
for condition in [
    filters.pattern(PatternMode.FIND, "N", "[Ab]"),
    filters.pattern(PatternMode.FIND, "N", "[Ab]", True),
    filters.pattern(PatternMode.MATCHES, "W", "(?i)a.*l"),
    filters.pattern(PatternMode.MATCHES, "N", "b").not_(),
    filters.pattern(PatternMode.FIND, "W", "\\Q,,"),
    filters.in_("W", ["a,b,,c", "", "`"]),
    filters.and_([filters.is_not_null("N"), filters.ne(ColumnName("N"), ColumnName("W"))]),
    filters.or_([filters.is_null("N"), filters.ge(ColumnName("Id"), 6), Filter.from_("Id = 0")]),
    filters.lt(ColumnName("N"), "B"),
    filters.le(3, ColumnName("Id")).with_serial(),
]:
    check(words.where(condition))
check_raises(lambda: words.where(filters.pattern(PatternMode.FIND, "W", "a)|(b")))
check(words.agg_by(agg.count_where("Count", filters.in_("Id", [1, 2, 99]))))
check(trades.update(Selectable.parse("Next = Id + 1").with_serial()))

# %% attributes
marked = trades.with_attributes({"Owner": "risk", "Level": 2}).with_unique_keys("Id")
check(sorted(marked.without_attributes("Level").attributes().items()))
check(marked.flatten().attributes()["Owner"])
for derived in [marked.natural_join(words, "Id"), marked.where_not_in(words, "Id"), marked.aj(words, "Id")]:
    check(derived.attributes().get("Owner", ""))
check_raises(trades.restrict_sort_to("Sym").where_in(words, "Id").sort, "Id")
check("SortedColumns" in trades.with_order_for_column("Id").reverse().attributes())
check(trades.restrict_sort_to("Sym").where("Id > 3").sort("Sym"))
check_raises(trades.restrict_sort_to("Sym").drop_columns("Size").sort, "Id")
check(numbers.sort("D").assert_sorted("D"))
check(trades.sort_descending("Sym").assert_sorted("Sym", SortDirection.DESCENDING))
check_raises(trades.assert_sorted, "Price")

# %% table_diff
for other in [numbers, numbers.head(3), numbers.update("D = D + 1e-6"), numbers.move_columns_up("D")]:
    for comparison in ["exact", "absolute"]:
        check(table_diff(numbers, other, 5, comparison).count("\n"))
check(table_diff(numbers, numbers.move_columns_up("D"), ignore_column_order=True))

# %% partition_by
parts = trades.sort_descending("Price").partition_by(["Sym", "Venue"], drop_keys=True)
check([parts.key_columns, parts.unique_keys, parts.constituent_column, parts.constituent_changes_permitted])
check(parts.keys())
check(parts.merge())
check(parts.get_constituent(["A", 1]))
check(parts.get_constituent([None, 1]))
check(parts.get_constituent(["B", NULL_INT]))
check(parts.get_constituent(["Z", 1]) is None)
check(parts.filter("Venue = 2").sort("Sym").merge())
check(trades.head(0).partition_by("Sym").merge())
check(trades.partition_by([]).merge())
check_raises(parts.get_constituent, "A")

# %% transforms and proxies
parts = trades.partition_by("Sym")
check(parts.transform(lambda part: part.tail(2)).merge())
check(parts.partitioned_transform(parts.filter("Sym != `A`"), lambda a, b: merge([a.head(1), b.tail(1)])).merge())
check(parts.proxy().sort(["Price"]).update("Rank = i").target.merge())
check(parts.proxy().natural_join(parts.proxy().reverse(), "Id", "Again = Price").target.merge())
check_raises(parts.proxy().natural_join, parts.filter("Sym != `A`").proxy(), "Id", "Again = Price")
check_raises(parts.proxy().join, parts.proxy(), "Venue", "Again = Price")
check(PartitionedTable.from_constituent_tables([trades.tail(2), trades.head(1)]).merge())
check(PartitionedTable.from_partitioned_table(parts.table).key_columns)
check_raises(PartitionedTable.from_constituent_tables, [trades, words])

# %% partitioned aggregations
groups = new_table([column.string_col("Sym", ["Z", "A"])])
parts = trades.partitioned_agg_by([agg.sum_("Size")], "Sym", True, groups)
check(parts.table.drop_columns(parts.constituent_column))
check([part.size for part in parts.constituent_tables])
table = trades.agg_by([agg.partition("Rows", False), agg.count_("N")], "Sym")
check(table.column_names)
check(PartitionedTable.from_partitioned_table(table).merge())

# %% keyed_transpose
check(keyed_transpose(trades, agg.count_("N"), "Venue", "Sym"))
check(keyed_transpose(trades, [agg.sum_("Size"), agg.last("Price")], "Sym", "Venue"))
check(keyed_transpose(words.where("Id in 0, 1, 3, 5, 6"), agg.max_(["Id", "Again = Id"]), "N", "W"))
check(keyed_transpose(trades, agg.count_("N"), "Sym", "Venue", trades.tail(1).update("Sym = `Z`")))
check_raises(keyed_transpose, trades, agg.count_("N"), [], "Sym")
check_raises(keyed_transpose, trades, agg.count_("N"), "Venue", "Sym", None, "ignore")
