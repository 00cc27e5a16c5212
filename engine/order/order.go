// Package order says in which order a table's rows come, apart from their keys. A nil Order is ascending key order.
package order

import (
	"cmp"
	"slices"

	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// Comparator orders two rows that exist now. It is safe for concurrent use.
type Comparator func(a, b int64) int

// Order is a total order on the rows of the table that made it. Tables that have some of those rows share it.
type Order interface {
	mem.Counted
	// Comparator may have to prepare, which on a live order it does once: the result stays valid in later cycles.
	Comparator(ctx *exec.Context) (Comparator, error)
	// Arrange puts distinct, ascending keys of existing rows in row order.
	Arrange(ctx *exec.Context, keys []int64) error
	// Listed returns all of rows in row order if that needs no sorting, else nil.
	Listed(ctx *exec.Context, rows rowset.Set) (rowset.Sequence, error)
}

// Ranking is a table's rows by position.
type Ranking interface {
	rowset.Sequence
	// Rank is the position of an existing row.
	Rank(key int64) int
	At(rank int) int64
}

// Ranker is an order that keeps the ranking of a live set up to date.
type Ranker interface {
	// Ranking returns nil for any set other than its own.
	Ranking(rows rowset.Set) Ranking
}

// Slicer is an order that finds a stretch of rows faster than by listing them all.
type Slicer interface {
	// Slice returns the keys at the positions from lo up to hi, or nil if listing would do as well.
	Slice(ctx *exec.Context, rows rowset.Set, lo, hi int) ([]int64, error)
}

// ComparatorOf is o.Comparator for an order that may be nil.
func ComparatorOf(ctx *exec.Context, o Order) (Comparator, error) {
	if o == nil {
		return cmp.Compare[int64], nil
	}
	return o.Comparator(ctx)
}

// Arranged returns ascending keys in row order.
func Arranged(ctx *exec.Context, o Order, keys rowset.Keys) (rowset.Keys, error) {
	if o == nil || keys.Len() < 2 {
		return keys, nil
	}
	list := keys.AppendTo(nil)
	return rowset.List(list), o.Arrange(ctx, list)
}

// All returns the rows in row order. For live rows the result is valid until the next cycle.
func All(ctx *exec.Context, o Order, rows rowset.Set) (rowset.Sequence, error) {
	if o == nil {
		return rows, nil
	}
	if listed, err := o.Listed(ctx, rows); listed != nil || err != nil {
		return listed, err
	}
	keys, err := scan.Keys(ctx, rows, 0, rows.Len())
	if err != nil {
		return nil, err
	}
	return rowset.List(keys), o.Arrange(ctx, keys)
}

// Reverse returns the opposite of o, which may be nil, and retains o.
func Reverse(o Order) Order {
	if r, ok := o.(*reversed); ok {
		return Retained(r.inner)
	}
	r := &reversed{inner: Retained(o)}
	if o != nil {
		r.OnFree(o.Release)
	}
	return r
}

// Retained retains an order that may be nil.
func Retained(o Order) Order {
	if o != nil {
		o.Retain()
	}
	return o
}

// RankingOf returns the ranking of a live set if the set or its order keeps one, else nil.
func RankingOf(o Order, rows rowset.Set) Ranking {
	if o == nil {
		return rows
	}
	if ranker, ok := o.(Ranker); ok {
		return ranker.Ranking(rows)
	}
	return nil
}

type reversed struct {
	mem.Ref
	inner Order
}

func (r *reversed) Comparator(ctx *exec.Context) (Comparator, error) {
	compare, err := ComparatorOf(ctx, r.inner)
	return func(a, b int64) int { return compare(b, a) }, err
}

func (r *reversed) Arrange(ctx *exec.Context, keys []int64) (err error) {
	if r.inner != nil {
		err = r.inner.Arrange(ctx, keys)
	}
	slices.Reverse(keys)
	return err
}

func (r *reversed) Listed(ctx *exec.Context, rows rowset.Set) (rowset.Sequence, error) {
	if r.inner == nil {
		return backwards{rows}, nil
	}
	listed, err := r.inner.Listed(ctx, rows)
	if listed == nil {
		return nil, err
	}
	return backwards{listed}, nil
}

func (r *reversed) Ranking(rows rowset.Set) Ranking {
	if inner := RankingOf(r.inner, rows); inner != nil {
		return backwardsRanking{backwards{inner}, inner}
	}
	return nil
}

func (r *reversed) Slice(ctx *exec.Context, rows rowset.Set, lo, hi int) ([]int64, error) {
	slicer, ok := r.inner.(Slicer)
	if !ok {
		return nil, nil
	}
	keys, err := slicer.Slice(ctx, rows, rows.Len()-hi, rows.Len()-lo)
	slices.Reverse(keys)
	return keys, err
}

type backwards struct{ rowset.Sequence }

func (b backwards) Chunk(s *vec.Scratch, lo, hi int) rowset.Keys {
	keys := b.Sequence.Chunk(s, b.Len()-hi, b.Len()-lo).AppendTo(vec.Take[int64](s, hi-lo)[:0])
	slices.Reverse(keys)
	return rowset.List(keys)
}

type backwardsRanking struct {
	backwards
	inner Ranking
}

func (b backwardsRanking) Rank(key int64) int { return b.Len() - 1 - b.inner.Rank(key) }

func (b backwardsRanking) At(rank int) int64 { return b.inner.At(b.Len() - 1 - rank) }
