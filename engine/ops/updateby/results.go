package updateby

import (
	"math/big"
	"reflect"
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// results stores an output of a live table, and notes the rows whose values change.
type results struct {
	*output
	// stores has the result column, then the hidden parts of a running output that may have to resume.
	stores   []*column.Store
	position int
	changed  []int64
	// lastRevised is how many earlier rows the last batch computed again.
	lastRevised int
}

func newResults(o *output, appendOnly bool) *results {
	r := &results{output: o, stores: []*column.Store{column.NewStore(o.typ)}}
	if o.running != nil && !appendOnly {
		for _, t := range o.running.parts[1:] {
			r.stores = append(r.stores, column.NewStore(t))
		}
	}
	return r
}

func (r *results) result() *results { return r }

// blank gives nulls to new rows, and to those that have lost their time.
func (r *results) blank(s *vec.Scratch, added rowset.Keys, timeless []int64) {
	s.Fail(scan.Serial(s.Ctx, added, func(s *vec.Scratch, c scan.Chunk) error {
		for _, store := range r.stores {
			store.Add(s, c.Keys, s.Nulls(store.Type(), c.Keys.Len()))
		}
		return nil
	}))
	if len(timeless) > 0 {
		r.replace(s, timeless, s.Nulls(r.typ, len(timeless)))
	}
}

// replace stores parts for distinct rows, and returns for each row whether any was different before.
func (r *results) replace(s *vec.Scratch, keys []int64, parts ...vec.Vector) []bool {
	differs := vec.Take[bool](s, len(keys))
	clear(differs)
	for i := 0; i < len(r.stores) && s.Err() == nil; i++ {
		at := differences(s, r.stores[i].Read(s, rowset.List(keys), column.Current).Flat(s), parts[i])
		changed := rowset.List(keys).Pick(s, at)
		r.stores[i].Set(s, changed, vec.Gather(s, parts[i], at))
		if i == 0 {
			r.changed = changed.AppendTo(r.changed)
		}
		for _, row := range at {
			differs[row] = true
		}
	}
	return differs
}

// takeChanged returns the rows whose results have changed since the last call.
func (r *results) takeChanged() rowset.Keys {
	changed := r.changed
	r.changed = nil
	slices.Sort(changed)
	return rowset.Sorted(slices.Compact(changed))
}

// settle forgets the changes so far.
func (r *results) settle() {
	r.changed = r.changed[:0]
	r.stores[0].Commit(rowset.Keys{})
}

// differences returns the indices at which two vectors without codes are not known to be the same.
func differences(s *vec.Scratch, a, b vec.Vector) []int32 {
	at := vec.Take[int32](s, a.Len())
	switch a.Kind() {
	case dtype.Int8:
		return unequal[int8](at, a, b)
	case dtype.Uint16, dtype.Int16:
		return unequal[int16](at, a, b)
	case dtype.Int32, dtype.Float32:
		return unequal[int32](at, a, b)
	case dtype.Int64, dtype.Float64:
		return unequal[int64](at, a, b)
	case dtype.Text:
		return unlike(at, a, b, func(x, y string) bool { return x == y && dtype.IsNullString(x) == dtype.IsNullString(y) })
	default:
		return unlike(at, a, b, sameObject)
	}
}

func unequal[T int8 | int16 | int32 | int64](at []int32, a, b vec.Vector) []int32 {
	n, others := 0, vec.Values[T](b)
	for i, x := range vec.Values[T](a) {
		at[n] = int32(i)
		n += count(x != others[i])
	}
	return at[:n]
}

func unlike[T any](at []int32, a, b vec.Vector, same func(x, y T) bool) []int32 {
	at, others := at[:0], vec.Values[T](b)
	for i, x := range vec.Values[T](a) {
		if !same(x, others[i]) {
			at = append(at, int32(i))
		}
	}
	return at
}

// sameObject is true of the same object, and of big numbers that are spelled the same.
func sameObject(x, y any) bool {
	if a, isDecimal := x.(dtype.Decimal); isDecimal {
		b, ok := y.(dtype.Decimal)
		return ok && a.Scale == b.Scale && a.Unscaled.Cmp(b.Unscaled) == 0
	}
	if a, isInteger := x.(*big.Int); isInteger {
		b, ok := y.(*big.Int)
		return ok && a.Cmp(b) == 0
	}
	return (x == nil || reflect.ValueOf(x).Comparable()) && x == y
}
