package arrowio

import (
	"errors"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// fewestChunksPerArray is the mean length of several arrays below which too many chunks would straddle two of them.
const fewestChunksPerArray = 16

// borrow returns a column that points into the arrays, or nil if they have to be converted.
func borrow(ctx *exec.Context, arrays []arrow.Array, rows int) (column.Column, error) {
	if len(arrays) == 0 || len(arrays) > 1 && rows/len(arrays) < fewestChunksPerArray*ctx.ChunkRows {
		return nil, nil
	}
	t := nativeType(arrays[0].DataType())
	if t == nil {
		return nil, nil
	}
	c := &chunked{starts: []int64{0}}
	for i, a := range arrays {
		part := rawValues(t, a, 0, a.Len())
		if a.NullN() > 0 || uintptr(unsafe.Pointer(&part.Bytes()[0]))%uintptr(t.Kind.Width()) != 0 {
			return nil, nil
		}
		err := scan.Parallel(ctx, rowset.Run(0, a.Len()), func(_ *vec.Scratch, chunk scan.Chunk) error {
			if column.HasNulls(part.Slice(chunk.Start, chunk.End())) {
				return ErrSentinel
			}
			return nil
		})
		if errors.Is(err, ErrSentinel) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		part.NoNulls = true
		c.parts, c.starts = append(c.parts, part), append(c.starts, c.starts[i]+int64(a.Len()))
	}
	for _, a := range arrays {
		a.Retain()
	}
	release := func() { mem.ReleaseAll(arrays) }
	if len(arrays) == 1 {
		return column.Wrap(c.parts[0], release), nil
	}
	c.buildDirectory(rows)
	c.OnFree(release)
	return c, nil
}

// rawValues views the data buffer of a fixed-width array as values of t, with arbitrary ones where it is null.
func rawValues(t *dtype.Type, a arrow.Array, lo, hi int) vec.Vector {
	width, offset := t.Kind.Width(), a.Data().Offset()
	bytes := a.Data().Buffers()[1].Bytes()[(offset+lo)*width : (offset+hi)*width]
	return vec.At(t, unsafe.Pointer(unsafe.SliceData(bytes)), hi-lo)
}

// chunked is a static column, with the keys 0 to n-1, whose values lie in several buffers and are never null.
type chunked struct {
	mem.Ref
	parts []vec.Vector
	// starts has the first key of each part, and then n.
	starts []int64
	// directory[key>>shift] is the part that holds key, or one shortly before it.
	directory []int32
	shift     uint
}

func (c *chunked) buildDirectory(rows int) {
	const entriesPerPart = 16
	c.shift = uint(bits.Len(uint(rows / len(c.parts) / entriesPerPart)))
	for key := int64(0); key < int64(rows); key += 1 << c.shift {
		next, _ := slices.BinarySearch(c.starts, key+1)
		c.directory = append(c.directory, int32(next-1))
	}
}

func (c *chunked) partOf(key int64) int32 {
	part := c.directory[key>>c.shift]
	for key >= c.starts[part+1] {
		part++
	}
	return part
}

// Type implements column.Column.
func (c *chunked) Type() *dtype.Type { return c.parts[0].Type }

// Read implements column.Column.
func (c *chunked) Read(s *vec.Scratch, keys rowset.Keys, _ column.When) vec.Vector {
	if n := keys.Len(); n > 0 && keys.Ascending() {
		first, last := keys.At(0), keys.At(n-1)
		if part := c.partOf(first); last < c.starts[part+1] {
			if lo := int(first - c.starts[part]); int(last-first) == n-1 {
				return c.parts[part].Slice(lo, lo+n)
			}
			return vec.GatherFrom(s, c.parts[part], keys.Values(s), c.starts[part])
		}
	}
	out := s.New(c.Type(), keys.Len())
	out.NoNulls = numbersOf[out.Kind()].gather(out, c, keys.Values(s))
	return out
}
