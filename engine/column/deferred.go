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
	// Partition is equal in the zones that a filter on partitions keeps or drops together.
	Partition string
	// Source is for the loader.
	Source any
}

// Zoned is a column that knows something of its values without loading them.
type Zoned interface {
	// ZoneOf returns the zone that holds a key, and the key after its last.
	ZoneOf(key int64) (zone Zone, end int64)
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
	// tie is nil for a column that loads alone.
	tie *tie
	// first is the partition that was read first, and crossed is set once another was.
	first   atomic.Pointer[string]
	crossed atomic.Bool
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

// ZoneOf implements Zoned.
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
	// Scattered keys, as after a sort, may touch every zone, and one buffer serves them several times faster.
	const scattered, bytesPerRow = 1024, 32
	if all == nil && !keys.Ascending() && keys.Len() >= scattered && l.rows() < residentBudget()/bytesPerRow/worthSharing && l.touchesMost(s, keys) {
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

func (l *layout) touchesMost(s *vec.Scratch, keys rowset.Keys) bool {
	sample := keys.Slice(0, min(keys.Len(), 32*len(l.zones)))
	touched := map[int]bool{}
	for _, key := range sample.Values(s) {
		if key != rowset.NoKey {
			touched[l.find(key)] = true
		}
	}
	return 10*len(touched) > 9*min(len(l.zones), sample.Len()/4)
}

// byZone returns the positions of the keys, grouped by zone.
func (l *layout) byZone(s *vec.Scratch, keys []int64) []int32 {
	lo := l.find(slices.Min(keys))
	starts := l.starts[lo : l.find(slices.Max(keys))+1]
	zones, positions, next := vec.Take[int32](s, len(keys)), vec.Take[int32](s, len(keys)), make([]int32, len(starts)+1)
	for i, key := range keys {
		after, _ := slices.BinarySearch(starts, key+1)
		zones[i] = int32(after - 1)
		next[after]++
	}
	for z := range starts {
		next[z+1] += next[z]
	}
	for i, z := range zones {
		positions[next[z]] = int32(i)
		next[z]++
	}
	return positions
}

func (d *Deferred) readZones(s *vec.Scratch, l *layout, keys rowset.Keys) vec.Vector {
	n := keys.Len()
	if n == 0 {
		return s.Nulls(d.as, 0)
	}
	if z := l.find(keys.At(0)); keys.Ascending() && keys.At(n-1) < l.starts[z+1] {
		return d.readZone(s, l, z, keys)
	}
	listed := keys.Values(s)
	positions, out := l.byZone(s, listed), s.New(d.as, n)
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
		return Repeat(s, l.zones[z].Bounds, keys.Len())
	}
	loader := func(z int) func() (*Packed, error) {
		return func() (*Packed, error) { return d.loadSpan(s.Ctx, l, z) }
	}
	partition := &l.zones[z].Partition
	if !d.crossed.Load() && !d.first.CompareAndSwap(nil, partition) && *d.first.Load() != *partition {
		d.crossed.Store(true)
	}
	// A scan's workers arrive at a zone together. One that would wait loads the next, unless the scan may end here.
	readAhead := func() error {
		if z+1 == len(l.zones) || l.zones[z+1].Constant || l.zones[z+1].Partition != *partition && !d.crossed.Load() {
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
