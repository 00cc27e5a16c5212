"""Blink, ring and generated tables, snapshots, and writes that do not wait."""

from queue import SimpleQueue

from deephaven import DynamicTableWriter, dtypes, function_generated_table, input_table, ring_table, stream
from deephaven.stream.table_publisher import table_publisher

# %% from a blink table to its history and its latest rows
blink, publisher = table_publisher("numbers", numbers.definition)
histories = [stream.blink_to_append_only(blink), stream.stream_to_append_only(blink)]
ring, plain = ring_table(blink, 3), blink.remove_blink()
check(ring)
publisher.add(numbers)
for history in histories:
    wait_for(history, 10)
    check(history)
check(ring)
check([blink.is_blink, plain.is_blink, histories[0].is_blink])

# %% from an append-only table to a blink table
source = input_table(trades.definition)
blink = stream.add_only_to_blink(source)
totals = blink.sum_by("Sym")
check(totals)
source.add(trades)
check(totals)

# %% snapshot_when
for rows in (numbers, numbers.head(0)):
    source, trigger = input_table(init_table=rows), input_table({"Stamp": dtypes.int32})
    results = [source.snapshot_when(trigger), source.snapshot_when(trigger, "Stamp", incremental=True)]
    results.append(source.snapshot_when(trigger, history=True))
    for stamp in (1, 2):
        trigger.add(numbers.head(1).view(f"Stamp = {stamp}"))
        source.add(rows.tail(2))
        for result in results:
            check(result)

# %% a generated table
source = input_table(trades.definition)
generated = function_generated_table(lambda: source.snapshot().sort("Price").head(5), source_tables=source)
check(generated)
source.add(trades)
check(generated)

# %% writes that do not wait
done, source = SimpleQueue(), input_table(trades.definition, key_cols="Id")
for write, rows in [(source.add_async, trades), (source.delete_async, trades.head(5).view("Id"))]:
    write(rows, on_success=lambda: done.put(True))
    done.get(timeout=30)
wait_for(source, 7)
check(source)

# %% a closed writer keeps its rows
writer = DynamicTableWriter({"D": dtypes.double})
writer.write_row(float("nan"))
wait_for(writer.table, 1)
writer.close()
check(writer.table)
