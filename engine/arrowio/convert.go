package arrowio

import (
	"math"
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/kernel"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

const millisPerDay = 86_400_000

// converter turns stretches of Arrow arrays into vectors. It remembers the last dictionary that it converted, and recent decimals.
type converter struct {
	dictionary arrow.Array
	entries    *column.Packed
	recent     recentDecimals
}

// Convert returns all of a short array as values of t, on Go's heap.
func Convert(ctx *exec.Context, t *dtype.Type, a arrow.Array) (vec.Vector, error) {
	s := vec.NewScratch(ctx)
	defer s.Close()
	var c converter
	defer c.forget()
	if values := c.convert(s, t, a, 0, a.Len()); s.Err() == nil {
		return values.Clone(), nil
	}
	return vec.Vector{}, s.Err()
}

// convert returns the rows from lo up to hi as values of t, as Sink.Array describes it. It fails through the scratch.
func (c *converter) convert(s *vec.Scratch, t *dtype.Type, a arrow.Array, lo, hi int) vec.Vector {
	if extension, ok := a.(array.ExtensionArray); ok {
		a = extension.Storage()
	}
	if lo == hi || a.DataType().ID() == arrow.NULL {
		return s.Nulls(t, hi-lo)
	}
	if runs, ok := a.(*array.RunEndEncoded); ok {
		return c.expandRuns(s, t, runs, lo, hi)
	}
	valid := validity(s, a, lo, hi)
	if coded, ok := a.(*array.Dictionary); ok {
		return c.lookUp(s, t, coded, lo, hi, valid)
	}
	if nativeType(a.DataType()) == t {
		return withNulls(s, rawValues(t, a, lo, hi), valid)
	}
	out := s.New(t, hi-lo)
	switch t.Kind {
	case dtype.Text:
		readStrings(vec.Values[string](out), a, lo, valid)
	case dtype.Any:
		box := c.boxer(s, t, a, lo, hi, valid)
		for i, cells := 0, vec.Values[any](out); i < len(cells) && s.Err() == nil; i++ {
			if cells[i] = nil; isValid(valid, i) {
				cells[i] = box(lo + i)
			}
		}
	default:
		readNumbers(s, out, a, lo, valid)
		return withNulls(s, out, valid)
	}
	return out
}

func readNumbers(s *vec.Scratch, out vec.Vector, a arrow.Array, lo int, valid []uint64) {
	id, n := a.DataType().ID(), out.Len()
	switch out.Type {
	case dtype.Bool:
		kernel.ToBools(vec.Values[int8](out), maskOf(s, a.Data().Buffers()[1].Bytes(), a.Data().Offset()+lo, n))
	case dtype.Byte:
		castIntegers(vec.Values[int8](out), id, a, lo)
	case dtype.Char:
		castIntegers(vec.Values[uint16](out), id, a, lo)
	case dtype.Short:
		castIntegers(vec.Values[int16](out), id, a, lo)
	case dtype.Int:
		castIntegers(vec.Values[int32](out), id, a, lo)
	case dtype.Long:
		castIntegers(vec.Values[int64](out), id, a, lo)
		for i := 0; id == arrow.UINT64 && i < n; i++ {
			if value := vec.Values[int64](out)[i]; value < 0 && isValid(valid, i) {
				s.Fail(fault.Input("%d does not fit in a long", uint64(value)))
			}
		}
	case dtype.Float:
		for i, half := range valuesOf[uint16](a, lo, lo+n) {
			vec.Values[float32](out)[i] = fromHalf(half)
		}
	case dtype.Double:
		if id == arrow.FLOAT16 {
			for i, half := range valuesOf[uint16](a, lo, lo+n) {
				vec.Values[float64](out)[i] = float64(fromHalf(half))
			}
			return
		}
		kernel.Cast(vec.Values[float64](out), valuesOf[float32](a, lo, lo+n), false)
	case dtype.LocalDate:
		for i, millis := range valuesOf[int64](a, lo, lo+n) {
			days := millis / millisPerDay
			if vec.Values[int32](out)[i] = int32(days); int64(int32(days))*millisPerDay != millis && isValid(valid, i) {
				s.Fail(fault.Input("the date64 value %d is not a whole day in range; cast the column to a timestamp", millis))
				return
			}
		}
	default:
		castIntegers(vec.Values[int64](out), id, a, lo)
		toNanoseconds(s, vec.Values[int64](out), a.DataType().(arrow.TemporalWithUnit).TimeUnit(), valid)
	}
}

// fromHalf widens a float16. Scaling by 2^112 corrects the exponent's bias, for subnormal values too.
func fromHalf(half uint16) float32 {
	sign, magnitude := uint32(half&0x8000)<<16, uint32(half&0x7FFF)<<13
	if half&0x7C00 == 0x7C00 {
		return math.Float32frombits(sign | magnitude | 0x7F800000)
	}
	return math.Float32frombits(sign|magnitude) * 0x1p112
}

func toNanoseconds(s *vec.Scratch, values []int64, unit arrow.TimeUnit, valid []uint64) {
	factor := int64(unit.Multiplier())
	limit := math.MaxInt64 / factor
	for i, value := range values {
		if values[i] = value * factor; (value > limit || value < -limit) && isValid(valid, i) {
			s.Fail(fault.Input("the time %d %s does not fit in 64 bits of nanoseconds, which span the years 1678 to 2261", value, unit))
			return
		}
	}
}

func readStrings(texts []string, a arrow.Array, lo int, valid []uint64) {
	switch a := a.(type) {
	case *array.String:
		cutStrings(texts, a.ValueOffsets()[lo:], a.Data())
	case *array.LargeString:
		cutStrings(texts, a.ValueOffsets()[lo:], a.Data())
	case *array.StringView:
		for i := range texts {
			if isValid(valid, i) { // the view of a null may point anywhere
				texts[i] = a.Value(lo + i)
			}
		}
	}
	if valid != nil {
		for i := range texts {
			if !isValid(valid, i) {
				texts[i] = dtype.NullString
			}
		}
	}
}

func cutStrings[O int32 | int64](texts []string, offsets []O, data arrow.ArrayData) {
	var all string
	if buffer := data.Buffers()[2]; buffer != nil {
		all = unsafe.String(unsafe.SliceData(buffer.Bytes()), buffer.Len())
	}
	for i := range texts {
		texts[i] = all[offsets[i]:offsets[i+1]]
	}
}

func (c *converter) lookUp(s *vec.Scratch, t *dtype.Type, a *array.Dictionary, lo, hi int, valid []uint64) vec.Vector {
	if dictionary := a.Data().Dictionary(); c.entries == nil || !sameMemory(c.dictionary.Data(), dictionary) {
		c.forget()
		c.dictionary = array.MakeFromData(dictionary)
		var inner converter
		defer inner.forget()
		var err error
		c.entries, err = column.Collect(s.Ctx, t, rowset.Run(0, dictionary.Len()), scan.Serial, func(s *vec.Scratch, chunk scan.Chunk) vec.Vector {
			return inner.convert(s, t, c.dictionary, chunk.Start, chunk.End())
		})
		if err != nil {
			s.Fail(err)
			return s.Nulls(t, hi-lo)
		}
	}
	indices := vec.Take[int32](s, hi-lo)
	castIntegers(indices, a.Indices().DataType().ID(), a.Indices(), lo)
	if valid != nil {
		kernel.Blend(indices, valid, indices, []int32{0})
	}
	if entries := uint32(c.dictionary.Len()); entries > 0 && slices.ContainsFunc(indices, func(i int32) bool { return uint32(i) >= entries }) {
		s.Fail(fault.Input("an index lies outside its dictionary"))
	}
	if valid != nil {
		kernel.Blend(indices, valid, indices, []int32{-1})
	}
	return vec.Gather(s, c.entries.Vector(), indices)
}

func (c *converter) expandRuns(s *vec.Scratch, t *dtype.Type, a *array.RunEndEncoded, lo, hi int) vec.Vector {
	first, indices := a.GetPhysicalIndex(lo), vec.Take[int32](s, hi-lo)
	ends := vec.Take[int64](s, a.GetPhysicalIndex(hi-1)+1-first)
	castIntegers(ends, a.RunEndsArr().DataType().ID(), a.RunEndsArr(), first)
	run := int32(0)
	for i := range indices {
		if int64(a.Offset()+lo+i) >= ends[run] {
			run++
		}
		indices[i] = run
	}
	return vec.Gather(s, c.convert(s, t, a.Values(), first, first+len(ends)), indices)
}

// sameMemory recognises a dictionary that many batches share, each through an array of its own.
func sameMemory(a, b arrow.ArrayData) bool {
	if a == b {
		return true
	}
	if a.Len() != b.Len() || a.Offset() != b.Offset() || len(a.Buffers()) != len(b.Buffers()) || len(a.Children()) > 0 {
		return false
	}
	for i, x := range a.Buffers() {
		y := b.Buffers()[i]
		if x != y && (x == nil || y == nil || x.Len() != y.Len() || x.Len() > 0 && &x.Bytes()[0] != &y.Bytes()[0]) {
			return false
		}
	}
	return true
}

func (c *converter) forget() {
	if c.dictionary != nil {
		c.dictionary.Release()
	}
	if c.entries != nil {
		c.entries.Release()
	}
	*c = converter{}
}
