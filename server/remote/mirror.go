package remote

import (
	"slices"
	"sync"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/graph"
	"deephavengo/engine/order"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/server/barrage"
)

// The reader waits for a cycle once this much is queued, and the server then coalesces.
const (
	mostQueuedRows    = 4 << 20
	mostQueuedChanges = 16 << 10
)

// mirror is the local copy of a remote table. Each row gets a new key when it arrives, and a tree has their order.
type mirror struct {
	stored *table.Stored
	// order is nil for an append-only table, whose keys are in order.
	order *order.Kept
	node  *graph.Node
	// removed, modified and columns are those of the running cycle. passing has the rows that it added and removed.
	removed, modified []int64
	columns           table.ColumnSet
	passing           rowset.Keys

	lock   sync.Mutex
	queue  []change
	rows   int64
	err    error
	closed bool
}

// newMirror returns a table that has the changes applied. stop is called when it is freed.
func newMirror(ctx *exec.Context, g *graph.Graph, def definition, traits table.Traits, plan *table.Plan, first []change, stop func()) (*mirror, *table.Table, error) {
	m := &mirror{stored: table.NewStored(def.types), queue: first}
	shape := m.stored.Shape(def.names, traits)
	if !def.traits.AppendOnly {
		m.order = order.NewKept(m.stored.Rows, nil)
		shape.Order = m.order
	}
	op := table.Operator{Update: m.update, Stores: m.stored.Stores, Commit: m.commit, Close: func() { stop(); m.close() }}
	if _, err := m.update(ctx); err != nil {
		op.Release()
		shape.Release()
		return nil, nil, err
	}
	for _, store := range m.stored.Stores {
		store.Commit(m.passing)
	}
	t := table.Source(g, shape, plan, op)
	m.node = t.Node()
	return m, t, nil
}

// push queues changes that one cycle must apply together, and owns them.
func (m *mirror) push(ctx *exec.Context, changes []change) error {
	m.lock.Lock()
	if m.closed || m.node.Err() != nil {
		m.lock.Unlock()
		releaseChanges(changes)
		return fault.Input("the table has ended")
	}
	for _, c := range changes {
		m.rows += c.added.Count()
		for _, rows := range c.modified {
			m.rows += rows.Count() / int64(len(c.modified))
		}
	}
	m.queue = append(m.queue, changes...)
	full := m.rows > mostQueuedRows || len(m.queue) > mostQueuedChanges
	m.lock.Unlock()
	if m.node.Wake(); full {
		return m.node.Graph().Flush(ctx)
	}
	return nil
}

// fail fails the table, after it has shown the changes before.
func (m *mirror) fail(cause error) {
	m.lock.Lock()
	m.err = cause
	m.lock.Unlock()
	m.node.Wake()
}

func (m *mirror) close() {
	m.lock.Lock()
	defer m.lock.Unlock()
	releaseChanges(m.queue)
	m.queue, m.closed = nil, true
}

func (m *mirror) update(ctx *exec.Context) (d table.Delta, err error) {
	m.lock.Lock()
	changes, failure := m.queue, m.err
	m.queue, m.rows = nil, 0
	m.lock.Unlock()
	defer releaseChanges(changes)
	if failure != nil && len(changes) == 0 {
		return d, failure
	} else if failure != nil {
		m.node.Wake()
	}
	first := m.stored.Next
	m.removed, m.modified, m.columns = nil, nil, table.ColumnSet{}
	for _, c := range changes {
		if err := m.apply(ctx, c); err != nil {
			return d, err
		}
	}
	slices.Sort(m.removed)
	slices.Sort(m.modified)
	old, _ := slices.BinarySearch(m.removed, first)
	d.Removed, m.passing, d.Columns = rowset.Sorted(m.removed[:old]), rowset.Sorted(m.removed[old:]), m.columns
	d.Added = rowset.Minus(m.stored.Since(first), m.passing)
	d.Modified = rowset.Minus(rowset.Minus(rowset.Sorted(slices.Compact(m.modified)), d.Removed), m.stored.Since(first))
	return d, nil
}

func (m *mirror) commit() {
	if !m.passing.Empty() {
		for _, store := range m.stored.Stores {
			store.Commit(m.passing)
		}
	}
	m.removed, m.modified, m.passing = nil, nil, rowset.Keys{}
}

func (m *mirror) apply(ctx *exec.Context, c change) error {
	if c.restart {
		return m.clear(ctx)
	}
	size := int64(m.stored.Rows.Len())
	if m.order == nil && (len(c.removed) > 0 || len(c.added) > 0 && c.added[0].Lo != size) {
		return fault.Input("the server changed earlier rows of an append-only table")
	}
	if len(c.removed) > 0 {
		keys := m.keysAt(c.removed)
		slices.Sort(keys)
		m.removed = append(m.removed, keys...)
		m.stored.Rows.Remove(rowset.Sorted(keys))
		if err := m.order.RemoveAll(rowset.Sorted(keys)); err != nil {
			return err
		}
	}
	if len(c.added) > 0 {
		if err := m.add(ctx, c); err != nil {
			return err
		}
	}
	return m.modify(ctx, c)
}

func (m *mirror) clear(ctx *exec.Context) error {
	keys, err := scan.Keys(ctx, m.stored.Rows, 0, m.stored.Rows.Len())
	if err != nil {
		return err
	}
	m.removed = append(m.removed, keys...)
	if m.stored.Rows.Remove(rowset.Sorted(keys)); m.order != nil {
		m.order.Clear()
	}
	return nil
}

func (m *mirror) keysAt(positions barrage.Ranges) []int64 {
	keys := make([]int64, 0, positions.Count())
	for _, r := range positions {
		end := len(keys) + int(r.Hi-r.Lo)
		m.order.Tree.From(int(r.Lo), func(entries []order.Entry) bool {
			for _, e := range entries[:min(len(entries), end-len(keys))] {
				keys = append(keys, e.Key)
			}
			return len(keys) < end
		})
	}
	return keys
}

func (m *mirror) add(ctx *exec.Context, c change) error {
	key := m.stored.Next
	if err := m.stored.Append(ctx, c.addedValues, rowset.Run(0, int(c.added.Count()))); err != nil || m.order == nil {
		return err
	}
	for _, r := range c.added {
		if err := m.order.InsertRun(&m.order.Tree, int(r.Lo), key, int(r.Hi-r.Lo)); err != nil {
			return err
		}
		key += r.Hi - r.Lo
	}
	return nil
}

func (m *mirror) modify(ctx *exec.Context, c change) error {
	var keys []int64
	var last barrage.Ranges
	for i, positions := range c.modified {
		if len(positions) == 0 {
			continue
		}
		if m.order == nil {
			return fault.Input("the server modified rows of an append-only table")
		}
		if !slices.Equal(positions, last) {
			keys, last = m.keysAt(positions), positions
			m.modified = append(m.modified, keys...)
		}
		m.columns = m.columns.Union(table.ColumnsAt(i))
		if err := m.stored.Stores[i].SetAll(ctx, rowset.List(keys), c.modifiedValues[i].(*column.Packed).Vector()); err != nil {
			return err
		}
	}
	return nil
}
