package aggregate

import (
	"deephavengo/engine/dtype"
	"deephavengo/engine/exact"
	"deephavengo/engine/kernel"
	"deephavengo/engine/prefetch"
	"deephavengo/engine/vec"
)

// terms gives the long or double that each row of a batch adds to a sum.
type terms[T int64 | float64] func(s *vec.Scratch, b *batch) (values []T, mayBeNull bool)

func valuesOf[T int64 | float64](in input) terms[T] {
	return func(s *vec.Scratch, b *batch) ([]T, bool) {
		v := b.read(s, in.Column)
		return widen[T](s, v), !v.NoNulls
	}
}

func magnitudesOf[T int64 | float64](in input) terms[T] {
	return func(s *vec.Scratch, b *batch) ([]T, bool) {
		values, mayBeNull := valuesOf[T](in)(s, b)
		magnitudes := vec.Take[T](s, len(values))
		kernel.Abs(magnitudes, values, mayBeNull)
		return magnitudes, mayBeNull
	}
}

// nullTally counts each group's null terms. It takes no memory until there is one.
type nullTally struct {
	tally
	sizes *tally
}

func (n *nullTally) ready(s *vec.Scratch) bool {
	s.Fail(n.grow(len(n.sizes.Values)))
	return s.Err() == nil
}

func (n *nullTally) add(s *vec.Scratch, slot int32, count int64) {
	if count != 0 && n.ready(s) {
		n.Values[slot] += count
	}
}

// withoutNulls counts the null terms of a batch, and returns the terms with zeros in their place.
func withoutNulls[T int64 | float64](s *vec.Scratch, b *batch, of terms[T], nulls *nullTally) []T {
	values, mayBeNull := of(s, b)
	if !mayBeNull {
		return values
	}
	mask := vec.Take[uint64](s, kernel.Words(len(values)))
	kernel.IsNull(mask, values)
	if kernel.Count(mask) == 0 || !nulls.ready(s) {
		return values
	}
	slots := vec.Take[int32](s, len(values))
	nulls.bump(slots[:kernel.Compress(slots, mask, b.slots)], b.sign)
	zeroed := vec.Take[T](s, len(values))
	kernel.Blend(zeroed, mask, []T{0}, values)
	return zeroed
}

func (n *nullTally) merge(s *vec.Scratch, later *nullTally, into []int32) {
	if len(later.Values) > 0 && n.ready(s) {
		n.absorb(&later.tally, into)
	}
}

// counts returns how many terms of each group are not null.
func (n *nullTally) counts(s *vec.Scratch, slots []int32) []int64 {
	counts := n.sizes.at(s, slots)
	for i := 0; i < len(slots) && len(n.Values) > 0; i++ {
		if int(slots[i]) < len(n.Values) {
			counts[i] -= n.Values[slots[i]]
		}
	}
	return counts
}

// nullWhereEmpty sets the results of the groups without terms to null.
func nullWhereEmpty[T int64 | float64](results []T, counts []int64) []T {
	null := dtype.Null[T]()
	for i, count := range counts {
		if count == 0 {
			results[i] = null
		}
	}
	return results
}

// longSum wraps on overflow, as Java's long does.
type longSum struct {
	tally
	terms terms[int64]
	nulls nullTally
}

func (g *groups) longSum(key stateKey, of terms[int64]) (*longSum, *part) {
	key.kind = "long " + key.kind
	return share(g, key, func() *longSum { return &longSum{terms: of, nulls: nullTally{sizes: &g.sizes}} })
}

func (l *longSum) fold(s *vec.Scratch, b *batch) {
	totals, sign := l.Values, b.sign
	if b.ends == nil {
		values := withoutNulls(s, b, l.terms, &l.nulls)[:len(b.slots)]
		prefetch.Scattered(totals, b.slots, 0)
		for i, slot := range b.slots {
			totals[slot] += values[i] * sign
		}
		return
	}
	values, mayBeNull := l.terms(s, b)
	mask := vec.Take[uint64](s, kernel.Words(len(values)))
	b.runs(func(slot int32, lo, hi int) {
		var nulls int64
		if mayBeNull {
			kernel.IsNull(mask, values[lo:hi])
			nulls = int64(kernel.Count(mask[:kernel.Words(hi-lo)]))
		}
		totals[slot] += sign * (total(values[lo:hi]) - nulls*dtype.NullLong) // sums wrap, so nulls can be taken back out
		l.nulls.add(s, slot, sign*nulls)
	})
}

