// Package regex runs Java's regular expressions on Go's engine, in time linear in the text. What would need
// backtracking is refused by name.
package regex

import (
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// longestPattern bounds the work per byte of text.
const longestPattern = 10_000

// Pattern is a compiled regular expression. Any number of goroutines may use it.
type Pattern struct {
	find  *tester
	whole func() *tester
	// resumed finds a match after one character of context, which ^ and \b look at. Its first group is the match.
	resumed *regexp.Regexp
	literal string // set if the pattern matches only this
	class   *class
	// contextFree means that no part of the pattern looks outside its match.
	contextFree bool
}

// Compile reads a pattern.
func Compile(source string) (*Pattern, error) {
	if len(source) > longestPattern {
		return nil, fmt.Errorf("a regular expression may have %d bytes, and this one has %d", longestPattern, len(source))
	}
	translated, err := translate(source)
	if err != nil {
		return nil, err
	}
	find, err := regexp.Compile(translated)
	if err != nil {
		return nil, err
	}
	resumed, err := regexp.Compile(`\A(?s:..*?)(` + translated + `)`)
	if err != nil {
		return nil, err
	}
	p := &Pattern{find: &tester{Regexp: find}, resumed: resumed, contextFree: !looksAround(translated)}
	p.class = classOf(translated)
	p.whole = sync.OnceValue(func() *tester { return &tester{Regexp: regexp.MustCompile(`\A(?:` + translated + `)\z`)} })
	if prefix, complete := find.LiteralPrefix(); complete && find.NumSubexp() == 0 && p.contextFree {
		p.literal = prefix
	}
	return p, nil
}

// looksAround reports whether a pattern may have an anchor or a word boundary.
func looksAround(pattern string) bool {
	pattern = strings.NewReplacer(`\\`, "", `\[`, "", "[^", "").Replace(pattern)
	return slices.ContainsFunc([]string{"^", "$", `\A`, `\z`, `\b`, `\B`}, func(mark string) bool { return strings.Contains(pattern, mark) })
}

// MatchEach tells for each text whether all of it matches.
func (p *Pattern) MatchEach(results []bool, texts []string) { p.whole().testEach(results, texts) }

// FindInEach tells for each text whether some part of it matches.
func (p *Pattern) FindInEach(results []bool, texts []string) { p.find.testEach(results, texts) }

// from returns the offsets of the groups of the first match at or after an offset, or nil.
func (p *Pattern) from(text string, start int, buffer []int) []int {
	if p.literal != "" {
		if at := strings.Index(text[start:], p.literal); at >= 0 {
			return append(buffer, start+at, start+at+len(p.literal))
		}
		return nil
	}
	if p.class != nil {
		return p.class.from(text, start, buffer)
	}
	var match []int
	if start == 0 || p.contextFree {
		if p.find.decide(text[start:]) == rejected {
			return nil
		}
		match = p.find.FindStringSubmatchIndex(text[start:])
	} else {
		_, size := utf8.DecodeLastRuneInString(text[:start])
		start -= size
		if match = p.resumed.FindStringSubmatchIndex(text[start:]); match != nil {
			match = match[2:]
		}
	}
	for i, offset := range match {
		if offset >= 0 {
			match[i] += start
		}
	}
	return match
}

// all yields the matches. Unlike Go's, they include an empty one right after another match.
func (p *Pattern) all(text string) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		var buffer [2]int
		for start := 0; start <= len(text); {
			match := p.from(text, start, buffer[:0])
			if match == nil || !yield(match) {
				return
			}
			if start = match[1]; match[0] == start {
				_, size := utf8.DecodeRuneInString(text[start:])
				start += max(size, 1)
			}
		}
	}
}

// ErrTooLong says that a result passed the length that it was given.
var ErrTooLong = errors.New("the result of a replacement is too long")

// Replace appends the text with its first match replaced, or all of them. The result stays within longest bytes.
func (p *Pattern) Replace(out []byte, text, replacement string, all bool, longest int) ([]byte, error) {
	done, plain := 0, !strings.ContainsAny(replacement, `\$`)
	for match := range p.all(text) {
		var err error
		if out = append(out, text[done:match[0]]...); plain && len(out) <= longest {
			out = append(out, replacement...)
		} else if out, err = p.expand(out, replacement, text, match, longest); err != nil {
			return out, err
		}
		if done = match[1]; !all {
			break
		}
	}
	return append(out, text[done:]...), nil
}

func (p *Pattern) expand(out []byte, replacement, text string, match []int, longest int) ([]byte, error) {
	for len(out) <= longest {
		at := strings.IndexAny(replacement, `\$`)
		if at < 0 {
			return append(out, replacement...), nil
		}
		mark, rest := replacement[at], replacement[at+1:]
		group := -1
		switch out = append(out, replacement[:at]...); {
		case rest == "":
		case mark == '\\':
			out, replacement = append(out, rest[0]), rest[1:]
			continue
		case rest[0] == '{':
			var name string
			name, rest, _ = strings.Cut(rest[1:], "}")
			group = p.find.SubexpIndex(name)
		case rest[0]-'0' <= 9:
			for group, rest = int(rest[0]-'0'), rest[1:]; rest != "" && rest[0]-'0' <= 9 && 10*group+int(rest[0]-'0') <= p.find.NumSubexp(); {
				group, rest = 10*group+int(rest[0]-'0'), rest[1:]
			}
		}
		if group < 0 || group > p.find.NumSubexp() {
			return out, fmt.Errorf(`%.20q in a replacement names no group; write \$ for a dollar and \\ for a backslash`, replacement[at:])
		}
		if replacement = rest; match[2*group] >= 0 {
			out = append(out, text[match[2*group]:match[2*group+1]]...)
		}
	}
	return out, ErrTooLong
}

// Split appends the parts between matches: at most limit if that is positive, and with 0 no empty ones at the end.
func (p *Pattern) Split(parts []string, text string, limit int) []string {
	done, first := 0, len(parts)
	if p.literal != "" {
		for at := strings.Index(text, p.literal); at >= 0 && len(parts)-first != limit-1; at = strings.Index(text[done:], p.literal) {
			parts, done = append(parts, text[done:done+at]), done+at+len(p.literal)
		}
	} else {
		parts, done = p.appendUpToMatches(parts, text, limit)
	}
	parts = append(parts, text[done:])
	for limit == 0 && done > 0 && len(parts) > first && parts[len(parts)-1] == "" {
		parts = parts[:len(parts)-1]
	}
	return parts
}

func (p *Pattern) appendUpToMatches(parts []string, text string, limit int) (_ []string, done int) {
	first := len(parts)
	for match := range p.all(text) {
		if len(parts)-first == limit-1 {
			break
		}
		if match[1] > 0 {
			parts, done = append(parts, text[done:match[0]]), match[1]
		}
	}
	return parts, done
}
