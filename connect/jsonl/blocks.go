package jsonl

import (
	"errors"
	"strings"

	"deephavengo/connect/jsonscan"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/vec"
)

// blockBytes keeps a block's text and cells in the L2 cache.
const blockBytes = 128 << 10

var errNoObject = errors.New("each line must hold one whole object")

// block is a run of rows that a worker can parse alone.
type block struct{ at, end, firstRow, rows int }

func (f *file) errorAt(at int, err error) error {
	return fault.Input("line %d: %w", 1+strings.Count(f.text[:at], f.newline), err)
}

// skipBlanks also skips the byte order mark of a file that was joined to another.
func (f *file) skipBlanks(at int) int {
	for at < len(f.text) && f.text[at] != '{' {
		switch b := f.text[at]; {
		case b == '\n' || b == '\r' || b == ' ' || b == '\t' || b == ',' && f.spread:
			at++
		case strings.HasPrefix(f.text[at:], "\uFEFF"):
			at += len("\uFEFF")
		default:
			return at
		}
	}
	return at
}

func (f *file) lineEnd(at int) int {
	if end := strings.IndexByte(f.text[at:], f.newline[0]); end >= 0 {
		return at + end
	}
	return len(f.text)
}

// cutBlocks counts the rows and notes where each block starts.
func (f *file) cutBlocks(ctx *exec.Context) (err error) {
	if f.newline = "\n"; !strings.Contains(f.text, "\n") {
		f.newline = "\r"
	}
	first := f.skipBlanks(0)
	line := strings.TrimSpace(f.text[first:f.lineEnd(first)])
	if strings.HasPrefix(line, "[") || strings.HasPrefix(line, "{") && strings.ContainsAny(line[len(line)-1:], "{[,") {
		err = f.cutSpread(ctx, first)
	} else {
		err = f.cutLines(ctx, first)
	}
	for i := range f.blocks {
		f.blocks[i].firstRow, f.rows = f.rows, f.rows+f.blocks[i].rows
	}
	return err
}

func (f *file) cutLines(ctx *exec.Context, at int) error {
	for at < len(f.text) {
		b := block{at: at, end: f.skipBlanks(f.lineEnd(min(at+blockBytes, len(f.text))))}
		f.blocks, at = append(f.blocks, b), b.end
	}
	return exec.For(ctx, len(f.blocks), func(_ *exec.Context, _, i int) error {
		b, rows := &f.blocks[i], 0
		for at := b.at; at < b.end; at = f.skipBlanks(f.lineEnd(at)) {
			rows++
		}
		b.rows = rows
		return nil
	})
}

// cutSpread takes one array of rows, or rows that were printed over several lines each.
func (f *file) cutSpread(ctx *exec.Context, at int) error {
	s := vec.NewScratch(ctx)
	defer s.Close()
	sc, inArray := jsonscan.Scanner{Scratch: s, MostNesting: MostNesting, Text: f.text}, f.text[at] == '['
	if f.spread = true; inArray {
		at = sc.Space(at + 1)
	}
	for sc.Peek(at) == '{' {
		if len(f.blocks) == 0 || at-f.blocks[len(f.blocks)-1].at > blockBytes {
			if err := ctx.Err(); err != nil {
				return err
			}
			f.blocks = append(f.blocks, block{at: at})
		}
		_, end := sc.Value(at, nil, 0)
		if s.Reset(); end == jsonscan.Failed {
			return f.errorAt(at, sc.Err)
		}
		b := &f.blocks[len(f.blocks)-1]
		if b.end, b.rows, at = end, b.rows+1, sc.Space(end); inArray {
			if sc.Peek(at) != ',' || sc.Peek(sc.Space(at+1)) != '{' {
				break
			}
			at = sc.Space(at + 1)
		}
	}
	if closed := sc.Peek(at) == ']'; inArray && (!closed || sc.Space(at+1) < len(f.text)) || !inArray && at < len(f.text) {
		return f.errorAt(at, errors.New("the file must hold only objects, or one array of them"))
	}
	return nil
}
