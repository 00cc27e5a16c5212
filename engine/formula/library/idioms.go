package library

import (
	"errors"
	"slices"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/printf"
	"deephavengo/engine/vec"
)

func firstArgument(_ *expr.Builder, args []*expr.Node) *expr.Node { return args[0] }

func stringBuilders() []signature {
	const constructors = "new StringBuilder,new StringBuffer"
	return []signature{
		macro(constructors, "A StringBuilder is a String here.", types(dtype.String), dtype.String, firstArgument),
		macro(constructors, "", nil, dtype.String, func(b *expr.Builder, _ []*expr.Node) *expr.Node { return b.Literal(dtype.String, "") }),
		alias(".append", "", types(dtype.String, anything), dtype.String, "+"),
		fn1(".reverse", "", func(text string) string {
			runes := []rune(text)
			slices.Reverse(runes)
			return string(runes)
		}),
	}
}

func numberFormatting[T wide](spell func(*printf.DecimalPattern, []byte, T) []byte) signature {
	return chunked(".format", "", types(typeOf[*printf.DecimalPattern](), wideType[T]()), dtype.String, 5*stringCost, strict(func(c expr.Call) vec.Vector {
		patterns, values := read[*printf.DecimalPattern](c.Args[0]), read[T](c.Args[1])
		return texts(c, func(text []byte, row int) ([]byte, error) { return spell(patterns.at(row), text, values.at(row)), nil })
	}))
}

func decimalFormats() []signature {
	return []signature{
		try1("new DecimalFormat", "Spells numbers by a pattern such as $#,##0.00 or 0.0%, without an exponent.", printf.ParseDecimalPattern),
		numberFormatting((*printf.DecimalPattern).AppendLong), numberFormatting((*printf.DecimalPattern).AppendDouble),
	}
}

func streams() []signature {
	return []signature{
		sameCells("Arrays.stream,.stream", "A stream is an array here.", sequence),
		macro(".sum", "", types(numbers), element, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			sum := call(b, "sum", args[0])
			return convert(b, b.If(orFalse(b, call(b, ".isEmpty", args[0])), convert(b, integer(b, 0), sum.Type), sum), args[0].Type.Elem)
		}),
		alias(".count", "", types(sequence), dtype.Long, "len"),
		alias(".sorted", "", types(sequence), sequence, "sort"), alias(".distinct", "", types(sequence), sequence, "distinct", true),
	}
}

// javaMap never changes. Its keys are those that Go's == compares as Java's equals does.
type javaMap struct {
	pairs []any       // keys and values in turn
	index map[any]any // only for more pairs than a search of all would suit
}

const mostUnindexedPairs = 4

func (m *javaMap) get(key any) any {
	if m.index != nil {
		return m.index[key]
	}
	for i := 0; i < len(m.pairs); i += 2 {
		if m.pairs[i] == key {
			return m.pairs[i+1]
		}
	}
	return nil
}

func newMaps(args []vec.Vector, out []*javaMap) error {
	if len(args)%2 != 0 {
		return errors.New("each key of a map needs a value")
	}
	for row := range out {
		m := &javaMap{pairs: make([]any, 0, len(args))}
		if out[row] = m; len(args) > 2*mostUnindexedPairs {
			m.index = make(map[any]any, len(args)/2)
		}
		for i := 0; i < len(args); i += 2 {
			key, value := read[any](args[i]).at(row), read[any](args[i+1]).at(row)
			switch key.(type) {
			case string, bool, uint16, int32, int64, dayOfWeek, month:
			default:
				return errors.New("a map's key must be a string, boolean, char, int, long, weekday or month")
			}
			if m.get(key) != nil {
				return errors.New("a map has the same key twice")
			}
			if m.pairs = append(m.pairs, key, value); m.index != nil {
				m.index[key] = value
			}
		}
	}
	return nil
}

func mapFunctions() []signature {
	lookUp := fn2(".get", "", func(m *javaMap, key any) any { return m.get(key) })
	return []signature{
		perRow("Map.of", "A map of keys and values in turn.", types(dtype.Object, dtype.Object), newMaps).repeating().with(expr.CanFail),
		lookUp, fn2(".containsKey", "", func(m *javaMap, key any) bool { return m.get(key) != nil }),
		macro(".getOrDefault", "", types(typeOf[*javaMap](), dtype.Object, dtype.Object), dtype.Object, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			found := lookUp.on(b, args[0], args[1])
			return b.If(testNull(b, found), args[2], found)
		}),
	}
}

func javaIdioms() []signature {
	return slices.Concat(stringBuilders(), decimalFormats(), localeFunctions(), streams(), mapFunctions(), importing())
}
