package fault

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// longestCompared keeps the quadratic distance cheap; no real name is longer.
const longestCompared = 200

// DidYouMean returns ` Did you mean "X"?` for the candidate nearest to name, or "" when none is near.
func DidYouMean(name string, candidates []string) string {
	if len(name) > longestCompared {
		return ""
	}
	best, bestDistance := "", min(len(name), len(name)/3+2)
	for _, candidate := range candidates {
		if d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)); d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	if best == "" {
		return ""
	}
	return ` Did you mean "` + best + `"?`
}
