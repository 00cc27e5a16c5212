package udf

import (
	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/masked"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

// mask is the register of a set of rows.
type mask int

// The registers that every program has.
const (
	noRows mask = iota
	allRows
	leftOver   // the rows that go to the function itself
	typeErrors // the rows where an operator met None
	firstMask
)

// frame holds a program's registers for one chunk.
type frame struct {
	s      *vec.Scratch
	n      int
	args   []vec.Vector
	values []vec.Vector
	masks  []uint64
	words  int // per mask
	// A register's values lie in the buffer that homes gives it. Buffer 0 is the place of the result.
	homes   []int
	buffers []vec.Vector
	links   []kernel.Link
}

func (f *frame) mask(m mask) []uint64 { return f.masks[int(m)*f.words:][:f.words] }

// room gives a register room for all rows.
func (f *frame) room(x operand) vec.Vector {
	buffer := &f.buffers[f.homes[x.register]]
	if buffer.Len() == 0 {
		*buffer = f.s.New(x.kind.dtype(), f.n)
	}
	f.values[x.register] = *buffer
	return *buffer
}

func fresh[T any](f *frame, x operand) []T { return vec.Values[T](f.room(x)) }

// read returns a value for each row, or one for all.
func read[T any](f *frame, x operand) []T { return vec.Values[T](f.values[x.register]) }

// column reads a vector and a scalar alike.
type column[T any] struct {
	values []T
	keep   int // all ones for a vector, zero for a scalar
}

func columnOf[T any](f *frame, x operand) column[T] {
	values := read[T](f, x)
	return column[T]{values, -min(len(values)-1, 1)}
}

func (c column[T]) at(row int) T { return c.values[row&c.keep] }

// emit adds a step, which uses the registers of these operands. It may write a row of one after reading that row of
// the others.
func (c *compiler) emit(step func(f *frame), uses ...operand) {
	for _, x := range uses {
		if x.kind > boolean {
			c.lives[x.register].last = len(c.steps)
			c.lives[x.register].uses++
		}
	}
	c.steps = append(c.steps, step)
}

// compute adds a step that fills a new register of the kind from the operands.
func (c *compiler) compute(k kind, step func(f *frame, out operand), uses ...operand) operand {
	out := c.newOperand(k)
	c.lives[out.register] = life{kind: k, first: len(c.steps), last: len(c.steps), computed: true}
	c.emit(func(f *frame) { step(f, out) }, uses...)
	return out
}

// newMask returns a mask that a step fills.
func (c *compiler) newMask(fill func(f *frame, rows []uint64), uses ...operand) mask {
	m := c.maskCount
	c.maskCount++
	c.emit(func(f *frame) { fill(f, f.mask(m)) }, uses...)
	return m
}

func (c *compiler) and(a, b mask) mask {
	switch {
	case a == noRows || b == allRows || a == b:
		return a
	case b == noRows || a == allRows:
		return b
	}
	return c.newMask(func(f *frame, rows []uint64) { kernel.MaskAnd(rows, f.mask(a), f.mask(b)) })
}

func (c *compiler) or(a, b mask) mask {
	switch {
	case a == allRows || b == noRows || a == b:
		return a
	case b == allRows || a == noRows:
		return b
	case c.opposites[a] == b:
		return allRows
	}
	return c.newMask(func(f *frame, rows []uint64) { kernel.MaskOr(rows, f.mask(a), f.mask(b)) })
}

func (c *compiler) not(a mask) mask {
	opposite, known := c.opposites[a]
	if !known {
		opposite = c.newMask(func(f *frame, rows []uint64) { kernel.MaskNot(rows, f.mask(a), f.n) })
		c.opposites[a], c.opposites[opposite] = opposite, a
	}
	return opposite
}

func (c *compiler) blendMasks(condition, yes, no mask) mask {
	if yes == no {
		return yes
	}
	return c.or(c.and(condition, yes), c.and(c.not(condition), no))
}

// collect adds to a register those of the rows that reach the current operation.
func (c *compiler) collect(into, rows mask) {
	if rows = c.and(c.active, rows); rows != noRows {
		c.meetsNone = c.meetsNone || into == typeErrors
		c.emit(func(f *frame) { kernel.MaskOr(f.mask(into), f.mask(into), f.mask(rows)) })
	}
}

// leave sends rows to the function itself.
func (c *compiler) leave(rows mask) { c.collect(leftOver, rows) }

// compareNumbers has the kernel's meaning, for which the null sentinel is below -Inf.
func compareNumbers[T dtype.Number](c *compiler, op kernel.Cmp, x, y operand) mask {
	if x.constant != nil && y.constant != nil {
		var outcome [1]uint64
		kernel.Compare(op, outcome[:], []T{x.constant.(T)}, []T{y.constant.(T)})
		return mask(outcome[0])
	}
	return c.newMask(func(f *frame, rows []uint64) {
		a, b := read[T](f, x), read[T](f, y)
		if kernel.Compare(op, rows, a, b); len(a) < f.n && len(b) < f.n {
			masked.Fill(rows, f.n, rows[0] != 0)
		}
	}, x, y)
}

// byRow computes only the rows that reach the current operation. Those that are not ok go to the function itself.
func byRow[R int64 | float64 | string](c *compiler, prepare func(f *frame) func(row int) (result R, ok bool), uses ...operand) operand {
	active := c.active
	return c.compute(kindOf[R](), func(f *frame, out operand) {
		compute, results, left := prepare(f), fresh[R](f, out), f.mask(leftOver)
		for row := range masked.Rows(f.mask(active)) {
			var ok bool
			if results[row], ok = compute(row); !ok {
				left[row>>6] |= 1 << (row & 63)
			}
		}
	}, uses...)
}

func map1[A any, R int64 | float64 | string](c *compiler, x operand, compute func(A) (R, bool)) operand {
	return byRow(c, func(f *frame) func(int) (R, bool) {
		a := columnOf[A](f, x)
		return func(row int) (R, bool) { return compute(a.at(row)) }
	}, x)
}

func map2[A, B any, R int64 | float64 | string](c *compiler, x, y operand, compute func(A, B) (R, bool)) operand {
	return byRow(c, func(f *frame) func(int) (R, bool) {
		a, b := columnOf[A](f, x), columnOf[B](f, y)
		return func(row int) (R, bool) { return compute(a.at(row), b.at(row)) }
	}, x, y)
}
