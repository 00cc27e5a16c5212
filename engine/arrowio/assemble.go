package arrowio

import (
	"encoding/binary"
	"errors"
	"slices"
	"sync/atomic"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// Target is a column to assemble.
type Target struct {
	Name string
	Type *dtype.Type
	// Fixed forbids widening the type when a value is its sentinel.
	Fixed bool
	// Long says that its strings are so long that the search for repeats should end early if it finds few.
	Long bool
}

// Piece is a stretch of one column that a worker can produce alone.
type Piece struct {
	Column, Start, Rows int
	// Produce passes the stretch to the sink, in order. It is called again if the column has to be widened.
	Produce func(sink *Sink) error
}

// Sink stores the values of a piece.
type Sink struct {
	Ctx *exec.Context
	// Type is the column's.
	Type *dtype.Type

	into            *filler
	worker, at, end int
	divert          func(*vec.Scratch, vec.Vector)
}

// Elements returns a sink for the elements of a column of arrays. It stores nothing: see Divert.
func (k *Sink) Elements() *Sink {
	return &Sink{Ctx: k.Ctx, Type: k.Type.Elem, into: k.into, worker: k.worker}
}

// Divert gives a function what the sink is given from now on, by Vector or Native.
func (k *Sink) Divert(take func(*vec.Scratch, vec.Vector)) { k.divert = take }

// Convert returns all of an array as Array would store it. It fails through the scratch.
func (k *Sink) Convert(s *vec.Scratch, a arrow.Array) vec.Vector {
	return k.into.converters[k.worker].convert(s, k.Type, a, 0, a.Len())
}

// Array stores an array whose own column type is Type, or one that Common widens to it.
func (k *Sink) Array(a arrow.Array) error {
	return scan.Serial(k.Ctx, rowset.Run(0, a.Len()), func(s *vec.Scratch, c scan.Chunk) error {
		k.Vector(s, k.into.converters[k.worker].convert(s, k.Type, a, c.Start, c.End()))
		return nil
	})
}

// Vector stores values of Type. It fails through the scratch.
func (k *Sink) Vector(s *vec.Scratch, v vec.Vector) {
	if k.divert != nil && s.Err() == nil {
		k.divert(s, v)
	} else if k.admits(s, v.Len()) {
		k.into.Write(s, k.worker, k.at, v)
		k.at += v.Len()
	}
}

// Spilling reports whether the column takes Framed.
func (k *Sink) Spilling() bool { return k.into.Spilling() }

// Framed stores strings as column.Builder's WriteFramed takes them. It fails through the scratch.
func (k *Sink) Framed(s *vec.Scratch, rows int, framed []byte, valid []uint64) {
	if k.admits(s, rows) {
		k.into.WriteFramed(s, k.at, rows, framed, valid)
		k.at += rows
	}
}

// Native stores values that have Type's bytes, and its null in the rows that are not present. It fails through the scratch.
func (k *Sink) Native(s *vec.Scratch, v vec.Vector, present int) {
	nulls := vec.Take[uint64](s, kernel.Words(v.Len()))
	if numbersOf[v.Kind()].findNulls(nulls, v); kernel.Count(nulls) != v.Len()-present {
		s.Fail(ErrSentinel)
	}
	v.NoNulls = present == v.Len()
	k.Vector(s, v)
}

// IsNative reports whether values of an Arrow type have Type's bytes.
func (k *Sink) IsNative(as arrow.DataType) bool { return nativeType(as) == k.Type }

func (k *Sink) admits(s *vec.Scratch, rows int) bool {
	if k.at+rows > k.end {
		s.Fail(fault.Input("it has more values than rows"))
	}
	return s.Err() == nil
}

// Repeat fills the rest of the piece with the first value of v.
func (k *Sink) Repeat(v vec.Vector) error {
	return scan.Serial(k.Ctx, rowset.Run(0, k.end-k.at), func(s *vec.Scratch, c scan.Chunk) error {
		k.Vector(s, column.Repeat(s, v, c.Keys.Len()))
		return nil
	})
}

// Assemble converts the pieces, in parallel, straight into packed columns. The pieces must cover each row once.
func Assemble(ctx *exec.Context, targets []Target, rows int, pieces []Piece) ([]column.Column, error) {
	return assemble(ctx, targets, rows, pieces, make([]column.Column, len(targets)))
}

// assemble fills the columns that are nil, and takes over the others.
func assemble(ctx *exec.Context, targets []Target, rows int, pieces []Piece, columns []column.Column) ([]column.Column, error) {
	for targets = slices.Clone(targets); slices.Contains(columns, nil); {
		if err := fill(ctx, targets, rows, pieces, columns); err != nil {
			mem.ReleaseAll(columns)
			return nil, err
		}
	}
	return columns, nil
}

// filler is one column under construction.
type filler struct {
	*column.Builder
	// converters has one for each worker.
	converters []converter
	tooNarrow  atomic.Bool
}

// fill leaves nil the columns whose targets it had to widen.
func fill(ctx *exec.Context, targets []Target, rows int, pieces []Piece, columns []column.Column) error {
	fillers := make([]filler, len(targets))
	defer func() {
		for c := range fillers {
			fillers[c].discard()
		}
	}()
	for c, target := range targets {
		if columns[c] == nil {
			builder, err := column.NewBuilder(ctx, target.Type, rows)
			if err != nil {
				return err
			}
			if target.Long {
				builder.SpareRareRepeats()
			}
			fillers[c].Builder, fillers[c].converters = builder, make([]converter, ctx.Workers)
		}
	}
	err := exec.For(ctx, len(pieces), func(ctx *exec.Context, worker, i int) error {
		piece := pieces[i]
		target, f := targets[piece.Column], &fillers[piece.Column]
		if f.Builder == nil || f.tooNarrow.Load() {
			return nil
		}
		sink := &Sink{Ctx: ctx, Type: target.Type, into: f, worker: worker, at: piece.Start, end: piece.Start + piece.Rows}
		err := piece.Produce(sink)
		if errors.Is(err, ErrSentinel) && !target.Fixed && Wider(target.Type) != nil {
			f.tooNarrow.Store(true)
			return nil
		}
		if err == nil && sink.at < sink.end {
			err = fault.Input("it has fewer values than rows")
		}
		return InColumn(target.Name, err)
	})
	for c := 0; c < len(fillers) && err == nil; c++ {
		if f := &fillers[c]; f.tooNarrow.Load() {
			targets[c].Type = Wider(targets[c].Type)
		} else if f.Builder != nil {
			var packed *column.Packed
			if packed, err = f.Finish(ctx); err == nil {
				columns[c], err = packed, InColumn(targets[c].Name, checkText(ctx, packed.Vector().Dict))
			}
		}
	}
	return err
}

func (f *filler) discard() {
	if f.Builder != nil {
		f.Discard()
	}
	for i := range f.converters {
		f.converters[i].forget()
	}
}

// checkText guards the readers of our exports, which trust that Arrow strings are UTF-8.
func checkText(ctx *exec.Context, dict *vec.Dictionary) error {
	if dict == nil {
		return nil
	}
	const entriesPerTask = 1 << 16
	all, bytes := dict.Layout()
	return exec.For(ctx, (dict.Len()+entriesPerTask-1)/entriesPerTask, func(_ *exec.Context, _, task int) error {
		offsets := all[task*entriesPerTask : min((task+1)*entriesPerTask+1, len(all))]
		end := offsets[len(offsets)-1]
		cutsRune := func(offset int64) bool { return offset < end && !utf8.RuneStart(bytes[offset]) }
		if text := bytes[offsets[0]:end]; !IsASCII(text) && (!utf8.Valid(text) || slices.ContainsFunc(offsets, cutsRune)) {
			return fault.Input("its text is not valid UTF-8")
		}
		return nil
	})
}

// IsASCII reports whether no byte has its top bit set.
func IsASCII(text []byte) bool {
	var seen uint64
	for ; len(text) >= 32; text = text[32:] {
		seen |= word(text) | word(text[8:]) | word(text[16:]) | word(text[24:])
	}
	for _, b := range text {
		seen |= uint64(b)
	}
	return seen&0x8080808080808080 == 0
}

func word(bytes []byte) uint64 { return binary.LittleEndian.Uint64(bytes) }
