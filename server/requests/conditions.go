package requests

import (
	"regexp"
	"strconv"
	"strings"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/table"
	"deephavengo/server/wire"
)

const mostNesting = 100

func (o *Operation) conditions(conditions []*wire.Condition, depth int) []bind.Filter {
	if depth > mostNesting {
		o.fail("filters are nested more than %d deep", mostNesting)
		return nil
	}
	filters := make([]bind.Filter, len(conditions))
	for i, c := range conditions {
		filters[i] = o.condition(c, depth+1)
	}
	return filters
}

func (o *Operation) condition(c *wire.Condition, depth int) bind.Filter {
	switch name, message := chosen(c); r := message.(type) {
	case *wire.Conditions:
		switch parts := o.conditions(r.Conditions, depth); {
		case len(parts) == 0:
			o.fail("a combination of filters is empty")
		case name == "any":
			return bind.Filter{Any: parts}
		default:
			return inverted(bind.Filter{All: parts}, name == "not")
		}
	case *wire.Comparison:
		left, right := o.operand(r.Left), o.operand(r.Right)
		if r.IgnoreCase {
			left, right = left+".toLowerCase()", right+".toLowerCase()"
		}
		return bind.Filter{Text: left + pick(o, "comparison", r.Operator, " < ", " <= ", " > ", " >= ", " == ", " != ") + right}
	case *wire.Membership:
		if len(r.Candidates) == 0 {
			return inverted(bind.Filter{Text: "false"}, r.Inverted)
		}
		operator := map[bool]string{false: " in ", true: " icase in "}[r.IgnoreCase]
		return inverted(bind.Filter{Text: o.operand(r.Target) + operator + o.operands(r.Candidates)}, r.Inverted)
	case *wire.Invocation:
		call := o.column(r.Method) + "(" + o.operands(r.Arguments) + ")"
		if r.Target != nil {
			call = o.operand(r.Target) + "." + call
		}
		return bind.Filter{Text: call}
	case *wire.TextTest:
		return bind.Filter{Text: o.textTest(name, r)}
	default:
		o.fail("this server does not have that kind of filter")
	}
	return bind.Filter{}
}

func inverted(filter bind.Filter, invert bool) bind.Filter {
	if invert {
		return bind.Filter{Not: &filter}
	}
	return filter
}

// textTest never lets a null match a pattern, inverted or not.
func (o *Operation) textTest(name string, r *wire.TextTest) string {
	column, pattern := o.column(r.Column.GetName()), r.Text
	switch name {
	case "is_null":
		return "isNull(" + column + ")"
	case "is_nan":
		return "isNaN(" + column + ")"
	case "contains":
		pattern = ".*" + regexp.QuoteMeta(pattern) + ".*"
	}
	flags := map[bool]string{false: "(?s)", true: "(?si)"}[r.IgnoreCase]
	test := column + ".matches(" + o.literal(dtype.String, flags+pattern) + ")"
	if r.Inverted {
		test = "!" + test
	}
	return "!isNull(" + column + ") && " + test
}

func (o *Operation) column(name string) string {
	if err := table.CheckNames(name); err != nil {
		o.fail("%w", err)
	}
	return name
}

func (o *Operation) literal(t *dtype.Type, value any) string {
	return o.Literals.name(expr.Scalar(t, value))
}

func (o *Operation) operands(operands []*wire.Operand) string {
	texts := make([]string, len(operands))
	for i, operand := range operands {
		texts[i] = o.operand(operand)
	}
	return strings.Join(texts, ", ")
}

func (o *Operation) operand(operand *wire.Operand) string {
	switch l := operand.GetLiteral(); {
	case l == nil:
		return o.column(operand.GetColumn().GetName())
	case l.Text != nil:
		return o.literal(dtype.String, *l.Text)
	case l.Double != nil:
		return o.literal(dtype.Double, *l.Double)
	case l.Bool != nil:
		return strconv.FormatBool(*l.Bool)
	case l.Long != nil:
		return o.literal(dtype.Long, *l.Long)
	case l.Instant != nil:
		return o.literal(dtype.Instant, *l.Instant)
	}
	return "null"
}
