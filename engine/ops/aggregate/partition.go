package aggregate

import (
	"math"
	"math/bits"
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/keys"
	"deephavengo/engine/ops/aggregate/shuffle"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

const (
	// sampleChunks is the stretch of rows from which the number of groups is estimated.
	sampleChunks = 8
	// Up to cachedGroupsPerChunkRow × ChunkRows groups, cache misses cost less than moving the rows would.
	cachedGroupsPerChunkRow = 12
)

// partitionBits is 0 unless the rows jump about among so many groups that dividing them by hash first is faster.
// It is then the log of a number of partitions whose groups each fit the cache.
func (l *loader) partitionBits(ctx *exec.Context) (int, error) {
	n, sample := l.rows.Len(), sampleChunks*ctx.ChunkRows
	if l.layout != nil || n < 16*sample || n > math.MaxInt32 ||
		slices.ContainsFunc(l.keyColumns, func(c column.Column) bool { return c.Type().Kind == dtype.Any }) {
		return 0, nil
	}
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
	if groups <= cachedGroupsPerChunkRow*ctx.ChunkRows {
		return 0, err
	}
	return min(max(bits.Len(uint(groups/ctx.ChunkRows)), 6), shuffle.MostBits), err
}

// byPartitions moves the keys and inputs of the rows into partitions by the keys' hashes, and folds each on its own.
func (l *loader) byPartitions(ctx *exec.Context, partitionBits int) error {
	moved := slices.Clone(l.keyColumns)
	for position, c := range l.parent.Columns {
		read := slices.ContainsFunc(l.parts, func(p *part) bool { return p.inputs.Has(position) })
		if read && c.Type().Kind != dtype.Any && !slices.Contains(moved, c) {
			moved = append(moved, c)
		}
	}
	shuffled, err := shuffle.New(ctx, l.rows, moved, len(l.keyColumns), partitionBits)
	if err != nil {
		return err
	}
	defer shuffled.Free()
	l.pieces = make([]piece, 1<<partitionBits)
	if err := l.equip(ctx); err != nil {
		return err
	}
	firsts := make([][]int64, len(l.pieces))
	err = exec.For(ctx, len(l.pieces), func(ctx *exec.Context, _, i int) error {
		p := &l.pieces[i]
		lo, hi := shuffled.Bounds(i)
		err := scan.Range(ctx, rowset.Run(0, hi), lo, hi, 0, func(s *vec.Scratch, c scan.Chunk) error {
			l.foldShuffled(s, p, moved, shuffled, c)
			return nil
		})
		firsts[i] = p.seen.Values
		p.dropIndex()
		return err
	})
	if shuffled.Free(); err == nil {
		err = l.numberByFirstRows(ctx, firsts)
	}
	if err != nil {
		return err
	}
	return l.merge(ctx, l.pieces)
}

func (l *loader) foldShuffled(s *vec.Scratch, p *piece, moved []column.Column, shuffled *shuffle.Rows, c scan.Chunk) {
	positions, vectors := shuffled.Read(s, c.Start, c.End())
	b, known := p.begin(l.keysAt(s, positions), 1), len(p.seen.Values)
	for i, v := range vectors {
		b.vectors = append(b.vectors, readVector{moved[i], v})
	}
	b.slots = p.insert(s, vectors[:len(l.keyColumns)], len(positions))
	if s.Fail(p.seen.Grow(p.index.Slots(), 0)); s.Err() != nil {
		return
	}
	// New slots are given in order, so each one's first row is where it is the next.
	for i, firsts := 0, p.seen.Values; known < len(firsts); i++ {
		firsts[known] = int64(positions[i])
		if int(b.slots[i]) == known {
			known++
		}
	}
	l.fold(s, p, b, 0)
}

// keysAt returns the keys of the rows at ascending positions.
func (l *loader) keysAt(s *vec.Scratch, positions []int32) rowset.Keys {
	rows := widen[int64](s, vec.Of(dtype.Int, positions))
	if all, isKeys := l.rows.(rowset.Keys); isKeys {
		if first, isRun := all.AsRun(); isRun && first == 0 {
			return rowset.Sorted(rows)
		}
	}
	for i, position := range positions {
		rows[i] = l.parent.Rows.At(int(position))
	}
	return rowset.Sorted(rows)
}
