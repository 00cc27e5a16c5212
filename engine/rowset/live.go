package rowset

import (
	"unsafe"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"deephavengo/engine/exec"
	"deephavengo/engine/vec"
)

// Live is the changing set of rows of a live table: a run for as long as it can be, else a roaring bitmap.
// Its zero value is empty.
type Live struct {
	run  Keys
	bits *roaring64.Bitmap
	n    int
}

// LiveCopy returns a live set with the keys of set.
func LiveCopy(ctx *exec.Context, set Set) (*Live, error) {
	s := vec.NewScratch(ctx)
	defer s.Close()
	live := new(Live)
	for lo := 0; lo < set.Len(); lo += ctx.ChunkRows {
		live.Insert(set.Chunk(s, lo, min(lo+ctx.ChunkRows, set.Len())))
		s.Reset()
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return live, nil
}

// Insert adds ascending keys, none of which is in the set.
func (l *Live) Insert(keys Keys) {
	if keys.n == 0 {
		return
	}
	l.n += keys.n
	first, isRun := keys.AsRun()
	if l.bits == nil && isRun && (l.run.n == 0 || first == l.run.first+int64(l.run.n) || first+int64(keys.n) == l.run.first) {
		l.run = Union(l.run, keys)
		return
	}
	l.leaveRun()
	switch {
	case keys.n == 1:
		l.bits.Add(uint64(first))
	case isRun:
		l.bits.AddRange(uint64(first), uint64(first)+uint64(keys.n))
	default:
		l.bits.AddMany(unsafe.Slice((*uint64)(unsafe.Pointer(keys.list)), keys.n))
	}
}

// InsertAll is Insert for any number of keys. If it is stopped, it has added only some.
func (l *Live) InsertAll(ctx *exec.Context, keys Keys) error {
	for _, isRun := keys.AsRun(); !isRun && keys.n > stretchKeys; keys = keys.Slice(stretchKeys, keys.n) {
		if err := ctx.Err(); err != nil {
			return err
		}
		l.Insert(keys.Slice(0, stretchKeys))
	}
	l.Insert(keys)
	return nil
}

// Remove drops ascending keys, all of which are in the set.
func (l *Live) Remove(keys Keys) {
	if keys.n == 0 {
		return
	}
	l.n -= keys.n
	first, isRun := keys.AsRun()
	switch {
	case l.n == 0:
		*l = Live{}
	case l.bits == nil && isRun && first == l.run.first:
		l.run = Run(first+int64(keys.n), l.n)
	case l.bits == nil && isRun && first == l.run.first+int64(l.n):
		l.run = Run(l.run.first, l.n)
	case isRun && keys.n > 1:
		l.leaveRun()
		l.bits.RemoveRange(uint64(first), uint64(first)+uint64(keys.n))
	default:
		l.leaveRun()
		for i := range keys.n {
			l.bits.Remove(uint64(keys.At(i)))
		}
	}
}

func (l *Live) leaveRun() {
	if l.bits == nil {
		l.bits = roaring64.New()
		l.bits.AddRange(uint64(l.run.first), uint64(l.run.first)+uint64(l.run.n))
	}
}

// Len implements Sequence.
func (l *Live) Len() int { return l.n }

// Contains implements Set.
func (l *Live) Contains(key int64) bool {
	if l.bits == nil {
		return l.run.Contains(key)
	}
	return l.bits.Contains(uint64(key))
}

// Rank implements Set.
func (l *Live) Rank(key int64) int {
	if l.bits == nil {
		return l.run.Rank(key)
	}
	if key <= 0 {
		return 0
	}
	return int(l.bits.Rank(uint64(key - 1)))
}

// At implements Set.
func (l *Live) At(rank int) int64 {
	if l.bits == nil {
		return l.run.At(rank)
	}
	key, err := l.bits.Select(uint64(rank))
	if err != nil {
		panic(err)
	}
	return int64(key)
}

// Chunk implements Sequence.
func (l *Live) Chunk(s *vec.Scratch, lo, hi int) Keys {
	if l.bits == nil || lo == hi {
		return l.run.Slice(lo, hi)
	}
	first := l.At(lo)
	if l.At(hi-1)-first == int64(hi-1-lo) {
		return Run(first, hi-lo)
	}
	keys, iterator := vec.Take[int64](s, hi-lo), l.bits.Iterator()
	iterator.AdvanceIfNeeded(uint64(first))
	for i := range keys {
		keys[i] = int64(iterator.Next())
	}
	return Sorted(keys)
}
