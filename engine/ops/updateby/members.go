package updateby

import (
	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/order"
	"deephavengo/engine/paged"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// members keeps each group's rows in row order, for a parent that can change anywhere, and says where a cycle
// changed them. In a pass by time a row's code is its time, else 0.
type members struct {
	*pass
	groups *grouper
	forest *order.Forest
	slotOf *paged.Map[int32]
	bySlot []group

	// What the running cycle did. touched has slots, and timeless the rows that are now in no group.
	touched  []int32
	timeless []int64
	// marks are where rows came or went, other than at a group's end, and edits are rows with modified inputs.
	marks, edits []mark
}

type group struct {
	order.Tree
	// last is the last row, if knowsLast.
	last      order.Entry
	knowsLast bool

	touched bool
	// appended is how many rows the cycle put at the end.
	appended int
	// moves and edits are the ascending positions of its marks and edits.
	moves, edits []int64
}

// mark is a place in a group: by time a code, else a row, which stands in for a neighbour that left.
type mark struct {
	slot int32
	order.Entry
}

func newMembers(ctx *exec.Context, p *pass, groups *grouper) (*members, error) {
	compare, err := order.ComparatorOf(ctx, p.parent.Order)
	if err != nil {
		return nil, err
	}
	return &members{pass: p, groups: groups, forest: order.NewForest(compare), slotOf: paged.New[int32](outside)}, nil
}

func (m *members) free() {
	m.forest.Free()
	m.slotOf.Free()
}

func codeOf(time int64) uint64 { return uint64(time) ^ signBit }

func timeOf(code uint64) int64 { return int64(code ^ signBit) }

// enrol records the rows' slots and returns their entries.
func (m *members) enrol(s *vec.Scratch, rows rowset.Keys, slots []int32) []order.Entry {
	m.bySlot = append(m.bySlot, make([]group, m.groups.count()-len(m.bySlot))...)
	entries := vec.Take[order.Entry](s, rows.Len())
	for i := range entries {
		if entries[i] = (order.Entry{Key: rows.At(i)}); slots[i] != outside {
			s.Fail(m.slotOf.AddOne(rows.At(i), slots[i]))
		}
	}
	if m.time != noTime {
		for i, time := range vec.Values[int64](m.groups.time.Read(s, rows, column.Current)) {
			entries[i].Code = codeOf(time)
		}
	}
	return entries
}

// load takes in the rows that the parent has at the start. The trackers check their times.
func (m *members) load(s *vec.Scratch, b *batch) {
	for i, e := range m.enrol(s, b.rows, b.slots) {
		if b.slots[i] != outside && s.Err() == nil {
			s.Fail(m.forest.Append(&m.bySlot[b.slots[i]].Tree, e))
		}
	}
}

// update takes in a delta. The outputs read the columns in reads.
func (m *members) update(ctx *exec.Context, d table.Delta, reads table.ColumnSet) error {
	placing := table.ColumnsAt(m.by...)
	if m.time != noTime {
		placing = placing.Union(table.ColumnsAt(m.time))
	}
	moved := rowset.Union(d.Reordered, d.ModifiedIn(placing))
	coming, err := m.parent.Arranged(ctx, rowset.Union(d.Added, moved))
	if err == nil {
		err = scan.Serial(ctx, rowset.Union(d.Removed, moved), m.remove)
	}
	if err == nil {
		err = scan.Serial(ctx, coming, m.insert)
	}
	if err != nil {
		return err
	}
	for edited, i := rowset.Minus(d.ModifiedIn(reads), moved), 0; i < edited.Len(); i++ {
		if key := edited.At(i); m.slotOf.Get(key) != outside {
			m.edits = append(m.edits, mark{m.slotOf.Get(key), order.Entry{Key: key, Code: m.forest.Code(key)}})
		}
	}
	m.locate(m.marks, func(g *group) *[]int64 { return &g.moves })
	m.locate(m.edits, func(g *group) *[]int64 { return &g.edits })
	return ctx.Err()
}

func (m *members) touch(slot int32) *group {
	g := &m.bySlot[slot]
	if !g.touched {
		g.touched, m.touched = true, append(m.touched, slot)
	}
	return g
}

func (m *members) remove(_ *vec.Scratch, c scan.Chunk) error {
	for i := range c.Keys.Len() {
		key := c.Keys.At(i)
		slot := m.slotOf.Get(key)
		if slot == outside {
			continue
		}
		g, gap := m.touch(slot), mark{slot, order.Entry{Key: rowset.NoKey}}
		if m.time != noTime {
			gap.Code = m.forest.Code(key)
		} else if rank := m.forest.Rank(key); rank+1 < g.Len() {
			gap.Key = g.At(rank + 1)
		} else if rank > 0 {
			gap.Key = g.At(rank - 1)
		}
		g.knowsLast, m.marks = false, append(m.marks, gap)
		m.slotOf.DeleteOne(key)
		if err := m.forest.Remove(&g.Tree, key); err != nil {
			return err
		}
	}
	return nil
}

func (m *members) insert(s *vec.Scratch, c scan.Chunk) error {
	slots := m.groups.assign(s, c.Keys)
	if s.Err() != nil {
		return s.Err()
	}
	for i, e := range m.enrol(s, c.Keys, slots) {
		if slots[i] == outside {
			m.timeless = append(m.timeless, e.Key)
		} else if err := m.place(slots[i], e); err != nil {
			return err
		}
	}
	return nil
}

// place is called in row order, so rows that it appends stay last.
func (m *members) place(slot int32, e order.Entry) error {
	g, precedes := m.touch(slot), func(a, b int64) bool { return m.forest.Tie(a, b) < 0 }
	if !g.knowsLast && g.Len() > 0 {
		g.last, g.knowsLast = g.Entry(g.Len()-1), true
	}
	if !g.knowsLast || precedes(g.last.Key, e.Key) {
		if g.knowsLast && e.Code < g.last.Code {
			return timeDecreases(m.parent.Names[m.time])
		}
		g.last, g.knowsLast = e, true
		g.appended++
		return m.forest.Append(&g.Tree, e)
	}
	m.marks = append(m.marks, mark{slot, e})
	if err := m.forest.Insert(&g.Tree, e); err != nil || m.time == noTime {
		return err
	}
	// The tree has put the row where its time belongs, which must be where the table has it.
	if rank := m.forest.Rank(e.Key); rank > 0 && precedes(e.Key, g.At(rank-1)) || rank+1 < g.Len() && precedes(g.At(rank+1), e.Key) {
		return timeDecreases(m.parent.Names[m.time])
	}
	return nil
}
