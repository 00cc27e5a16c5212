package column

import (
	"slices"

	"deephavengo/engine/exec"
	"deephavengo/engine/kernel"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// compress fills the builders of packed columns straight from the bits of a filtered set. Of the positions in pending,
// it returns those that it leaves to the caller.
func compress(ctx *exec.Context, builders []*Builder, columns []Column, pending []int, rows rowset.Sequence) ([]int, error) {
	base, words, isMask := rowset.Bits(rows)
	if !isMask {
		return pending, nil
	}
	var suited []int
	pending = slices.DeleteFunc(pending, func(i int) bool {
		p, isPacked := columns[i].(*Packed)
		if isPacked = isPacked && p.rows == nil && p.values.Kind().Fixed() && base >= p.first; isPacked {
			suited = append(suited, i)
		}
		return isPacked
	})
	if len(suited) == 0 {
		return pending, nil
	}
	set := rows.(rowset.Set)
	span := rowset.Run(base, int(set.At(set.Len()-1)+1-base))
	ctx = scan.Widened(ctx.WithChunkRows(64*kernel.Words(ctx.ChunkRows)), span.Len())
	return pending, scan.Parallel(ctx, span, func(s *vec.Scratch, c scan.Chunk) error {
		lo, hi := set.Rank(base+int64(c.Start)), set.Rank(base+int64(c.End()))
		chosen := choose(s, words[c.Start/64:kernel.Words(c.End())], hi-lo)
		for _, i := range suited {
			mark, values := s.Mark(), columns[i].Read(s, c.Keys, Current)
			out := s.Like(values, hi-lo)
			if values.Dict == nil {
				out = builders[i].Window(lo, hi)
			}
			switch values.Kind().Width() {
			case 1:
				pick[int8](out, chosen, values)
			case 2:
				pick[int16](out, chosen, values)
			case 4:
				pick[int32](out, chosen, values)
			default:
				pick[int64](out, chosen, values)
			}
			out.NoNulls = values.NoNulls
			builders[i].Write(s, c.Worker, lo, out)
			s.Rewind(mark)
		}
		return nil
	})
}

// choice is some rows of a chunk. They are listed too if so few that reading each beats visiting all.
type choice struct {
	mask      []uint64
	positions []int32
}

func choose(s *vec.Scratch, mask []uint64, count int) choice {
	const mostPerWord = 20
	if count > mostPerWord*len(mask) {
		return choice{mask: mask}
	}
	positions := vec.Take[int32](s, count+64)
	return choice{mask, positions[:kernel.Indices(positions, mask, 0)]}
}

func pick[T int8 | int16 | int32 | int64](out vec.Vector, chosen choice, values vec.Vector) {
	into, from := vec.Values[T](out), vec.Values[T](values)
	if chosen.positions == nil {
		kernel.Compress(into, chosen.mask, from)
		return
	}
	// Four stretches at once keep more cache lines on their way than one does.
	positions, quarter := chosen.positions, len(chosen.positions)/4
	into = into[:len(positions)]
	for i := range quarter {
		j, k, l := i+quarter, i+2*quarter, i+3*quarter
		into[i], into[j], into[k], into[l] = from[positions[i]], from[positions[j]], from[positions[k]], from[positions[l]]
	}
	for i := 4 * quarter; i < len(positions); i++ {
		into[i] = from[positions[i]]
	}
}
