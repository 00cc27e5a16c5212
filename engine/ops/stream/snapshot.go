package stream

import (
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// SnapshotWhen copies its first input whenever the second, the trigger, changes, and stamps the copy with the
// trigger's last row.
type SnapshotWhen struct {
	// Stamps are columns of the trigger, or renamings of them. None means all.
	Stamps []string `json:"stamp_cols"`
	// Initial starts with a copy instead of empty.
	Initial bool `json:"initial"`
	// Incremental copies and stamps only the rows that changed.
	Incremental bool `json:"incremental"`
	// History appends a copy for each row of the trigger.
	History bool `json:"history"`
}

// snapshotter is what the three modes share.
type snapshotter struct {
	source, trigger *table.Table
	names           []string
	// columns are the source's and the stamps, borrowed, in the order of the result.
	columns []column.Column
	// stampKey is the row of the trigger that the stamps read.
	stampKey int64
	stored   *table.Stored
}

// Apply implements ops.Spec.
func (spec SnapshotWhen) Apply(ctx *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	if spec.History && (spec.Initial || spec.Incremental) {
		return nil, fault.Input("snapshot_when takes history without initial and incremental")
	}
	sn, err := spec.prepare(inputs[0], inputs[1])
	if err != nil {
		return nil, err
	}
	plan, op := table.Describe("snapshot_when", spec.Stamps...), table.Operator{Stores: sn.stored.Stores}
	shape := sn.stored.Shape(sn.names, table.Traits{})
	switch {
	case spec.History:
		shape.Traits = table.Appending
		op.Update, err = sn.history(ctx)
	case spec.Incremental:
		op.Update, err = sn.incremental(ctx, &shape, spec.Initial)
	default:
		op.Update, err = sn.whole(ctx, spec.Initial)
	}
	if err != nil || !sn.trigger.Live() {
		op.Release()
	}
	switch {
	case err != nil:
		shape.Release()
		return nil, err
	case !sn.trigger.Live():
		return table.Static(shape, plan, inputs...), nil
	}
	return table.Derive(shape, plan, op, inputs...), nil
}

func (spec SnapshotWhen) prepare(source, trigger *table.Table) (*snapshotter, error) {
	if len(spec.Stamps) == 0 {
		spec.Stamps = trigger.Names
	}
	pairs, err := table.ParsePairs(spec.Stamps)
	if err != nil {
		return nil, err
	}
	sn := &snapshotter{source: source, trigger: trigger}
	for _, pair := range pairs {
		at, err := trigger.Find(pair.Right)
		if err != nil {
			return nil, err
		}
		if _, taken := source.Lookup(pair.Left); taken || slices.Contains(sn.names, pair.Left) {
			return nil, fault.Input("the snapshot would have two columns %s; rename the trigger's with stamp_cols=\"Stamp = %s\"", pair.Left, pair.Right)
		}
		sn.names, sn.columns = append(sn.names, pair.Left), append(sn.columns, &stamp{source: trigger.Columns[at[0]], key: &sn.stampKey})
	}
	if spec.History {
		sn.names, sn.columns = slices.Concat(sn.names, source.Names), slices.Concat(sn.columns, source.Columns)
	} else {
		sn.names, sn.columns = slices.Concat(source.Names, sn.names), slices.Concat(source.Columns, sn.columns)
	}
	sn.stored = table.NewStored(table.Shape{Columns: sn.columns}.Types())
	return sn, nil
}

type update = func(*exec.Context) (table.Delta, error)

// onTrigger runs take when the trigger changes, and now if initial, with the stamps at the trigger's last row.
func (sn *snapshotter) onTrigger(ctx *exec.Context, initial bool, take update) (_ update, err error) {
	stamped := func(ctx *exec.Context) (table.Delta, error) {
		size := sn.trigger.Size()
		last, err := sn.trigger.Between(ctx, max(0, size-1), size)
		if err != nil {
			return table.Delta{}, err
		}
		sn.stampKey = append(last, rowset.NoKey)[0]
		return take(ctx)
	}
	if initial {
		_, err = stamped(ctx)
	}
	return func(ctx *exec.Context) (table.Delta, error) {
		// Blink rows that merely expire are no event.
		if d := sn.trigger.Delta(); d.Size() == 0 || sn.trigger.Blink && d.Added.Empty() {
			return table.Delta{}, nil
		}
		return stamped(ctx)
	}, err
}

func (sn *snapshotter) whole(ctx *exec.Context, initial bool) (update, error) {
	return sn.onTrigger(ctx, initial, func(ctx *exec.Context) (table.Delta, error) {
		rows, err := sn.source.InOrder(ctx)
		if err != nil {
			return table.Delta{}, err
		}
		return sn.stored.Replace(ctx, sn.columns, rows)
	})
}

func (sn *snapshotter) history(ctx *exec.Context) (update, error) {
	take := func(ctx *exec.Context, triggers rowset.Sequence) (table.Delta, error) {
		first := sn.stored.Next
		rows, err := sn.source.InOrder(ctx)
		if err != nil {
			return table.Delta{}, err
		}
		err = scan.Serial(ctx, triggers, func(s *vec.Scratch, c scan.Chunk) error {
			for i := 0; i < c.Keys.Len() && s.Err() == nil; i++ {
				sn.stampKey = c.Keys.At(i)
				s.Fail(sn.stored.Append(ctx, sn.columns, rows))
			}
			return nil
		})
		return table.Delta{Added: sn.stored.Since(first)}, err
	}
	existing, err := sn.trigger.InOrder(ctx)
	if err == nil {
		_, err = take(ctx, existing)
	}
	return func(ctx *exec.Context) (table.Delta, error) {
		added, err := sn.trigger.Arranged(ctx, sn.trigger.Delta().Added)
		if added.Empty() || err != nil {
			return table.Delta{}, err
		}
		return take(ctx, added)
	}, err
}

// stamp reads one row of a column, whatever is asked for.
type stamp struct {
	mem.Ref
	source column.Column
	key    *int64
}

func (st *stamp) Type() *dtype.Type { return st.source.Type() }

func (st *stamp) Read(s *vec.Scratch, keys rowset.Keys, when column.When) vec.Vector {
	return vec.Repeat(s, st.source.Read(s, rowset.List([]int64{*st.key}), when), keys.Len())
}
