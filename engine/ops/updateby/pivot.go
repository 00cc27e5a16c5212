package updateby

import (
	"unsafe"

	"deephavengo/engine/dtype"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

// pivot is the state of a slider whose summary of rows, A, is associative and has its zero value for no rows.
//
// No value is ever taken back out, so no error builds up, and an infinity or a NaN leaves with its row. A window is a
// suffix of the rows before some pivot, plus a prefix of those after it. When a window's start passes the pivot, that
// moves to the window's end: each row is added about twice, whatever the window. The common sliders each spell out
// the loop of monoid.slide, because Go would not inline its steps.
type pivot[A any] struct {
	// suffixes[i] is of the rows from base+i up to the pivot.
	suffixes []A
	base     int
	// prefix is of the rows from the pivot up to end.
	prefix A
	end    int
}

// covers reports whether a window can be had without moving the pivot.
func (p *pivot[A]) covers(w span) bool {
	return uint(int(w.lo)-p.base) < uint(len(p.suffixes)) && int(w.hi) >= p.end
}

// move puts the pivot at a window's end, unless memory fails. The caller then fills in a suffix for each of its rows.
func (p *pivot[A]) move(s *vec.Scratch, w span) bool {
	var none A
	n := int(w.hi-w.lo) + 1
	if n > cap(p.suffixes) {
		if s.Fail(mem.Check(n+n/2, int(unsafe.Sizeof(none)))); s.Err() != nil {
			return false
		}
		p.suffixes = make([]A, n+n/2)
	}
	p.suffixes = p.suffixes[:n]
	p.suffixes[n-1], p.base, p.prefix, p.end = none, int(w.lo), none, int(w.hi)
	return true
}

func (p *pivot[A]) drop(n int) { p.base, p.end = p.base-n, p.end-n }

func (p *pivot[A]) reset() { p.suffixes = p.suffixes[:0] }

// combiner makes one value of two. It reports failure through the scratch.
type combiner[T any] = func(s *vec.Scratch, earlier, later T) T

// monoid is a slider made of plain functions, for where a call per row does not matter.
type monoid[A, R any] struct {
	pivot[A]
	// of summarises one row.
	of     func(s *vec.Scratch, inputs []vec.Vector, row int) A
	join   combiner[A]
	result func(*vec.Scratch, A) R
}

func joining[A, R any](of func(*vec.Scratch, []vec.Vector, int) A, join combiner[A], result func(*vec.Scratch, A) R) func() slider {
	return func() slider { return &monoid[A, R]{of: of, join: join, result: result} }
}

func (m *monoid[A, R]) slide(s *vec.Scratch, c windows, out vec.Vector) {
	results := vec.Values[R](out)
	for i, w := range c.spans {
		if !m.covers(w) && m.move(s, w) {
			for k := len(m.suffixes) - 2; k >= 0 && !interrupted(s, k); k-- {
				m.suffixes[k] = m.join(s, m.of(s, c.inputs, m.base+k), m.suffixes[k+1])
			}
		}
		if interrupted(s, i) {
			return
		}
		for ; m.end < int(w.hi); m.end++ {
			m.prefix = m.join(s, m.prefix, m.of(s, c.inputs, m.end))
		}
		results[i] = m.result(s, m.join(s, m.suffixes[int(w.lo)-m.base], m.prefix))
	}
}

// reducingObjects returns sliders that combine the objects of the first input, apart from the nulls.
func reducingObjects(combine combiner[any]) func() slider {
	return reducing(func(x any) bool { return x == nil }, combine)
}

// maybe is a value or, as its zero value, none.
type maybe[T any] struct {
	value T
	is    bool
}

func reducing[T any](isNull func(T) bool, combine combiner[T]) func() slider {
	of := func(_ *vec.Scratch, inputs []vec.Vector, row int) maybe[T] {
		x := vec.Values[T](inputs[0])[row]
		return maybe[T]{x, !isNull(x)}
	}
	join := func(s *vec.Scratch, a, b maybe[T]) maybe[T] {
		if !a.is {
			return b
		}
		if b.is {
			a.value = combine(s, a.value, b.value)
		}
		return a
	}
	return joining(of, join, func(_ *vec.Scratch, m maybe[T]) T {
		if m.is {
			return m.value
		}
		return dtype.Null[T]()
	})
}
