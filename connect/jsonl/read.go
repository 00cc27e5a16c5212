// Package jsonl reads and writes JSON Lines: one object for each row. A column whose values are objects, arrays or
// of several kinds holds their JSON text.
package jsonl

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unsafe"

	"github.com/goccy/go-json/jsontext"

	"deephavengo/connect/cells"
	"deephavengo/connect/files"
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

const (
	blockBytes = 128 << 10
	// MostColumns is the limit on different keys.
	MostColumns = 100_000
)

// The kinds of value, as bits.
const (
	number = 1 << iota
	boolean
	text
	nested
)

// block is some whole lines, and the JSON text of their values by key. A column ends at its last value.
type block struct {
	start, end, firstRow, rows int
	keys                       []string
	columns                    map[string]*values
}

type values struct {
	raw   []string
	kinds int
}

// Read loads a file, which may be compressed, into a static table. The label stands for the path in messages.
func Read(ctx *exec.Context, path, label string, progress *files.Progress) (t *table.Table, err error) {
	loaded, err := files.Load(ctx, path, "", progress)
	if err == nil {
		defer loaded.Free()
		t, err = Parse(ctx, loaded.String(), table.Describe("jsonl.read", label), progress)
	}
	if errors.Is(err, fault.ErrInput) {
		err = fmt.Errorf("cannot read %s as JSON Lines: %w", label, err)
	}
	return t, err
}

// Parse is Read for text in memory.
func Parse(ctx *exec.Context, all string, plan *table.Plan, progress *files.Progress) (*table.Table, error) {
	const cellBytesPerByte = 4
	err := mem.Check(len(all), cellBytesPerByte)
	if err == nil {
		all, err = asLines(ctx, all)
	}
	if err != nil {
		return nil, err
	}
	var blocks []*block
	for at := 0; at < len(all); at = blocks[len(blocks)-1].end {
		_, rest, _ := strings.Cut(all[min(at+blockBytes, len(all)):], "\n")
		blocks = append(blocks, &block{start: at, end: len(all) - len(rest), columns: map[string]*values{}})
	}
	progress.Expect(int64(len(all)))
	err = exec.For(ctx, len(blocks), func(_ *exec.Context, _, i int) error {
		defer progress.Advance(int64(blocks[i].end - blocks[i].start))
		return blocks[i].split(all)
	})
	if err != nil {
		return nil, err
	}
	var keys []string
	kinds, rows := map[string]int{}, 0
	for _, b := range blocks {
		for _, key := range b.keys {
			if _, seen := kinds[key]; !seen {
				keys = append(keys, key)
			}
			kinds[key] |= b.columns[key].kinds
		}
		b.firstRow, rows = rows, rows+b.rows
	}
	if len(keys) > MostColumns {
		return nil, fault.Input("it has %d different keys, and the limit is %d", len(keys), MostColumns)
	}
	columns := make([]column.Column, len(keys))
	for c, key := range keys {
		if columns[c], err = build(ctx, blocks, rows, key, kinds[key]); err != nil {
			mem.ReleaseAll(columns)
			return nil, err
		}
	}
	return table.Flat(rows, table.Legalize(keys), columns, plan), nil
}

func (b *block) split(all string) error {
	decoder, at, stored := jsontext.NewDecoder(new(bytes.Buffer)), b.start, 0
	for line := range strings.Lines(all[b.start:b.end]) {
		if line := standard(line); strings.TrimSpace(line) != "" {
			decoder.Reset(bytes.NewBuffer(unsafe.Slice(unsafe.StringData(line), len(line))))
			if err := b.addRow(decoder, line, &stored); err != nil {
				return fault.Input("line %d: %w", 1+strings.Count(all[:at], "\n"), err)
			}
		}
		at += len(line)
	}
	return nil
}

var errNoObject = errors.New("each line must hold one whole object")

