// Package jsonscan finds values in JSON text and converts them, a column at a time.
package jsonscan

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/goccy/go-json/jsontext"

	"deephavengo/engine/dtype"
	"deephavengo/engine/vec"
)

// Scanner checks a document and picks out the text of the wanted values, in one pass and without allocating, which
// a tokenizer's call per token does not allow. Its methods take a position and return the next, or Failed.
type Scanner struct {
	Scratch     *vec.Scratch
	MostNesting int
	// Cells has, by column and row, a string's contents or another value's JSON.
	Cells [][]string
	Row   int
	Text  string
	Err   error
}

// Failed is the position after an error.
const Failed = -1

var errNotUTF8 = errors.New("the text is not UTF-8")

func bytesOf(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// Document reads a text that is one value.
func (sc *Scanner) Document(text string, root *Field) error {
	sc.Text, sc.Err = text, nil
	if _, at := sc.Value(sc.Space(0), root, 0); at != Failed && sc.Space(at) < len(text) {
		sc.Unexpected(sc.Space(at))
	}
	return sc.Err
}

func (sc *Scanner) fail(err error) int {
	sc.Err = err
	return Failed
}

// Unexpected fails, and blames a position.
func (sc *Scanner) Unexpected(at int) int {
	if at >= len(sc.Text) {
		return sc.fail(errors.New("the JSON ends too soon"))
	}
	return sc.fail(fmt.Errorf("not JSON: unexpected %q at byte %d", sc.Text[at:at+1], at))
}

// Peek gives 0, which no rule accepts, past the end.
func (sc *Scanner) Peek(at int) byte {
	if uint(at) < uint(len(sc.Text)) {
		return sc.Text[at]
	}
	return 0
}

// Space skips white space.
func (sc *Scanner) Space(at int) int {
	for ; at < len(sc.Text); at++ {
		if c := sc.Text[at]; c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			break
		}
	}
	return at
}

// Value reads any value, and returns its cell. f is nil where nothing is to be stored.
func (sc *Scanner) Value(start int, f *Field, depth int) (cell string, end int) {
	switch c := sc.Peek(start); {
	case c == '"':
		cell, end = sc.quoted(start)
	case c == 'n' && strings.HasPrefix(sc.Text[start:], "null"):
		cell, end = dtype.NullString, start+len("null")
	default:
		if c == '{' || c == '[' {
			end = sc.container(start, f, depth+1)
		} else {
			end = sc.bare(start)
		}
		if end != Failed {
			cell = sc.Text[start:end]
		}
	}
	if f != nil && end != Failed {
		for _, c := range f.Columns {
			sc.Cells[c][sc.Row] = cell
		}
	}
	return cell, end
}

func (sc *Scanner) container(at int, f *Field, depth int) int {
	if depth > sc.MostNesting {
		return sc.fail(fmt.Errorf("it is nested more than %d deep", sc.MostNesting))
	}
	closing := sc.Text[at] + 2 // so in ASCII for both kinds of bracket
	if at = sc.Space(at + 1); sc.Peek(at) == closing {
		return at + 1
	}
	for next := 0; ; {
		var child *Field
		switch {
		case closing == ']':
			if f != nil && f.children != nil {
				child, next = f.children[strconv.Itoa(next)], next+1
			}
		case f != nil && next < len(f.Ordered) && strings.HasPrefix(sc.Text[at:], f.Ordered[next].Label):
			child, next = f.Ordered[next], next+1
			at = sc.Space(at + len(child.Label))
		default:
			var key string
			if key, at = sc.Key(at); at == Failed {
				return Failed
			}
			if f != nil && f.children[key] != nil {
				child = f.children[key]
				next = child.rank + 1
			}
		}
		if _, at = sc.Value(at, child, depth); at == Failed {
			return Failed
		}
		switch at = sc.Space(at); sc.Peek(at) {
		case ',':
			at = sc.Space(at + 1)
		case closing:
			return at + 1
		default:
			return sc.Unexpected(at)
		}
	}
}

// Key reads up to the value that follows a key.
func (sc *Scanner) Key(at int) (key string, _ int) {
	if sc.Peek(at) != '"' {
		return "", sc.Unexpected(at)
	}
	if key, at = sc.quoted(at); at == Failed {
		return "", Failed
	}
	if at = sc.Space(at); sc.Peek(at) != ':' {
		return "", sc.Unexpected(at)
	}
	return key, sc.Space(at + 1)
}

const ones, highs = 0x0101010101010101, 0x8080808080808080

func (sc *Scanner) quoted(start int) (contents string, end int) {
	text, at, escaped, ascii := sc.Text, start+1, false, true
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
			return sc.Scratch.Text(plain), at + 1
		case c == '"':
			if contents = text[start+1 : at]; !ascii && !utf8.ValidString(contents) {
				return "", sc.fail(errNotUTF8)
			}
			return contents, at + 1
		case c == '\\':
			escaped, at = true, at+1
		case c < ' ':
			return "", sc.Unexpected(at)
		case c >= utf8.RuneSelf:
			ascii = false
		}
		at++
	}
	return "", sc.Unexpected(len(text))
}

// words includes the spellings that Python's json module gives numbers that are not finite.
var words = []string{"true", "false", "NaN", "Infinity", "-Infinity"}

// bare reads a number or a word.
func (sc *Scanner) bare(start int) int {
	at := start
	if sc.Peek(at) == '-' {
		at++
	}
	switch c := sc.Peek(at); {
	case c == '0':
		at++
	case c-'0' <= 9:
		at = sc.digits(at)
	default:
		for _, word := range words {
			if strings.HasPrefix(sc.Text[start:], word) {
				return start + len(word)
			}
		}
		return sc.Unexpected(at)
	}
	if sc.Peek(at) == '.' {
		at = sc.digits(at + 1)
	}
	if sc.Peek(at)|0x20 == 'e' {
		if sign := sc.Peek(at + 1); sign == '+' || sign == '-' {
			at++
		}
		at = sc.digits(at + 1)
	}
	return at
}

func (sc *Scanner) digits(start int) int {
	text, at := sc.Text, start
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
		return sc.Unexpected(at)
	}
	return at
}
