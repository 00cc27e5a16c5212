package library

import (
	"cmp"
	"unsafe"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

// operand reads a vector and a scalar alike.
type operand[T any] struct {
	values []T
	keep   int // all ones for a vector, zero for a scalar
}

func (o operand[T]) at(row int) T { return o.values[row&o.keep] }

// The compiler inlines nothing into the closures of a function that it has itself inlined. So some that return a loop over
// rows are marked noinline.

// read views an argument. Objects must not be null, unless T is any.
func read[T any](v vec.Vector) operand[T] {
	o := operand[T]{keep: -min(v.Len()-1, 1)}
	if _, boxed := any((*T)(nil)).(*any); boxed || v.Kind() != dtype.Any {
		o.values = vec.Values[T](v)
		return o
	}
	o.values = make([]T, v.Len())
	for i, cell := range vec.Values[any](v) {
		o.values[i] = cell.(T)
	}
	return o
}

// produce returns the results that fill writes.
func produce[R any](c expr.Call, fill func(out []R) error) vec.Vector {
	out := c.Out()
	var results []R
	if out.Kind() == dtype.Any {
		results = make([]R, c.N)
	} else {
		results = vec.Values[R](out)
	}
	if err := fill(results); err != nil {
		return c.Fail(err)
	}
	if out.Kind() == dtype.Any {
		boxAll(vec.Values[any](out), results)
	}
	return out
}

// perRow defines a function that gives null for null, by a loop over rows that have none.
func perRow[R any](names, doc string, params []*dtype.Type, fill func(args []vec.Vector, out []R) error) signature {
	cost := float64(scalarCost)
	result := typeOf[R]()
	if !params[0].Kind.Fixed() || !result.Kind.Fixed() {
		cost = stringCost
	}
	return chunked(names, doc, params, result, cost, strict(func(c expr.Call) vec.Vector {
		return produce(c, func(out []R) error { return fill(c.Args, out) })
	})).takingCodes()
}

// fn1 defines a function by its value for one row. Null gives null.
func fn1[A, R any](names, doc string, f func(A) R) signature {
	return perRow(names, doc, types(typeOf[A]()), func(args []vec.Vector, out []R) error {
		a := read[A](args[0])
		for i := range out {
			out[i] = f(a.at(i))
		}
		return nil
	})
}

func fn2[A, B, R any](names, doc string, f func(A, B) R) signature {
	return perRow(names, doc, types(typeOf[A](), typeOf[B]()), func(args []vec.Vector, out []R) error {
		a, b := read[A](args[0]), read[B](args[1])
		for i := range out {
			out[i] = f(a.at(i), b.at(i))
		}
		return nil
	})
}

func fn3[A, B, C, R any](names, doc string, f func(A, B, C) R) signature {
	sig := try3(names, doc, func(a A, b B, c C) (R, error) { return f(a, b, c), nil })
	sig.Traits = 0
	return sig
}

// try1 is fn1 for a function that can fail.
func try1[A, R any](names, doc string, f func(A) (R, error)) signature {
	return perRow(names, doc, types(typeOf[A]()), func(args []vec.Vector, out []R) (err error) {
		a := read[A](args[0])
		for i := 0; i < len(out) && err == nil; i++ {
			out[i], err = f(a.at(i))
		}
		return err
	}).with(expr.CanFail)
}

func try2[A, B, R any](names, doc string, f func(A, B) (R, error)) signature {
	return perRow(names, doc, types(typeOf[A](), typeOf[B]()), func(args []vec.Vector, out []R) (err error) {
		a, b := read[A](args[0]), read[B](args[1])
		for i := 0; i < len(out) && err == nil; i++ {
			out[i], err = f(a.at(i), b.at(i))
		}
		return err
	}).with(expr.CanFail)
}

func try3[A, B, C, R any](names, doc string, f func(A, B, C) (R, error)) signature {
	return perRow(names, doc, types(typeOf[A](), typeOf[B](), typeOf[C]()), func(args []vec.Vector, out []R) (err error) {
		a, b, c := read[A](args[0]), read[B](args[1]), read[C](args[2])
		for i := 0; i < len(out) && err == nil; i++ {
			out[i], err = f(a.at(i), b.at(i), c.at(i))
		}
		return err
	}).with(expr.CanFail)
}

// texts returns the strings that write appends to an empty buffer. Write must not return memory that it reuses.
func texts(c expr.Call, write func(text []byte, row int) ([]byte, error)) vec.Vector {
	out, room := c.Out(), roomOf(c)
	results := vec.Values[string](out)
	var free []byte
	for row := range results {
		if cap(free) < roomPerText {
			free = vec.Take[byte](c.S, min(len(results)-row, 128)*roomPerText)[:0]
		}
		text, err := write(free, row)
		if room -= len(text); room < 0 {
			err = tooLarge()
		} else if err == nil && len(text) >= longText {
			err = cmp.Or(c.Poll(), mem.Check(len(text), 1))
		}
		if err != nil {
			return c.Fail(err)
		}
		if results[row] = ""; len(text) > 0 {
			results[row], free = unsafe.String(&text[0], len(text)), text[len(text):]
		}
	}
	out.NoNulls = true
	return out
}

// roomPerText is the least room that a text is offered in the scratch.
const roomPerText = 256

// longText is a length at which a row takes far longer than asking whether to stop.
const longText = 4096

// text1 is fn1 for a function that appends its result.
func text1[A any](names, doc string, f func([]byte, A) []byte) signature {
	return chunked(names, doc, types(typeOf[A]()), dtype.String, 2*stringCost, strict(func(c expr.Call) vec.Vector {
		a := read[A](c.Args[0])
		return texts(c, func(text []byte, row int) ([]byte, error) { return f(text, a.at(row)), nil })
	})).takingCodes()
}

// slow runs a kernel on a few rows at a time, so that it can be stopped even if each row takes milliseconds.
func slow(k expr.Kernel) expr.Kernel {
	const rows = 32
	return func(c expr.Call) vec.Vector {
		if c.N <= rows {
			return k(c)
		}
		out, piece := c.Out(), c
		piece.Args = make([]vec.Vector, len(c.Args))
		for lo := 0; lo < c.N && c.S.Err() == nil; lo += rows {
			piece.N = min(rows, c.N-lo)
			piece.Dst = out.Slice(lo, lo+piece.N)
			for i, arg := range c.Args {
				if piece.Args[i] = arg; arg.Len() > 1 {
					piece.Args[i] = arg.Slice(lo, lo+piece.N)
				}
			}
			vec.Copy(piece.Dst, expanded(c.S, k(piece), piece.N))
			c.S.Fail(c.Poll())
		}
		return out
	}
}

// expanded turns one value that stands for all into n.
func expanded(s *vec.Scratch, v vec.Vector, n int) vec.Vector {
	if v.Len() < n {
		return vec.Repeat(s, v, n)
	}
	return v
}
