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
	suspects, err = b.followRight(ctx, modified, func(s *vec.Scratch, slot int32, stamp grouped.Stamp) [2]stretch {
		lo, hi := b.reach(s, slot, stamp)
		return [2]stretch{{slot, lo, hi}}
	})
	return suspects, changed, err
}

// reach returns the left rows that a right row with this stamp matches, or would if it were there.
func (b *byStamp) reach(s *vec.Scratch, slot int32, stamp grouped.Stamp) (lo, hi int) {
	left, right := b.leftRows.Bucket(slot), b.rightRows.Bucket(slot)
	leftBefore := func(stamp grouped.Stamp) int { return b.leftRows.Count(s, left, stamp, !b.orEqual) }
	if b.reverse {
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

// followRight brings both sides up to date, and returns the left rows within reach of a right row that came, went or
// was modified. It leaves out those that the cycle added or moved, which the caller matches anyway.
func (st *state) followRight(ctx *exec.Context, modified rowset.Keys, reach func(*vec.Scratch, int32, grouped.Stamp) [2]stretch) (rowset.Keys, error) {
	if err := (grouped.Sides{st.rightRows}).Update(ctx); err != nil {
		return rowset.Keys{}, err
	}
	if err := st.leftRows.Prepare(ctx); err != nil {
		return rowset.Keys{}, err
	}
	if err := st.leftRows.ApplyGone(ctx); err != nil {
		return rowset.Keys{}, err
	}
	var stretches []stretch
	for i, rows := range []rowset.Keys{st.rightRows.Gone.Keys, rowset.Union(st.rightRows.Come.Keys, modified)} {
		when := column.When(i == 0)
		err := scan.Serial(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
			stamps := st.rightRows.Stamps(s, c.Keys, when)
			for row, slot := range st.rightRows.Find(s, c.Keys, when) {
				for _, reached := range reach(s, slot, stamps.At(row)) {
					if reached.lo < reached.hi {
						stretches = append(stretches, reached)
					}
				}
			}
			return nil
		})
		if err != nil {
			return rowset.Keys{}, err
		}
	}
	reached := st.keysOf(stretches)
	if err := st.leftRows.ApplyCome(ctx); err != nil {
		return reached, err
	}
	st.sides().Settle()
	return reached, nil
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
