package feed

import (
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
)

const nearSlots = 1 << 16

// An event is something that happens to a row.
type event int

const (
	displaced event = iota // removed or moved
	modified
	events
)

// watched has the rows that any window of a table shows, with when each changed. A cycle stamps them once, however
// many windows there are. A stamp tells every window that has looked so far, so the row then waits for no further event
// of that kind until one looks again.
type watched struct {
	rows map[int64]*stamps
	// near counts the waiting rows by their keys' low bits, which spares most changed rows a look into the map.
	near    [events][nearSlots]int32
	waiting [events]int
	// columns has the cycle that last modified each column.
	columns []uint64
}

type stamps struct {
	windows int32
	waits   [events]bool
	cycle   [events]uint64
}

func newWatched(columns int) *watched {
	return &watched{rows: map[int64]*stamps{}, columns: make([]uint64, columns)}
}

// look notes that a window has seen the row as it is now, and whether the row has just entered that window.
func (ws *watched) look(key int64, enters bool) {
	s := ws.rows[key]
	if s == nil {
		s = new(stamps)
		ws.rows[key] = s
	}
	if enters {
		s.windows++
	}
	for e := range events {
		ws.wait(key, s, e, true)
	}
}

func (ws *watched) unwatch(key int64) {
	s := ws.rows[key]
	if s.windows--; s.windows == 0 {
		delete(ws.rows, key)
		for e := range events {
			ws.wait(key, s, e, false)
		}
	}
}

func (ws *watched) wait(key int64, s *stamps, e event, waits bool) {
	if s.waits[e] == waits {
		return
	}
	change := -1
	if s.waits[e] = waits; waits {
		change = 1
	}
	ws.near[e][key%nearSlots] += int32(change)
	ws.waiting[e] += change
}

func (ws *watched) note(d table.Delta, cycle uint64) {
	ws.stamp(d.Removed, displaced, cycle)
	ws.stamp(d.Reordered, displaced, cycle)
	ws.stamp(d.Modified, modified, cycle)
	for c := range ws.columns {
		if d.Columns.Has(c) {
			ws.columns[c] = cycle
		}
	}
}

func (ws *watched) stamp(changed rowset.Keys, e event, cycle uint64) {
	const searchCost = 32 // of one watched row among the changed ones, against a look at near
	switch {
	case ws.waiting[e] == 0:
	case changed.Len() > searchCost*len(ws.rows):
		for key, s := range ws.rows {
			if s.waits[e] && changed.Contains(key) {
				s.cycle[e] = cycle
				ws.wait(key, s, e, false)
			}
		}
	default:
		for i := range changed.Len() {
			if key := changed.At(i); ws.near[e][key%nearSlots] > 0 {
				if s := ws.rows[key]; s != nil {
					s.cycle[e] = cycle
					ws.wait(key, s, e, false)
				}
			}
		}
	}
}

func (ws *watched) modifiedSince(cycle uint64) table.ColumnSet {
	var positions []int
	for c, last := range ws.columns {
		if last > cycle {
			positions = append(positions, c)
		}
	}
	return table.ColumnsAt(positions...)
}
