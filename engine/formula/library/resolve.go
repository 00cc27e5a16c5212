package library

import (
	"fmt"
	"slices"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
)

// Parameters of these types take a family of types, unconverted. As a result each stands for one of its family.
var (
	anything  = dtype.Opaque("any")
	number    = dtype.Opaque("number")
	anyNumber = dtype.Opaque("any number")
	bigNumber = dtype.Opaque("big number")
	moment    = dtype.Opaque("moment")
	anyDate   = dtype.Opaque("date")
	numbers   = dtype.Opaque("number array")
	integers  = dtype.Opaque("integer array")
	booleans  = dtype.Opaque("boolean array")
	// As results, these three follow the element type of the call's first array. An argument for an element is
	// converted to that type.
	sequence = dtype.Opaque("array")
	vector   = dtype.Opaque("vector")
	element  = dtype.Opaque("element")
)

type family struct {
	accepts func(*dtype.Type) bool
	ofNull  *dtype.Type // what the literal null becomes
}

func among(members ...*dtype.Type) family {
	return family{func(t *dtype.Type) bool { return slices.Contains(members, t) }, members[0]}
}

func arraysOf(accepts func(*dtype.Type) bool, ofNull *dtype.Type) family {
	return family{func(t *dtype.Type) bool { return t.Elem != nil && accepts(t.Elem) }, dtype.ArrayOf(ofNull)}
}

func isNumber(t *dtype.Type) bool { return rank(t) > 0 }

var families = map[*dtype.Type]family{
	number:    {isNumber, dtype.Int},
	anyNumber: {func(t *dtype.Type) bool { return isNumber(t) || t.IsBig() || t == dtype.Object }, dtype.Int},
	moment:    among(dtype.Instant, dtype.ZonedDateTime),
	anyDate:   among(dtype.LocalDate, dtype.String, dtype.Instant, dtype.ZonedDateTime),
	bigNumber: among(dtype.BigDecimal, dtype.BigInteger),
	paint:     among(dtype.Long, dtype.Int, dtype.String, typeOf[colour]()),
	numbers:   arraysOf(isNumber, dtype.Double),
	integers:  arraysOf(func(t *dtype.Type) bool { return isNumber(t) && !t.IsFloating() }, dtype.Long),
	booleans:  arraysOf(among(dtype.Bool).accepts, dtype.Bool),
	sequence:  arraysOf(func(*dtype.Type) bool { return true }, dtype.Object),
	element:   {func(*dtype.Type) bool { return true }, expr.Null},
}

func isFamily(t *dtype.Type) bool { return t.Kind == dtype.Any && families[t].accepts != nil }

func (sig *signature) param(i int) *dtype.Type { return sig.params[min(i, len(sig.params)-1)] }

// distance measures how far the arguments are from the parameters, or is negative if they do not fit.
func (sig *signature) distance(args []*expr.Node) int {
	if len(args) < len(sig.params) || len(args) > len(sig.params) && !sig.variadic {
		return -1
	}
	total := 0
	for i, arg := range args {
		step := conversionDistance(arg.Type, sig.param(i))
		if step < 0 {
			return -1
		}
		total += step
	}
	return total
}

// commonType is the element type of an array of the arguments.
func commonType(args []*expr.Node) *dtype.Type {
	common := expr.Null
	for _, arg := range args {
		if common = Common(common, arg.Type); common == nil {
			return dtype.Object
		}
	}
	if common == expr.Null {
		return dtype.Object
	}
	return common
}

// spreadDistance is distance for arguments that end with the elements of an array.
func (sig *signature) spreadDistance(args []*expr.Node) int {
	last := len(sig.params) - 1
	if !sig.spreads || len(args) < last || slices.ContainsFunc(args[last:], isArray) {
		return -1
	}
	return sig.distance(append(args[:last:last], &expr.Node{Type: dtype.ArrayOf(commonType(args[last:]))}))
}

func isArray(n *expr.Node) bool { return n.Type.Elem != nil }

