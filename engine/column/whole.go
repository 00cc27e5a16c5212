package column

import (
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
)

// covers reports whether rows are all of the column's keys, in order.
func (d *Deferred) covers(rows rowset.Sequence) bool {
	set, isSet := rows.(rowset.Set)
	keys, isKeys := rows.(rowset.Keys)
	return isSet && (!isKeys || keys.Ascending()) && set.Len() > 0 && int64(set.Len()) == d.layout.Load().rows()
}

// loadWhole sets the results of the deferred columns that rows cover. Those with one loader load together, which
// keeps all workers busy.
func loadWhole(ctx *exec.Context, columns []Column, rows rowset.Sequence, results []Column) error {
	var missing map[Loader][]int
	for i, c := range columns {
		if d, ok := c.(*Deferred); ok && d.covers(rows) {
			if all := d.layout.Load().whole.peek(); all != nil {
				results[i] = all
				continue
			}
			if missing == nil {
				missing = map[Loader][]int{}
			}
			missing[d.loader] = append(missing[d.loader], i)
		}
	}
	for loader, positions := range missing {
		numbers, zones := make([]int, len(positions)), make([][]Zone, len(positions))
		for j, i := range positions {
			d := columns[i].(*Deferred)
			numbers[j], zones[j] = d.number, d.layout.Load().zones
			evict(d.layout.Load().parts...)
		}
		loaded, err := withRoom(func() ([]Column, error) { return loader.Load(ctx, numbers, zones) })
		if err != nil {
			return err
		}
		for j, i := range positions {
			results[i] = loaded[j]
			_ = columns[i].(*Deferred).layout.Load().whole.prefetch(func() (*Packed, error) { return mem.Retained(loaded[j].(*Packed)), nil })
		}
	}
	return nil
}

// whole returns all values in one buffer, for the caller to release.
func (d *Deferred) whole(ctx *exec.Context) (*Packed, error) {
	l := d.layout.Load()
	all, err := l.whole.get(ctx, nil, func() (*Packed, error) { return d.loadSpan(ctx, l, len(l.zones)) })
	if err == nil {
		evict(l.parts...)
	}
	return all, err
}
