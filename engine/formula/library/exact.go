package library

import (
	"errors"
	"fmt"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/chrono"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/masked"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

var errIntegerOverflow = errors.New("the result does not fit in a long")

// exactly converts an integer, and fails if that changes it.
func exactly(b *expr.Builder, x *expr.Node, to *dtype.Type) *expr.Node {
	if x.Type == to || x.Type.IsFloating() || conversionDistance(x.Type, to) > 0 && (x.Type != dtype.Long || to != dtype.Double) {
		return convert(b, x, to)
	}
	return b.Apply(&expr.Func{Name: "exactly", Result: to, Traits: expr.CanFail, Cost: 1, Kernel: func(c expr.Call) vec.Vector {
		v := c.Args[0]
		out, _ := castInto(c.Out(), v)
		back, _ := castInto(c.S.New(v.Type, c.N), out)
		changed := masked.New(c.S, c.N)
		numeric[v.Kind()].compare(kernel.Ne, changed, v, back)
		if row := firstMatch(changed); row >= 0 {
			return c.Fail(fmt.Errorf("%s does not fit in the type %s", Format(v, row), TypeName(to)))
		}
		return out
	}}, x)
}

func exactFunctions() []signature {
	all := []signature{
		exactSum(both("addExact"), "Arithmetic and conversions that fail where they would wrap.", dtype.Long, dtype.Long, dtype.Long, 1, errIntegerOverflow),
		exactSum(both("subtractExact"), "", dtype.Long, dtype.Long, dtype.Long, -1, errIntegerOverflow),
		try2(both("multiplyExact"), "", func(a, b int64) (int64, error) {
			if product, err := chrono.Product(a, b); err == nil {
				return product, nil
			}
			return 0, errIntegerOverflow
		}),
	}
	for _, t := range types(dtype.Int, dtype.Byte, dtype.Short, dtype.Char, dtype.Long) {
		named := both
		if t != dtype.Int && t != dtype.Long { // Math's functions widen these to int.
			named = func(name string) string { return name }
		}
		for _, name := range []string{"addExact", "subtractExact", "multiplyExact"} {
			if t != dtype.Long {
				all = append(all, macro(named(name), "", types(t, t), t, func(b *expr.Builder, args []*expr.Node) *expr.Node {
					return exactly(b, call(b, name, convert(b, args[0], dtype.Long), args[1]), t)
				}))
			}
		}
		for _, step := range []struct {
			name, by string
			operand  int64
		}{{"incrementExact", "addExact", 1}, {"decrementExact", "addExact", -1}, {"negateExact", "multiplyExact", -1}} {
			all = append(all, macro(named(step.name), "", types(t), t, func(b *expr.Builder, args []*expr.Node) *expr.Node {
				return exactly(b, call(b, step.by, args[0], long(b, step.operand)), t)
			}))
		}
	}
	converting := func(names string, param, limit, result *dtype.Type) signature {
		return macro(names, "", types(param), result, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return convert(b, exactly(b, args[0], limit), result)
		})
	}
	all = append(all, converting(both("toIntExact"), dtype.Long, dtype.Int, dtype.Int), converting("toShortExact", dtype.Long, dtype.Short, dtype.Short),
		converting("toByteExact", dtype.Long, dtype.Byte, dtype.Short))
	for _, to := range []struct {
		name          string
		param, result *dtype.Type
	}{{"castInt", dtype.Long, dtype.Int}, {"castLong", dtype.Long, dtype.Long}, {"castDouble", number, dtype.Double}} {
		all = append(all, converting(to.name, to.param, to.result, to.result),
			macro(to.name, "", types(to.param, dtype.Bool), to.result, func(b *expr.Builder, args []*expr.Node) *expr.Node {
				return b.If(args[1], exactly(b, args[0], to.result), convert(b, args[0], to.result))
			}))
	}
	return all
}

func firstMatch(mask []uint64) int {
	for row := range masked.Rows(mask) {
		return row
	}
	return -1
}
