package column

import (
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// Pack returns static columns, with the keys 0 to n-1, of the values that the rows have. A column that is already
// laid out so shares its buffer; the others are copied in one pass.
func Pack(ctx *exec.Context, columns []Column, rows rowset.Sequence, when When) (packed []Column, err error) {
	results := make([]Column, len(columns))
	builders, copying := make([]*Builder, len(columns)), []int{}
	defer func() {
		for _, b := range builders {
			if b != nil {
				b.Discard()
			}
		}
		if packed == nil {
			mem.ReleaseAll(results)
		}
	}()
	if err := loadWhole(ctx, columns, rows, results); err != nil {
		return nil, err
	}
	for i, c := range columns {
		if results[i] != nil {
			continue
		}
		if view, ok := sharedView(c, rows); ok {
			results[i] = Wrap(view, mem.Retained(c).Release)
			continue
		}
		if builders[i], err = NewBuilder(ctx, c.Type(), rows.Len()); err != nil {
			return nil, err
		}
		copying = append(copying, i)
	}
	err = eachBand(ctx, copying, rows, func(ctx *exec.Context, band []int) error {
		return fill(ctx, builders, columns, band, rows, when)
	})
	for i, b := range builders {
		if b != nil && err == nil {
			var p *Packed
			if p, err = b.Finish(ctx); err == nil {
				results[i] = p
			}
		}
	}
	if err != nil {
		return nil, err
	}
	return results, nil
}

// eachBand divides many columns among the workers. That is parallel however few the rows are, and scattered reads
// stay within a column or two, which the cache may hold.
func eachBand(ctx *exec.Context, positions []int, rows rowset.Sequence, visit func(ctx *exec.Context, band []int) error) error {
	const bandsPerWorker, chunksPerBand = 8, 4
	_, isListed := rows.(rowset.Keys)
	_, _, isMask := rowset.Bits(rows)
	if len(positions) < bandsPerWorker*ctx.Workers || !isListed && !isMask { // other rows are costly to walk again
		return visit(ctx, positions)
	}
	width := chunksPerBand*ctx.ChunkRows/(rows.Len()+1) + 1
	return exec.For(ctx, (len(positions)-1)/width+1, func(ctx *exec.Context, _, band int) error {
		return visit(ctx, positions[band*width:min(len(positions), (band+1)*width)])
	})
}

// fill writes all rows of the columns at the positions to their builders.
func fill(ctx *exec.Context, builders []*Builder, columns []Column, positions []int, rows rowset.Sequence, when When) error {
	positions, err := compress(ctx, builders, columns, positions, rows)
	if err != nil || len(positions) == 0 {
		return err
	}
	return scan.Parallel(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		mark := s.Mark()
		for _, i := range positions {
			if s.Err() == nil {
				builders[i].Write(s, c.Worker, c.Start, columns[i].Read(s, c.Keys, when))
				s.Rewind(mark)
			}
		}
		return nil
	})
}

// worthSharing is how many times larger than a result the buffer may be that the result keeps alive.
const worthSharing = 4

func sharedView(c Column, rows rowset.Sequence) (vec.Vector, bool) {
	p, isPacked := c.(*Packed)
	set, isSet := rows.(rowset.Set)
	if keys, isKeys := rows.(rowset.Keys); !isPacked || !isSet || isKeys && !keys.Ascending() {
		return vec.Vector{}, false
	}
	view, ok := p.Contiguous(set)
	return view, ok && view.Len()*worthSharing >= p.values.Len()
}
