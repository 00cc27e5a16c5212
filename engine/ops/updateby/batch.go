package updateby

import (
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

// batch is rows, in row order, that come last in their groups.
type batch struct {
	rows  rowset.Keys
	slots []int32
	// groups is above every slot.
	groups int

	// The rows side by side by group, once arrange has run.
	arranged bool
	runs     []run
	grouped  []int64
	// places has each row's index in grouped, or -1 for a row outside.
	places []int32
	// counts is by slot, and all 0 between batches, so that a batch costs its rows and not the groups.
	counts []int32
}

// run is the rows of one group, from lo up to hi.
type run struct{ slot, lo, hi int32 }

func (b *batch) set(rows rowset.Keys, slots []int32, groups int) {
	b.rows, b.slots, b.groups, b.arranged = rows, slots, groups, false
}

// arrange is a counting sort. What it makes lives in the scratch.
func (b *batch) arrange(s *vec.Scratch) {
	if b.arranged {
		return
	}
	b.counts = append(b.counts, make([]int32, b.groups-len(b.counts))...)
	counts, runs := b.counts, vec.Take[run](s, min(len(b.slots), b.groups))[:0]
	for _, slot := range b.slots {
		if slot == outside {
			continue
		}
		if counts[slot]++; counts[slot] == 1 {
			runs = append(runs, run{slot: slot})
		}
	}
	var total int32
	for i, r := range runs {
		runs[i].lo, runs[i].hi = total, total+counts[r.slot]
		counts[r.slot], total = total, runs[i].hi
	}
	grouped, places := vec.Take[int64](s, int(total)), vec.Take[int32](s, len(b.slots))
	for i, key := range b.rows.Values(s) {
		if slot := b.slots[i]; slot == outside {
			places[i] = -1
		} else {
			places[i], grouped[counts[slot]] = counts[slot], key
			counts[slot]++
		}
	}
	for _, r := range runs {
		counts[r.slot] = 0
	}
	b.arranged, b.runs, b.grouped, b.places = true, runs, grouped, places
}

// read returns an input's values by group. It reads in row order, in which columns are fastest.
func (b *batch) read(s *vec.Scratch, in input) vec.Vector {
	if len(b.runs) == 1 && len(b.grouped) == len(b.places) {
		return in.read(s, b.rows)
	}
	if len(b.grouped) < len(b.places) {
		return in.read(s, rowset.List(b.grouped))
	}
	values := in.read(s, b.rows)
	byGroup := s.New(values.Type, len(b.grouped))
	vec.Scatter(s, byGroup, values, b.places)
	return byGroup
}
