package column

import (
	"sync/atomic"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

// encoder turns string vectors into codes of its own dictionary.
type encoder struct {
	dict *vec.Dictionary
	// known maps the codes of the last source dictionary to ours, with unknownCode where they were not yet met.
	known    []int32
	sourceID uint64
	unknown  int
	rowsSeen int
}

const (
	unknownCode = -1
	// fewestCoded copies of a string repay a dictionary.
	fewestCoded = 256
)

// Repeat is vec.Repeat that gives a string as codes, so that whoever reads the copies looks at the string only once.
func Repeat(s *vec.Scratch, v vec.Vector, n int) vec.Vector {
	if v.Type == dtype.String && v.Dict == nil && n >= fewestCoded {
		dict := vec.NewDictionary()
		s.Hold(dict)
		if code, err := dict.Add(vec.Values[string](v)[0]); err == nil {
			v = vec.OfCodes(dict, []int32{code})
			v.NoNulls = code >= 0
		}
	}
	return vec.Repeat(s, v, n)
}

func (e *encoder) encode(s *vec.Scratch, codes []int32, v vec.Vector) error {
	source := v.Dict
	if source == e.dict {
		copy(codes, vec.Values[int32](v))
		return nil
	}
	if source != nil && source.ID() != e.sourceID {
		e.sourceID, e.known, e.unknown, e.rowsSeen = source.ID(), e.known[:0], 0, 0
	}
	// The map must not cost more than the rows that use it.
	if e.rowsSeen += v.Len(); source == nil || source.Len() > vec.InternLimit || e.rowsSeen < source.Len() {
		return e.dict.Encode(codes, v.Strings(s))
	}
	for ; len(e.known) < source.Len(); e.unknown++ {
		e.known = append(e.known, unknownCode)
	}
	if e.unknown > 0 {
		if err := e.learn(s, v); err != nil {
			return err
		}
	}
	vec.GatherValues(codes, e.known, vec.Values[int32](v), 0)
	return nil
}

// learn encodes the strings of v's codes that were not yet met.
func (e *encoder) learn(s *vec.Scratch, v vec.Vector) error {
	fresh := vec.Take[int32](s, min(v.Len(), e.unknown))[:0]
	for _, code := range vec.Values[int32](v) {
		if code >= 0 && e.known[code] == unknownCode {
			if e.known[code], fresh = dtype.NullInt, append(fresh, code); len(fresh) == e.unknown {
				break
			}
		}
	}
	own := vec.Take[int32](s, len(fresh))
	if err := e.dict.Encode(own, vec.OfCodes(v.Dict, fresh).Strings(s)); err != nil {
		e.sourceID = 0 // the map has holes, so it starts again
		return err
	}
	for i, code := range fresh {
		e.known[code] = own[i]
	}
	e.unknown -= len(fresh)
	return nil
}

// stringBuilder lets each worker encode into a dictionary of its own, and joins those at the end. When the strings
// all come from one static column, its dictionary is shared instead.
type stringBuilder struct {
	rows    int
	shared  atomic.Pointer[vec.Dictionary]
	workers []stringWorker
	// spill takes over from all workers once one has met too many different strings.
	spill    spill
	spilling atomic.Bool
	// impatient lets that happen as soon as repeats prove rare.
	impatient bool
}

type stringWorker struct {
	encoder
	pieces []piece
	texts  int      // how many strings it has encoded, while the builder is impatient
	_      [64]byte // keeps workers off each other's cache lines
}

type piece struct {
	codes []int32
	dict  *vec.Dictionary
}

func newStringBuilder(workers, rows int) *stringBuilder {
	return &stringBuilder{rows: rows, workers: make([]stringWorker, workers)}
}

func (b *stringBuilder) write(s *vec.Scratch, worker int, codes []int32, v vec.Vector) error {
	w := &b.workers[worker]
	if d := v.Dict; d != nil && d.Frozen() && (d.Distinct() && !d.OnHeap() || d.Len() <= b.rows*worthSharing) {
		if b.shared.Load() == nil && b.shared.CompareAndSwap(nil, d) {
			d.Retain()
		}
		if b.shared.Load() == d {
			w.pieces = append(w.pieces, piece{codes, d})
			copy(codes, vec.Values[int32](v))
			return nil
		}
	}
	if b.spilling.Load() {
		// The workers' own entries join these at the end.
		return b.spill.add(codes, v.Strings(s), b.rows)
	}
	if w.dict == nil {
		w.dict = vec.NewDictionary()
	}
	w.pieces = append(w.pieces, piece{codes, w.dict})
	defer w.dict.Trim()
	err := w.encode(s, codes, v)
	if err == nil && (!w.dict.Distinct() || b.impatient && w.rarelyRepeats(codes, b.rows)) {
		b.spilling.Store(true)
	}
	return err
}

// rarelyRepeats counts a chunk. It holds once a fair share of the rows has shown that a string has about four rows or
// fewer, which does not repay looking each one up.
func (w *stringWorker) rarelyRepeats(codes []int32, rows int) bool {
	const fewest, rowsPerSampled, textsPerRepeat = 2048, 32, 16
	if w.texts > rows/rowsPerSampled+2*fewest {
		return false
	}
	for _, code := range codes {
		w.texts += 1 + int(code>>31)
	}
	return w.texts >= max(fewest, rows/rowsPerSampled) && (w.texts-w.dict.Len())*textsPerRepeat < w.texts
}

func (b *stringBuilder) dictionaries() []*vec.Dictionary {
	var all []*vec.Dictionary
	for i := range b.workers {
		if d := b.workers[i].dict; d != nil {
			all = append(all, d)
		}
	}
	if d := b.shared.Load(); d != nil {
		all = append(all, d)
	}
	return all
}

func (b *stringBuilder) discard() {
	mem.ReleaseAll(b.dictionaries())
	b.spill.free()
}

func (b *stringBuilder) finish(ctx *exec.Context) (*vec.Dictionary, error) {
	parts := b.dictionaries()
	if spilled := b.spill.dictionary(); spilled != nil {
		defer spilled.Release()
		parts = append([]*vec.Dictionary{spilled}, parts...)
	}
	if len(parts) == 0 {
		empty := vec.NewDictionary()
		empty.Freeze()
		return empty, nil
	}
	if parts[0].OnHeap() { // shared, and so the only one
		counted := vec.NewDictionary()
		if err := parts[0].CopyTo(counted); err != nil {
			counted.Release()
			return nil, err
		}
		return counted, nil
	}
	joined, recoders := parts[0], map[*vec.Dictionary]func(codes []int32){}
	for _, part := range parts[1:] {
		recode, err := joined.Absorb(part)
		if err != nil {
			return nil, err
		}
		recoders[part] = recode
	}
	if len(parts) > 1 || !joined.Frozen() {
		joined.Freeze()
	}
	var stale []piece
	for i := range b.workers {
		for _, p := range b.workers[i].pieces {
			if p.dict != joined {
				stale = append(stale, p)
			}
		}
	}
	err := exec.For(ctx, len(stale), func(_ *exec.Context, _, i int) error {
		recoders[stale[i].dict](stale[i].codes)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return mem.Retained(joined), nil
}
