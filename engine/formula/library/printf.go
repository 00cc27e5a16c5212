package library

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/printf"
	"deephavengo/engine/vec"
)

// directed returns what writes an argument as a directive asks.
func directed(s *vec.Scratch, d *printf.Directive, v vec.Vector) (appender, error) {
	plain, write := formatter(v), appender(nil)
	switch t := v.Type; {
	case d.Verb == 'b' && t != dtype.Bool:
		write = func(text []byte, _ int) []byte { return d.Text(append(text, "true"...), len(text)) }
	case d.Verb == 's' || d.Verb == 'b' || d.Verb == 'c' && t == dtype.Char || t == expr.Null:
		write = func(text []byte, row int) []byte { return d.Text(plain(text, row), len(text)) }
	case d.Verb == 'd' && (t.IsIntegral() || t == dtype.BigInteger):
		write = func(text []byte, row int) []byte { return d.Number(plain(text, row), len(text)) }
	case (d.Verb == 'x' || d.Verb == 'o') && t.IsIntegral():
		longs, _ := castInto(s.New(dtype.Long, v.Len()), v)
		values, unused, base := read[uint64](longs), 64-8*t.Kind.Width(), map[byte]int{'x': 16, 'o': 8}[d.Verb]
		write = func(text []byte, row int) []byte {
			return d.Number(strconv.AppendUint(text, values.at(row)<<unused>>unused, base), len(text))
		}
	case strings.IndexByte("efg", d.Verb) >= 0 && t.IsNumeric():
		doubles, _ := castInto(s.New(dtype.Double, v.Len()), v)
		values := read[float64](doubles)
		write = func(text []byte, row int) []byte { return d.Float(text, values.at(row)) }
	case strings.IndexByte("efg", d.Verb) >= 0 && t == dtype.BigDecimal:
		values := read[any](v)
		write = func(text []byte, row int) []byte {
			x := values.at(row).(dtype.Decimal)
			digits, negative := bytes.CutPrefix(x.Unscaled.Append(nil, 10), []byte("-"))
			return d.Digits(text, negative, digits, len(digits)-int(x.Scale))
		}
	default:
		return nil, fmt.Errorf("%%%c cannot format %s", d.Verb, TypeName(t))
	}
	null := map[bool]string{false: "null", true: "false"}[d.Verb == 'b']
	return func(text []byte, row int) []byte {
		if v.NoNulls || !isNullAt(v, min(row, v.Len()-1)) {
			return write(text, row)
		}
		return d.Text(append(text, null...), len(text))
	}, nil
}

// formatRows is String.format. It reads a format again only when that differs from the row before.
func formatRows(c expr.Call) vec.Vector {
	formats, format := read[string](c.Args[0]), ""
	var directives []printf.Directive
	var writers []appender
	return texts(c, func(text []byte, row int) (_ []byte, err error) {
		if dtype.IsNullString(formats.at(row)) {
			return text, nil
		}
		if directives == nil || formats.at(row) != format {
			format, writers = formats.at(row), writers[:0]
			directives, err = printf.Parse(format, len(c.Args)-1)
			for i := 0; i < len(directives) && err == nil; i++ {
				if writers = append(writers, nil); directives[i].Verb != 0 {
					writers[i], err = directed(c.S, &directives[i], c.Args[1+directives[i].Argument])
				}
			}
		}
		for i := 0; i < len(writers) && err == nil && len(text) <= largestChunk; i++ {
			if text = append(text, directives[i].Literal...); writers[i] != nil {
				text = writers[i](text, row)
			}
		}
		return text, err
	})
}

var formatFunction = expr.Func{Name: "format", Result: dtype.String, Traits: expr.CanFail, Cost: 10 * stringCost, Kernel: formatRows}

// plainParts returns what to join for a format that takes each argument once, in order, and asks nothing special of
// it. For any other it returns nil.
func plainParts(b *expr.Builder, directives []printf.Directive, args []*expr.Node) (parts []*expr.Node) {
	next := 0
	for i := range directives {
		d := &directives[i]
		if parts = append(parts, b.Literal(dtype.String, d.Literal)); d.Verb == 0 {
			continue
		} else if !d.Plain() || d.Argument != next {
			return nil
		}
		switch arg := args[next]; {
		case d.Verb == 's' || d.Verb == 'd' && arg.Type.IsIntegral():
			parts = append(parts, arg)
		case d.Verb == 'f' && arg.Type.IsNumeric():
			parts = append(parts, b.Apply(withPlaces(d), convert(b, arg, dtype.Double)))
		default:
			return nil
		}
		next++
	}
	if next < len(args) {
		return nil
	}
	return parts
}

func withPlaces(d *printf.Directive) *expr.Func {
	return &expr.Func{Result: dtype.String, Cost: 2 * stringCost, Kernel: func(c expr.Call) vec.Vector {
		return inBulk(c.S, vec.Values[float64](c.Args[0]), d.Floats)
	}}
}

func formatText(b *expr.Builder, args []*expr.Node) (*expr.Node, error) {
	if format, ok := constantOf[string](args[0]); ok {
		directives, err := printf.Parse(format, len(args)-1)
		if err != nil {
			return nil, err
		}
		if parts := plainParts(b, directives, args[1:]); parts != nil {
			return b.Apply(&concatenation, parts...), nil
		}
	}
	return b.If(testNull(b, args[0]), b.Literal(dtype.String, nil), b.Apply(&formatFunction, args...)), nil
}
