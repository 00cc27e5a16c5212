package parquet

import (
	"math/bits"

	"github.com/apache/arrow-go/v18/parquet/file"

	"deephavengo/engine/arrowio"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

// listDecoder turns the levels and elements of a column of flat lists into cells.
type listDecoder struct {
	sink   *arrowio.Sink
	levels file.LevelInfo
	// continues has a bit for each value that does not start a row.
	continues runs
	// last is the pieces of the last row so far, which the next step may continue. It is empty before the first row.
	last []any
}

// step decodes n values, each an element or a list without any.
func (l *listDecoder) step(s *vec.Scratch, d *pageDecoder, n int) {
	continues, depths := vec.Take[uint64](s, kernel.Words(n)), vec.Take[int32](s, n)
	if !l.continues.readBits(continues, n) || !d.levels.read(depths) {
		s.Fail(errDamaged)
		return
	}
	isElement := vec.Take[uint64](s, len(continues))
	kernel.Compare(kernel.Ge, isElement, depths, []int32{int32(l.levels.RepeatedAncestorDefLevel)})
	elements := kernel.Count(isElement)
	valid, present := l.validity(s, depths, isElement, elements)

	starts, strays := vec.Take[uint64](s, len(continues)), uint64(0)
	kernel.MaskNot(starts, continues, n)
	for w := range continues {
		strays |= continues[w] &^ isElement[w]
	}
	goesOn := continues[0]&1 != 0
	if strays != 0 || goesOn && (len(l.last) == 0 || l.last[0] == nil) {
		s.Fail(errDamaged)
		return
	}
	starts[0] |= 1
	cells := vec.Take[any](s, kernel.Count(starts))
	lists := l.elements(s, d, valid, present, elements, len(cells))
	if s.Err() == nil {
		l.cut(cells, lists, starts, isElement, depths)
		l.store(s, cells, goesOn)
	}
}

// validity returns which elements are not null, or nil if all, and how many.
func (l *listDecoder) validity(s *vec.Scratch, depths []int32, isElement []uint64, elements int) ([]uint64, int) {
	valid, deepest := vec.Take[uint64](s, len(isElement)), []int32{int32(l.levels.DefLevel)}
	if kernel.Compare(kernel.Ge, valid, depths, deepest); kernel.Count(valid) == elements {
		return nil, elements
	}
	own := vec.Take[int32](s, len(depths))
	own, valid = own[:kernel.Compress(own, isElement, depths)], valid[:kernel.Words(elements)]
	kernel.Compare(kernel.Ge, valid, own, deepest)
	return valid, kernel.Count(valid)
}

func (l *listDecoder) elements(s *vec.Scratch, d *pageDecoder, valid []uint64, present, elements, cells int) (lists *arrowio.Lists) {
	if elements == 0 {
		return arrowio.NewLists(s, s.Nulls(l.sink.Type.Elem, 0), cells)
	}
	d.sink.Divert(func(s *vec.Scratch, v vec.Vector) { lists = arrowio.NewLists(s, v, cells) })
	d.store(s, valid, present, elements)
	return lists
}

// cut makes a cell of the elements from each start up to the next.
func (l *listDecoder) cut(cells []any, lists *arrowio.Lists, starts, isElement []uint64, depths []int32) {
	empty, row, from, first, before := int32(l.levels.RepeatedAncestorDefLevel)-1, -1, 0, 0, 0
	end := func(to int) {
		if row >= 0 {
			if cells[row] = nil; depths[first] >= empty {
				cells[row] = lists.Cell(from, to)
			}
		}
		row, from = row+1, to
	}
	for w, word := range starts {
		for ; word != 0; word &= word - 1 {
			end(before + bits.OnesCount64(isElement[w]&(word&-word-1)))
			first = w<<6 + bits.TrailingZeros64(word)
		}
		before += bits.OnesCount64(isElement[w])
	}
	end(before)
}

// store holds back the last cell. If the row before goes on, the first cell is a piece of it.
func (l *listDecoder) store(s *vec.Scratch, cells []any, goesOn bool) {
	if goesOn {
		l.last, cells = append(l.last, cells[0]), cells[1:]
		s.Fail(mem.CheckHeap())
	}
	if len(cells) > 0 {
		l.finish(s)
		l.sink.Vector(s, vec.Of(l.sink.Type, cells[:len(cells)-1]))
		l.last = append(l.last, cells[len(cells)-1])
	}
}

// finish stores the row that was held back.
func (l *listDecoder) finish(s *vec.Scratch) {
	if len(l.last) > 1 {
		l.last = []any{joinPieces(s, l.last)}
	}
	l.sink.Vector(s, vec.Of(l.sink.Type, l.last))
	l.last = l.last[:0]
}

func joinPieces(s *vec.Scratch, pieces []any) any {
	t, n := pieces[0].(vec.Vector).Type, 0
	for _, piece := range pieces {
		n += piece.(vec.Vector).Len()
	}
	if s.Fail(mem.Check(n, t.Kind.Width())); s.Err() != nil {
		return nil
	}
	joined, at := vec.Make(t, n), 0
	for _, piece := range pieces {
		vec.Copy(joined.Slice(at, n), piece.(vec.Vector))
		at += piece.(vec.Vector).Len()
	}
	joined.NoNulls = false
	return joined
}
