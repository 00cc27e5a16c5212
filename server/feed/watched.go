package feed

import (
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
)

const nearSlots = 1 << 16

// watched has the rows that any window of a table shows, with when each last changed. A cycle stamps them once,
// however many windows there are.
type watched struct {
	rows map[int64]*stamps
	// near counts the rows by their keys' low bits, which spares most changed rows a look into the map.
	near []int32
	// columns has the cycle that last modified each column.
	columns []uint64
}

type stamps struct {
	windows int
	// displaced is the last cycle that removed or moved the row.
	displaced, modified uint64
}

func newWatched(columns int) *watched {
	return &watched{rows: map[int64]*stamps{}, near: make([]int32, nearSlots), columns: make([]uint64, columns)}
}

func (ws *watched) watch(key int64) {
	if ws.rows[key] == nil {
		ws.rows[key] = &stamps{}
		ws.near[key%nearSlots]++
	}
	ws.rows[key].windows++
}

func (ws *watched) unwatch(key int64) {
	if ws.rows[key].windows--; ws.rows[key].windows == 0 {
		delete(ws.rows, key)
		ws.near[key%nearSlots]--
	}
}

func (ws *watched) note(d table.Delta, cycle uint64) {
	ws.each(d.Removed, func(s *stamps) { s.displaced = cycle })
	ws.each(d.Reordered, func(s *stamps) { s.displaced = cycle })
	ws.each(d.Modified, func(s *stamps) { s.modified = cycle })
	for c := range ws.columns {
		if d.Columns.Has(c) {
			ws.columns[c] = cycle
		}
	}
}

func (ws *watched) each(changed rowset.Keys, visit func(*stamps)) {
	const searchCost = 32 // of one watched row among the changed ones, against a look at near
	if changed.Len() > searchCost*len(ws.rows) {
		for key, s := range ws.rows {
			if changed.Contains(key) {
				visit(s)
			}
		}
		return
	}
	for i := range changed.Len() {
		if key := changed.At(i); ws.near[key%nearSlots] > 0 {
			if s := ws.rows[key]; s != nil {
				visit(s)
			}
		}
	}
}

func (ws *watched) modifiedSince(cycle uint64) table.ColumnSet {
	var positions []int
	for c, modified := range ws.columns {
		if modified > cycle {
			positions = append(positions, c)
		}
	}
	return table.ColumnsAt(positions...)
}
