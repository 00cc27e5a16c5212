package remote

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/table"
	"deephavengo/server/barrage"
	"deephavengo/server/records"
	"deephavengo/server/wire"
)

// change is one update by position: removed from before it, added and modified from after it.
type change struct {
	// restart removes all rows first.
	restart        bool
	removed, added barrage.Ranges
	modified       []barrage.Ranges
	// addedValues and modifiedValues have a packed column for each column, or nil where it has no rows.
	addedValues, modifiedValues []column.Column
}

func releaseChanges(changes []change) {
	for _, c := range changes {
		mem.ReleaseAll(c.addedValues)
		mem.ReleaseAll(c.modifiedValues)
	}
}

// definition is what a remote table must keep across connections.
type definition struct {
	names  []string
	types  []*dtype.Type
	traits table.Traits
}

func (d definition) equal(other definition) bool {
	return slices.Equal(d.names, other.names) && slices.Equal(d.types, other.types) && d.traits == other.traits
}

// updates reads one subscription's stream. Its columns come as lists, which keeps its batches ordinary Arrow.
type updates struct {
	definition
	reader *records.Reader
	fields []arrow.Field
	keys   remoteKeys
	// metadata is that of the last frame that had any.
	metadata []byte
}

func newUpdates(stream records.Receiver) (*updates, error) {
	us := &updates{reader: records.NewReader(stream)}
	schema, err := us.reader.Schema()
	if err != nil {
		return nil, err
	}
	us.reader.OnFrame = func(frame *wire.Incoming) {
		if len(frame.Metadata) > 0 {
			us.metadata = frame.Metadata
		}
	}
	for _, field := range schema.Fields() {
		list, ok := field.Type.(*arrow.ListType)
		if !ok {
			us.reader.Close()
			return nil, fault.Input("the server did not send the column %s as a list", field.Name)
		}
		inner := list.ElemField()
		if inner.Name = field.Name; inner.Metadata.Len() == 0 {
			inner.Metadata = field.Metadata
		}
		us.fields, us.names, us.types = append(us.fields, inner), append(us.names, field.Name), append(us.types, records.TypeOf(inner))
	}
	us.names, us.traits = table.Legalize(us.names), records.TraitsOf(schema)
	return us, nil
}

// snapshot reads until the subscriber has the whole table, which Deephaven may send in growing parts.
func (us *updates) snapshot(ctx *exec.Context) ([]change, error) {
	changes := []change{{restart: true}}
	for {
		c, u, err := us.next(ctx)
		if err != nil {
			releaseChanges(changes)
			return nil, err
		}
		if changes = append(changes, c); u.Snapshot && u.Viewport == nil {
			return changes, nil
		}
	}
}

func (us *updates) next(ctx *exec.Context) (c change, u *barrage.Update, err error) {
	us.metadata = nil
	batch, err := us.reader.Next()
	if err != nil {
		return c, nil, err
	}
	defer batch.Release()
	if u, err = barrage.ReadUpdate(us.metadata, len(us.fields)); err != nil {
		return c, nil, err
	}
	if err = mem.Check(int(u.Added.Count()), 16); err != nil {
		return c, nil, err
	}
	addedRows, modifiedRows := make([]int64, len(us.fields)), make([]int64, len(us.fields))
	for i, rows := range u.Modified {
		addedRows[i], modifiedRows[i] = u.Added.Count(), rows.Count()
	}
	var added, modified []column.Column
	if added, err = us.values(ctx, &batch, addedRows); err == nil {
		modified, err = us.values(ctx, &batch, modifiedRows)
	}
	if c.added = u.Added; err == nil && !us.traits.Blink {
		c, err = us.keys.translate(u)
	}
	if c.addedValues, c.modifiedValues = added, modified; err != nil {
		releaseChanges([]change{c})
	}
	return c, u, err
}

// values reads batches until each column has its rows. It starts with *first, which it then sets to nil, if it has to.
func (us *updates) values(ctx *exec.Context, first *arrow.RecordBatch, missing []int64) (_ []column.Column, err error) {
	arrays := make([][]arrow.Array, len(missing))
	defer func() {
		for _, parts := range arrays {
			mem.ReleaseAll(parts)
		}
	}()
	for slices.ContainsFunc(missing, func(rows int64) bool { return rows > 0 }) {
		batch := *first
		if *first = nil; batch != nil {
			batch.Retain()
		} else if batch, err = us.reader.Next(); err != nil {
			return nil, err
		}
		for i, lists := range batch.Columns() {
			if list := lists.(*array.List); list.Len() > 0 {
				start, _ := list.ValueOffsets(0)
				_, end := list.ValueOffsets(list.Len() - 1)
				arrays[i], missing[i] = append(arrays[i], array.NewSlice(list.ListValues(), start, end)), missing[i]-(end-start)
			}
		}
		if batch.Release(); slices.Min(missing) < 0 {
			return nil, fault.Input("the server sent more rows than its update names")
		}
	}
	columns := make([]column.Column, len(arrays))
	for i, parts := range arrays {
		if slices.ContainsFunc(parts, func(part arrow.Array) bool { return part.Len() > 0 }) {
			if columns[i], err = records.ImportColumn(ctx, us.fields[i], parts); err != nil {
				mem.ReleaseAll(columns)
				return nil, err
			}
		}
	}
	return columns, nil
}