func (b *block) addRow(decoder *jsontext.Decoder, line string, stored *int) error {
	if opening, err := decoder.ReadToken(); err != nil || opening.Kind() != '{' {
		return errNoObject
	}
	next := func() (string, error) {
		value, err := decoder.ReadValue()
		if errors.Is(err, io.ErrUnexpectedEOF) {
			err = errNoObject
		}
		return line[int(decoder.InputOffset())-len(value) : decoder.InputOffset()], err
	}
	for decoder.PeekKind() != '}' {
		quoted, err := next()
		if err != nil {
			return err
		}
		value, err := next()
		if err != nil {
			return err
		}
		key := unquote(quoted)
		v := b.columns[key]
		if v == nil {
			v, key = new(values), strings.Clone(key)
			b.columns[key], b.keys = v, append(b.keys, key)
		}
		// Keys that few rows have would otherwise take memory with the square of the text.
		const mostCellsPerByte = 64
		if *stored += b.rows + 1 - len(v.raw); *stored > mostCellsPerByte*max(blockBytes, b.end-b.start) {
			return errors.New("too few rows share their keys for them to be columns")
		}
		v.raw, v.kinds = append(append(v.raw, make([]string, b.rows-len(v.raw))...), value), v.kinds|kindOf(value)
	}
	b.rows++
	if _, err := decoder.ReadToken(); err != nil || strings.TrimSpace(line[decoder.InputOffset():]) != "" {
		return errNoObject
	}
	return nil
}

func kindOf(value string) int {
	switch value[0] {
	case 'n':
		return 0
	case 't', 'f':
		return boolean
	case '{', '[':
		return nested
	case '"':
		if value == `"NaN"` || value == `"Infinity"` || value == `"-Infinity"` { // how Write spells these numbers
			return 0
		}
		return text
	}
	return number
}

// unquote takes a string that the decoder has accepted.
func unquote(quoted string) string {
	if strings.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	plain, _ := jsontext.AppendUnquote(nil, quoted)
	return string(plain)
}

// build stores a column with the first reading that fits all blocks.
func build(ctx *exec.Context, blocks []*block, rows int, key string, kinds int) (column.Column, error) {
	for _, reading := range readingsFor(kinds) {
		builder, err := column.NewBuilder(ctx, reading.Type, rows)
		if err != nil {
			return nil, err
		}
		err = exec.For(ctx, len(blocks), func(ctx *exec.Context, worker, i int) error {
			s := vec.NewScratch(ctx)
			defer s.Close()
			texts := blocks[i].texts(s, key, kinds&(kinds-1) != 0)
			parsed, bad := reading.Parse(s, texts)
			// In JSON an empty string or "NA" is a value, never a null.
			if bad >= 0 || reading.Type != dtype.String && slices.ContainsFunc(texts, func(t string) bool { return cells.IsBlank(t) && !dtype.IsNullString(t) }) {
				return errMisfit
			}
			builder.Write(s, worker, blocks[i].firstRow, parsed)
			return s.Err()
		})
		if err == nil {
			packed, err := builder.Finish(ctx)
			if err != nil {
				return nil, err
			}
			return packed, nil
		}
		if builder.Discard(); !errors.Is(err, errMisfit) {
			return nil, err
		}
	}
	return nil, fault.Bug("text did not fit a column of text")
}

var errMisfit = errors.New("a value does not fit the type")

func readingsFor(kinds int) []cells.Reading {
	types := map[int][]*dtype.Type{
		number: {dtype.Long, dtype.BigInteger, dtype.Double, dtype.BigDecimal}, boolean: {dtype.Bool}, text: {dtype.Instant, dtype.LocalDate},
	}[kinds]
	all := cells.Style{Decimal: "."}.Inferred()
	var readings []cells.Reading
	for _, t := range types { // the first reading of each type is the strict one
		readings = append(readings, all[slices.IndexFunc(all, func(r cells.Reading) bool { return r.Type == t })])
	}
	return append(readings, all[len(all)-1])
}

// texts returns a column's cells. Where kinds are mixed, strings keep their quotes, so that "1" stays apart from 1.
func (b *block) texts(s *vec.Scratch, key string, mixed bool) []string {
	texts := vec.Values[string](s.Nulls(dtype.String, b.rows))
	if v := b.columns[key]; v != nil {
		for row, raw := range v.raw {
			if raw != "" && raw[0] == '"' && !mixed {
				texts[row] = unquote(raw)
			} else if raw != "" && raw != "null" {
				texts[row] = raw
			}
		}
	}
	return texts
}