// resolve returns the nearest overload, the first of equals, or nil.
func resolve(name string, args []*expr.Node) (best *signature, spread bool) {
	overloads, nearest := table()[name], 0
	for i, measure := range [...]func(*signature, []*expr.Node) int{(*signature).distance, (*signature).spreadDistance} {
		for _, sig := range overloads {
			if d := measure(sig, args); d == 0 {
				return sig, i == 1
			} else if d > 0 && (best == nil || d < nearest) {
				best, nearest = sig, d
			}
		}
		if best != nil {
			return best, i == 1
		}
	}
	return nil, false
}

// Accepts reports whether some overload takes the arguments, or may once their values are known. An array
// of one element or none does not count: count(X) is more likely the caller's own function.
func Accepts(name string, args []*expr.Node) bool {
	sig, spread := resolve(name, args)
	return sig != nil && (!spread || len(args) > len(sig.params))
}

// Apply builds a call of a function or an operator. It may change args.
func Apply(b *expr.Builder, name string, args ...*expr.Node) (*expr.Node, error) {
	sig, spread := resolve(name, args)
	if sig == nil {
		return nil, mismatch(name, args)
	}
	if last := len(sig.params) - 1; spread {
		elements, common := slices.Clone(args[last:]), commonType(args[last:])
		for i, arg := range elements {
			elements[i] = convert(b, arg, common)
		}
		args = append(args[:last:last], ArrayOf(b, dtype.ArrayOf(common), elements))
	}
	return sig.build(b, args)
}

// build converts the arguments, which fit, and builds the call.
func (sig *signature) build(b *expr.Builder, args []*expr.Node) (*expr.Node, error) {
	for i, arg := range args {
		switch param := sig.param(i); {
		case param == anything:
		case !isFamily(param):
			args[i] = convert(b, arg, param)
		case arg.Type == expr.Null || param == number && arg.Type == dtype.Char:
			args[i] = convert(b, arg, families[param].ofNull)
		}
	}
	first := slices.IndexFunc(sig.params, func(param *dtype.Type) bool { return param == sequence || param == numbers || param == integers })
	if value := slices.Index(sig.params, element); value >= 0 {
		if err := reconcile(b, &args[first], &args[value]); err != nil {
			return nil, err
		}
	}
	if sig.expand != nil {
		return sig.expand(b, args)
	}
	if sig.Result != element && sig.Result != sequence && sig.Result != vector {
		return b.Apply(&sig.Func, args...), nil
	}
	f := sig.Func
	if f.Result = args[first].Type.Elem; sig.Result == sequence {
		f.Result = dtype.ArrayOf(f.Result)
	} else if sig.Result == vector {
		f.Result = dtype.VectorOf(f.Result)
	}
	return b.Apply(&f, args...), nil
}

// reconcile gives an array's elements and a value one type.
func reconcile(b *expr.Builder, array, value **expr.Node) error {
	elem := (*array).Type.Elem
	if (*value).Op == expr.Constant {
		if fitting, ok := MatchValue((*value).Value, elem); ok {
			*value = b.Constant(fitting)
		}
	}
	common := Common(elem, (*value).Type)
	if common == nil {
		return fmt.Errorf("an array of %s cannot hold %s", TypeName(elem), TypeName((*value).Type))
	}
	if *value = convert(b, *value, common); common != elem {
		*array = convert(b, *array, dtype.ArrayOf(common))
	}
	return nil
}

// call is Apply for the library's own calls, which always resolve.
func call(b *expr.Builder, name string, args ...*expr.Node) *expr.Node {
	return must(Apply(b, name, args...))
}

// on is call for a signature that is not in the table.
func (sig *signature) on(b *expr.Builder, args ...*expr.Node) *expr.Node {
	return must(sig.build(b, args))
}

func must(n *expr.Node, err error) *expr.Node {
	if err != nil {
		panic(err)
	}
	return n
}

func integer(b *expr.Builder, value int32) *expr.Node { return b.Literal(dtype.Int, value) }

func long(b *expr.Builder, value int64) *expr.Node { return b.Literal(dtype.Long, value) }
