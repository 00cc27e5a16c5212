package bind

import (
	"math"
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

func isDeferred(c column.Column) bool {
	_, deferred := c.(column.Zoned)
	return deferred
}

// excluder returns Test.Exclude, or nil if the filter reads no deferred column.
func (f *Formula) excluder() func(s *vec.Scratch, keys rowset.Keys, mask []uint64) {
	if !slices.ContainsFunc(f.Inputs, isDeferred) {
		return nil
	}
	return func(s *vec.Scratch, keys rowset.Keys, mask []uint64) {
		zones := make([]column.Zone, len(f.Inputs))
		for lo := 0; lo < keys.Len() && keys.Ascending(); {
			end := int64(math.MaxInt64)
			for i, input := range f.Inputs {
				if deferred, ok := input.(column.Zoned); ok {
					zone, zoneEnd := deferred.ZoneOf(keys.At(lo))
					zones[i], end = zone, min(end, zoneEnd)
				}
			}
			hi := keys.Rank(end)
			if !f.mayPass(s, zones, keys.Slice(lo, lo+1)) {
				clearBits(mask, lo, hi)
			}
			lo = hi
		}
	}
}

// mayPass judges zones by their bounds, or by their first row if they are constant, as partitions are.
func (f *Formula) mayPass(s *vec.Scratch, zones []column.Zone, first rowset.Keys) bool {
	if f.Program.Foreign || slices.ContainsFunc(zones, func(zone column.Zone) bool { return !zone.Constant }) {
		return f.Program.MayPass(func(input int) (vec.Vector, bool) { return zones[input].Bounds, zones[input].NoNulls })
	}
	trial := vec.NewScratch(s.Ctx) // an earlier test may be there to keep this row from failing
	defer trial.Close()
	return f.Program.Filter(trial, &chunk{f.Inputs, first, column.Current}, nil)[0]&1 != 0 || trial.Err() != nil
}

func clearBits(mask []uint64, lo, hi int) {
	for lo < hi {
		n := min(64-lo&63, hi-lo)
		mask[lo>>6] &^= math.MaxUint64 >> (64 - n) << (lo & 63)
		lo += n
	}
}
