package library

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/masked"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

var comparisonNames = [...]string{
	kernel.Eq: "eq", kernel.Lt: "less", kernel.Le: "lessEquals", kernel.Gt: "greater", kernel.Ge: "greaterEquals",
}

var comparisonSymbols = [...]string{kernel.Eq: "==", kernel.Ne: "!=", kernel.Lt: "<", kernel.Le: "<=", kernel.Gt: ">", kernel.Ge: ">="}

// unordered is the outcome, beside -1, 0 and 1, of comparing with NaN or of unequal values that have no order.
const unordered = 2

// passes tells, by comparison and then by outcome plus one, whether the comparison holds.
var passes = [...][4]bool{
	kernel.Eq: {1: true}, kernel.Ne: {0: true, 2: true, 3: true}, kernel.Lt: {0: true}, kernel.Le: {0: true, 1: true},
	kernel.Gt: {2: true}, kernel.Ge: {1: true, 2: true},
}

func comparisons() []signature {
	var all []signature
	doc := "Compares two numbers exactly, or two values of one type. Null equals null and is below all else. With NaN only != holds."
	for op, symbol := range comparisonSymbols {
		all = append(all, checkedMacro(strings.TrimSuffix(symbol+","+comparisonNames[op], ","), doc, types(anything, anything), dtype.Bool, func(b *expr.Builder, args []*expr.Node) (*expr.Node, error) {
			return comparison(b, kernel.Cmp(op), args[0], args[1])
		}))
		doc = ""
	}
	return append(all,
		checkedMacro(".equals,Objects.equals,Arrays.equals,.contentEquals", "The same as ==, but one answer for two arrays.",
			types(anything, anything), dtype.Bool, func(b *expr.Builder, args []*expr.Node) (*expr.Node, error) {
				return comparison(b, kernel.Eq, args[0], args[1])
			}),
		checkedMacro("compare,compareTo,.compareTo,Integer.compare,Long.compare,Float.compare,Double.compare,Boolean.compare",
			"-1, 0 or 1. Null is lowest and NaN is highest.", types(anything, anything), dtype.Int, threeWay),
	)
}

func threeWay(b *expr.Builder, args []*expr.Node) (*expr.Node, error) {
	x, y := args[0], args[1]
	less, err := comparison(b, kernel.Lt, x, y)
	if err != nil {
		return nil, err
	}
	greater, _ := comparison(b, kernel.Gt, x, y)
	bit := func(test *expr.Node) *expr.Node { return b.If(test, integer(b, 1), integer(b, 0)) }
	above := b.Logic(expr.Or, greater, testNaN(b, x))
	return call(b, "-", bit(above), bit(b.Logic(expr.Or, less, testNaN(b, y)))), nil
}

func comparison(b *expr.Builder, op kernel.Cmp, x, y *expr.Node) (*expr.Node, error) {
	f := &expr.Func{Name: comparisonSymbols[op], Result: dtype.Bool, Cost: scalarCost}
	common := Common(x.Type, y.Type)
	switch {
	case x.Type.Elem != nil && y.Type.Elem != nil:
		f.Cost, f.Predicate = cellCost, ordering(op, compareObjects)
		return b.Apply(f, x, y), nil
	case common == nil && (x.Type.IsBig() || y.Type.IsBig()) && (x.Type.IsBig() || x.Type.IsNumeric()) && (y.Type.IsBig() || y.Type.IsNumeric()):
		f.Cost, f.Predicate = 10*stringCost, ordering(op, compareBig)
		return b.Apply(f, convert(b, x, dtype.Object), convert(b, y, dtype.Object)), nil
	case common == nil:
		return nil, fmt.Errorf("%s cannot be compared with %s", TypeName(x.Type), TypeName(y.Type))
	case common == dtype.Float && x.Type != y.Type:
		common = dtype.Double
	case y.Op == expr.Constant && x.Type.IsIntegral() && y.Type.IsIntegral():
		if narrow, ok := MatchValue(y.Value, x.Type); ok { // saves widening the column
			common, y = x.Type, b.Constant(narrow)
		}
	}
	if common == dtype.Double && y.Type == dtype.Long && roundingShows(y, x) {
		x, y, op = y, x, [...]kernel.Cmp{kernel.Eq, kernel.Ne, kernel.Gt, kernel.Ge, kernel.Lt, kernel.Le}[op]
		f.Name = comparisonSymbols[op]
	}
	switch {
	case common == dtype.Double && x.Type == dtype.Long && roundingShows(x, y):
		f.Predicate = ordering(op, compareLongWithDouble)
		return b.Apply(f, x, convert(b, y, common)), nil
	case common.Kind.Fixed():
		f.Cost, f.Predicate = simdCost, func(c expr.Call, mask []uint64) { numeric[common.Kind].compare(op, mask, c.Args[0], c.Args[1]) }
	case common == dtype.String && op <= kernel.Ne:
		f.TakesCodes, f.Predicate = true, func(c expr.Call, mask []uint64) {
			if equalStrings(c, mask); op == kernel.Ne {
				kernel.MaskNot(mask, mask, c.N)
			}
		}
	case common == dtype.String:
		f.Cost, f.TakesCodes, f.Predicate = stringCost, true, orderStrings(op)
	default:
		f.Cost, f.Predicate = stringCost, ordering(op, compareObjects)
	}
	return b.Apply(f, convert(b, x, common), convert(b, y, common)), nil
}

func (loops[T]) compare(op kernel.Cmp, mask []uint64, a, b vec.Vector) {
	kernel.Compare(op, mask, vec.Values[T](a), vec.Values[T](b))
}

//go:noinline
func ordering[A, B any](op kernel.Cmp, compare func(A, B) int) func(expr.Call, []uint64) {
	return func(c expr.Call, mask []uint64) {
		x, y := read[A](c.Args[0]), read[B](c.Args[1])
		masked.Where(mask, c.N, func(row int) bool { return passes[op][compare(x.at(row), y.at(row))+1] })
	}
}

// roundingShows reports whether comparing a long as a double could change the outcome.
func roundingShows(long, floating *expr.Node) bool {
	for _, n := range []*expr.Node{long, floating} {
		if n.Op == expr.Constant {
			value, _ := castInto(vec.Make(dtype.Double, 1), n.Value)
			if x := vec.Values[float64](value)[0]; math.Abs(x) < 1<<53 || x == dtype.NullDouble {
				return false
			}
		}
	}
	return true
}

func compareLongWithDouble(a int64, b float64) int {
	switch rounded := float64(a); {
	case math.IsNaN(b):
		return unordered
	case a == dtype.NullLong || b == dtype.NullDouble:
		return dtype.CompareNulls(a == dtype.NullLong, b == dtype.NullDouble)
	case rounded != b:
		return cmp.Compare(rounded, b)
	case b == 1<<63:
		return -1
	}
	return cmp.Compare(a, int64(b))
}

func compareObjects(a, b any) int {
	if order, ok := vec.CompareObjects(a, b); ok {
		return order
	}
	return unordered
}
