package eval

import (
	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/masked"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

// memo holds a node's results for the codes of one dictionary, or its one result for a whole table. Each worker
// has its own, which costs a few repeated evaluations and saves all locking.
type memo struct {
	dictionary uint64
	rows       int // seen with this dictionary
	// table, once set, has the results for all codes. If it cannot be made, the fields below learn those that occur.
	table    *codeTable
	learning bool
	states   []int8     // by code: kernel.Unknown, 1 for a true boolean, else 0
	values   vec.Vector // by code, on Go's heap
	// Results that are strings are kept as codes of texts. Chunks get shown, a prefix of it, since they may be read
	// while another goroutine has this worker.
	texts, shown *vec.Dictionary
	singleStored vec.Vector
	// Of the codes, how many are known, how many are true, and the last such one.
	known, passing int
	passingCode    int32
	single         vec.Vector // the result for the null string, or for the table; empty until known
}

const (
	// largestMemo bounds a memo's entries. Past it most strings are distinct and the table would leave the cache.
	largestMemo = 1 << 21
	// entriesPerRow delays a memo until the rows have paid for it, so that a small table never allocates one for
	// a large dictionary that it shares.
	entriesPerRow = 4
)

// memorable reports whether v has codes that are likely to repeat.
func memorable(v vec.Vector) bool {
	return v.Dict != nil && v.Dict.Len() <= largestMemo && (v.Dict.Len() <= vec.InternLimit || v.Len() > 2 && !countUp(v))
}

// countUp judges by a sample whether codes are one entry per row, in the order of the rows.
func countUp(v vec.Vector) bool {
	const samples = 16
	codes, first, last := vec.Values[int32](v), int32(-1), int32(-1)
	for i := 0; i < len(codes); i += len(codes)/samples + 1 {
		if codes[i] < 0 {
			continue
		} else if codes[i] <= last {
			return false
		}
		if last = codes[i]; first < 0 {
			first = last
		}
	}
	return first < last && int(last-first) < 2*len(codes)
}

// recall evaluates a node, through its memo if it has one.
func (w *worker) recall(n *expr.Node, dst vec.Vector) vec.Vector {
	if st := w.steps[n.ID]; st.perTable && w.memos != nil {
		return w.forTable(n, &w.memos[st.memo])
	}
	m, codes := w.codeMemo(n)
	if m == nil {
		return w.compute(n, dst)
	}
	if m.table != nil {
		return m.table.gather(w.s, codes, dst)
	}
	w.lookUp(n, m, codes)
	if w.stopped() {
		return n.Nothing(w.s)
	}
	out := vec.Gather(w.s, m.values, vec.Values[int32](codes))
	if m.single.NoNulls && !codes.NoNulls {
		nulls := masked.New(w.s, w.n)
		masked.Nulls(nulls, codes)
		masked.Blend(out, nulls, m.storedSingle(w.s), out)
	}
	if m.texts == nil {
		return out
	}
	if m.shown == nil || m.shown.Len() < m.texts.Len() {
		m.shown = m.texts.Prefix()
	}
	return vec.OfCodes(m.shown, vec.Values[int32](out))
}

// stored returns results in the form that values has.
func (m *memo) stored(s *vec.Scratch, results vec.Vector) vec.Vector {
	if m.texts == nil {
		return results
	}
	codes := s.Nulls(dtype.Int, results.Len())
	s.Fail(m.texts.Encode(vec.Values[int32](codes), results.Strings(s)))
	return codes
}

func (m *memo) storedSingle(s *vec.Scratch) vec.Vector {
	if m.singleStored.Len() == 0 {
		m.singleStored = m.stored(s, m.single).Clone()
	}
	return m.singleStored
}

func (w *worker) forTable(n *expr.Node, m *memo) vec.Vector {
	if w.seen == nil {
		w.seen = make([]any, len(w.wholes))
	}
	for i, whole := range w.wholes {
		if cell := w.value(whole, vec.Vector{}).Get(0); cell != w.seen[i] {
			w.seen[i] = cell
			clear(w.memos)
		}
	}
	if m.single.Len() == 0 {
		v := w.compute(n, vec.Vector{})
		if w.stopped() {
			return v
		}
		m.single = expr.Scalar(v.Type, v.Get(0))
	}
	return m.single
}

// codeMemo returns the node's memo and the selected rows' codes, or nil if a memo would not help.
func (w *worker) codeMemo(n *expr.Node) (*memo, vec.Vector) {
	st := w.steps[n.ID]
	if st.memo == 0 || st.perTable || w.memos == nil {
		return nil, vec.Vector{}
	}
	codes := w.value(n.Sole, vec.Vector{})
	if codes.Len() != w.n || codes.Dict == nil {
		return nil, codes
	}
	m, entries := &w.memos[st.memo], codes.Dict.Len()
	if m.dictionary != codes.Dict.ID() {
		*m = memo{dictionary: codes.Dict.ID(), single: m.single, learning: !suitsTable(codes.Dict)}
	}
	if m.table != nil {
		return m, codes
	} else if !memorable(codes) {
		return nil, codes
	}
	// Mostly distinct strings repay a memo only once their codes are sure to repeat.
	if m.rows += w.n; m.rows*entriesPerRow < entries || m.rows <= entries && (entries > vec.InternLimit || countUp(codes)) {
		return nil, codes
	}
	if !m.learning {
		if m.table = w.tableFor(n, codes.Dict); m.table != nil {
			return m, codes
		}
		m.learning = true
	}
	if known := len(m.states); known < max(entries, 1) {
		t := n.Type
		if t == dtype.String {
			if t = dtype.Int; m.texts == nil {
				m.texts = vec.NewHeapDictionary()
			}
		}
		states, values := make([]int8, max(entries, 2*known, 1)), vec.Make(t, max(entries, 2*known, 1))
		mem.Fill(states[copy(states, m.states):], kernel.Unknown)
		if known > 0 {
			vec.Copy(values, m.values)
		}
		m.states, m.values = states, values
	}
	return m, codes
}

// lookUp completes the memo for the codes, and returns the mask of the rows whose result is true.
func (w *worker) lookUp(n *expr.Node, m *memo, v vec.Vector) []uint64 {
	codes, mask := vec.Values[int32](v), masked.New(w.s, w.n)
	if m.single.Len() == 0 && !v.NoNulls && (n.Safe() || kernel.AnyNull(codes)) {
		if result := w.evaluateOn(w.s, n, w.s.Nulls(dtype.String, 1)); !w.stopped() {
			m.single = expr.Scalar(n.Type, result.Get(0))
		}
	}
	nullPasses := n.Type == dtype.Bool && m.single.Len() == 1 && vec.Values[int8](m.single)[0] == 1
	if m.known == v.Dict.Len() && m.passing == 1 && !nullPasses {
		kernel.Compare(kernel.Eq, mask, codes, []int32{m.passingCode})
	} else if !kernel.Lookup(mask, codes, m.states, nullPasses) {
		w.learn(n, m, v)
		if !kernel.Lookup(mask, codes, m.states, nullPasses) {
			clear(mask)
		}
	}
	return mask
}

// learn evaluates the node for the codes that the memo lacks.
func (w *worker) learn(n *expr.Node, m *memo, v vec.Vector) {
	fresh := vec.Take[int32](w.s, w.n)[:0]
	for _, code := range vec.Values[int32](v) {
		if code >= 0 && m.states[code] == kernel.Unknown {
			m.states[code], fresh = 0, append(fresh, code)
		}
	}
	texts := vec.OfCodes(v.Dict, fresh).Flat(w.s)
	texts.NoNulls = true
	results := w.evaluateOn(w.s, n, texts)
	if w.stopped() {
		for _, code := range fresh {
			m.states[code] = kernel.Unknown
		}
		return
	}
	vec.Scatter(w.s, m.values, m.stored(w.s, results), fresh)
	if n.Type == dtype.Bool {
		for i, result := range vec.Values[int8](results) {
			if m.states[fresh[i]] = max(result, 0); result == 1 {
				m.passing, m.passingCode = m.passing+1, fresh[i]
			}
		}
		m.known += len(fresh)
	}
}

// evaluateOn evaluates a node with other values for its sole input.
func (w *worker) evaluateOn(s *vec.Scratch, n *expr.Node, texts vec.Vector) vec.Vector {
	if w.filler == nil {
		w.filler = w.newWorker()
	}
	w.filler.begin(s, soleInput{texts})
	w.filler.tentative = w.tentative
	defer w.filler.end()
	results := w.filler.compute(n, vec.Vector{})
	if results.Len() < texts.Len() {
		return vec.Repeat(s, results, texts.Len())
	}
	return results
}

type soleInput struct{ vec.Vector }

func (c soleInput) Input(*vec.Scratch, int) vec.Vector { return c.Vector }
