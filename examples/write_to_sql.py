"""Keeps a database table equal to a live table, with one transaction for each cycle.

Run it as `python examples/write_to_sql.py totals.db`, or with a postgresql:// URI. It needs the ADBC driver.
"""

import importlib
import sys

from deephaven_go import dtypes, input_table, new_table
from deephaven_go.arrow import to_arrow
from deephaven_go.dbc import read_sql
from deephaven_go.table_listener import listen

target = sys.argv[1]
driver = "postgresql" if target.startswith("postgres") else "sqlite"
connection = importlib.import_module(f"adbc_driver_{driver}.dbapi").connect(target)

with connection.cursor() as cursor:
    cursor.execute("create table if not exists totals (sym text primary key, size bigint)")
    cursor.execute("delete from totals")
connection.commit()

orders = input_table({"Id": dtypes.long, "Sym": dtypes.string, "Size": dtypes.long}, key_cols="Id")
totals = orders.view(["Sym", "Size"]).sum_by("Sym")

UPSERT = "insert into totals values ($1, $2) on conflict (sym) do update set size = excluded.size"


def write(update, is_replay):
    statements = [
        ("delete from totals where sym = $1", update.removed("Sym")),
        (UPSERT, update.added()),
        (UPSERT, update.modified()),
    ]
    with connection.cursor() as cursor:
        for statement, rows in statements:
            if rows:
                # Through a table, so that the constants that stand for null in arrays become SQL nulls.
                cursor.executemany(statement, to_arrow(new_table(rows)))
    connection.commit()


listener = listen(totals, write, do_replay=True)

orders.add(new_table({"Id": [1, 2, 3, 4], "Sym": ["A", "B", "A", "C"], "Size": [10, 20, 30, None]}))
orders.add(new_table({"Id": [1], "Sym": ["A"], "Size": [15]}))
orders.delete(new_table({"Id": [2]}))
listener.stop()

print(read_sql(connection, "select * from totals order by sym").to_string())
connection.close()
