package udf

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"deephavengo/engine/dtype"
	"deephavengo/engine/vec"
)

type compiler struct {
	Signature
	// general is set while compiling its twin for arguments without nulls.
	general   *Program
	steps     []func(f *frame)
	initial   []vec.Vector // by register: a constant, or nothing
	lives     []life       // by register
	maskCount mask
	opposites map[mask]mask
	// active has the rows that reach the current operation with the current kinds of operand.
	active mask
	// skipped and tried are the rows with a null argument of that rule.
	skipped, tried mask
	// surprising is set if a row that is left over may well give another kind than the others.
	surprising bool
	meetsNone  bool // some step adds to typeErrors
	err        error
}

// An operator compiles one combination of kinds. It reports false for one that it does not know.
type operator struct {
	compile func(c *compiler, x []operand) (operand, bool)
	// refusesNone is how many leading operands make Python raise a TypeError or AttributeError if they are None. It is
	// negative if the operator handles None itself.
	refusesNone int
}

// Compile returns the program of a function, or an error that says why there is none.
func Compile(source Source, signature Signature) (*Program, error) {
	p, err := (&compiler{Signature: signature}).compile(source)
	if err != nil {
		return nil, err
	}
	p.withoutNulls = sync.OnceValue(func() *Program {
		if simpler, err := (&compiler{Signature: signature, general: p}).compile(source); err == nil {
			return simpler
		}
		return p
	})
	return p, nil
}

func (c *compiler) compile(source Source) (*Program, error) {
	c.maskCount, c.opposites = firstMask, map[mask]mask{noRows: allRows, allRows: noRows}
	arguments := make([]value, len(c.Parameters))
	for i := range arguments {
		arguments[i] = c.argument(i)
	}
	values := make([]value, len(source))
	for i, node := range source {
		if c.active = allRows; i > 0 {
			c.active = c.truth(values[node.Path])
		}
		operands := make([]value, len(node.Args))
		for j, arg := range node.Args {
			operands[j] = values[arg]
		}
		if node.Op != "argument" {
			values[i] = c.node(node, operands)
		} else if position, err := strconv.Atoi(node.Text); err == nil {
			values[i] = arguments[position]
		}
	}
	program := c.finish(values[len(values)-1])
	return program, c.err
}

func (c *compiler) node(node Node, v []value) value {
	truthful := func(rows mask) value { return only(truthValue(rows)) }
	switch node.Op {
	case "NoneType":
		return only(operand{})
	case "bool":
		return truthful(map[string]mask{"True": allRows}[node.Text])
	case "int":
		number, err := strconv.ParseInt(node.Text, 10, 64)
		if err != nil || number == dtype.NullLong {
			c.refuse("it has an integer beyond 64 bits")
		}
		return only(literal(c, number))
	case "float":
		number, _ := strconv.ParseFloat(node.Text, 64)
		return only(literal(c, number))
	case "str":
		return only(literal(c, node.Text))
	case "truth":
		return truthful(c.truth(v[0]))
	case "not":
		return truthful(c.not(c.truth(v[0])))
	case "and":
		return truthful(c.and(c.truth(v[0]), c.truth(v[1])))
	case "or":
		return truthful(c.or(c.truth(v[0]), c.truth(v[1])))
	case "is None":
		return truthful(v[0][none].when)
	case "is True":
		return truthful(c.and(v[0][boolean].when, mask(v[0][boolean].register)))
	case "is False":
		return truthful(c.and(v[0][boolean].when, c.not(mask(v[0][boolean].register))))
	case "choose":
		return c.choose(c.truth(v[0]), v[1], v[2])
	case "raise":
		c.leave(allRows)
		return value{}
	}
	op, known := operators[node.Op]
	if name, isMath := strings.CutPrefix(node.Op, "math."); isMath && !known {
		op, known = c.fromLibrary(name)
	}
	var result value
	if known {
		c.apply(node.Op, op, v, nil, c.active, allRows, &result)
	} else {
		c.refuse("it uses %s", node.Op)
	}
	return result
}

// apply compiles an operator for each combination of kinds that its remaining operands can have.
func (c *compiler) apply(name string, op operator, rest []value, chosen []operand, path, when mask, result *value) {
	if len(rest) > 0 {
		for _, variant := range rest[0] {
			if variant.when != noRows {
				c.apply(name, op, rest[1:], append(slices.Clip(chosen), variant.operand), path, c.and(when, variant.when), result)
			}
		}
		return
	}
	if c.active = c.and(path, when); c.active == noRows {
		return
	}
	firstNone := slices.IndexFunc(chosen, func(x operand) bool { return x.kind == none })
	switch {
	case firstNone < 0 || op.refusesNone < 0:
		if x, ok := op.compile(c, chosen); ok {
			c.include(result, x, when)
			return
		}
		names := make([]string, len(chosen))
		for i, x := range chosen {
			names[i] = x.kind.String()
		}
		c.refuse("it uses %s on %s", name, strings.Join(names, " and "))
	case firstNone < op.refusesNone && (name != "%" || chosen[0].kind != text): // a format takes anything
		c.collect(typeErrors, allRows)
	default:
		c.surprising = true
		c.leave(allRows)
	}
}
