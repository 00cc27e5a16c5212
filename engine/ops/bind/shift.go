package bind

import (
	"cmp"
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
	"deephavengo/engine/order"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// farthest is beyond the end of any table, and small enough to add to a position.
const farthest = 1 << 62

// addShifted adds the column that has, for each row, source's value offset rows later.
func (f *Frame) addShifted(ctx *exec.Context, source int, wanted int64) (int, error) {
	t, offset := f.Table, int(min(max(wanted, -farthest), farthest))
	if f.keepsPositions() && (!t.Live() || offset < 0 && f.Traits.AppendOnly) {
		ranking, err := f.fixedRanking(ctx)
		c := &shifted{Column: f.Column(source), ranking: ranking, offset: offset}
		return f.Add(mem.Retained(c), nil), err
	}
	if f.ranks == nil {
		var err error
		if f.ranks, err = table.NewRanks(ctx, t); err != nil {
			return 0, err
		}
	}
	if !t.Blink && (offset > 0 || !t.AppendOnly) {
		f.Traits = table.Traits{}
	}
	l := &links{ranking: f.ranks.Ranking, offset: offset, source: source, target: f.NewStore(dtype.Long), next: f.NewStore(dtype.Long)}
	position := f.Add(column.Redirect(l.target, f.Column(source)), l.update)
	return position, scan.Serial(ctx, l.ranking, func(s *vec.Scratch, c scan.Chunk) error {
		l.target.Add(s, c.Keys, l.keysAt(s, c, offset))
		l.next.Add(s, c.Keys, l.keysAt(s, c, 1))
		return nil
	})
}

// shifted finds the other row by position, where that never changes. It shares its source's references.
type shifted struct {
	column.Column
	ranking order.Ranking
	offset  int
}

func (c *shifted) Read(s *vec.Scratch, keys rowset.Keys, when column.When) vec.Vector {
	if first, ok := stretch(c.ranking, keys); ok {
		return c.Column.Read(s, keysFrom(s, c.ranking, first+c.offset, keys.Len()), when)
	}
	others := positionsOf(s, c.ranking, keys)
	if l, isListing := c.ranking.(*listing); isListing {
		vec.GatherValues(others, l.keys, others, int64(-c.offset))
		kernel.Arith(kernel.Max, others, others, []int64{rowset.NoKey}, false)
	} else {
		for i, position := range others {
			others[i] = keyAt(c.ranking, int(position)+c.offset)
		}
	}
	return c.Column.Read(s, rowset.List(others), when)
}

func keyAt(ranking order.Ranking, position int) int64 {
	if position < 0 || position >= ranking.Len() {
		return rowset.NoKey
	}
	return ranking.At(position)
}

// keysFrom returns the keys at n positions from first on, with NoKey beyond either end.
func keysFrom(s *vec.Scratch, ranking order.Ranking, first, n int) rowset.Keys {
	lo, hi := max(first, 0), min(first+n, ranking.Len())
	if lo == first && hi == first+n {
		return ranking.Chunk(s, lo, hi)
	}
	keys := vec.Take[int64](s, n)
	mem.Fill(keys, rowset.NoKey)
	if lo < hi {
		copy(keys[lo-first:], ranking.Chunk(s, lo, hi).Values(s))
	}
	return rowset.List(keys)
}

// links keeps, for each row of a live table, the key of the row offset rows later.
type links struct {
	ranking order.Ranking
	offset  int
	source  int
	// next has each row's successor, which tells where a row stood after it has left.
	target, next *column.Store
}

func (l *links) keysAt(s *vec.Scratch, c scan.Chunk, offset int) vec.Vector {
	return vec.Of(dtype.Long, keysFrom(s, l.ranking, c.Start+offset, c.Keys.Len()).Values(s))
}

func (l *links) update(ctx *exec.Context, d *table.Delta) (bool, error) {
	spans, err := l.disturbed(ctx, d)
	var changed []int64
	for _, span := range spans {
		if err != nil {
			break
		}
		err = scan.Range(ctx, l.ranking, span.lo, span.hi, 0, func(s *vec.Scratch, c scan.Chunk) error {
			relink(s, l.next, c.Keys, l.keysAt(s, c, 1), d.Added)
			changed = append(changed, relink(s, l.target, c.Keys, l.keysAt(s, c, l.offset), d.Added)...)
			return nil
		})
	}
	if err == nil && d.Columns.Has(l.source) {
		err = scan.Serial(ctx, d.Modified, func(s *vec.Scratch, c scan.Chunk) error {
			for _, key := range c.Keys.Values(s) {
				if reader := keyAt(l.ranking, l.ranking.Rank(key)-l.offset); reader != rowset.NoKey && !d.Added.Contains(reader) {
					changed = append(changed, reader)
				}
			}
			return nil
		})
	}
	slices.Sort(changed)
	d.Modified = rowset.Union(d.Modified, rowset.Sorted(slices.Compact(changed)))
	return len(changed) > 0, err
}

type span struct{ lo, hi int }

// disturbed returns disjoint spans of positions that hold every row whose links may have changed.
func (l *links) disturbed(ctx *exec.Context, d *table.Delta) ([]span, error) {
	var spans []span
	mark := func(position int) {
		spans = append(spans, span{max(position-max(l.offset, 1), 0), min(position+max(-l.offset, 0)+1, l.ranking.Len())})
	}
	gone := rowset.Union(d.Removed, d.Reordered)
	err := scan.Serial(ctx, gone, func(s *vec.Scratch, c scan.Chunk) error {
		for _, successor := range vec.Values[int64](l.next.Read(s, c.Keys, column.Current)) {
			if successor == rowset.NoKey {
				mark(l.ranking.Len())
			} else if !gone.Contains(successor) {
				mark(l.ranking.Rank(successor))
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	err = scan.Serial(ctx, rowset.Union(d.Added, d.Reordered), func(s *vec.Scratch, c scan.Chunk) error {
		for _, key := range c.Keys.Values(s) {
			mark(l.ranking.Rank(key))
		}
		return nil
	})
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.lo, b.lo) })
	joined := spans[:0]
	for _, next := range spans {
		if last := len(joined) - 1; last >= 0 && next.lo <= joined[last].hi {
			joined[last].hi = max(joined[last].hi, next.hi)
		} else {
			joined = append(joined, next)
		}
	}
	return joined, err
}

// relink stores the rows' links, and returns the rows that had another before.
func relink(s *vec.Scratch, store *column.Store, rows rowset.Keys, links vec.Vector, added rowset.Keys) []int64 {
	fresh, stale := vec.Take[int32](s, rows.Len())[:0], vec.Take[int32](s, rows.Len())[:0]
	now := vec.Values[int64](links)
	for i, before := range vec.Values[int64](store.Read(s, rows, column.Current)) {
		if added.Contains(rows.At(i)) {
			fresh = append(fresh, int32(i))
		} else if before != now[i] {
			stale = append(stale, int32(i))
		}
	}
	store.Add(s, rows.Pick(s, fresh), vec.Gather(s, links, fresh))
	changed := rows.Pick(s, stale)
	store.Set(s, changed, vec.Gather(s, links, stale))
	return changed.Values(s)
}
