// Package block holds rows as self-describing columnar bytes: the one form in which they are logged, sent and stored.
// docs/db.md has the layout.
package block

import (
	"encoding/binary"
	"iter"
	"slices"

	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
)

const (
	version     = 1
	headerBytes = 24
	// The places of the header's fields, after the version.
	flagsAt, rowsAt, firstAt, columnsAt, sourceAt = 2, 4, 8, 16, 20

	// MostBytes is the limit on a block, and so on a row.
	MostBytes = 128 << 20
	// mostRows keeps a block without columns from claiming more than a reader can hold.
	mostRows = 1 << 20
	// mostTypeBytes is more than any type that can be stored needs for its name.
	mostTypeBytes = 40
	// sourceRoom is spare capacity, so that Stamp need not copy.
	sourceRoom = 128
)

var (
	little       = binary.LittleEndian
	errMalformed = fault.Input("a block of rows is malformed")
)

// Block is consecutive rows of one location. It comes from Encode or Parse, and only Stamp changes it.
type Block []byte

// Column is a column's name and type.
type Column struct {
	Name string
	Type *dtype.Type
}

// part is one column of a block.
type part struct {
	name, typeName, values []byte
	// whole has all three, as stored.
	whole []byte
}

// Parse checks a block's layout. Its values are checked when they are decoded.
func Parse(data []byte) (Block, error) {
	if len(data) < headerBytes || len(data) > MostBytes {
		return nil, errMalformed
	}
	if found := little.Uint32(data) &^ (unfinished << (8 * flagsAt)); found != version {
		return nil, fault.Input("a block of rows has the format version %d, and this release reads only %d", found, version)
	}
	b, in := Block(data), cursor{rest: data[headerBytes:]}
	for range little.Uint32(data[columnsAt:]) {
		p := in.part()
		t, known := dtype.Named(string(p.typeName[:min(len(p.typeName), mostTypeBytes)]))
		if in.failed || !known || !Storable(t) || t.Kind.Fixed() && len(p.values) != b.Rows()*t.Kind.Width() {
			return nil, errMalformed
		}
	}
	if len(in.rest) != int(little.Uint32(data[sourceAt:])) || b.Rows() > mostRows || b.First() < 0 || b.End() < 0 {
		return nil, errMalformed
	}
	return b, nil
}

// Rows is the number of rows.
func (b Block) Rows() int { return int(little.Uint32(b[rowsAt:])) }

// First is the position of the first row in its location.
func (b Block) First() int64 { return int64(little.Uint64(b[firstAt:])) }

// End is the position after the last row.
func (b Block) End() int64 { return b.First() + int64(b.Rows()) }

// Source is where the rows' source stood after the last of them. It is empty if that is unknown.
func (b Block) Source() []byte { return b[len(b)-int(little.Uint32(b[sourceAt:])):] }

// Stamp sets First and Source. It takes over b's memory.
func (b Block) Stamp(first int64, source []byte) Block {
	b = append(b[:len(b)-len(b.Source())], source...)
	little.PutUint64(b[firstAt:], uint64(first))
	little.PutUint32(b[sourceAt:], uint32(len(source)))
	return b
}

// Columns lists the columns.
func (b Block) Columns() (columns []Column) {
	for p := range b.parts() {
		columns = append(columns, p.column())
	}
	return columns
}

// Has reports whether the block has exactly these columns, in this order.
func (b Block) Has(columns []Column) bool {
	for p := range b.parts() {
		if len(columns) == 0 || string(p.name) != columns[0].Name || string(p.typeName) != columns[0].Type.Name {
			return false
		}
		columns = columns[1:]
	}
	return len(columns) == 0
}

// Project returns a copy with those of the named columns that the block has. Nil names all.
func (b Block) Project(names []string) Block {
	if names == nil {
		return append(make(Block, 0, len(b)+sourceRoom), b...)
	}
	pieces := [][]byte{b[:headerBytes]}
	for p := range b.parts() {
		if slices.Contains(names, string(p.name)) {
			pieces = append(pieces, p.whole)
		}
	}
	projected := slices.Concat(append(pieces, b.Source())...)
	little.PutUint32(projected[columnsAt:], uint32(len(pieces)-1))
	return projected
}

func (b Block) parts() iter.Seq[part] {
	return func(yield func(part) bool) {
		in := cursor{rest: b[headerBytes:]}
		for range little.Uint32(b[columnsAt:]) {
			if !yield(in.part()) {
				return
			}
		}
	}
}

func (p part) column() Column {
	t, _ := dtype.Named(string(p.typeName))
	return Column{string(p.name), t}
}

// cursor reads bytes that it does not trust. Once it has failed it gives zeros.
type cursor struct {
	rest   []byte
	failed bool
}

func (c *cursor) take(n int) (taken []byte) {
	if c.failed = c.failed || n < 0 || n > len(c.rest); !c.failed {
		taken, c.rest = c.rest[:n:n], c.rest[n:]
	}
	return taken
}

func (c *cursor) uint32() uint32 {
	if taken := c.take(4); taken != nil {
		return little.Uint32(taken)
	}
	return 0
}

// sized reads a length and that many bytes.
func (c *cursor) sized() []byte { return c.take(int(c.uint32())) }

func (c *cursor) part() part {
	start := c.rest
	return part{c.sized(), c.sized(), c.sized(), start[:len(start)-len(c.rest)]}
}

// appendSized appends what fill does, after its length.
func appendSized(out []byte, fill func([]byte) []byte) []byte {
	start := len(out)
	out = fill(append(out, 0, 0, 0, 0))
	little.PutUint32(out[start:], uint32(len(out)-start-4))
	return out
}

func appendText(out []byte, text string) []byte {
	return append(little.AppendUint32(out, uint32(len(text))), text...)
}
