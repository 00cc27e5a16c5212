"""The table of a data index."""

from deephaven_go import input_table, new_table
from deephaven_go.experimental.data_index import data_index


def test_an_index_follows_rows_that_change_and_leave():
    source = input_table(init_table=new_table({"Id": [1, 2, 3], "Sym": ["A", "B", "A"]}), key_cols="Id")
    index = data_index(source, ["Sym"]).table

    def rows():
        return {row.Sym: list(row.dh_row_set) for row in index.iter_tuple()}

    assert rows() == {"A": [0, 2], "B": [1]}
    source.add(new_table({"Id": [1], "Sym": ["B"]}))
    assert rows() == {"A": [2], "B": [0, 1]}
    source.delete(new_table({"Id": [3]}))
    assert rows() == {"B": [0, 1]}
