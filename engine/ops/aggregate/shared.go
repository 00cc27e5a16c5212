package aggregate

import (
	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/kernel"
	"deephavengo/engine/keys"
	"deephavengo/engine/mem"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// manyGroups estimates the number of groups if the rows jump about among so many that each stripe would spend its time
// on a key table of its own. Otherwise it is 0.
func (l *loader) manyGroups(ctx *exec.Context) (int, error) {
	const mostSampleChunks, rowsPerSample, rowsPerGroup = 8, 32, 64
	n := l.rows.Len()
	sample := min(mostSampleChunks*ctx.ChunkRows, n/rowsPerSample+1)
	index, err := keys.For(l.keyColumns)
	if err != nil {
		return 0, err
	}
	defer index.Free()
	counts := make([]uint8, sample)
	err = scan.Range(ctx, l.rows, n/2, n/2+sample, 0, func(s *vec.Scratch, c scan.Chunk) error {
		for _, slot := range index.Insert(s, column.ReadAll(s, l.keyColumns, c.Keys, column.Current), c.Keys.Len()) {
			counts[slot] = min(counts[slot]+1, 3)
		}
		return nil
	})
	var times [4]int
	for _, count := range counts {
		times[count]++
	}
	// Chao's estimate: the more keys were seen once rather than twice, the more were not seen.
	groups := min(index.Len()+times[1]*times[1]/(2*times[2]+2), n)
	if groups <= min(n/rowsPerGroup, 12*ctx.ChunkRows) {
		return 0, err
	}
	return groups, err
}

// bySharedSlots finds all slots first, in one key table, so that the stripes need none of their own.
func (l *loader) bySharedSlots(ctx *exec.Context, groups int) error {
	// Keys that come round in turn look all distinct in a sample, so a high estimate is not trusted.
	if err := l.index.Reserve(ctx, min(groups+groups/8, max(l.rows.Len()/8, 32*ctx.ChunkRows))); err != nil {
		return err
	}
	slots, err := l.index.Assign(ctx, l.keyColumns, l.rows)
	if err != nil {
		return err
	}
	defer slots.Free()
	groups = l.index.Slots()
	l.stripe(ctx, min(ctx.Workers, l.rows.Len()/groups/2))
	l.pieces[0].groups = l.groups
	if err := l.equip(ctx); err != nil {
		return err
	}
	err = exec.For(ctx, len(l.pieces), func(ctx *exec.Context, _, i int) (err error) {
		p := &l.pieces[i]
		if i > 0 {
			if p.into, err = mem.Make[int32](groups); err != nil {
				return err
			}
			kernel.Iota(p.into.Values, 0)
		}
		return p.growInSteps(ctx, groups)
	})
	if err == nil {
		err = l.eachPiece(ctx, func(s *vec.Scratch, p *piece, c scan.Chunk) {
			b := p.begin(c.Keys, 1)
			b.slots = slots.Values[c.Start:c.End()]
			l.fold(s, p, b, c.Start)
		})
	}
	if err != nil {
		return err
	}
	return l.merge(ctx, l.pieces[1:])
}
