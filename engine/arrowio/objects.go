package arrowio

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"time"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/vec"
)

// addObjects adds the values of a column of the kind Any.
func (e *exporter) addObjects() (arrow.DataType, error) {
	switch t := e.values.Type; {
	case t == bytesType:
		return e.addTexts(arrow.BinaryTypes.Binary, arrow.BinaryTypes.LargeBinary, cellTexts(func(_ *vec.Scratch, cell any) string {
			bytes := cell.(vec.Vector).Bytes()
			return unsafe.String(unsafe.SliceData(bytes), len(bytes))
		}))
	case t.Elem != nil:
		return e.addLists()
	case t == dtype.ZonedDateTime:
		return instantType, addCells(e, func(cell any) int64 { return cell.(time.Time).UnixNano() })
	case t == dtype.Period:
		return arrow.FixedWidthTypes.MonthDayNanoInterval, addCells(e, func(cell any) arrow.MonthDayNanoInterval {
			period := cell.(dtype.PeriodValue)
			return arrow.MonthDayNanoInterval{Months: 12*period.Years + period.Months, Days: period.Days}
		})
	case t == dtype.BigInteger && !slices.ContainsFunc(vec.Values[any](e.values), exceedsUint64):
		return arrow.PrimitiveTypes.Uint64, addCells(e, func(cell any) uint64 { return cell.(*big.Int).Uint64() })
	case t == dtype.BigInteger || t == dtype.BigDecimal:
		return e.addDecimals()
	case e.nulls == e.values.Len():
		return arrow.Null, nil
	default:
		return e.addTexts(arrow.BinaryTypes.String, arrow.BinaryTypes.LargeString, cellTexts(spell))
	}
}

func exceedsUint64(cell any) bool { return cell != nil && !cell.(*big.Int).IsUint64() }

// spelled is a value that its text describes in full, such as a weekday or a colour.
type spelled interface{ Spelled() }

func spell(s *vec.Scratch, cell any) string {
	switch cell.(type) {
	case string, bool, int8, int16, int32, int64, float32, float64, *big.Int, dtype.Decimal, *time.Location, spelled:
		return fmt.Sprint(cell)
	}
	s.Fail(fault.Input("Arrow has no type for its objects; drop the column, or convert it first"))
	return ""
}

func cellTexts(text func(s *vec.Scratch, cell any) string) func(s *vec.Scratch, v vec.Vector) []string {
	return func(s *vec.Scratch, v vec.Vector) []string {
		texts := vec.Take[string](s, v.Len())
		for i, cell := range vec.Values[any](v) {
			if texts[i] = ""; cell != nil {
				texts[i] = text(s, cell)
			}
		}
		return texts
	}
}

// addCells adds a buffer with one fixed-width value for each cell.
func addCells[T any](e *exporter, unbox func(cell any) T) error {
	values, err := addBuffer[T](e, e.values.Len())
	if err != nil {
		return err
	}
	return e.each(func(_ *vec.Scratch, start int, v vec.Vector) {
		clear(values[start : start+v.Len()])
		for i, cell := range vec.Values[any](v) {
			if cell != nil {
				values[start+i] = unbox(cell)
			}
		}
	})
}

// addDecimals gives all values the scale of the finest one.
func (e *exporter) addDecimals() (arrow.DataType, error) {
	scale, wholeDigits := 0, 0
	var digits []byte
	for i, cell := range vec.Values[any](e.values) {
		if i%exportChunkRows == 0 {
			if err := e.ctx.Err(); err != nil {
				return nil, err
			}
		}
		if cell != nil {
			d := dtype.AsDecimal(cell)
			digits = d.Unscaled.Append(digits[:0], 10)
			scale, wholeDigits = max(scale, int(d.Scale)), max(wholeDigits, len(digits)+min(d.Unscaled.Sign(), 0)-int(d.Scale))
		}
	}
	unscaled := func(cell any) *big.Int {
		d := dtype.AsDecimal(cell)
		if int(d.Scale) == scale {
			return d.Unscaled
		}
		power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)-int64(d.Scale)), nil)
		return power.Mul(power, d.Unscaled)
	}
	switch precision := wholeDigits + scale; {
	case precision <= decimal128.MaxPrecision:
		return &arrow.Decimal128Type{Precision: decimal128.MaxPrecision, Scale: int32(scale)},
			addCells(e, func(cell any) decimal128.Num { return decimal128.FromBigInt(unscaled(cell)) })
	case precision <= decimal256.MaxPrecision:
		return &arrow.Decimal256Type{Precision: decimal256.MaxPrecision, Scale: int32(scale)},
			addCells(e, func(cell any) decimal256.Num { return decimal256.FromBigInt(unscaled(cell)) })
	default:
		return nil, fault.Input("its numbers need %d digits, and Arrow's decimals hold %d", precision, decimal256.MaxPrecision)
	}
}

func (e *exporter) addLists() (arrow.DataType, error) {
	total := 0
	for _, cell := range vec.Values[any](e.values) {
		if cell != nil {
			total += cell.(vec.Vector).Len()
		}
	}
	add, listOf := addElements[int32], func(elem arrow.DataType) arrow.DataType { return arrow.ListOf(elem) }
	if total > math.MaxInt32 {
		add, listOf = addElements[int64], func(elem arrow.DataType) arrow.DataType { return arrow.LargeListOf(elem) }
	}
	elements, err := add(e, total)
	if err != nil {
		return nil, err
	}
	defer elements.Release()
	child, err := exportColumn(e.ctx, elements, e.ExportOptions)
	if err != nil {
		return nil, err
	}
	e.children = append(e.children, child)
	return listOf(child.DataType()), nil
}

// addElements adds the offsets of the lists, and returns their elements end to end.
func addElements[O int32 | int64](e *exporter, total int) (*column.Packed, error) {
	offsets, err := addBuffer[O](e, e.values.Len()+1)
	if err != nil {
		return nil, err
	}
	elements, err := column.NewBuilder(e.ctx, e.values.Type.Elem, total)
	if err != nil {
		return nil, err
	}
	defer elements.Discard()
	s := vec.NewScratch(e.ctx)
	defer s.Close()
	offsets[0] = 0
	for i, cell := range vec.Values[any](e.values) {
		if offsets[i+1] = offsets[i]; cell != nil {
			elements.Write(s, 0, int(offsets[i]), cell.(vec.Vector))
			offsets[i+1] += O(cell.(vec.Vector).Len())
			s.Reset()
		}
		if i%64 == 0 {
			s.Fail(e.ctx.Err())
		}
		if s.Err() != nil {
			return nil, s.Err()
		}
	}
	return elements.Finish(e.ctx)
}
