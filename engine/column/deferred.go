package column

import (
	"slices"
	"sort"
	"sync/atomic"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

// Zone is a stretch of a deferred column that loads as one, with what is known of it without loading.
type Zone struct {
	Rows int
	// Bounds, unless empty, has two values on Go's heap, between which lie all others except null and NaN. Strings
	// are in the order of their bytes.
	Bounds  vec.Vector
	NoNulls bool
	// Constant says that all rows hold the first bound, which may be null.
	Constant bool
	// Source is for the loader.
	Source any
}

// Loader is the files behind some deferred columns. Each of those holds a reference.
type Loader interface {
	mem.Counted
	// Load returns packed columns, with the keys 0 to n-1, of consecutive zones of each of its numbered columns.
	Load(ctx *exec.Context, columns []int, zones [][]Zone) ([]Column, error)
}

// Deferred is a column, with the keys 0 to n-1, whose values stay in files until they are read. What it has loaded
// is dropped again when memory runs short. Values never change, but zones may be added.
type Deferred struct {
	mem.Ref
	as     *dtype.Type
	loader Loader
	number int
	layout atomic.Pointer[layout]
}

type layout struct {
	zones []Zone
	// starts has each zone's first key, and then n.
	starts []int64
	parts  []*resident
	whole  *resident
}

// Defer returns the loader's column of that number, as yet without rows.
func Defer(t *dtype.Type, loader Loader, number int) *Deferred {
	d := &Deferred{as: t, loader: mem.Retained(loader), number: number}
	d.layout.Store(&layout{starts: []int64{0}, whole: new(resident)})
	d.OnFree(func() {
		l := d.layout.Load()
		evict(l.whole)
		evict(l.parts...)
		loader.Release()
	})
	return d
}

// Append adds rows. No reader may run meanwhile.
func (d *Deferred) Append(zones ...Zone) {
	l := *d.layout.Load()
	evict(l.whole)
	l.zones, l.whole = append(l.zones, zones...), new(resident)
	for _, zone := range zones {
		l.starts, l.parts = append(l.starts, l.starts[len(l.starts)-1]+int64(zone.Rows)), append(l.parts, new(resident))
	}
	d.layout.Store(&l)
}

// Type implements Column.
func (d *Deferred) Type() *dtype.Type { return d.as }

// ZoneOf returns the zone that holds a key, and the key after its last.
func (d *Deferred) ZoneOf(key int64) (zone Zone, end int64) {
	l := d.layout.Load()
	z := l.find(key)
	return l.zones[z], l.starts[z+1]
}

func (l *layout) find(key int64) int {
	next, _ := slices.BinarySearch(l.starts, key+1)
	return next - 1
}

func (l *layout) rows() int64 { return l.starts[len(l.zones)] }

// Read implements Column.
func (d *Deferred) Read(s *vec.Scratch, keys rowset.Keys, _ When) vec.Vector {
	l := d.layout.Load()
	all := l.whole.peek()
	// Scattered keys, as after a sort, soon touch every zone, and one buffer serves them several times faster.
	const scattered, bytesPerRow = 1024, 32
	if all == nil && !keys.Ascending() && keys.Len() >= scattered && l.rows() < residentBudget()/bytesPerRow/worthSharing {
		var err error
		if all, err = d.whole(s.Ctx); err != nil {
			s.Fail(err)
			return s.Nulls(d.as, keys.Len())
		}
	}
	if all != nil {
		s.Hold(all)
		return all.Read(s, keys, Current)
	}
	return SkipMissing(s, keys, func(keys rowset.Keys) vec.Vector { return d.readZones(s, l, keys) })
}

func (d *Deferred) readZones(s *vec.Scratch, l *layout, keys rowset.Keys) vec.Vector {
	n := keys.Len()
	if n == 0 {
		return s.Nulls(d.as, 0)
	}
	if z := l.find(keys.At(0)); keys.Ascending() && keys.At(n-1) < l.starts[z+1] {
		return d.readZone(s, l, z, keys)
	}
	listed, positions := keys.Values(s), vec.Take[int32](s, n)
	for i := range positions {
		positions[i] = int32(i)
	}
	if !keys.Ascending() {
		slices.SortFunc(positions, func(a, b int32) int { return int(listed[a] - listed[b]) })
	}
	out := s.New(d.as, n)
	for len(positions) > 0 {
		z := l.find(listed[positions[0]])
		count := sort.Search(len(positions), func(i int) bool { return listed[positions[i]] >= l.starts[z+1] })
		inside := vec.Take[int64](s, count)
		vec.GatherValues(inside, listed, positions[:count], 0)
		vec.Scatter(s, out, d.readZone(s, l, z, rowset.List(inside)), positions[:count])
		positions = positions[count:]
	}
	return out
}

func (d *Deferred) readZone(s *vec.Scratch, l *layout, z int, keys rowset.Keys) vec.Vector {
	if l.zones[z].Constant {
		return vec.Repeat(s, l.zones[z].Bounds, keys.Len())
	}
	loader := func(z int) func() (*Packed, error) {
		return func() (*Packed, error) {
			loaded, err := d.load(s.Ctx, l.zones[z:z+1])
			if err != nil {
				return nil, err
			}
			return loaded.KeyBy(rowset.Run(l.starts[z], l.zones[z].Rows)), nil
		}
	}
	// A scan's workers arrive at a zone together. One that would wait loads the next.
	readAhead := func() error {
		if z+1 == len(l.zones) || l.zones[z+1].Constant {
			return nil
		}
		return l.parts[z+1].prefetch(loader(z + 1))
	}
	if s.Err() == nil {
		part, err := l.parts[z].get(s.Ctx, readAhead, loader(z))
		if s.Fail(err); err == nil {
			s.Hold(part)
			return part.Read(s, keys, Current)
		}
	}
	return s.Nulls(d.as, keys.Len())
}
