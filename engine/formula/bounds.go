package formula

import (
	"slices"
	"strings"
	"unicode/utf8"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/vec"
)

// Bounds tells what is known of an input: two values between which lie all others except null and NaN, with strings
// in the order of their bytes. An empty vector says nothing.
type Bounds func(input int) (between vec.Vector, noNulls bool)

// MayPass reports false only if a program from CompileFilter is true of no values within the bounds.
func (p *Program) MayPass(bounds Bounds) bool { return mayBe(true, p.root, bounds) }

// The outcomes of comparing values with a constant, as bits.
const (
	below = 1 << iota
	equal
	above
	unordered
	anyOutcome = below | equal | above | unordered
)

var passingOutcomes = map[string]int{
	"==": equal, "!=": anyOutcome &^ equal, "<": below, "<=": below | equal, ">": above, ">=": above | equal,
}

func mayBe(wanted bool, n *expr.Node, bounds Bounds) bool {
	switch n.Op {
	case expr.Not:
		return mayBe(!wanted, n.Args[0], bounds)
	case expr.And, expr.Or:
		if (n.Op == expr.Or) == wanted {
			return slices.ContainsFunc(n.Args, func(arg *expr.Node) bool { return mayBe(wanted, arg, bounds) })
		}
		return !slices.ContainsFunc(n.Args, func(arg *expr.Node) bool { return !mayBe(wanted, arg, bounds) })
	case expr.Apply:
		if passing, compares := passingOutcomes[n.Func.Name]; compares {
			if !wanted {
				passing = anyOutcome &^ passing
			}
			return outcomes(n.Args[0], n.Args[1], bounds)&passing != 0
		}
		if members := n.Func.Members; members.Type != nil && wanted {
			for i := range members.Len() {
				if compareBounds(n.Args[0], members.Get(i), bounds, true)&equal != 0 {
					return true
				}
			}
			return false
		}
	}
	return true
}

func outcomes(x, y *expr.Node, bounds Bounds) int {
	switch {
	case y.Op == expr.Constant:
		return compareBounds(x, y.Value.Get(0), bounds, false)
	case x.Op == expr.Constant:
		mirrored := compareBounds(y, x.Value.Get(0), bounds, false)
		return mirrored&^(below|above) | mirrored&below<<2 | mirrored&above>>2
	}
	return anyOutcome
}

func compareBounds(n *expr.Node, constant any, bounds Bounds, onlyEquality bool) (possible int) {
	if n.Op == expr.Apply && n.Func.Name == "cast" && keepsValues(n.Args[0].Type, n.Type) {
		n = n.Args[0]
	}
	if n.Op != expr.Read {
		return anyOutcome
	}
	between, noNulls := bounds(n.Input)
	if between.Len() == 0 || between.Kind() == dtype.Any || constant != constant { //nolint:gocritic // NaN
		return anyOutcome
	}
	lowest, highest := outcome(between.Get(0), constant), outcome(between.Get(1), constant)
	possible = (2*highest - 1) &^ (lowest - 1)
	// Formulas order strings by UTF-16, which agrees with their bytes against any ASCII string.
	if text, isText := constant.(string); isText && !onlyEquality && utf8.RuneCountInString(text) != len(text) {
		possible |= below | above
	}
	if !noNulls {
		possible |= outcome(nil, constant)
	}
	if between.Type.IsFloating() {
		possible |= unordered
	}
	return possible
}

func keepsValues(from, to *dtype.Type) bool {
	widens := from.IsNumeric() && from.Kind.Width() < to.Kind.Width()
	return widens && (to == dtype.Double || from.IsIntegral() && to.IsIntegral())
}

func outcome(value, constant any) int {
	order, _ := vec.CompareObjects(value, constant)
	if a, isText := value.(string); isText && constant != nil {
		order = strings.Compare(a, constant.(string))
	}
	return 1 << (order + 1)
}
