package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-json/jsontext"

	"deephavengo/engine/dtype"
	"deephavengo/engine/vec"
)

// field is a place in a JSON document at or below which some column's value lies.
type field struct {
	// columns take this value.
	columns  []int
	children map[string]*field
	// guesses has the children in the order of the columns, which documents tend to follow.
	guesses []*field
	rank    int
	// label is the key with its quotes and colon, as compact JSON spells it.
	label string
}

func (f *field) child(key string) *field {
	if f.children[key] == nil {
		if f.children == nil {
			f.children = map[string]*field{}
		}
		c := &field{rank: len(f.guesses), label: labelOf(key)}
		f.children[key], f.guesses = c, append(f.guesses, c)
	}
	return f.children[key]
}

func labelOf(key string) string {
	quoted, _ := jsontext.AppendQuote(nil, key)
	return string(quoted) + ":"
}

// scanner checks a document and picks out the text of the wanted values, in one pass and without allocating, which
// a tokenizer's call per token does not allow. Its methods take a position and return the next, or failed.
type scanner struct {
	scratch *vec.Scratch
	// cells has, by column and row, a string's contents or another value's JSON.
	cells [][]string
	row   int
	text  string
	err   error
}

const failed = -1

var errTooDeep = fmt.Errorf("it is nested more than %d deep", MostNesting)

func (sc *scanner) document(text string, root *field) error {
	sc.text, sc.err = text, nil
	if at := sc.value(sc.space(0), root, 0); at != failed && sc.space(at) < len(text) {
		sc.unexpected(sc.space(at))
	}
	return sc.err
}

func (sc *scanner) fail(err error) int {
	sc.err = err
	return failed
}

func (sc *scanner) unexpected(at int) int {
	if at >= len(sc.text) {
		return sc.fail(errors.New("the JSON ends too soon"))
	}
	return sc.fail(fmt.Errorf("not JSON: unexpected %q at byte %d", sc.text[at:at+1], at))
}

// peek gives 0, which no rule accepts, past the end.
func (sc *scanner) peek(at int) byte {
	if uint(at) < uint(len(sc.text)) {
		return sc.text[at]
	}
	return 0
}

func (sc *scanner) space(at int) int {
	for ; at < len(sc.text); at++ {
		if c := sc.text[at]; c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			break
		}
	}
	return at
}

// value reads any value. f is nil where nothing is wanted.
func (sc *scanner) value(start int, f *field, depth int) (end int) {
	var cell string
	switch c := sc.peek(start); {
	case c == '"':
		cell, end = sc.quoted(start)
	case c == 'n' && strings.HasPrefix(sc.text[start:], "null"):
		cell, end = dtype.NullString, start+len("null")
	default:
		if c == '{' || c == '[' {
			end = sc.container(start, f, depth+1)
		} else {
			end = sc.bare(start)
		}
		if end != failed {
			cell = sc.text[start:end]
		}
	}
	if f != nil && end != failed {
		for _, c := range f.columns {
			sc.cells[c][sc.row] = cell
		}
	}
	return end
}

func (sc *scanner) container(at int, f *field, depth int) int {
	if depth > MostNesting {
		return sc.fail(errTooDeep)
	}
	closing := sc.text[at] + 2 // so in ASCII for both kinds of bracket
	if at = sc.space(at + 1); sc.peek(at) == closing {
		return at + 1
	}
	for next := 0; ; {
		var child *field
		switch {
		case closing == ']':
			if f != nil && f.children != nil {
				child, next = f.children[strconv.Itoa(next)], next+1
			}
		case f != nil && next < len(f.guesses) && strings.HasPrefix(sc.text[at:], f.guesses[next].label):
			child, next = f.guesses[next], next+1
			at = sc.space(at + len(child.label))
		default:
			if child, at = sc.key(at, f); at == failed {
				return failed
			} else if child != nil {
				next = child.rank + 1
			}
		}
		if at = sc.value(at, child, depth); at == failed {
			return failed
		}
		switch at = sc.space(at); sc.peek(at) {
		case ',':
			at = sc.space(at + 1)
		case closing:
			return at + 1
		default:
			return sc.unexpected(at)
		}
	}
}

func (sc *scanner) key(at int, f *field) (child *field, _ int) {
	if sc.peek(at) != '"' {
		return nil, sc.unexpected(at)
	}
	key, at := sc.quoted(at)
	if at == failed {
		return nil, failed
	}
	if at = sc.space(at); sc.peek(at) != ':' {
		return nil, sc.unexpected(at)
	}
	if f != nil {
		child = f.children[key]
	}
	return child, sc.space(at + 1)
}

const ones, highs = 0x0101010101010101, 0x8080808080808080

func (sc *scanner) quoted(start int) (contents string, end int) {
	text, at, escaped, ascii := sc.text, start+1, false, true
	for at < len(text) {
		if at+8 <= len(text) {
			// The lowest set bit marks the first quote, backslash, control character or byte beyond ASCII.
			word := binary.LittleEndian.Uint64(bytesOf(text)[at:])
			special := (word | (word - ' '*ones) | (word ^ '"'*ones - ones) | (word ^ '\\'*ones - ones)) & highs
			if at += bits.TrailingZeros64(special) / 8; special == 0 {
				continue
			}
		}
		switch c := text[at]; {
		case c == '"' && escaped:
			var buffer [128]byte
			plain, err := jsontext.AppendUnquote(buffer[:0], text[start:at+1])
			if err != nil {
				return "", sc.fail(fmt.Errorf("not JSON: the string at byte %d has a wrong escape or is not UTF-8", start))
			}
			return sc.scratch.Text(plain), at + 1
		case c == '"':
			if contents = text[start+1 : at]; !ascii && !utf8.ValidString(contents) {
				return "", sc.fail(errNotUTF8)
			}
			return contents, at + 1
		case c == '\\':
			escaped, at = true, at+1
		case c < ' ':
			return "", sc.unexpected(at)
		case c >= utf8.RuneSelf:
			ascii = false
		}
		at++
	}
	return "", sc.unexpected(len(text))
}

// words includes the spellings that Python's json module gives numbers that are not finite.
var words = []string{"true", "false", "NaN", "Infinity", "-Infinity"}

// bare reads a number or a word.
func (sc *scanner) bare(start int) int {
	at := start
	if sc.peek(at) == '-' {
		at++
	}
	switch c := sc.peek(at); {
	case c == '0':
		at++
	case c-'0' <= 9:
		at = sc.digits(at)
	default:
		for _, word := range words {
			if strings.HasPrefix(sc.text[start:], word) {
				return start + len(word)
			}
		}
		return sc.unexpected(at)
	}
	if sc.peek(at) == '.' {
		at = sc.digits(at + 1)
	}
	if sc.peek(at)|0x20 == 'e' {
		if sign := sc.peek(at + 1); sign == '+' || sign == '-' {
			at++
		}
		at = sc.digits(at + 1)
	}
	return at
}

func (sc *scanner) digits(start int) int {
	text, at := sc.text, start
	for ; at+8 <= len(text); at += 8 {
		word := binary.LittleEndian.Uint64(bytesOf(text)[at:])
		if others := ((word + 0x46*ones) | (word - '0'*ones)) & highs; others != 0 {
			at += bits.TrailingZeros64(others) / 8
			break
		}
	}
	for at < len(text) && text[at]-'0' <= 9 {
		at++
	}
	if at == start {
		return sc.unexpected(at)
	}
	return at
}
