package updateby

import (
	"cmp"
	"slices"

	"deephavengo/engine/rowset"
)

// locate turns marks into sorted positions in their groups' lists.
func (m *members) locate(marks []mark, list func(*group) *[]int64) {
	for _, at := range marks {
		positions := list(m.touch(at.slot))
		if m.time != noTime {
			*positions = append(*positions, timeOf(at.Code))
		} else if at.Key != rowset.NoKey && m.slotOf.Get(at.Key) == at.slot {
			*positions = append(*positions, int64(m.forest.Rank(at.Key)))
		} else if len(*positions) == 0 {
			*positions = append(*positions, nowhere)
		}
	}
	for _, slot := range m.touched {
		slices.Sort(*list(&m.bySlot[slot]))
	}
}

// nowhere is a rank out of every window's reach. It says only that the group has lost rows.
const nowhere = -1 << 62

// stretch is the positions from first through last.
type stretch struct{ first, last int64 }

// changes returns where the cycle changed a group, in ascending order of first.
func (m *members) changes(g *group, edited bool, into []stretch) []stretch {
	for _, position := range g.moves {
		into = append(into, stretch{position, position})
	}
	for i := 0; i < len(g.edits) && edited; i++ {
		into = append(into, stretch{g.edits[i], g.edits[i]})
	}
	if n := g.Len(); g.appended > 0 {
		into = append(into, stretch{m.position(g, n-g.appended), m.position(g, n-1)})
	}
	slices.SortFunc(into, func(a, b stretch) int { return cmp.Compare(a.first, b.first) })
	return into
}

func (m *members) position(g *group, rank int) int64 {
	if m.time == noTime {
		return int64(rank)
	}
	return timeOf(g.Entry(rank).Code)
}

// ranks returns the rows in a stretch, from lo up to hi.
func (m *members) ranks(g *group, st stretch) (lo, hi int) {
	n := g.Len()
	if m.time == noTime {
		return int(min(max(st.first, 0), int64(n))), int(min(max(st.last, -1), int64(n-1)) + 1)
	}
	if hi = n; codeOf(st.last)+1 != 0 {
		hi = g.CountBelow(codeOf(st.last) + 1)
	}
	return g.CountBelow(codeOf(st.first)), hi
}

// endCycle forgets the changes, and frees the slots of empty groups.
func (m *members) endCycle() {
	for _, slot := range m.touched {
		g := &m.bySlot[slot]
		if g.touched, g.appended, g.moves, g.edits = false, 0, nil, nil; g.Len() == 0 {
			m.groups.remove(slot)
		}
	}
	m.touched, m.timeless, m.marks, m.edits = m.touched[:0], nil, nil, nil
}
