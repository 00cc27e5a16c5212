package udf

import (
	"slices"

	"deephavengo/engine/formula/library"
)

// resultKind returns the kind of the program's results.
func (c *compiler) resultKind(v value) kind {
	var found []kind
	for k := boolean; k < kinds; k++ {
		if c.Result == k.dtype() || c.general != nil && c.general.Type == k.dtype() {
			return k
		} else if v[k].when != noRows {
			found = append(found, k)
		}
	}
	switch {
	case c.Result != nil:
		c.refuse("its result is to be %s", library.TypeName(c.Result))
	case len(found) == 1:
		return found[0]
	case slices.Equal(found, []kind{integer, floating}):
		return floating
	default:
		c.refuse("its results have no one type")
	}
	return boolean
}

// finish converts the function's value to one kind. It returns nil after a refusal.
func (c *compiler) finish(v value) *Program {
	var converted value
	k := c.resultKind(v)
	for _, variant := range v[boolean:] {
		switch c.active = variant.when; {
		case variant.when == noRows:
		case variant.kind == k:
			c.include(&converted, variant.operand, variant.when)
		case variant.kind == boolean && k == integer:
			c.include(&converted, c.asInteger(variant.operand), variant.when)
		case variant.kind.isNumber() && k == floating && c.Result != nil:
			c.include(&converted, c.asFloat(variant.operand), variant.when)
		case variant.kind.isNumber() && k == floating:
			c.include(&converted, c.asFloat(c.narrow(variant.operand, exactBits)), variant.when)
		default:
			c.leave(allRows)
		}
	}
	if converted[k].when == noRows {
		c.refuse("it never returns a %s", k)
	}
	if c.err != nil {
		return nil
	}
	c.active = c.not(c.tried)
	failed := noRows
	if c.meetsNone {
		failed = typeErrors
	}
	c.leave(failed)
	p := &Program{
		Type: k.dtype(), Surprising: c.surprising, result: converted[k].operand, parameters: c.Parameters,
		nulls: c.or(c.or(c.skipped, failed), c.not(converted[k].when)), left: c.and(leftOver, c.not(c.skipped)),
	}
	c.joinChains(p.result)
	p.steps, p.initial, p.maskCount = c.steps, c.initial, int(c.maskCount)
	p.homes, p.bufferCount = c.house(p.result)
	return p
}
