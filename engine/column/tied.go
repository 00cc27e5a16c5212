package column

import (
	"errors"
	"sync/atomic"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/rowset"
)

// loadsPerTie is about how many loads of one column cost as much as one load of all. So each such load of a zone brings
// the other columns along, and no query pays more than about twice what it had to.
const loadsPerTie = 3

// tie holds no references: a column that nobody needs any more is freed, and not loaded.
type tie struct {
	columns []*Deferred
	// loads counts for each zone, and then for the whole.
	loads []atomic.Uint32
}

// Tie is for the columns of a loader that must read all of a zone for any of them. They have the same zones, get no
// more, and have not been read yet.
func Tie(columns []*Deferred) {
	if len(columns) <= loadsPerTie {
		return
	}
	t := &tie{columns, make([]atomic.Uint32, len(columns[0].layout.Load().zones)+1)}
	for _, d := range columns {
		d.tie = t
	}
}

// span returns the place, the zones and the keys of zone z, or of the whole if z is the number of zones.
func (l *layout) span(z int) (*resident, []Zone, rowset.Keys) {
	if z == len(l.zones) {
		return l.whole, l.zones, rowset.Run(0, int(l.rows()))
	}
	return l.parts[z], l.zones[z : z+1], rowset.Run(l.starts[z], l.zones[z].Rows)
}

// loadSpan returns the values of a span, and may make those of tied columns resident.
func (d *Deferred) loadSpan(ctx *exec.Context, l *layout, z int) (*Packed, error) {
	_, zones, keys := l.span(z)
	if others := d.claimTied(z, keys.Len()); len(others) > 0 {
		if values, err := d.loadWith(ctx, others, z); err == nil || errors.Is(err, fault.ErrCancelled) {
			return values, err
		}
	}
	loaded, err := d.loader.Load(ctx, []int{d.number}, [][]Zone{zones})
	if err != nil {
		return nil, err
	}
	return loaded[0].(*Packed).KeyBy(keys), nil
}

// claimTied returns the columns, retained, whose span the caller must fill.
func (d *Deferred) claimTied(z, rows int) (others []*Deferred) {
	const guessedCell, mostShare = 8, 4
	if d.tie == nil || d.tie.loads[z].Add(1)%loadsPerTie != 0 || int64(rows*len(d.tie.columns)*guessedCell) > residentBudget()/mostShare {
		return nil
	}
	for _, other := range d.tie.columns {
		if other == d || !other.TryRetain() {
			continue
		}
		l, mine := other.layout.Load(), false
		if all := l.whole.peek(); all != nil {
			all.Release()
		} else if place, zones, _ := l.span(z); !zones[0].Constant {
			_, mine = place.begin()
		}
		if mine {
			others = append(others, other)
		} else {
			other.Release()
		}
	}
	return others
}

func (d *Deferred) loadWith(ctx *exec.Context, others []*Deferred, z int) (_ *Packed, err error) {
	_, own, keys := d.layout.Load().span(z)
	numbers, zones, places := []int{d.number}, [][]Zone{own}, []*resident(nil)
	for _, other := range others {
		place, theirs, _ := other.layout.Load().span(z)
		numbers, zones, places = append(numbers, other.number), append(zones, theirs), append(places, place)
	}
	var loaded []Column
	defer func() { // others wait for the places, whatever happens
		for i, place := range places {
			if loaded == nil {
				_, _ = place.fill(func() (*Packed, error) { return nil, nil })
			} else {
				values, _ := place.fill(func() (*Packed, error) { return loaded[i+1].(*Packed).KeyBy(keys), nil })
				values.Release()
			}
			others[i].Release()
		}
	}()
	if loaded, err = d.loader.Load(ctx, numbers, zones); err != nil {
		loaded = nil
		return nil, err
	}
	return loaded[0].(*Packed).KeyBy(keys), nil
}
