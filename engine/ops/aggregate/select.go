package aggregate

import (
	"slices"

	"deephavengo/engine/formula/stats"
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
	stats.Select(codes, nulls+low)
	if low == high {
		return codes[nulls+low], codes[nulls+low]
	}
	return codes[nulls+low], slices.Min(codes[nulls+high:])
}
