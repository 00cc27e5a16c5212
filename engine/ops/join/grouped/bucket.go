// Package grouped keeps the rows of a joined table in one sorted bucket per key, and follows the table's deltas.
package grouped

import (
	"slices"
	"sort"

	"deephavengo/engine/mem"
	"deephavengo/engine/order"
)

// A bucket is an array for as long as no change moves or scans more than a few entries, and then a tree.
const (
	mostScanned = 64
	mostMoved   = 256
)

// Bucket is the rows that have one key, in order. Its zero value is empty.
type Bucket struct {
	array   mem.Array[order.Entry]
	tree    order.Tree
	inTree  bool
	touched bool
}

// Array returns the rows, unless they are in a tree.
func (b *Bucket) Array() (entries []order.Entry, ok bool) { return b.array.Values, !b.inTree }

// Len is the number of rows.
func (b *Bucket) Len() int {
	if b.inTree {
		return b.tree.Len()
	}
	return len(b.array.Values)
}

// At returns the row at a rank.
func (b *Bucket) At(rank int) order.Entry {
	if b.inTree {
		return b.tree.Entry(rank)
	}
	return b.array.Values[rank]
}

// AppendKeys appends the keys at the ranks from lo up to hi.
func (b *Bucket) AppendKeys(keys []int64, lo, hi int) []int64 {
	end := len(keys) + hi - lo
	take := func(entries []order.Entry) bool {
		for _, e := range entries[:min(len(entries), end-len(keys))] {
			keys = append(keys, e.Key)
		}
		return len(keys) < end
	}
	if keys = slices.Grow(keys, hi-lo); b.inTree {
		b.tree.From(lo, take)
	} else {
		take(b.array.Values[lo:])
	}
	return keys
}

// AppendAll appends all keys.
func (b *Bucket) AppendAll(keys []int64) []int64 { return b.AppendKeys(keys, 0, b.Len()) }

// CountBelow is the number of rows whose code is below code. It is quickest near the end.
func (b *Bucket) CountBelow(code uint64) int {
	if b.inTree {
		return b.tree.CountBelow(code)
	}
	entries := b.array.Values
	lo, hi := len(entries), len(entries)
	for step := 1; lo > 0 && entries[lo-1].Code >= code; step *= 4 {
		lo, hi = max(lo-step, 0), lo-1
	}
	for lo < hi {
		if middle := (lo + hi) / 2; entries[middle].Code < code {
			lo = middle + 1
		} else {
			hi = middle
		}
	}
	return lo
}

func (b *Bucket) search(before func(order.Entry) bool) int {
	if b.inTree {
		return b.tree.Search(before)
	}
	return sort.Search(len(b.array.Values), func(i int) bool { return !before(b.array.Values[i]) })
}

func (r *Rows) insert(b *Bucket, e order.Entry) error {
	if !b.inTree && len(b.array.Values) < r.longestArray {
		entries := b.array.Values
		at := b.CountBelow(e.Code)
		if ties := entries[at:]; len(ties) > 0 && ties[0].Code == e.Code {
			after := func(i int) bool { return ties[i].Code > e.Code || r.forest.Tie(e.Key, ties[i].Key) < 0 }
			if at = len(entries); after(len(ties) - 1) {
				at += sort.Search(len(ties), after) - len(ties)
			}
		}
		if len(entries)-at <= mostMoved {
			err := b.array.Reserve(1)
			if err == nil {
				b.array.Values = slices.Insert(b.array.Values, at, e)
			}
			return err
		}
	}
	if err := r.plant(b); err != nil {
		return err
	}
	return r.forest.Insert(&b.tree, e)
}

// plant moves a bucket's rows to a tree.
func (r *Rows) plant(b *Bucket) error {
	defer b.array.Free()
	b.inTree = true
	return r.forest.Append(&b.tree, b.array.Values...)
}

func (r *Rows) remove(b *Bucket, key int64) error {
	if b.inTree {
		err := r.forest.Remove(&b.tree, key)
		b.inTree = b.tree.Len() > 0
		return err
	}
	if !r.table.Blink {
		at := slices.IndexFunc(b.array.Values, func(e order.Entry) bool { return e.Key == key })
		if b.array.Values = slices.Delete(b.array.Values, at, at+1); len(b.array.Values) > 0 {
			return nil
		}
	}
	b.array.Free() // all of a blink table's rows leave together
	return nil
}
