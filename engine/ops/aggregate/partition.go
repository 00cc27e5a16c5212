package aggregate

import (
	"errors"
	"math/bits"
	"slices"
	"sync"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/kernel"
	"deephavengo/engine/keys"
	"deephavengo/engine/mem"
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

// scatteredGroups estimates the number of groups if the rows jump about among so many that dividing them by hash first
// is faster, and is 0 otherwise.
func (l *loader) scatteredGroups(ctx *exec.Context) (int, error) {
	n, sample := l.rows.Len(), sampleChunks*ctx.ChunkRows
	if l.layout != nil || n < 16*sample || slices.ContainsFunc(l.keyColumns, shuffle.StaysBehind) {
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
	return groups, err
}

// partitioner folds partitions, whose groups each fit the cache, and appends those to the result's.
type partitioner struct {
	*loader
	moved    []column.Column
	shuffled *shuffle.Rows
	// rowKeys has the key of each position, unless they are equal.
	rowKeys mem.Array[int64]
	// expected is the number of groups in a partition.
	expected int

	appending sync.Mutex
	// firsts has the position of the first row of each of the result's slots.
	firsts mem.Array[int64]
}

func (l *loader) byPartitions(ctx *exec.Context, groups int) (err error) {
	const fewestBits = 5
	partitionBits := min(max(bits.Len(uint(groups/(2*ctx.ChunkRows))), fewestBits), shuffle.MostBits)
	p := &partitioner{loader: l, moved: slices.Clone(l.keyColumns), expected: groups >> partitionBits}
	defer p.firsts.Free()
	defer p.rowKeys.Free()
	if err := p.listRowKeys(ctx); err != nil {
		return err
	}
	for position, c := range l.parent.Columns {
		read := slices.ContainsFunc(l.parts, func(p *part) bool { return p.inputs.Has(position) })
		if read && c.Type().Kind != dtype.Any && !slices.Contains(p.moved, c) {
			p.moved = append(p.moved, c)
		}
	}
	if p.shuffled, err = shuffle.New(ctx, l.rows, p.moved, len(l.keyColumns), partitionBits); err != nil {
		return err
	}
	if err = errors.Join(p.grow(groups+groups/8), p.firsts.Reserve(groups+groups/8)); err == nil {
		err = exec.For(ctx, 1<<partitionBits, p.foldPartition)
	}
	if p.shuffled.Free(); err != nil {
		return err
	}
	l.sizes.Values = l.sizes.Values[:len(p.firsts.Values)]
	return l.orderByFirstRows(ctx, p.firsts.Values)
}

func (p *partitioner) foldPartition(ctx *exec.Context, _, partition int) error {
	g, err := newGroups(ctx, p.request)
	if err != nil {
		return err
	}
	own := &piece{groups: g}
	defer own.release()
	if err := own.index.Reserve(2 * p.expected); err != nil {
		return err
	}
	err = p.shuffled.Scan(ctx, partition, func(s *vec.Scratch, positions []int64, vectors []vec.Vector) {
		p.foldRows(s, own, positions, vectors)
	})
	if err != nil {
		return err
	}
	p.appending.Lock()
	defer p.appending.Unlock()
	start, n := len(p.firsts.Values), len(own.seen.Values)
	if err := errors.Join(p.firsts.Append(own.seen.Values...), p.grow(start+n), own.into.Grow(n, 0)); err != nil {
		return err
	}
	kernel.Iota(own.into.Values, int32(start))
	return p.merge(ctx, []piece{*own})
}

func (p *partitioner) foldRows(s *vec.Scratch, own *piece, positions []int64, vectors []vec.Vector) {
	b, known := own.begin(p.keysAt(s, positions), 1), len(own.seen.Values)
	for i, v := range vectors {
		b.vectors = append(b.vectors, readVector{p.moved[i], v})
	}
	b.slots = own.insert(s, vectors[:len(p.keyColumns)], len(positions))
	if s.Fail(own.seen.Grow(own.index.Slots(), 0)); s.Err() != nil {
		return
	}
	// New slots are given in order, so each one's first row is the first with no lower slot.
	for i, firsts := 0, own.seen.Values; known < len(firsts); i++ {
		firsts[known] = positions[i]
		known += int(uint32(int32(known)-1-b.slots[i]) >> 31)
	}
	p.fold(s, own, b, 0)
}

// keysAt returns the keys of the rows at ascending positions.
func (p *partitioner) keysAt(s *vec.Scratch, positions []int64) rowset.Keys {
	if p.rowKeys.Values == nil {
		return rowset.Sorted(positions)
	}
	rows := vec.Take[int64](s, len(positions))
	vec.GatherValues(rows, p.rowKeys.Values, positions, 0)
	return p.inParentOrder(rows)
}

func (p *partitioner) listRowKeys(ctx *exec.Context) (err error) {
	if p.rows == rowset.Sequence(rowset.Run(0, p.rows.Len())) {
		return nil
	}
	if p.rowKeys, err = mem.Make[int64](p.rows.Len()); err != nil {
		return err
	}
	return scan.Parallel(ctx, p.rows, func(s *vec.Scratch, c scan.Chunk) error {
		copy(p.rowKeys.Values[c.Start:], keysOf(s, c.Keys))
		return nil
	})
}
