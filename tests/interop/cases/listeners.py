"""Listeners, row iterators, writers and locks."""

from deephaven import DynamicTableWriter, dtypes, input_table, update_graph
from deephaven.table_listener import listen, merged_listen

# %% row iterators
check(list(trades.iter_dict()))
check([list(row) for row in trades.sort("Price").iter_tuple(["Sym", "Id"], chunk_size=5)])
check([{name: [str(v.dtype), v.tolist()] for name, v in c.items()} for c in trades.iter_chunk_dict(["Id", "Price"], 5)])

# %% a replay presents the existing rows as added
heard = []
source = input_table(init_table=trades, key_cols="Id")
handle = listen(source, lambda u, is_replay: heard.append([is_replay, u.added("Id")["Id"].tolist()]), do_replay=True)
check(heard)
check_raises(handle.start)
handle.stop()
check_raises(listen, source, lambda update: None)
check_raises(listen, trades, lambda update, is_replay: None)
check([source.key_names, source.value_names, source.is_blink, source.has_columns(["Id", "Nope"])])

# %% a merged listener
from queue import SimpleQueue

heard = SimpleQueue()
first, second = input_table(trades.definition), input_table(trades.definition)
handle = merged_listen([first, second], lambda updates, _: heard.put([updates[t] is None for t in (first, second)]))
second.add(trades)
check(heard.get(timeout=10))
handle.stop()

# %% a row writer, awaited under the lock
writer = DynamicTableWriter({"S": dtypes.string, "I": dtypes.int32, "B": dtypes.bool_})
with update_graph.exclusive_lock(writer.table):
    writer.write_row("a", 1, True)
    writer.write_row(None, None, None)
    check([writer.table.size, update_graph.has_exclusive_lock(writer.table), writer.table.await_update(10_000)])
wait_for(writer.table, 2)
check(writer.table)
check_raises(writer.write_row, "a")
