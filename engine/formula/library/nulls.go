package library

import (
	"fmt"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/masked"
	"deephavengo/engine/vec"
)

// replaceNulls returns v with the values of other in place of its nulls.
func replaceNulls(s *vec.Scratch, v, other vec.Vector) vec.Vector {
	switch {
	case v.NoNulls || v.Len() == 1 && v.Get(0) != nil:
		return v
	case v.Len() == 1:
		return other
	}
	out, nulls := s.New(v.Type, v.Len()), masked.New(s, v.Len())
	masked.Nulls(nulls, v)
	masked.Blend(out, nulls, other, v)
	out.NoNulls = other.NoNulls
	return out
}

// replacing defines a function that gives its second argument where a test of the first holds.
func replacing(names, doc string, test func(b *expr.Builder, x *expr.Node) *expr.Node) signature {
	return checkedMacro(names, doc, types(anything, anything), anything, func(b *expr.Builder, args []*expr.Node) (*expr.Node, error) {
		common := Common(args[0].Type, args[1].Type)
		if common == nil {
			return nil, fmt.Errorf("%s cannot replace %s", TypeName(args[1].Type), TypeName(args[0].Type))
		}
		return b.If(test(b, args[0]), convert(b, args[1], common), convert(b, args[0], common)), nil
	})
}

func testNull(b *expr.Builder, x *expr.Node) *expr.Node { return call(b, "isNull", x) }

func testNaN(b *expr.Builder, x *expr.Node) *expr.Node {
	if !x.Type.IsFloating() {
		return b.Bool(false)
	}
	return call(b, "!=", x, x)
}

func nullFunctions() []signature {
	isNull := chunked("isNull,Objects.isNull", "Whether the value is null, or is not.", types(anything), dtype.Bool, simdCost, nil)
	isNull.TakesCodes, isNull.TestsNull = true, true
	isNull.Predicate = func(c expr.Call, mask []uint64) { masked.Nulls(mask, c.Args[0]) }
	return []signature{
		isNull,
		macro("Objects.nonNull", "", types(anything), dtype.Bool, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return b.Not(testNull(b, args[0]))
		}),
		replacing("replaceIfNull,Objects.requireNonNullElse", "The first value or, where that is as the name says, the second.", testNull),
		replacing("replaceIfNonFinite", "", func(b *expr.Builder, x *expr.Node) *expr.Node {
			if !x.Type.IsFloating() {
				return testNull(b, x)
			}
			return b.Not(call(b, "isFinite", x))
		}),
		replacing("replaceIfNaN", "", testNaN),
		replacing("replaceIfNullNaN", "", func(b *expr.Builder, x *expr.Node) *expr.Node {
			return b.Logic(expr.Or, testNull(b, x), testNaN(b, x))
		}),
		checkedMacro("ifelse,ifelseObj", "The second value if the first is true, the third if it is false, else null.",
			types(dtype.Bool, anything, anything), anything, func(b *expr.Builder, args []*expr.Node) (*expr.Node, error) {
				common := Common(args[1].Type, args[2].Type)
				if common == nil {
					return nil, fmt.Errorf("%s and %s are unrelated types", TypeName(args[1].Type), TypeName(args[2].Type))
				}
				otherwise := b.If(testNull(b, args[0]), b.Literal(common, nil), convert(b, args[2], common))
				return b.If(args[0], convert(b, args[1], common), otherwise), nil
			}),
	}
}
