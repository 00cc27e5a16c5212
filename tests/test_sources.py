"""Making tables from Python values, and reading them back."""

import copy
import datetime
import pickle
import threading

import numpy as np
import pandas as pd
import pytest

from deephaven_go import DHError, DynamicTableWriter, column, dtypes, empty_table, input_table, new_table
from deephaven_go.constants import NULL_INT
from deephaven_go.execution_context import make_user_exec_ctx
from deephaven_go.table import Table, TableDefinition


def values(table, name):
    return [row[name] for row in table.iter_dict(name)]


@pytest.mark.parametrize(
    ("data", "dtype"),
    [
        ([1, None], dtypes.long),
        ([1, 2.5], dtypes.double),
        ([True, None], dtypes.bool_),
        (["a", None], dtypes.string),
        ([None, None], dtypes.PyObject),
        ([1, "a"], dtypes.PyObject),
        ([datetime.datetime(2024, 1, 2)] * 2, dtypes.Instant),
        (range(2), dtypes.long),
        (np.array([1, 2], "int16"), dtypes.short),
        (np.array([1, 255], "uint8"), dtypes.short),
        (np.array(["a", "bc"]), dtypes.string),
        (np.array([1, 2], "datetime64[s]"), dtypes.Instant),
        (pd.Series([1, None], dtype="Int64"), dtypes.long),
        (pd.Series(["a", None]), dtypes.string),
    ],
)
def test_values_decide_the_type(data, dtype):
    table = new_table({"X": data})
    assert (table.size, table.definition["X"].data_type) == (2, dtype)


@pytest.mark.parametrize(
    ("make", "data"),
    [
        (column.int_col, [1.5]),
        (column.int_col, np.array([1.5])),
        (column.int_col, np.array([2**40])),
        (column.byte_col, [300]),
        (column.long_col, [2**70]),
        (column.string_col, [5]),
        (column.string_col, "abc"),
        (column.double_col, 1.5),
        (column.double_col, np.zeros((2, 2))),
        (column.datetime_col, ["yesterday"]),
    ],
)
def test_a_value_that_does_not_fit_names_its_column(make, data):
    with pytest.raises(DHError, match="column Wrong"):
        make("Wrong", data)


def test_a_column_is_a_copy_however_long():
    numbers, texts = np.arange(200_000)[::2], [f"s{i}" for i in range(100_000)]
    table = new_table([column.long_col("N", numbers), column.string_col("S", texts)])
    numbers[:] = 0
    assert values(table, "N") == list(range(0, 200_000, 2))
    assert values(table, "S") == texts


def test_iterators_keep_row_order_and_nulls():
    table = new_table([column.int_col("I", [2, None, 1]), column.bool_col("B", [True, None, False])]).sort("I")
    assert list(table.iter_tuple(chunk_size=2)) == [(NULL_INT, None), (1, False), (2, True)]
    assert [chunk.B.tolist() for chunk in table.iter_chunk_tuple(chunk_size=2)] == [[None, False], [True]]
    with pytest.raises(DHError, match="no column"):
        table.iter_dict("J")


def test_an_iterator_sees_one_moment_and_blocks_nothing():
    source = input_table(init_table=new_table({"X": [1, 2]}))
    rows = source.iter_dict(chunk_size=1)
    first = next(rows)
    source.add(new_table({"X": [3]}))
    assert [first, *rows] == [{"X": 1}, {"X": 2}]


def test_a_definition_makes_a_table_of_the_same_types():
    table = empty_table(2).update(["A = new int[]{i}", "S = `a`", "D = '2024-01-02'"])
    for source in (table, table.group_by()):
        made = input_table(source.definition)
        made.add(source)
        assert (made.definition, made.size) == (source.definition, source.size)
    assert table.definition["A"].component_type is dtypes.int32
    assert values(TableDefinition({"X": dtypes.long}).table, "DataType") == ["long"]


@pytest.mark.parametrize(
    "wrong",
    [
        Table,
        lambda: empty_table(-1),
        lambda: empty_table("3"),
        lambda: empty_table(2**80),
        lambda: new_table([1]),
        lambda: new_table({"A": [1], "B": [1, 2]}),
        lambda: new_table({3: [1]}),
        lambda: input_table(),
        lambda: input_table({"X": int}),
        lambda: input_table({"X": dtypes.long}).add([1]),
        lambda: empty_table(1).await_update(),
        lambda: empty_table(1).update("X = `\ud800`"),
    ],
)
def test_wrong_arguments_are_refused(wrong):
    with pytest.raises(DHError):
        wrong()


def test_a_table_copies_as_itself_and_does_not_pickle():
    table = empty_table(1)
    assert copy.deepcopy([table])[0] is table
    with pytest.raises(TypeError, match="to_arrow"):
        pickle.dumps(table)


def test_formulas_see_locals_comprehensions_and_frozen_variables():
    offset, held = 10, locals()
    assert [values(empty_table(1).update("X = offset + n"), "X") for n in (1, 2)] == [[11], [12]]
    assert held is locals()

    def elsewhere():
        return values(empty_table(1).update("X = offset"), "X")

    with make_user_exec_ctx("offset"):
        assert elsewhere() == [offset]
    with pytest.raises(DHError, match="offset"):
        elsewhere()


def test_a_writer_keeps_each_threads_rows_whole_and_in_order():
    writer = DynamicTableWriter({"Thread": dtypes.string, "N": dtypes.int32})

    def write(name):
        for n in range(3000):
            writer.write_row(name, n)

    threads = [threading.Thread(target=write, args=[name]) for name in "ab"]
    for thread in threads:
        thread.start()
    for wrong in [("c",), ("c", "d")]:
        with pytest.raises(DHError):
            writer.write_row(*wrong)
    for thread in threads:
        thread.join()
    writer.close()
    assert values(writer.table.sort("Thread"), "N") == [*range(3000)] * 2
    with pytest.raises(DHError, match="closed"):
        writer.write_row("a", 1)
