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

// findFirstRows notes the result's groups by the positions of their first rows, among which NoKey stands for none.
// The caller frees the blocks of the set, even after an error.
func (l *loader) findFirstRows(ctx *exec.Context, positions []int64) (*firstRows, error) {
	set := new(firstRows)
	if err := set.blocks.Grow(l.rows.Len()/64+1, rankBlock{}); err != nil {
		return set, err
	}
	for _, position := range positions {
		if position != rowset.NoKey {
			set.add(position)
		}
	}
	return set, l.listFirstRows(ctx, set, set.count())
}

// mergeByFirstRows merges pieces that number their slots alike, given the position of each slot's first row.
func (l *loader) mergeByFirstRows(ctx *exec.Context, positions []int64) error {
	set, err := l.findFirstRows(ctx, positions)
	defer set.blocks.Free()
	if err != nil {
		return err
	}
	err = exec.For(ctx, len(l.pieces)+1, func(_ *exec.Context, _, i int) (err error) {
		if i == 0 {
			return l.grow(len(l.firstRows.Values))
		}
		p := &l.pieces[i-1]
		if p.into, err = mem.Make[int32](len(positions)); err != nil {
			return err
		}
		for slot, position := range positions {
			p.into.Values[slot] = set.rank(max(position, 0)) // merging an empty state into any group changes nothing
		}
		return nil
	})
	if err != nil {
		return err
	}
	return l.merge(ctx, l.pieces)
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
