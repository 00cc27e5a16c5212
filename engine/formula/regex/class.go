package regex

import (
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// class finds a pattern that is one class of characters, or a run of them, such as [,;] or \s+. Most patterns that
// split or clean text are of this kind.
type class struct {
	ascii   [utf8.RuneSelf]bool
	ranges  []rune // the first and the last of each, in order
	repeats bool
}

// classOf returns nil for any other pattern.
func classOf(pattern string) *class {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil
	}
	c := &class{repeats: tree.Op == syntax.OpPlus && tree.Flags&syntax.NonGreedy == 0}
	if c.repeats {
		tree = tree.Sub[0]
	}
	switch {
	case tree.Op == syntax.OpCharClass:
		c.ranges = tree.Rune
	case tree.Op == syntax.OpLiteral && len(tree.Rune) == 1 && tree.Flags&syntax.FoldCase == 0:
		c.ranges = []rune{tree.Rune[0], tree.Rune[0]}
	default:
		return nil
	}
	for r := range c.ascii {
		c.ascii[r] = c.has(rune(r))
	}
	return c
}

func (c *class) has(r rune) bool {
	at, isEnd := slices.BinarySearch(c.ranges, r)
	return isEnd || at%2 == 1
}

// skip passes the characters that are members, or those that are not.
func (c *class) skip(text string, at int, members bool) int {
	for at < len(text) {
		if b := text[at]; b < utf8.RuneSelf {
			if c.ascii[b] != members {
				break
			}
			at++
		} else if r, size := utf8.DecodeRuneInString(text[at:]); c.has(r) == members {
			at += size
		} else {
			break
		}
	}
	return at
}

// from is Pattern.from.
func (c *class) from(text string, start int, buffer []int) []int {
	if start = c.skip(text, start, false); start == len(text) {
		return nil
	}
	if c.repeats {
		return append(buffer, start, c.skip(text, start, true))
	}
	_, size := utf8.DecodeRuneInString(text[start:])
	return append(buffer, start, start+size)
}
