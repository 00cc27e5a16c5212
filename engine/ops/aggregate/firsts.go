package aggregate

import (
	"math/bits"

	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// firstRows is a set of positions that can tell how many of them are below each.
type firstRows struct{ blocks mem.Array[rankBlock] }

type rankBlock struct {
	members uint64
	before  int
}

func (f *firstRows) add(position int64) { f.blocks.Values[position>>6].members |= 1 << (position & 63) }

func (f *firstRows) count() (total int) {
	for i := range f.blocks.Values {
		block := &f.blocks.Values[i]
		block.before, total = total, total+bits.OnesCount64(block.members)
	}
	return total
}

func (f *firstRows) rank(position int64) int32 {
	block := f.blocks.Values[position>>6]
	return int32(block.before + bits.OnesCount64(block.members&(1<<(position&63)-1)))
}

// numberByFirstRows makes the result's groups from pieces whose slots are in no useful order. firsts has, for each
// piece and slot, the position of the group's first row in the whole table, or NoKey if it has none.
func (l *loader) numberByFirstRows(ctx *exec.Context, firsts [][]int64) error {
	var set firstRows
	defer set.blocks.Free()
	if err := set.blocks.Grow(l.rows.Len()/64+1, rankBlock{}); err != nil {
		return err
	}
	for _, positions := range firsts {
		for _, position := range positions {
			if position != rowset.NoKey {
				set.add(position)
			}
		}
	}
	size := set.count()
	err := exec.For(ctx, len(l.pieces)+1, func(_ *exec.Context, _, i int) (err error) {
		if i == 0 {
			return l.grow(size)
		}
		p := &l.pieces[i-1]
		if p.into, err = mem.Make[int32](len(firsts[i-1])); err != nil {
			return err
		}
		for slot, position := range firsts[i-1] {
			p.into.Values[slot] = set.rank(max(position, 0)) // merging an empty state into any group changes nothing
		}
		return nil
	})
	if err != nil {
		return err
	}
	return l.listFirstRows(ctx, &set, size)
}

func (l *loader) listFirstRows(ctx *exec.Context, set *firstRows, size int) (err error) {
	if l.firstRows, err = mem.Make[int64](size); err != nil {
		return err
	}
	blocks := set.blocks.Values
	return scan.Parallel(ctx.WithChunkRows(max(ctx.ChunkRows/64, 1)), rowset.Run(0, len(blocks)), func(s *vec.Scratch, c scan.Chunk) error {
		start, at := 64*c.Start, blocks[c.Start].before
		keys := l.rows.Chunk(s, start, min(64*c.End(), l.rows.Len()))
		for i, block := range blocks[c.Start:c.End()] {
			for members := block.members; members != 0; members &= members - 1 {
				l.firstRows.Values[at] = keys.At(64*i + bits.TrailingZeros64(members))
				at++
			}
		}
		return nil
	})
}
