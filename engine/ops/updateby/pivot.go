package updateby

import (
	"unsafe"

	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

// summary is an associative way to summarise rows as an A, whose zero value stands for no rows. Its methods are whole
// loops, because Go would not inline the steps.
type summary[A any] interface {
	// fold sets suffixes[i] to the summary of the rows from lo+i up to lo+len(suffixes)-1. The last one is of no rows.
	fold(s *vec.Scratch, inputs []vec.Vector, lo int, suffixes []A)
	// sweep gives results for as many spans as p covers, and returns how many. It extends p.prefix as it goes.
	sweep(s *vec.Scratch, p *pivot[A], inputs []vec.Vector, spans []span, out vec.Vector) int
}

// pivot slides a summary without ever taking a value back out, so no error builds up, and an infinity or a NaN leaves
// with its row. A window is a suffix of the rows before some pivot, plus a prefix of those after it. When a window's
// start passes the pivot, that moves to the window's end: each row is added about twice, whatever the window.
type pivot[A any] struct {
	summary summary[A]
	// suffixes[i] is of the rows from base+i up to the pivot.
	suffixes []A
	base     int
	// prefix is of the rows from the pivot up to end.
	prefix A
	end    int
}

func pivoting[A any](s summary[A]) func() slider {
	return func() slider { return &pivot[A]{summary: s} }
}

// suffix returns the part of a window before the pivot, or nil if the pivot must move first.
func (p *pivot[A]) suffix(w span) *A {
	if at := uint(int(w.lo) - p.base); at < uint(len(p.suffixes)) {
		return &p.suffixes[at]
	}
	return nil
}

func (p *pivot[A]) slide(s *vec.Scratch, c windows, out vec.Vector) {
	inputs, spans := c.inputs, c.spans
	for done := 0; done < len(spans) && s.Err() == nil; {
		if w := spans[done]; p.suffix(w) == nil || int(w.hi) < p.end {
			var none A
			n := int(w.hi-w.lo) + 1
			if n > cap(p.suffixes) {
				if s.Fail(mem.Check(n+n/2, int(unsafe.Sizeof(none)))); s.Err() != nil {
					return
				}
				p.suffixes = make([]A, n+n/2)
			}
			p.suffixes, p.base, p.prefix, p.end = p.suffixes[:n], int(w.lo), none, int(w.hi)
			p.suffixes[n-1] = none
			p.summary.fold(s, inputs, p.base, p.suffixes)
		}
		done += p.summary.sweep(s, p, inputs, spans[done:], out.Slice(done, len(spans)))
	}
}

func (p *pivot[A]) drop(n int) { p.base, p.end = p.base-n, p.end-n }

func (p *pivot[A]) reset() { p.suffixes = p.suffixes[:0] }

// combiner makes one value of two. It reports failure through the scratch.
type combiner[T any] = func(s *vec.Scratch, earlier, later T) T

// monoid is a summary made of plain functions, for where a call per row does not matter.
type monoid[A, R any] struct {
	// of summarises one row.
	of     func(s *vec.Scratch, inputs []vec.Vector, row int) A
	join   combiner[A]
	result func(*vec.Scratch, A) R
}

func (m monoid[A, R]) fold(s *vec.Scratch, inputs []vec.Vector, lo int, suffixes []A) {
	for i := len(suffixes) - 2; i >= 0 && !interrupted(s, i); i-- {
		suffixes[i] = m.join(s, m.of(s, inputs, lo+i), suffixes[i+1])
	}
}

func (m monoid[A, R]) sweep(s *vec.Scratch, p *pivot[A], inputs []vec.Vector, spans []span, out vec.Vector) int {
	results := vec.Values[R](out)
	for i, w := range spans {
		suffix := p.suffix(w)
		if suffix == nil || interrupted(s, i) {
			return i
		}
		for ; p.end < int(w.hi); p.end++ {
			p.prefix = m.join(s, p.prefix, m.of(s, inputs, p.end))
		}
		results[i] = m.result(s, m.join(s, *suffix, p.prefix))
	}
	return len(spans)
}

// maybe is a value or, as its zero value, none.
type maybe[T any] struct {
	value T
	is    bool
}

// reducing returns sliders that combine the values of the first input, apart from the nulls.
func reducing[T any](null T, isNull func(T) bool, combine combiner[T]) func() slider {
	return pivoting(monoid[maybe[T], T]{
		of: func(_ *vec.Scratch, inputs []vec.Vector, row int) maybe[T] {
			x := vec.Values[T](inputs[0])[row]
			return maybe[T]{x, !isNull(x)}
		},
		join: func(s *vec.Scratch, a, b maybe[T]) maybe[T] {
			if !a.is {
				return b
			}
			if b.is {
				a.value = combine(s, a.value, b.value)
			}
			return a
		},
		result: func(_ *vec.Scratch, m maybe[T]) T {
			if m.is {
				return m.value
			}
			return null
		},
	})
}

func reducingObjects(combine combiner[any]) func() slider {
	return reducing(nil, func(x any) bool { return x == nil }, combine)
}
