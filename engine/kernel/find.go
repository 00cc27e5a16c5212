package kernel

import "strings"

// Find is strings.Index for a long text, in which the part's first byte may be common.
func Find(text, part string) int {
	from := 0
	if useAVX2 && part != "" {
		var found bool
		if from, found = findAVX2(text, part); found {
			return from
		}
	}
	if at := strings.Index(text[from:], part); at >= 0 {
		return from + at
	}
	return -1
}