func total(values []int64) (sum int64) {
	for ; len(values) >= 8; values = values[8:] {
		sum += (values[0] + values[1]) + (values[2] + values[3]) + (values[4] + values[5]) + (values[6] + values[7])
	}
	for _, value := range values {
		sum += value
	}
	return sum
}

func (l *longSum) merge(s *vec.Scratch, later state, into []int32) {
	l.absorb(&later.(*longSum).tally, into)
	l.nulls.merge(s, &later.(*longSum).nulls, into)
}

func (l *longSum) free() {
	l.tally.free()
	l.nulls.free()
}

func (l *longSum) read(s *vec.Scratch, slots []int32) vec.Vector {
	return vec.Of(dtype.Long, nullWhereEmpty(l.at(s, slots), l.nulls.counts(s, slots)))
}

// doubleSum is exact, so it neither drifts nor depends on the order of the rows.
type doubleSum struct {
	sums  exact.Sums
	terms terms[float64]
	nulls nullTally
}

func (g *groups) doubleSum(key stateKey, of terms[float64]) (*doubleSum, *part) {
	key.kind = "double " + key.kind
	return share(g, key, func() *doubleSum { return &doubleSum{terms: of, nulls: nullTally{sizes: &g.sizes}} })
}

func (d *doubleSum) grow(slots int) error    { return d.sums.Grow(slots) }
func (d *doubleSum) reserve(slots int) error { return d.sums.Reserve(slots) }
func (d *doubleSum) clear(slot int32)        { d.sums.Clear(slot) }

func (d *doubleSum) fold(s *vec.Scratch, b *batch) {
	if b.ends == nil {
		s.Fail(d.sums.Add(b.slots, withoutNulls(s, b, d.terms, &d.nulls), b.sign))
		return
	}
	values, mayBeNull := d.terms(s, b)
	b.runs(func(slot int32, lo, hi int) {
		nulls, err := d.sums.AddRun(slot, values[lo:hi], b.sign, mayBeNull)
		s.Fail(err)
		d.nulls.add(s, slot, b.sign*int64(nulls))
	})
}

func (d *doubleSum) merge(s *vec.Scratch, later state, into []int32) {
	s.Fail(d.sums.Merge(&later.(*doubleSum).sums, into))
	d.nulls.merge(s, &later.(*doubleSum).nulls, into)
}

func (d *doubleSum) free() {
	d.sums.Free()
	d.nulls.free()
}

func (d *doubleSum) totals(s *vec.Scratch, slots []int32) []float64 {
	totals := vec.Take[float64](s, len(slots))
	d.sums.Values(totals, slots)
	return totals
}

func (d *doubleSum) as(t *dtype.Type) func(*vec.Scratch, []int32) vec.Vector {
	return func(s *vec.Scratch, slots []int32) vec.Vector {
		return narrow(s, t, nullWhereEmpty(d.totals(s, slots), d.nulls.counts(s, slots)))
	}
}

func isNumber(t *dtype.Type) bool { return t.IsNumeric() || t == dtype.Char }

func planSum(g *groups, a Aggregation, in input) (output, error) {
	key, longs, doubles := stateKey{a.Kind, in.position, -1}, valuesOf[int64], valuesOf[float64]
	if a.Kind == "abs_sum" {
		longs, doubles = magnitudesOf[int64], magnitudesOf[float64]
	}
	switch t := in.Type(); {
	case t.IsFloating():
		sum, p := g.doubleSum(key, doubles(in))
		return output{typ: t, from: p, read: sum.as(t)}, nil
	case isNumber(t) || t == dtype.Bool:
		sum, p := g.longSum(key, longs(in))
		return output{typ: dtype.Long, from: p, read: sum.read}, nil
	default:
		return planBig(g, a, in)
	}
}
