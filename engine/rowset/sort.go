package rowset

import (
	"math/bits"
	"slices"

	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
)

const (
	// stretchKeys is how many keys are handled between two questions of whether to stop.
	stretchKeys = 1 << 16
	digitBits   = 11
	digitMask   = 1<<digitBits - 1
)

// Sort puts row keys in ascending order. Unlike slices.Sort it can be stopped, which leaves the keys undefined.
func Sort(ctx *exec.Context, keys []int64) error {
	if len(keys) <= stretchKeys {
		slices.Sort(keys)
		return nil
	}
	if slices.IsSorted(keys) {
		return nil
	}
	spare, err := mem.Make[int64](len(keys))
	if err != nil {
		return err
	}
	defer spare.Free()
	from, to := keys, spare.Values
	for shift, width := 0, bits.Len64(uint64(slices.Max(keys))); shift < width; shift += digitBits {
		if err := sortByDigit(ctx, to, from, shift); err != nil {
			return err
		}
		from, to = to, from
	}
	copy(keys, from)
	return nil
}

func sortByDigit(ctx *exec.Context, to, from []int64, shift int) error {
	var next [digitMask + 1]int
	for _, key := range from {
		next[key>>shift&digitMask]++
	}
	start := 0
	for digit, count := range next {
		next[digit], start = start, start+count
	}
	for stretch := range slices.Chunk(from, stretchKeys) {
		if err := ctx.Err(); err != nil {
			return err
		}
		for _, key := range stretch {
			digit := key >> shift & digitMask
			to[next[digit]] = key
			next[digit]++
		}
	}
	return nil
}
