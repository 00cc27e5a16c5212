package grouped

import (
	"math"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/order"
	"deephavengo/engine/rowset"
	"deephavengo/engine/sorting"
	"deephavengo/engine/vec"
)

// Stamp is a value to look for in a bucket. For strings and objects, whose codes do not decide, it has the value too.
type Stamp struct {
	Code  uint64
	value any
}

// StampsOf returns the stamp of each value.
func StampsOf(s *vec.Scratch, v vec.Vector) Stamps {
	codes := vec.Take[uint64](s, v.Len())
	sorting.Codes(s, codes, v)
	return Stamps{codes, v}
}

// Stamps is a chunk of stamps.
type Stamps struct {
	Codes  []uint64
	values vec.Vector
}

// At returns one stamp.
func (st Stamps) At(i int) Stamp {
	if sorting.Exact(st.values.Type) {
		return Stamp{Code: st.Codes[i]}
	}
	return Stamp{st.Codes[i], st.values.Get(i)}
}

// Exact reports whether codes alone order the stamps.
func (r *Rows) Exact() bool { return sorting.Exact(r.stamp.Type()) }

// StampColumn returns the column that Count and StampOf may read.
func (r *Rows) StampColumn() column.Column { return r.stamp }

// Stamps reads the stamps of rows of the table.
func (r *Rows) Stamps(s *vec.Scratch, rows rowset.Keys, when column.When) Stamps {
	return StampsOf(s, r.stamp.Read(s, rows, when))
}

// StampOf returns the stamp of a bucket's row.
func (r *Rows) StampOf(s *vec.Scratch, e order.Entry) Stamp {
	if r.Exact() {
		return Stamp{Code: e.Code}
	}
	defer s.Rewind(s.Mark())
	return Stamp{e.Code, r.stamp.Read(s, rowset.Run(e.Key, 1), column.Current).Get(0)}
}

// IsNull reports whether the stamp is null, as the zero Stamp is.
func (st Stamp) IsNull() bool { return st.Code == 0 && st.value == nil }

// Compare orders two stamps of one type.
func (st Stamp) Compare(other Stamp) int {
	if st.Code < other.Code {
		return -1
	} else if st.Code > other.Code {
		return 1
	}
	result, _ := vec.CompareObjects(st.value, other.value)
	return result
}

// Count is the number of a bucket's rows whose stamps are below this one, or equal to it if orEqual is set.
func (r *Rows) Count(s *vec.Scratch, b Bucket, stamp Stamp, orEqual bool) int {
	switch {
	case !r.Exact():
		return b.search(func(e order.Entry) bool {
			if e.Code != stamp.Code {
				return e.Code < stamp.Code
			}
			result := r.compareTied(s, e, stamp)
			return result < 0 || orEqual && result == 0
		})
	case !orEqual:
		return b.CountBelow(stamp.Code)
	case stamp.Code == math.MaxUint64:
		return b.Len()
	default:
		return b.CountBelow(stamp.Code + 1)
	}
}

// compareTied orders a row and a stamp with the same code. It copies no string.
func (r *Rows) compareTied(s *vec.Scratch, e order.Entry, stamp Stamp) int {
	text, isText := stamp.value.(string)
	if !isText || e.Code == 0 || r.stamp.Type() != dtype.String {
		return r.StampOf(s, e).Compare(stamp)
	}
	defer s.Rewind(s.Mark())
	return dtype.CompareStrings(r.stamp.Read(s, rowset.Run(e.Key, 1), column.Current).Strings(s)[0], text)
}

func (r *Rows) sortBy(stamp column.Column) {
	if r.stamp = stamp; r.Exact() {
		return
	}
	tie := r.forest.Tie
	r.forest.Tie = func(a, b int64) int {
		if result := r.StampOf(r.comparing, order.Entry{Key: a}).Compare(r.StampOf(r.comparing, order.Entry{Key: b})); result != 0 {
			return result
		}
		return tie(a, b)
	}
}
