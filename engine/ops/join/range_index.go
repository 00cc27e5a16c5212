package join

import (
	"math"
	"math/bits"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops/join/grouped"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

// A live range join sorts its left rows by place: the class of the range's width, and then its end. Widths in a class
// are within a factor of four, so a wide range does not lengthen the search among narrow ones. Ranges without an end
// are a class of their own, sorted by start. The class takes the room of the stamp's lowest bits.
const (
	classBits = 5
	endless   = 1<<classBits - 1
)

// classOf takes the codes of a range's ends.
func classOf(start, end uint64) (class int, width uint64) {
	if end == 0 {
		return endless, 0
	}
	width = end - min(start, end)
	return min(bits.Len64(width)/2, endless-1), width
}

func place(class int, code uint64) uint64 { return uint64(class)<<(64-classBits) | code>>classBits }

// places is a column that sorts as the places do. It borrows the ends.
type places struct {
	mem.Ref
	start, end column.Column
}

func (*places) Type() *dtype.Type { return dtype.Long }

func (p *places) Read(s *vec.Scratch, rows rowset.Keys, when column.When) vec.Vector {
	starts, ends := grouped.StampsOf(s, p.start.Read(s, rows, when)).Codes, grouped.StampsOf(s, p.end.Read(s, rows, when)).Codes
	values := vec.Take[int64](s, rows.Len())
	for i, code := range ends {
		class, _ := classOf(starts[i], code)
		if class == endless {
			code = starts[i]
		}
		values[i] = int64(place(class, code)) + math.MinInt64
	}
	return vec.Of(dtype.Long, values)
}

// widths has the classes that have had a row, and the widest range of each.
type widths struct {
	classes uint32
	widest  [endless + 1]uint64
}

func (w *widths) note(start, end uint64) {
	class, width := classOf(start, end)
	w.classes, w.widest[class] = w.classes|1<<class, max(w.widest[class], width)
}

// overlapping appends stretches that hold every left row of the slot whose range meets the codes from low to high.
func (w *widths) overlapping(reached []stretch, left grouped.Bucket, slot int32, low, high uint64) []stretch {
	for rest := w.classes; rest != 0; rest &= rest - 1 {
		class := bits.TrailingZeros32(rest)
		first, last := place(class, low), place(class, high+min(w.widest[class], math.MaxUint64-high))
		if class == endless {
			first = place(class, 0)
		}
		r := stretch{slot, left.CountBelow(first), left.Len()}
		if last < math.MaxUint64 {
			r.hi = left.CountBelow(last + 1)
		}
		if r.lo < r.hi {
			reached = append(reached, r)
		}
	}
	return reached
}
