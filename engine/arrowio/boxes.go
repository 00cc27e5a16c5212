package arrowio

import (
	"math"
	"math/big"
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"deephavengo/engine/decimal"
	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

// boxer returns the function that makes the cell of a valid row between lo and hi.
func (c *converter) boxer(s *vec.Scratch, t *dtype.Type, a arrow.Array, lo, hi int, valid []uint64) func(row int) any {
	var integers bigIntegers
	var scale int32
	if as, ok := a.DataType().(arrow.DecimalType); ok {
		scale = as.GetScale()
	}
	scaled := func(unscaled *big.Int) any {
		return dtype.Decimal{Unscaled: unscaled, Scale: scale}
	}
	small := c.recent.boxer(scale, hi-lo)
	if IsNested(t) {
		return nestedBoxer(a)
	}
	if t == dtype.BigInteger && a.DataType().ID() != arrow.UINT64 {
		values := vec.Take[int64](s, hi-lo)
		castIntegers(values, a.DataType().ID(), a, lo)
		return func(row int) any { return integers.of(values[row-lo]) }
	}
	switch a := a.(type) {
	case *array.Uint64:
		return func(row int) any { return integers.next().SetUint64(a.Value(row)) }
	case *array.Decimal32:
		return func(row int) any { return small(int64(a.Value(row))) }
	case *array.Decimal64:
		return func(row int) any { return small(int64(a.Value(row))) }
	case *array.Decimal128:
		return func(row int) any {
			if value := a.Value(row); value.HighBits() == int64(value.LowBits())>>63 {
				return small(int64(value.LowBits()))
			}
			return scaled(a.Value(row).BigInt())
		}
	case *array.Decimal256:
		return func(row int) any { return scaled(a.Value(row).BigInt()) }
	case *array.String:
		return func(row int) any { return parseNumeric(s, a.Value(row)) }
	case *array.MonthDayNanoInterval:
		return func(row int) any {
			interval := a.Value(row)
			if interval.Nanoseconds != 0 {
				s.Fail(fault.Input("an interval with a time of day is not a Period; cast the column to a duration"))
			}
			return dtype.PeriodValue{Years: interval.Months / 12, Months: interval.Months % 12, Days: interval.Days}
		}
	case array.ListLike:
		return c.listBoxer(s, t.Elem, a, lo, hi, valid)
	default:
		binary := a.(interface{ Value(row int) []byte })
		return func(row int) any {
			s.Fail(mem.Check(len(binary.Value(row)), 1))
			return vec.Of(dtype.Byte, slices.Clone(binary.Value(row)))
		}
	}
}

// recentDecimals lets equal decimals share a cell, which takes several times the memory of a reference to it.
type recentDecimals struct {
	slots []recentDecimal
	scale int32
	// Of the last tries, some were misses. Too many of those, and the next skipped values are not looked up.
	tries, misses, skipped int
}

type recentDecimal struct {
	cell     any
	unscaled int64
}

// boxer has more slots for a longer stretch of rows.
func (r *recentDecimals) boxer(scale int32, rows int) func(unscaled int64) any {
	const slotsPerRow, mostSlots, sample, skip = 16, 1 << 16, 1 << 13, 1 << 18
	var fresh decimals
	return func(unscaled int64) any {
		if r.skipped > 0 {
			r.skipped--
			return fresh.of(unscaled, scale)
		}
		if len(r.slots) < min(rows, mostSlots) || r.scale != scale {
			r.slots, r.scale = make([]recentDecimal, min(slotsPerRow<<bits.Len(uint(rows)), mostSlots)), scale
		}
		slot := &r.slots[unscaled&int64(len(r.slots)-1)]
		if slot.cell == nil || slot.unscaled != unscaled {
			*slot = recentDecimal{fresh.of(unscaled, scale), unscaled}
			r.misses++
		}
		if r.tries++; r.tries == sample {
			if r.misses > sample-sample/64 {
				r.skipped = skip
			}
			r.tries, r.misses = 0, 0
		}
		return slot.cell
	}
}

// bigIntegers allocates many at once, each with room for one word.
type bigIntegers struct {
	spare []struct {
		big.Int
		word [1]big.Word
	}
	made int
}

func (b *bigIntegers) next() *big.Int {
	const mostAtOnce = 512
	if len(b.spare) == 0 {
		b.spare = slices.Grow(b.spare, min(b.made+1, mostAtOnce))
		b.spare = b.spare[:cap(b.spare)]
	}
	one := &b.spare[0]
	b.spare, b.made = b.spare[1:], b.made+1
	return one.SetBits(one.word[:0])
}

func (b *bigIntegers) of(n int64) *big.Int { return b.next().SetInt64(n) }

func parseNumeric(s *vec.Scratch, text string) any {
	number, err := decimal.Parse(text)
	if err != nil {
		s.Fail(fault.Input("a BigDecimal cannot hold %.40q; cast the column to double precision or text", text))
	}
	return number
}

// listBoxer converts the elements of all the lists at once, and lets the cells share that copy.
func (c *converter) listBoxer(s *vec.Scratch, elem *dtype.Type, a array.ListLike, lo, hi int, valid []uint64) func(row int) any {
	first, last := int64(math.MaxInt64), int64(0)
	for row := lo; row < hi; row++ {
		if isValid(valid, row-lo) {
			start, end := a.ValueOffsets(row)
			first, last = min(first, start), max(last, end)
		}
	}
	first = min(first, last)
	if s.Fail(mem.Check(int(last-first), 2*elem.Kind.Width())); s.Err() != nil {
		return nil
	}
	elements := c.convert(s, elem, a.ListValues(), int(first), int(last))
	if s.Err() != nil {
		return nil
	}
	lists := NewLists(s, elements, hi-lo)
	return func(row int) any {
		start, end := a.ValueOffsets(row)
		return lists.Cell(int(start-first), int(end-first))
	}
}
