package join

import (
	"cmp"
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/ops/join/grouped"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// stretch is the ranks from lo up to hi in a slot's left bucket.
type stretch struct {
	slot   int32
	lo, hi int
}

func (b *byStamp) update(ctx *exec.Context, modified rowset.Keys) (suspects, changed rowset.Keys, err error) {
	defer b.fitHints(ctx)
	if b.leftRows == nil {
		return suspects, changed, nil
	}
	suspects, err = b.followRight(ctx, modified, func(s *vec.Scratch, rows rowset.Keys, when column.When, reached []stretch) []stretch {
		stamps := b.rightRows.Stamps(s, rows, when)
		if !b.stamps.reverse && slices.Min(stamps.Codes) > b.leftRows.Highest { // as when both sides arrive in order
			return reached
		}
		for row, slot := range b.rightRows.Find(s, rows, when) {
			if lo, hi := b.reach(s, slot, stamps.At(row)); lo < hi {
				reached = append(reached, stretch{slot, lo, hi})
			}
		}
		return reached
	})
	return suspects, changed, err
}

// reach returns the left rows that a right row with this stamp matches, or would if it were there.
func (b *byStamp) reach(s *vec.Scratch, slot int32, stamp grouped.Stamp) (lo, hi int) {
	left, right := b.leftRows.Bucket(slot), b.rightRows.Bucket(slot)
	leftBefore := func(stamp grouped.Stamp) int { return b.leftRows.Count(s, left, stamp, !b.stamps.orEqual) }
	if b.stamps.reverse {
		if hi = leftBefore(stamp); hi > 0 {
			if earlier := b.rightRows.Count(s, right, stamp, false); earlier > 0 {
				lo = leftBefore(b.rightRows.StampOf(s, right.At(earlier-1)))
			}
		}
		return lo, hi
	}
	if lo, hi = leftBefore(stamp), left.Len(); lo < hi {
		if later := b.rightRows.Count(s, right, stamp, true); later < right.Len() {
			hi = leftBefore(b.rightRows.StampOf(s, right.At(later)))
		}
	}
	return lo, hi
}

// reacher appends the stretches of left rows that some right rows may bear on.
type reacher func(s *vec.Scratch, rows rowset.Keys, when column.When, reached []stretch) []stretch

// followRight begins a cycle, and returns the left rows within reach of a right row that came, went or was modified.
func (st *state) followRight(ctx *exec.Context, modified rowset.Keys, reach reacher) (rowset.Keys, error) {
	if err := st.begin(ctx); err != nil {
		return rowset.Keys{}, err
	}
	var stretches []stretch
	for i, rows := range []rowset.Keys{st.rightRows.Gone.Keys, rowset.Union(st.rightRows.Come.Keys, modified)} {
		when := column.When(i == 0)
		err := scan.Serial(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
			stretches = reach(s, c.Keys, when, stretches)
			return nil
		})
		if err != nil {
			return rowset.Keys{}, err
		}
	}
	return st.keysOf(stretches), nil
}

// keysOf visits each row once, however many stretches overlap on it.
func (st *state) keysOf(stretches []stretch) rowset.Keys {
	slices.SortFunc(stretches, func(a, b stretch) int { return cmp.Or(cmp.Compare(a.slot, b.slot), cmp.Compare(a.lo, b.lo)) })
	var keys []int64
	var last stretch
	for _, next := range stretches {
		if next.slot == last.slot {
			next.lo = max(next.lo, last.hi)
		}
		if next.lo < next.hi {
			keys, last = st.leftRows.Bucket(next.slot).AppendKeys(keys, next.lo, next.hi), next
		}
	}
	return ascending(keys)
}
