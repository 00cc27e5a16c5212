package db

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"deephavengo/engine/arrowio"
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
	"deephavengo/routing/block"
	"deephavengo/routing/schema"
)

const editsPartition = "edits"

// lastEdit keeps the process's own edits in order, whatever its clock does.
var lastEdit struct {
	sync.Mutex
	at int64
}

// Input is a durable input table. It is a server.Writer, and lasts as long as its table.
type Input struct {
	// Table is for the input's maker to release.
	Table *table.Table

	db      *DB
	key     tableKey
	defined *schema.Schema
	feed    *feed
	// log is for a table with keys.
	log *editLog
}

// InputTable returns a live table of all that any process has written to an input table.
func (d *DB) InputTable(ctx *exec.Context, namespace, name string) (*Input, error) {
	defined, err := d.Schema(ctx, namespace, name, schema.Input)
	if err != nil {
		return nil, err
	}
	return d.openInput(ctx, tableKey{namespace, name}, defined, true)
}

func (d *DB) inputRows(ctx *exec.Context, key tableKey, defined *schema.Schema, refreshing bool) (*table.Table, error) {
	in, err := d.openInput(ctx, key, defined, refreshing)
	if err != nil {
		return nil, err
	}
	return in.Table, nil
}

func (d *DB) openInput(ctx *exec.Context, key tableKey, defined *schema.Schema, refreshing bool) (in *Input, err error) {
	in = &Input{db: d, key: key, defined: defined}
	if len(defined.Keys) == 0 {
		in.Table, in.feed, err = d.intraday(ctx, key, defined.Columns, false, refreshing)
		return in, err
	}
	in.log = new(editLog)
	return in, in.openKeyed(ctx, refreshing)
}

// KeyColumns is empty for an append-only table.
func (in *Input) KeyColumns() []string { return in.defined.Keys }

// Add stores t's rows, and queues them for the next cycle. A row with the key of an existing one replaces it.
func (in *Input) Add(ctx *exec.Context, t *table.Table) error {
	columns, err := block.ColumnsOf(t)
	if err == nil {
		err = in.defined.Admit(columns)
	}
	if err != nil {
		return err
	}
	return in.edit(ctx, t, block.Names(in.defined.Columns), false)
}

// Delete is Add for the removal of the rows with the keys of t's rows.
func (in *Input) Delete(ctx *exec.Context, t *table.Table) error {
	if len(in.defined.Keys) == 0 {
		return fault.Input("rows cannot be deleted from an append-only input table; give it key columns")
	}
	return in.edit(ctx, t, in.defined.Keys, true)
}

func (in *Input) edit(ctx *exec.Context, t *table.Table, names []string, deletes bool) error {
	names, packed, count, err := arrowio.Snapshot(ctx, t, names)
	if err != nil {
		return err
	}
	shape := table.Shape{Rows: rowset.Run(0, count), Names: slices.Clone(names), Columns: packed}
	if len(in.defined.Keys) > 0 {
		err = in.stamp(ctx, &shape, deletes)
	}
	rows := table.Static(shape, new(table.Plan))
	defer rows.Release()
	if err = cmp.Or(err, in.check(ctx, rows, len(names))); err != nil {
		return err
	}
	location, end, err := in.db.write(ctx, partitionKey{in.key, editsPartition}, false, rows)
	if err != nil {
		return err
	}
	if err := in.feed.await(ctx, location, end, patience); err != nil || in.log == nil {
		return err
	}
	return in.compactIfDue(ctx)
}

// check refuses edits whose first columns do not fit, or whose table has failed or been deleted.
func (in *Input) check(ctx *exec.Context, rows *table.Table, own int) error {
	now, err := in.db.Schema(ctx, in.key.namespace, in.key.name, schema.Input)
	if err = cmp.Or(err, in.Table.Node().Err()); err != nil {
		return err
	}
	if !slices.Equal(now.Keys, in.defined.Keys) {
		return fault.Input("%s.%s has been defined anew; open it again", in.key.namespace, in.key.name)
	}
	columns, err := block.ColumnsOf(rows)
	if err != nil {
		return err
	}
	return now.Admit(columns[:own])
}

// stamp adds the columns that make rows edits, with a time after that of all edits seen so far.
func (in *Input) stamp(ctx *exec.Context, shape *table.Shape, deletes bool) error {
	lastEdit.Lock()
	at := max(time.Now().UnixNano(), in.log.latest.Load()+1, lastEdit.at+1)
	lastEdit.at = at
	lastEdit.Unlock()
	flag := int8(0)
	if deletes {
		flag = 1
	}
	values := []vec.Vector{vec.Of(dtype.Long, []int64{at}), vec.Of(dtype.Bool, []int8{flag})}
	for i, name := range []string{editTime.Name, editDeletes.Name} {
		constant, err := column.Collect(ctx, values[i].Type, shape.Rows, scan.Serial, func(s *vec.Scratch, c scan.Chunk) vec.Vector {
			return vec.Repeat(s, values[i], c.Keys.Len())
		})
		if err != nil {
			return err
		}
		shape.Names, shape.Columns = append(shape.Names, name), append(shape.Columns, constant)
	}
	return nil
}
