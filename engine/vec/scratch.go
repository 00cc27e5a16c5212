package vec

import (
	"sync"
	"unsafe"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
)

// Scratch is one worker's memory for one chunk, and the place where reading or computing the chunk reports failure.
// Code that fails calls Fail and returns nulls; the loop over chunks checks Err.
type Scratch struct {
	Ctx *exec.Context

	words   slab[uint64]
	strings slab[string]
	objects slab[any]
	held    []mem.Counted
	err     error
}

var scratches = sync.Pool{New: func() any { return new(Scratch) }}

// NewScratch returns an empty scratch. Close it when done.
func NewScratch(ctx *exec.Context) *Scratch {
	s := scratches.Get().(*Scratch)
	s.Ctx = ctx
	return s
}

// Close hands the scratch back for reuse.
func (s *Scratch) Close() {
	s.Reset()
	s.Ctx, s.err = nil, nil
	scratches.Put(s)
}

// Fail records the first error. A nil one is ignored.
func (s *Scratch) Fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// Err returns the first error.
func (s *Scratch) Err() error { return s.err }

// Mark is a point that a scratch can go back to.
type Mark struct {
	words, strings, objects position
	held                    int
}

// Mark returns the current point.
func (s *Scratch) Mark() Mark { return Mark{s.words.at, s.strings.at, s.objects.at, len(s.held)} }

// Rewind takes back all that was handed out since the mark.
func (s *Scratch) Rewind(m Mark) {
	s.words.at = m.words
	// Stale strings could point into unmapped memory, and stale objects would stay alive.
	s.strings.clearTo(m.strings)
	s.objects.clearTo(m.objects)
	if len(s.held) > m.held {
		mem.ReleaseAll(s.held[m.held:])
		clear(s.held[m.held:])
		s.held = s.held[:m.held]
	}
}

// Hold takes over a reference to memory that a vector points into, until the scratch goes back past this point.
func (s *Scratch) Hold(memory mem.Counted) { s.held = append(s.held, memory) }

// Reset takes back everything.
func (s *Scratch) Reset() { s.Rewind(Mark{}) }

// Take returns n values with arbitrary contents. T is string, any, or a type without pointers.
func Take[T any](s *Scratch, n int) []T {
	var start unsafe.Pointer
	var zero T
	switch any(&zero).(type) {
	case *string:
		start = s.strings.take(n)
	case *any:
		start = s.objects.take(n)
	default:
		const lineWords = 8 // whole cache lines keep vector loads aligned
		start = s.words.take((n*int(unsafe.Sizeof(zero)) + 63) / 64 * lineWords)
	}
	return unsafe.Slice((*T)(start), n)
}

// New returns a writable vector with arbitrary contents.
func (s *Scratch) New(t *dtype.Type, n int) Vector { return loopsOf[t.Kind].take(s, t, n) }

// Like returns a writable vector of v's type and form, with arbitrary contents.
func (s *Scratch) Like(v Vector, n int) Vector {
	if v.Dict != nil {
		return OfCodes(v.Dict, Take[int32](s, n))
	}
	return s.New(v.Type, n)
}

// Nulls returns a writable vector of nulls.
func (s *Scratch) Nulls(t *dtype.Type, n int) Vector {
	v := s.New(t, n)
	v.FillNull()
	return v
}

// Text copies bytes into the scratch and returns them as a string.
func (s *Scratch) Text(bytes []byte) string {
	if len(bytes) == 0 {
		return ""
	}
	start := (*byte)(s.words.take((len(bytes) + 7) / 8))
	return unsafe.String(start, copy(unsafe.Slice(start, len(bytes)), bytes))
}

type position struct{ block, used int }

// slab is a bump allocator over blocks that never move.
type slab[T any] struct {
	blocks [][]T
	at     position
}

const blockValues = 16 << 10

func (s *slab[T]) take(n int) unsafe.Pointer {
	for ; ; s.at = (position{block: s.at.block + 1}) {
		if s.at.block == len(s.blocks) {
			s.blocks = append(s.blocks, nil)
		}
		block := &s.blocks[s.at.block]
		if s.at.used == 0 && len(*block) < max(n, 1) {
			*block = make([]T, max(n, blockValues))
		}
		if max(n, 1) <= len(*block)-s.at.used {
			s.at.used += n
			return unsafe.Pointer(&(*block)[s.at.used-n])
		}
	}
}

func (s *slab[T]) clearTo(mark position) {
	for s.at.block > mark.block {
		clear(s.blocks[s.at.block][:s.at.used])
		s.at = position{s.at.block - 1, len(s.blocks[s.at.block-1])}
	}
	if s.at.used > mark.used {
		clear(s.blocks[s.at.block][mark.used:s.at.used])
	}
	s.at = mark
}
