package udf

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/formula/masked"
	"deephavengo/engine/kernel"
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
	if program := c.finish(values[len(values)-1]); c.err == nil {
		return program, nil
	}
	return nil, c.err
}

func (c *compiler) argument(i int) (v value) {
	parameter := c.Parameters[i]
	x, nulls := operand{}, allRows
	if parameter.Type != expr.Null {
		x, nulls = c.load(i, parameter)
		c.include(&v, x, allRows)
	}
	switch parameter.Nulls {
	case Skip:
		c.skipped = c.or(c.skipped, nulls)
		return v
	case Try:
		c.tried = c.or(c.tried, nulls)
	}
	v[x.kind].when = c.not(nulls)
	v[none].when = nulls
	return v
}

func (c *compiler) load(i int, parameter Parameter) (x operand, nulls mask) {
	switch t := parameter.Type; {
	case t == dtype.Bool:
		x = truthValue(c.newMask(func(f *frame, rows []uint64) { spread(f, rows, f.args[i], fromBools) }))
	case t.IsIntegral() || t == dtype.Char:
		x = c.newOperand(integer).within(8 * t.Kind.Width())
	case t.IsFloating():
		x = c.newOperand(floating)
	case t == dtype.String:
		x = c.newOperand(text)
	default:
		c.refuse("it gets %s", library.TypeName(t))
		return x, noRows
	}
	if x.kind != boolean {
		load := func(s *vec.Scratch, v vec.Vector) vec.Vector { return widen(s, v.Flat(s), x.kind.dtype()) }
		if parameter.Constant.Len() == 1 && parameter.Constant.Get(0) != nil {
			return c.constantArgument(x.kind, parameter.Constant, load), noRows
		}
		c.emit(func(f *frame) { f.values[x.register] = load(f.s, f.args[i]) })
	}
	if c.general != nil {
		return x, noRows
	}
	return x, c.newMask(func(f *frame, rows []uint64) { spread(f, rows, f.args[i], masked.Nulls) })
}

func (c *compiler) constantArgument(k kind, constant vec.Vector, load func(*vec.Scratch, vec.Vector) vec.Vector) operand {
	s := vec.NewScratch(nil)
	defer s.Close()
	switch cell := load(s, constant).Get(0); k {
	case integer:
		return literal(c, cell.(int64))
	case floating:
		return literal(c, cell.(float64))
	default:
		return literal(c, cell.(string))
	}
}

func fromBools(rows []uint64, v vec.Vector) { kernel.FromBools(rows, vec.Values[int8](v)) }

// spread applies a test to a vector that may be a scalar.
func spread(f *frame, rows []uint64, v vec.Vector, test func([]uint64, vec.Vector)) {
	if test(rows[:kernel.Words(v.Len())], v); v.Len() < f.n {
		masked.Fill(rows, f.n, rows[0] != 0)
	}
}

func widen(s *vec.Scratch, v vec.Vector, to *dtype.Type) vec.Vector {
	if v.Type == to {
		return v
	}
	out := s.New(to, v.Len())
	switch v.Kind() {
	case dtype.Int8:
		cast(vec.Values[int64](out), vec.Values[int8](v))
	case dtype.Uint16:
		cast(vec.Values[int64](out), vec.Values[uint16](v))
	case dtype.Int16:
		cast(vec.Values[int64](out), vec.Values[int16](v))
	case dtype.Int32:
		cast(vec.Values[int64](out), vec.Values[int32](v))
	default:
		cast(vec.Values[float64](out), vec.Values[float32](v))
	}
	return out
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

// finish converts the function's value to one kind.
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
	c.active = c.not(c.tried)
	c.leave(typeErrors)
	p := &Program{
		Type: k.dtype(), Surprising: c.surprising, result: converted[k].operand, parameters: c.Parameters,
		nulls: c.or(c.or(c.skipped, typeErrors), c.not(converted[k].when)), left: c.and(leftOver, c.not(c.skipped)),
	}
	c.joinChains(p.result)
	p.steps, p.initial, p.maskCount = c.steps, c.initial, int(c.maskCount)
	p.homes, p.bufferCount = c.house(p.result)
	return p
}
