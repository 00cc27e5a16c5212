package aggregate

import (
	"math"
	"math/bits"
	"slices"
)

// chooseCodes applies a selector to the codes that are not null, which it shuffles.
func chooseCodes(codes []int64, floating bool, choose selector) (lower, upper int64) {
	nulls, highest := 0, nullCode
	for _, code := range codes {
		if highest = max(highest, code); code == nullCode {
			nulls++
		}
	}
	if highest == nullCode || floating && highest == nanCode {
		return highest, highest
	}
	low, high := choose(len(codes) - nulls)
	selectRank(codes, nulls+low)
	if low == high {
		return codes[nulls+low], codes[nulls+low]
	}
	return codes[nulls+low], slices.Min(codes[nulls+high:])
}

// selectRank puts the code of that rank in its place, with none higher before it and none lower after it.
func selectRank(codes []int64, rank int) {
	const sortedBelow = 12
	for rounds := 2 * bits.Len(uint(len(codes))); rounds > 0 && len(codes) >= sortedBelow; rounds-- {
		n := len(codes)
		a, b, c := codes[n/4], codes[n/2], codes[n-n/4]
		pivot := max(min(a, b), min(max(a, b), c))
		below := partition(codes, pivot)
		if rank < below {
			codes = codes[:below]
			continue
		}
		if below == 0 { // the pivot is the lowest, so its equals go instead
			if pivot == math.MaxInt64 {
				return
			}
			if below = partition(codes, pivot+1); rank < below {
				return
			}
		}
		codes, rank = codes[below:], rank-below
	}
	slices.Sort(codes)
}

// partition moves the codes below the pivot to the front, without a branch, and returns how many they are.
func partition(codes []int64, pivot int64) (below int) {
	for i, code := range codes {
		codes[i], codes[below] = codes[below], code
		step := 0
		if code < pivot {
			step = 1
		}
		below += step
	}
	return below
}
