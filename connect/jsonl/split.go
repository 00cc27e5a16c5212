package jsonl

import (
	"errors"
	"fmt"
	"strings"

	"deephavengo/connect/jsonscan"
	"deephavengo/engine/dtype"
	"deephavengo/engine/vec"
)

// The kinds of value, as bits.
const (
	number = 1 << iota
	boolean
	text
	nested
)

var kindByFirstByte = [256]int32{
	'-': number, '0': number, number, number, number, number, number, number, number, number, number, 'N': number, 'I': number,
	't': boolean, 'f': boolean, '"': text, '{': nested, '[': nested,
}

func isMixed(kinds int32) bool { return kinds&(kinds-1) != 0 }

// strip is the values that one key has in a block.
type strip struct {
	// guess and cells are nil if the key is not wanted.
	guess *guess
	cells []string
	kinds int32
	// quoted keeps the quotes of strings, so that "1" stays apart from 1.
	quoted bool
	// label is the text from the key up to its value, and next the key that followed last time. Rows tend to be alike.
	key, label string
	next       *strip
	lastRow    int
}

// splitter cuts one block into cells, which live in the text or the scratch.
type splitter struct {
	jsonscan.Scanner
	file  *file
	block block
	byKey map[string]*strip
	// strips has those that are wanted, and starts the position of each row.
	strips []*strip
	starts []int
	head   strip
}

func (f *file) split(s *vec.Scratch, b block) (*splitter, error) {
	sp := &splitter{file: f, block: b, byKey: map[string]*strip{}, starts: vec.Take[int](s, b.rows)}
	sp.Scratch, sp.MostNesting = s, MostNesting
	for at := b.at; sp.Row < b.rows; sp.Row++ {
		limit := b.end
		if !f.spread {
			limit = f.lineEnd(at)
		}
		sp.Text, sp.starts[sp.Row] = f.text[at:limit], at
		end := sp.object()
		if end == jsonscan.Failed {
			return nil, f.errorAt(at, sp.Err)
		}
		if !f.spread && sp.Space(end) < len(sp.Text) {
			return nil, f.errorAt(at, errNoObject)
		}
		at = f.skipBlanks(at + end)
	}
	return sp, nil
}

func (sp *splitter) fail(err error) int {
	sp.Err = err
	return jsonscan.Failed
}

func (sp *splitter) object() int {
	if sp.Peek(0) != '{' {
		return sp.fail(errNoObject)
	}
	at := sp.Space(1)
	if sp.Peek(at) == '}' {
		return at + 1
	}
	for previous := &sp.head; ; {
		st := previous.next
		if st != nil && strings.HasPrefix(sp.Text[at:], st.label) {
			at = sp.Space(at + len(st.label))
		} else if st, at = sp.lookUp(at); at == jsonscan.Failed {
			return at
		} else {
			previous.next = st
		}
		if st.lastRow == sp.Row {
			return sp.fail(fmt.Errorf("the key %.60q occurs twice", st.key))
		}
		cell, end := sp.Value(at, nil, 0)
		if end == jsonscan.Failed {
			return end
		}
		if st.lastRow, previous = sp.Row, st; st.cells != nil {
			st.store(sp.Row, cell, sp.Text[at:end])
		}
		switch at = sp.Space(end); sp.Peek(at) {
		case ',':
			at = sp.Space(at + 1)
		case '}':
			return at + 1
		default:
			return sp.Unexpected(at)
		}
	}
}

func (st *strip) store(row int, cell, raw string) {
	kind := kindByFirstByte[raw[0]]
	if kind == text {
		if cell == "NaN" || cell == "Infinity" || cell == "-Infinity" { // how Write spells these numbers
			kind = 0
		}
		if st.quoted {
			cell = raw
		}
	}
	st.cells[row], st.kinds = cell, st.kinds|kind
}

// lookUp reads a key that was not expected.
func (sp *splitter) lookUp(start int) (_ *strip, at int) {
	key, at := sp.Key(start)
	if at == jsonscan.Failed {
		return nil, at
	}
	if st := sp.byKey[key]; st != nil {
		return st, at
	}
	st := &strip{key: key, label: sp.Text[start:at], lastRow: -1}
	if sp.byKey[key] = st; len(sp.file.Names) > 0 && len(sp.byKey) > MostColumns {
		return nil, sp.fail(errTooManyKeys)
	}
	g, err := sp.file.guessFor(key, sp.starts[sp.Row]+start)
	if err != nil {
		return nil, sp.fail(err)
	}
	if g == nil || g.result != nil {
		return st, at
	}
	// Keys that few rows have would otherwise take memory with the square of the text.
	const mostCellsPerByte = 64
	if sp.strips = append(sp.strips, st); len(sp.strips)*sp.block.rows > mostCellsPerByte*max(blockBytes, sp.block.end-sp.block.at) {
		return nil, sp.fail(errors.New("too few rows share their keys for them to be columns"))
	}
	st.guess, st.cells, st.quoted = g, vec.Values[string](sp.Scratch.Nulls(dtype.String, sp.block.rows)), isMixed(g.kinds.Load())
	return st, at
}
