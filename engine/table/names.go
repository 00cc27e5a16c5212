package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"deephavengo/engine/fault"
)

// reserved has Java's keywords and literals, and the words that formulas give a meaning.
var reserved = strings.Fields(`abstract assert boolean break byte case catch char class const continue default do double
	else enum extends final finally float for goto if implements import instanceof int interface long native new package
	private protected public return short static strictfp super switch synchronized this throw throws transient try void
	volatile while true false null _ i ii k in not`)

func legalRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '$' }

func legalName(name string) bool {
	for i, r := range name {
		if !legalRune(r) || i == 0 && unicode.IsDigit(r) {
			return false
		}
	}
	return name != "" && (name[0] < '_' || !slices.Contains(reserved, name))
}

// CheckNames refuses column names that repeat, or that a formula could not refer to.
func CheckNames(names ...string) error {
	seen := make(map[string]bool, len(names))
	for _, name := range names {
		if !legalName(name) {
			return fault.Input("%q cannot be a column name: it must be an identifier, and not a reserved word such as i, k, in or class", name)
		}
		if seen[name] {
			return fault.Input("two columns would be named %q", name)
		}
		seen[name] = true
	}
	return nil
}

// Legalize turns names from a file or a frame into distinct column names. Names that are already legal keep priority.
func Legalize(names []string) []string {
	legal, taken := make([]string, len(names)), make(map[string]int, len(names))
	for i, name := range names {
		if legalName(name) && taken[name] == 0 {
			legal[i], taken[name] = name, 1
		}
	}
	for i, name := range names {
		if legal[i] != "" {
			continue
		}
		stem := strings.Map(func(r rune) rune {
			if r == ' ' || r == '-' {
				return '_'
			}
			if !legalRune(r) {
				return -1
			}
			return r
		}, name)
		if !legalName(stem) {
			stem = "column_" + stem
		}
		for legal[i] = stem; taken[legal[i]] > 0; legal[i] = stem + strconv.Itoa(taken[stem]) {
			taken[stem]++
		}
		taken[legal[i]] = 1
	}
	return legal
}

// Pair is `Left = Right`, as in a renaming or a join's match. A bare name stands for both sides.
type Pair struct{ Left, Right string }

// ParsePairs reads pairs from texts, each of which may hold several, separated by commas.
func ParsePairs(texts []string) ([]Pair, error) {
	var pairs []Pair
	for _, text := range texts {
		for item := range strings.SplitSeq(text, ",") {
			left, right, paired := strings.Cut(strings.Replace(item, "==", "=", 1), "=")
			if !paired {
				right = left
			}
			pair := Pair{strings.TrimSpace(left), strings.TrimSpace(right)}
			if !legalName(pair.Left) || !legalName(pair.Right) {
				return nil, fault.Input("expected a column name or `New = Old`, but got %q", item)
			}
			pairs = append(pairs, pair)
		}
	}
	return pairs, nil
}

func listNames(names []string) string {
	const shown = 20
	if len(names) > shown {
		return fmt.Sprintf("[%s] and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return "[" + strings.Join(names, ", ") + "]"
}
