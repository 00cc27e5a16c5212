package plot

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/vec"
)

// Scale is what the numbers along an axis stand for.
type Scale string

// The scales. Times are in milliseconds since the epoch or since midnight, and a duration is a number of seconds.
const (
	Numbers    Scale = "number"
	Instants   Scale = "instant"
	Dates      Scale = "date"
	Clocks     Scale = "clock"
	Categories Scale = "category"
)

// ScaleOf returns the scale that suits a type.
func ScaleOf(t *dtype.Type) Scale {
	switch {
	case t == dtype.Instant || t == dtype.ZonedDateTime:
		return Instants
	case t == dtype.LocalDate:
		return Dates
	case t == dtype.LocalTime:
		return Clocks
	case t.IsNumeric() || t == dtype.Bool || t == dtype.Duration || t == dtype.BigDecimal || t == dtype.BigInteger:
		return Numbers
	}
	return Categories
}

// numbersOf places values on their scale. What has no place, on a logarithmic axis too, becomes NaN.
func numbersOf(s *vec.Scratch, v vec.Vector, logarithmic bool) []float64 {
	numbers := vec.Take[float64](s, v.Len())
	switch v.Kind() {
	case dtype.Int8:
		convert[int8](numbers, v)
	case dtype.Int16:
		convert[int16](numbers, v)
	case dtype.Int32:
		convert[int32](numbers, v)
	case dtype.Int64:
		convert[int64](numbers, v)
	case dtype.Float32:
		convert[float32](numbers, v)
	case dtype.Float64:
		convert[float64](numbers, v)
	default:
		for i, cell := range vec.Values[any](v) {
			numbers[i] = finite(numberOf(cell))
		}
	}
	if logarithmic {
		for i, number := range numbers {
			numbers[i] = finite(math.Log10(number))
		}
	}
	return numbers
}

var divisors = map[*dtype.Type]float64{dtype.Instant: 1e6, dtype.LocalTime: 1e6, dtype.Duration: 1e9}

func convert[T dtype.Number](numbers []float64, v vec.Vector) {
	null := dtype.Null[T]()
	for i, value := range vec.Values[T](v)[:len(numbers)] {
		if numbers[i] = float64(value); value == null || math.IsInf(numbers[i], 0) {
			numbers[i] = math.NaN()
		}
	}
	if divisor := divisors[v.Type]; divisor != 0 {
		for i := range numbers {
			numbers[i] /= divisor
		}
	} else if v.Type == dtype.LocalDate {
		for i := range numbers {
			numbers[i] *= 24 * 60 * 60 * 1000
		}
	}
}

func numberOf(cell any) float64 {
	switch value := cell.(type) {
	case time.Time:
		return float64(value.UnixMicro()) / 1000
	case *big.Int:
		number, _ := value.Float64()
		return number
	case dtype.Decimal:
		number, _ := strconv.ParseFloat(value.String(), 64) // infinite when out of range
		return number
	}
	return math.NaN()
}

func finite(number float64) float64 {
	if math.IsInf(number, 0) {
		return math.NaN()
	}
	return number
}

// labelOf spells one row of a key.
func labelOf(key []vec.Vector, row int) string {
	const mostBytes = 200
	parts := make([]string, len(key))
	for i, v := range key {
		if parts[i] = "(null)"; v.Get(row) != nil {
			parts[i] = library.Format(v, row)
		}
	}
	label := strings.Join(parts, ", ")
	if len(label) > mostBytes {
		return strings.ToValidUTF8(label[:mostBytes], "") + "…"
	}
	return strings.Clone(label)
}
