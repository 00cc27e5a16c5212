package udf

import (
	"math/bits"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/masked"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

// kind is a Python type.
type kind uint8

const (
	none kind = iota
	boolean
	integer
	floating
	text
	kinds
)

func (k kind) String() string { return [...]string{"None", "bool", "int", "float", "str"}[k] }

func (k kind) dtype() *dtype.Type {
	return [...]*dtype.Type{expr.Null, dtype.Bool, dtype.Long, dtype.Double, dtype.String}[k]
}

func (k kind) isNumber() bool { return boolean <= k && k <= floating }

func kindOf[T int64 | float64 | string]() kind {
	switch any(*new(T)).(type) {
	case int64:
		return integer
	case float64:
		return floating
	}
	return text
}

// allBits bounds every integer. The lowest int64 is thus never a value, and negation cannot overflow.
const allBits = 63

// operand is a register of one kind. A boolean's is a mask.
type operand struct {
	kind     kind
	register int
	bits     int // an integer's magnitude is below 1<<bits
	constant any // an int64, float64 or string, if that is the value of every row
}

func truthValue(rows mask) operand { return operand{kind: boolean, register: int(rows)} }

func (x operand) within(bits int) operand {
	x.bits = min(bits, allBits)
	return x
}

// value is a Python value, whose type may differ from row to row.
type value [kinds]struct {
	operand
	when mask // the rows that have this kind
}

func only(x operand) (v value) {
	v[x.kind].operand, v[x.kind].when = x, allRows
	return v
}

func (c *compiler) newOperand(k kind) operand {
	c.initial, c.lives = append(c.initial, vec.Vector{}), append(c.lives, life{})
	return operand{kind: k, register: len(c.initial) - 1, bits: allBits}
}

func literal[T int64 | float64 | string](c *compiler, constant T) operand {
	x := c.newOperand(kindOf[T]())
	x.constant, c.initial[x.register] = constant, vec.Of(x.kind.dtype(), []T{constant})
	c.initial[x.register].NoNulls = c.initial[x.register].Get(0) != nil
	if number, ok := x.constant.(int64); ok {
		x.bits = bits.Len64(uint64(max(number, -number)))
	}
	return x
}

// blend chooses between operands of one kind.
func (c *compiler) blend(condition mask, yes, no operand) operand {
	switch {
	case condition == allRows || yes == no || yes.kind == none:
		return yes
	case condition == noRows:
		return no
	case yes.kind == boolean:
		return truthValue(c.blendMasks(condition, mask(yes.register), mask(no.register)))
	}
	return c.compute(yes.kind, func(f *frame, out operand) {
		masked.Blend(f.room(out), f.mask(condition), f.values[yes.register], f.values[no.register])
		f.values[out.register].NoNulls = f.values[yes.register].NoNulls && f.values[no.register].NoNulls
	}, yes, no).within(max(yes.bits, no.bits))
}

// include gives v the operand in some rows that have no kind yet.
func (c *compiler) include(v *value, x operand, rows mask) {
	if slot := &v[x.kind]; slot.when == noRows {
		slot.operand, slot.when = x, rows
	} else if rows != noRows {
		slot.operand, slot.when = c.blend(rows, x, slot.operand), c.or(slot.when, rows)
	}
}

func (c *compiler) choose(condition mask, yes, no value) (v value) {
	for k := range v {
		switch v[k].when = c.blendMasks(condition, yes[k].when, no[k].when); {
		case no[k].when == noRows:
			v[k].operand = yes[k].operand
		case yes[k].when == noRows:
			v[k].operand = no[k].operand
		default:
			v[k].operand = c.blend(condition, yes[k].operand, no[k].operand)
		}
	}
	return v
}

// truth returns the rows where Python takes the value as true.
func (c *compiler) truth(v value) mask {
	rows := noRows
	for _, variant := range v[boolean:] {
		if variant.when != noRows {
			rows = c.or(rows, c.and(variant.when, c.truthOf(variant.operand)))
		}
	}
	return rows
}

func (c *compiler) truthOf(x operand) mask {
	switch x.kind {
	case boolean:
		return mask(x.register)
	case integer:
		return compareNumbers[int64](c, kernel.Ne, x, literal(c, int64(0)))
	case floating:
		return compareNumbers[float64](c, kernel.Ne, x, literal(c, 0.0))
	}
	return c.testStrings(x, x, func(s, _ string) bool { return s != "" })
}

// asInteger converts a bool.
func (c *compiler) asInteger(x operand) operand {
	if x.kind != boolean {
		return x
	}
	return c.blend(mask(x.register), literal(c, int64(1)), literal(c, int64(0)))
}

// asFloat converts a number, rounding as Python does.
func (c *compiler) asFloat(x operand) operand {
	if x = c.asInteger(x); x.kind == floating {
		return x
	} else if number, ok := x.constant.(int64); ok {
		return literal(c, float64(number))
	}
	return c.compute(floating, func(f *frame, out operand) { cast(fresh[float64](f, out), read[int64](f, x)) }, x)
}

// cast is kernel.Cast that also takes one value for all rows.
func cast[D, S dtype.Number](dst []D, src []S) {
	if kernel.Cast(dst[:len(src)], src, false); len(src) < len(dst) {
		mem.Fill(dst, dst[0])
	}
}

// exactBits bounds the integers that a float holds exactly.
const exactBits = 53

// narrow leaves the rows where an integer's magnitude reaches 1<<bits.
func (c *compiler) narrow(x operand, bits int) operand {
	if x = c.asInteger(x); x.kind != integer || x.bits <= bits {
		return x
	}
	limit := int64(1) << bits
	c.leave(c.or(compareNumbers[int64](c, kernel.Ge, x, literal(c, limit)), compareNumbers[int64](c, kernel.Le, x, literal(c, -limit))))
	return x.within(bits)
}
