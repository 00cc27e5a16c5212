package db

import (
	"context"
	"math/bits"
	"sync/atomic"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
	"deephavengo/engine/waits"
	"deephavengo/routing/block"
	"deephavengo/routing/store"
)

// A stretch loads as one. It is many blocks, so that finding the first costs little, and has fewer rows in a wide table.
const stretchCells, leastStretchRows, mostStretchRows = 8 << 20, 1 << 14, 1 << 20

// stretch is rows of a location that were there when a table was made.
type stretch struct {
	store.Range
	// rescued has the rows once the location is dropped.
	rescued atomic.Pointer[[]block.Block]
}

func stretchesOf(l store.Location, rows int64, columns int) (stretches []*stretch) {
	stretchRows := int64(min(max(stretchCells>>bits.Len(uint(columns)), leastStretchRows), mostStretchRows))
	for from := int64(0); from < rows; from += stretchRows {
		stretches = append(stretches, &stretch{Range: store.Range{Location: l, From: from, To: min(from+stretchRows, rows)}})
	}
	return stretches
}

// reader is the intraday rows behind one table. It loads a stretch when a query first needs it.
type reader struct {
	mem.Ref
	db  *DB
	key tableKey
	// columns starts with the partition column, if partitioned is set.
	columns     []block.Column
	partitioned bool
	stretches   []*stretch
	// feed is nil for a static table.
	feed *feed
}

// open returns columns of the locations' rows so far, for the caller to release, and their number.
func (r *reader) open(statuses []store.Status) (columns []column.Column, rows int64) {
	for _, status := range statuses {
		if status.State != store.Dropped {
			r.stretches, rows = append(r.stretches, stretchesOf(status.Location, status.Whole(), len(r.columns))...), rows+status.Whole()
		}
	}
	var tied []*column.Deferred
	for c, own := range r.columns {
		zones := make([]column.Zone, len(r.stretches))
		for z, s := range r.stretches {
			zones[z] = column.Zone{Rows: int(s.To - s.From), Partition: s.Partition, Source: s}
			if c == 0 && r.partitioned {
				zones[z].Constant, zones[z].NoNulls, zones[z].Bounds = true, true, vec.Of(dtype.String, []string{s.Partition, s.Partition})
			}
		}
		deferred := column.Defer(own.Type, r, c)
		deferred.Append(zones...)
		columns, tied = append(columns, deferred), append(tied, deferred)
	}
	column.Tie(tied) // a block has all columns
	d := mem.Retained(r.db)
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.readers[r] = true
	r.OnFree(func() {
		d.mutex.Lock()
		delete(d.readers, r)
		d.mutex.Unlock()
		d.Release()
	})
	return columns, rows
}

// valuesIn returns what gives a block's values for each column.
func (r *reader) valuesIn(b block.Block, partition string) func(*vec.Scratch, block.Column) vec.Vector {
	return func(s *vec.Scratch, c block.Column) vec.Vector {
		if r.partitioned && c == r.columns[0] {
			return column.Repeat(s, vec.Of(dtype.String, []string{partition}), b.Rows())
		}
		return b.Read(s, c)
	}
}

// Load implements column.Loader.
func (r *reader) Load(ctx *exec.Context, numbers []int, zones [][]column.Zone) (packed []column.Column, err error) {
	columns, stretches := make([]block.Column, len(numbers)), make([]*stretch, len(zones[0]))
	for i, c := range numbers {
		columns[i] = r.columns[c]
	}
	for z, zone := range zones[0] {
		stretches[z] = zone.Source.(*stretch)
	}
	err = waits.Join(ctx, func(call context.Context) (err error) {
		packed, _, err = r.load(exec.From(call), columns, stretches, func(s *stretch, each func(block.Block) error) error {
			return r.db.read(call, s, block.Names(columns), each)
		})
		return err
	})
	if err != nil {
		mem.ReleaseAll(packed)
		return nil, err
	}
	return packed, nil
}

// load returns packed columns of the stretches, whose blocks read gives, and the number of rows.
func (r *reader) load(ctx *exec.Context, columns []block.Column, stretches []*stretch, read func(*stretch, func(block.Block) error) error) ([]column.Column, int, error) {
	starts := make([]int, len(stretches)+1)
	for i, s := range stretches {
		starts[i+1] = starts[i] + int(s.To-s.From)
	}
	builder, err := block.NewBuilder(ctx, columns, starts[len(stretches)])
	if err != nil {
		return nil, 0, err
	}
	defer builder.Discard()
	err = exec.For(ctx, len(stretches), func(ctx *exec.Context, worker, i int) error {
		s, at := stretches[i], starts[i]
		err := read(s, func(b block.Block) error {
			at += b.Rows()
			return builder.Write(ctx, worker, at-b.Rows(), r.valuesIn(b, s.Partition))
		})
		if err == nil && at != starts[i+1] {
			return fault.Input("%w: %v ended early", store.ErrGone, s.Location)
		}
		return err
	})
	if err != nil {
		return nil, 0, err
	}
	packed, err := builder.Finish(ctx)
	return packed, starts[len(stretches)], err
}
