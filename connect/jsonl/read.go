// Package jsonl reads and writes JSON Lines: one object for each row. A column whose values are objects, arrays or
// of several kinds holds their JSON text.
package jsonl

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"deephavengo/connect/files"
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/table"
)

const (
	// MostColumns is the limit on different keys.
	MostColumns = 100_000
	// MostNesting is the limit on how deep values may nest.
	MostNesting = 10_000
)

// Options says what to read. Its zero value gives a column for each key.
type Options struct {
	// Names, if any, are the table's columns, and Types theirs.
	Names []string
	Types []*dtype.Type
	// Label stands for the path in messages.
	Label    string
	Progress *files.Progress
}

// file is the text with what is known of it. Positions are byte offsets into the text.
type file struct {
	Options
	text, newline string
	// spread says that rows need not keep to their lines.
	spread bool
	blocks []block
	rows   int

	finding sync.Mutex // guards the two below while a pass runs
	byKey   map[string]*guess
	guesses []*guess
}

// Read loads a file, which may be compressed, into a static table.
func Read(ctx *exec.Context, path string, options Options) (t *table.Table, err error) {
	label := cmp.Or(options.Label, path)
	loaded, err := files.Load(ctx, path, "", options.Progress)
	if err == nil {
		defer loaded.Free()
		t, err = Parse(ctx, loaded.String(), options, table.Describe("jsonl.read", label))
	}
	if errors.Is(err, fault.ErrInput) {
		err = fmt.Errorf("cannot read %s as JSON Lines: %w", label, err)
	}
	return t, err
}

// Parse is Read for text in memory.
func Parse(ctx *exec.Context, text string, options Options, plan *table.Plan) (*table.Table, error) {
	f := &file{Options: options, text: text, byKey: map[string]*guess{}}
	defer func() {
		for _, g := range f.guesses {
			g.discard()
		}
	}()
	if err := f.declare(); err != nil {
		return nil, err
	}
	if err := f.cutBlocks(ctx); err != nil {
		return nil, err
	}
	if err := f.readColumns(ctx); err != nil {
		return nil, err
	}
	keys, columns := make([]string, len(f.guesses)), make([]column.Column, len(f.guesses))
	for c, g := range f.guesses {
		keys[c], columns[c] = g.key, mem.Retained(g.result)
	}
	return table.Flat(f.rows, table.Legalize(keys), columns, plan), nil
}
