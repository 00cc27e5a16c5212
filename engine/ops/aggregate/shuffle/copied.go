package shuffle

import (
	"math"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// copied is the copy of one column: numbers, dictionary codes, or cells for a key whose codes repeat strings.
type copied struct {
	source column.Column
	// strings has a string column's codes by position.
	strings    *column.Packed
	values     vec.Vector
	freeValues func()
	cells      mem.Array[cell]
}

// block is a block's rows before they are sorted.
type block struct {
	values vec.Vector
	cells  []cell
}

func (c *copied) allocate(ctx *exec.Context, rows rowset.Sequence, isKey bool) (err error) {
	if c.source.Type() != dtype.String {
		c.values, c.freeValues, err = vec.Allocate(c.source.Type(), rows.Len())
		packed, isPacked := c.source.(*column.Packed)
		c.values.NoNulls = isPacked && packed.Vector().NoNulls
		return err
	}
	packed, err := column.Pack(ctx, []column.Column{c.source}, rows, column.Current)
	if err != nil {
		return err
	}
	c.strings = packed[0].(*column.Packed)
	dict := c.strings.Vector().Dict
	if isKey && !dict.Distinct() {
		c.cells, err = mem.Make[cell](rows.Len())
		return err
	}
	c.values, c.freeValues, err = vec.Allocate(dtype.Int, rows.Len())
	c.values = vec.OfCodes(dict, vec.Values[int32](c.values))
	return err
}

func (c *copied) free() {
	if c.strings != nil {
		c.strings.Release()
	}
	if c.freeValues != nil {
		c.freeValues()
	}
	c.cells.Free()
}

func (c *copied) read(s *vec.Scratch, chunk scan.Chunk) block {
	if c.strings == nil {
		return block{values: c.source.Read(s, chunk.Keys, column.Current)}
	}
	codes := c.strings.Vector().Slice(chunk.Start, chunk.End())
	if c.cells.Values == nil {
		return block{values: codes}
	}
	return block{cells: cellsOf(s, codes)}
}

// mix takes a key column into the hashes, of which only the top bits count. Equal keys mix alike.
func (c *copied) mix(hashes []uint64, b block, from int) {
	if b.cells != nil {
		mixCells(hashes, b.cells[from:], c.strings.Vector().Dict)
		return
	}
	switch v := b.values.Slice(from, from+len(hashes)); v.Kind() {
	case dtype.Int8:
		mixIntegers(hashes, vec.Values[int8](v))
	case dtype.Uint16, dtype.Int16:
		mixIntegers(hashes, vec.Values[int16](v))
	case dtype.Int32:
		mixIntegers(hashes, vec.Values[int32](v))
	case dtype.Float32:
		mixFloats(hashes, vec.Values[float32](v))
	case dtype.Float64:
		mixFloats(hashes, vec.Values[float64](v))
	default:
		mixIntegers(hashes, vec.Values[int64](v))
	}
}

func mixed(hash, word uint64) uint64 { return (hash>>29 ^ hash ^ word) * 0x9FB21C651E98DF25 }

func mixIntegers[T int8 | int16 | int32 | int64](hashes []uint64, values []T) {
	for i, value := range values[:len(hashes)] {
		hashes[i] = mixed(hashes[i], uint64(value))
	}
}

func mixFloats[T float32 | float64](hashes []uint64, values []T) {
	for i, value := range values[:len(hashes)] {
		if x := float64(value) + 0; !math.IsNaN(x) { // adding 0 turns -0 into 0
			hashes[i] = mixed(hashes[i], math.Float64bits(x)>>32^math.Float64bits(x))
		}
	}
}

func (c *copied) write(s *vec.Scratch, start int, b block, places []uint16) {
	if b.cells != nil {
		scatter(s, c.cells.Values[start:], b.cells, places)
		return
	}
	switch into := c.values.Slice(start, start+len(places)); into.Kind().Width() {
	case 1:
		scatter(s, vec.Values[int8](into), vec.Values[int8](b.values), places)
	case 2:
		scatter(s, vec.Values[int16](into), vec.Values[int16](b.values), places)
	case 4:
		scatter(s, vec.Values[int32](into), vec.Values[int32](b.values), places)
	default:
		scatter(s, vec.Values[int64](into), vec.Values[int64](b.values), places)
	}
}

// scatter goes by way of the scratch, since writing all over memory that is not in the cache is slow.
func scatter[T any](s *vec.Scratch, into, from []T, places []uint16) {
	defer s.Rewind(s.Mark())
	placed := vec.Take[T](s, len(places))
	for i, value := range from[:len(places)] {
		placed[places[i]] = value
	}
	copy(into, placed)
}

// collect returns the n values of the stretches.
func (c *copied) collect(s *vec.Scratch, stretches []stretch, n int) vec.Vector {
	at := 0
	if c.cells.Values != nil {
		texts := vec.Take[string](s, n)
		for _, st := range stretches {
			viewCells(texts[at:], c.cells.Values[st.lo:st.hi], c.strings.Vector().Dict)
			at += st.hi - st.lo
		}
		return vec.Of(dtype.String, texts)
	}
	values := s.Like(c.values, n)
	values.NoNulls = c.values.NoNulls
	for _, st := range stretches {
		at += copy(values.Bytes()[at:], c.values.Slice(st.lo, st.hi).Bytes())
	}
	return values
}
