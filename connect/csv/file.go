package csv

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"strings"
	"unsafe"

	"deephavengo/connect/cells"
	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/vec"
)

// file is the text with what is known of its shape. Positions are byte offsets into the text.
type file struct {
	Options
	text                      string
	delimiter, quote, newline byte

	names []string
	// declared has nil for a column whose type is inferred.
	declared []*dtype.Type
	blocks   []block
	rows     int
	// usualWidth is the commonest number of cells in a record, and unnamedTail that of empty names at the header's end.
	usualWidth, unnamedTail int
	// exact is explained at isExact. guessing marks a copy whose errors are thrown away.
	exact, guessing bool

	style    cells.Style
	readings []cells.Reading
	warnings []string
}

// inferred lists the readings for a column of unknown type.
func (f *file) inferred() []cells.Reading {
	if likely := map[byte]string{',': ".", ';': ","}[f.delimiter]; f.readings == nil || likely != f.style.Likely {
		f.style.Likely = likely
		f.readings = f.style.Inferred()
	}
	return f.readings
}

func newFile(text string, options Options) *file {
	f := &file{Options: options, text: text, delimiter: (options.Delimiter + ",")[0], quote: options.quote(), newline: '\n'}
	if head := text[:min(len(text), stretchBytes/16)]; strings.Count(head, "\r") > 2*strings.Count(head, "\n") && !strings.Contains(head, "\r\n") {
		f.newline = '\r'
	}
	return f
}

func (f *file) lineOf(at int) int { return 1 + strings.Count(f.text[:at], string(f.newline)) }

func (f *file) errorAt(at int, format string, args ...any) error {
	if f.guessing {
		return fault.ErrInput
	}
	return fault.Input("line %d: %s", f.lineOf(at), fmt.Sprintf(format, args...))
}

func (f *file) isSpace(b byte) bool {
	return b <= ' ' && (b == ' ' || b == '\t' || b == '\r') && b != f.delimiter && b != f.newline
}

func (f *file) skipSpaces(at int) int {
	for at < len(f.text) && f.isSpace(f.text[at]) {
		at++
	}
	return at
}

// isBlank reports whether the line that starts at at has only spaces.
func (f *file) isBlank(at int) bool {
	at = f.skipSpaces(at)
	return at == len(f.text) || f.text[at] == f.newline
}

// find returns the position of the next b, or limit if none comes before it.
func (f *file) find(b byte, from, limit int) int {
	if i := strings.IndexByte(f.text[from:limit], b); i >= 0 {
		return from + i
	}
	return limit
}

func (f *file) nextLine(at int) int { return min(f.find(f.newline, at, len(f.text))+1, len(f.text)) }

// cellEnd returns the position of the next delimiter or line break. It looks at eight bytes at a time.
func (f *file) cellEnd(at int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	text := unsafe.Slice(unsafe.StringData(f.text), len(f.text))
	delimiters, newlines := ones*uint64(f.delimiter), ones*uint64(f.newline)
	for ; at+8 <= len(text); at += 8 {
		word := binary.LittleEndian.Uint64(text[at:])
		a, b := word^delimiters, word^newlines
		if zeros := ((a-ones)&^a | (b-ones)&^b) & highs; zeros != 0 {
			return at + bits.TrailingZeros64(zeros)/8
		}
	}
	for at < len(text) && text[at] != f.delimiter && text[at] != f.newline {
		at++
	}
	return at
}

// closingQuote returns the position of the quote that closes the one at open, and whether doubled ones lie between.
func (f *file) closingQuote(open int) (at int, doubled bool, err error) {
	for at = f.find(f.quote, open+1, len(f.text)); at+1 < len(f.text) && f.text[at+1] == f.quote; at = f.find(f.quote, at+2, len(f.text)) {
		doubled = true
	}
	if at == len(f.text) {
		return at, false, f.errorAt(open, "a quote is never closed; if quotes are ordinary text here, pass another character as quote")
	}
	return at, doubled, nil
}

func (f *file) quotedCell(s *vec.Scratch, open int) (text string, end int) {
	closing, doubled, err := f.closingQuote(open)
	if err != nil {
		s.Fail(err)
		return "", closing
	}
	if end = f.skipSpaces(closing + 1); end < len(f.text) && f.text[end] != f.delimiter && f.text[end] != f.newline {
		s.Fail(f.errorAt(closing, "text follows a closing quote; a quote inside a quoted cell must be doubled"))
		return "", len(f.text)
	}
	if text = f.text[open+1 : closing]; doubled {
		single := vec.Take[byte](s, len(text))[:0]
		for i := 0; i < len(text); i++ {
			if single = append(single, text[i]); text[i] == f.quote {
				i++
			}
		}
		text = unsafe.String(unsafe.SliceData(single), len(single))
	}
	if f.exact && strings.HasPrefix(text, "'") && isFormula(text) {
		text = text[1:]
	}
	if f.Trim {
		text = strings.Trim(text, " \t")
	}
	return text, end
}

// extent describes a record: how many cells it has, how many up to the last that is not empty, and where the next starts.
type extent struct{ count, used, next int }

// record stores the cells of the record that starts at at in every stride-th place of into, and notes in quoted which
// had quotes, both as far as they fit. It fails through the scratch.
func (f *file) record(s *vec.Scratch, at int, into []string, stride int, quoted []bool) (r extent) {
	for place := 0; ; place += stride {
		var text string
		end := f.skipSpaces(at)
		if end < len(f.text) && f.text[end] == f.quote {
			if text, end = f.quotedCell(s, end); r.count < len(quoted) {
				quoted[r.count] = true
			}
		} else {
			end = f.cellEnd(end)
			text = f.tidy(f.text[at:end])
		}
		if r.count++; text != "" {
			r.used = r.count
		}
		if place < len(into) {
			into[place] = text
		}
		if end == len(f.text) || f.text[end] == f.newline {
			r.next = min(end+1, len(f.text))
			return r
		}
		at = end + 1
	}
}
