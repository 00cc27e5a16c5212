package remote

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"deephavengo/engine/fault"
	"deephavengo/server/barrage"
)

// remoteKeys is the set of the server's keys of the rows that we have. It turns updates by key, which shifts keep
// changing, into updates by position.
type remoteKeys struct {
	size int64
	// set is nil for as long as the keys are the positions.
	set *roaring64.Bitmap
}

var errKeys = fault.Input("the server's update does not fit the rows that it has sent")

// translate takes the update in, and returns it without shifts and in positions. A row that is sent again is replaced.
func (k *remoteKeys) translate(u *barrage.Update) (c change, err error) {
	if k.set == nil && k.staysFlat(u) {
		c.removed, c.added = u.Removed, u.Added
	} else {
		c.removed, c.added = k.apply(u)
	}
	k.size += c.added.Count() - c.removed.Count()
	if k.set != nil && int64(k.set.GetCardinality()) != k.size {
		return c, errKeys
	}
	c.modified = make([]barrage.Ranges, len(u.Modified))
	for i, keys := range u.Modified {
		if i > 0 && slices.Equal(keys, u.Modified[i-1]) {
			c.modified[i] = c.modified[i-1]
		} else if c.modified[i] = k.positions(keys); c.modified[i].Count() != keys.Count() {
			return c, errKeys
		}
	}
	return c, nil
}

func (k *remoteKeys) staysFlat(u *barrage.Update) bool {
	before := barrage.Span(0, k.size).Minus(u.Removed)
	after := barrage.Span(0, k.size-u.Removed.Count()+u.Added.Count()).Minus(u.Added)
	stay := k.size - u.Removed.Count()
	return before.Count() == stay && after.Count() == stay && slices.Equal(u.Shifts, barrage.ShiftsBetween(before, after))
}

func (k *remoteKeys) apply(u *barrage.Update) (removed, added barrage.Ranges) {
	if k.set == nil {
		k.set = roaring64.New()
		k.insert(barrage.Span(0, k.size), 0)
	}
	removed = k.positions(u.Removed)
	for _, r := range u.Removed {
		k.take(r)
	}
	moving := make([]barrage.Ranges, len(u.Shifts))
	for i, shift := range u.Shifts {
		moving[i] = k.take(shift.Range)
	}
	for i, shift := range u.Shifts {
		k.insert(moving[i], shift.By)
	}
	replaced := k.positions(u.Added).Opening(removed)
	k.insert(u.Added, 0)
	return removed.Union(replaced), k.positions(u.Added)
}

func (k *remoteKeys) below(key int64) int64 {
	switch {
	case k.set == nil:
		return min(key, k.size)
	case key == 0:
		return 0
	}
	return int64(k.set.Rank(uint64(key - 1)))
}

// positions leaves out the keys that we do not have.
func (k *remoteKeys) positions(keys barrage.Ranges) (positions barrage.Ranges) {
	for _, r := range keys {
		positions = positions.With(k.below(r.Lo), k.below(r.Hi))
	}
	return positions
}

// take removes and returns the keys in a range, which may be far wider than they are many.
func (k *remoteKeys) take(r barrage.Range) (taken barrage.Ranges) {
	if count := k.below(r.Hi) - k.below(r.Lo); count == r.Hi-r.Lo {
		taken = barrage.Ranges{r}
	} else {
		keys := k.set.Iterator()
		for keys.AdvanceIfNeeded(uint64(r.Lo)); count > 0; count-- {
			key := int64(keys.Next())
			taken = taken.With(key, key+1)
		}
	}
	for _, r := range taken {
		if r.Hi-r.Lo == 1 {
			k.set.Remove(uint64(r.Lo))
		} else {
			k.set.RemoveRange(uint64(r.Lo), uint64(r.Hi))
		}
	}
	return taken
}

func (k *remoteKeys) insert(keys barrage.Ranges, by int64) {
	for _, r := range keys {
		if r.Hi-r.Lo == 1 {
			k.set.Add(uint64(r.Lo + by))
		} else {
			k.set.AddRange(uint64(r.Lo+by), uint64(r.Hi+by))
		}
	}
}
