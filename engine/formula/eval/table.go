package eval

import (
	"errors"

	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/masked"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

// codeTable has a node's result for each entry of a frozen dictionary. Taking the entries in order is several times
// as fast as learning them from the rows. A table never changes, so workers share it, and a column that stores its
// strings takes their dictionary as it is.
type codeTable struct {
	dictionary uint64
	values     vec.Vector // by code, and last for null; on Go's heap
	// Of a boolean: 1 where it is true and else 0, how many those are, and the last one's place.
	truths      []int8
	passing     int
	passingCode int32
}

const (
	// tablePiece is how many entries are evaluated at once.
	tablePiece = 4096
	// longestAverage bounds, in bytes per entry, the work on strings that no row may have.
	longestAverage = 256
)

func suitsTable(dict *vec.Dictionary) bool {
	return dict.Frozen() && dict.Size() <= longestAverage*dict.Len()
}

// tableFor returns nil if some entry is an error, which only a row that has it may report. Workers that ask at once
// each compute a table, which takes no longer than waiting, and keep the first one.
func (w *worker) tableFor(n *expr.Node, dict *vec.Dictionary) *codeTable {
	shared := &w.tables[w.steps[n.ID].memo]
	before := shared.Load()
	if before != nil && before.dictionary == dict.ID() {
		return before
	}
	t, err := w.tabulate(n, dict)
	if errors.Is(err, fault.ErrCancelled) || errors.Is(err, fault.ErrBug) {
		w.s.Fail(err)
	}
	if err != nil {
		return nil
	}
	if !shared.CompareAndSwap(before, t) {
		if other := shared.Load(); other.dictionary == dict.ID() {
			return other
		}
	}
	return t
}

var errLongResults = errors.New("the results are too long to keep for every entry")

func (w *worker) tabulate(n *expr.Node, dict *vec.Dictionary) (*codeTable, error) {
	s, texts := vec.NewScratch(w.s.Ctx), vec.NewDictionary()
	defer s.Close()
	defer texts.Release()
	w.tentative = true
	defer func() { w.tentative = false }()
	t, size := &codeTable{dictionary: dict.ID()}, dict.Len()+1
	if n.Type == dtype.String {
		t.values = vec.OfCodes(vec.NewHeapDictionary(), make([]int32, size))
	} else {
		t.values = vec.Make(n.Type, size)
	}
	for lo := 0; lo < size && s.Err() == nil; lo += tablePiece {
		into := t.values.Slice(lo, min(lo+tablePiece, size))
		codes := vec.Take[int32](s, into.Len())
		if kernel.Iota(codes, int32(lo)); lo+len(codes) == size {
			codes[len(codes)-1] = dtype.NullInt
		}
		switch results := w.evaluateOn(s, n, vec.OfCodes(dict, codes)); {
		case s.Err() != nil:
		case into.Dict == nil:
			vec.Copy(into, results)
		default:
			if s.Fail(texts.Encode(vec.Values[int32](into), results.Strings(s))); texts.Size() > 2*longestAverage*size {
				s.Fail(errLongResults)
			}
		}
		if s.Reset(); s.Ctx != nil {
			s.Fail(s.Ctx.Err())
		}
	}
	switch {
	case s.Err() != nil:
	case n.Type == dtype.String:
		s.Fail(texts.CopyTo(t.values.Dict))
	case n.Type == dtype.Bool:
		t.findTruths()
	}
	return t, s.Err()
}

func (t *codeTable) findTruths() {
	t.truths = make([]int8, t.values.Len())
	for code, result := range vec.Values[int8](t.values) {
		if result == 1 {
			t.truths[code], t.passing, t.passingCode = 1, t.passing+1, int32(code)
		}
	}
}

// mask returns the rows whose result is true.
func (t *codeTable) mask(s *vec.Scratch, v vec.Vector) []uint64 {
	codes, mask, last := vec.Values[int32](v), masked.New(s, v.Len()), len(t.truths)-1
	switch nullPasses := t.truths[last] == 1; {
	case t.passing == 0:
		clear(mask)
	case t.passing == 1 && !nullPasses:
		kernel.Compare(kernel.Eq, mask, codes, []int32{t.passingCode})
	default:
		kernel.Lookup(mask, codes, t.truths[:last], nullPasses)
	}
	return mask
}

// gather returns the rows' results. They may be in dst.
func (t *codeTable) gather(s *vec.Scratch, v, dst vec.Vector) vec.Vector {
	codes := vec.Values[int32](v)
	if !v.NoNulls {
		places := vec.Take[int32](s, len(codes))
		kernel.BlendNulls(places, codes, []int32{int32(t.values.Len() - 1)}, codes)
		codes = places
	}
	if dst.Len() != len(codes) || t.values.Dict != nil {
		return vec.Gather(s, t.values, codes)
	}
	dst.Type, dst.NoNulls = t.values.Type, false
	vec.GatherInto(dst, t.values, codes)
	return dst
}
