// Package shuffle divides rows into partitions by the hashes of their keys, so that all rows of a key are in one.
// It sorts a copy of each block of rows by partition, which reads and writes memory once and in order.
package shuffle

import (
	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

const (
	// MostBits is the log of the most partitions. More would have too few rows in each block.
	MostBits = 8
	// mostBlockRows lets a position in a block fit 16 bits.
	mostBlockRows = 1 << 15
	blockChunks   = 8
)

// Rows is the copied rows.
type Rows struct {
	columns   []*copied
	keyCount  int
	bits      int
	blockRows int
	// origins has, for each copied row, its position in its block.
	origins mem.Array[uint16]
	// ends has, for each partition and then each block, where in the block the partition's rows end.
	ends   mem.Array[uint16]
	blocks int
}

// New copies the rows of columns that hold no objects. The first keyCount of them are the key. Free the result.
func New(ctx *exec.Context, rows rowset.Sequence, columns []column.Column, keyCount, bits int) (r *Rows, err error) {
	r = &Rows{keyCount: keyCount, bits: bits, blockRows: min(blockChunks*ctx.ChunkRows, mostBlockRows)}
	r.blocks = (rows.Len()-1)/r.blockRows + 1
	if r.origins, err = mem.Make[uint16](rows.Len()); err == nil {
		r.ends, err = mem.Make[uint16](r.blocks << bits)
	}
	for i := 0; i < len(columns) && err == nil; i++ {
		r.columns = append(r.columns, &copied{source: columns[i]})
		err = r.columns[i].allocate(ctx, rows, i < keyCount)
	}
	if err == nil {
		err = scan.Parallel(ctx.WithChunkRows(r.blockRows), rows, r.copyBlock)
	}
	if err != nil {
		r.Free()
		return nil, err
	}
	return r, nil
}

func (r *Rows) copyBlock(s *vec.Scratch, c scan.Chunk) error {
	n, blocks := c.Keys.Len(), make([]block, len(r.columns))
	for i, column := range r.columns {
		if blocks[i] = column.read(s, c); s.Err() != nil {
			return s.Err()
		}
	}
	places, origins := vec.Take[uint16](s, n), vec.Take[uint16](s, n)
	r.place(places, origins, r.partitionsOf(s, blocks, n), c.Start/r.blockRows)
	copy(r.origins.Values[c.Start:], origins)
	for i, column := range r.columns {
		column.write(s, c.Start, blocks[i], places)
	}
	return nil
}

func (r *Rows) partitionsOf(s *vec.Scratch, blocks []block, n int) []uint8 {
	const hashedAtOnce = 1024
	partitions, room, shift := vec.Take[uint8](s, n), vec.Take[uint64](s, hashedAtOnce), uint(64-r.bits)&63
	for lo := 0; lo < n; lo += hashedAtOnce {
		some := partitions[lo:min(lo+hashedAtOnce, n)]
		hashes := room[:len(some)]
		clear(hashes)
		for i, column := range r.columns[:r.keyCount] {
			column.mix(hashes, blocks[i], lo)
		}
		for i, hash := range hashes {
			some[i] = uint8(hash >> shift)
		}
	}
	return partitions
}

// place finds where each of a block's rows goes and the reverse, and notes where each partition ends.
func (r *Rows) place(places, origins []uint16, partitions []uint8, block int) {
	var next [1 << MostBits]uint32
	for _, partition := range partitions {
		next[partition]++
	}
	total := uint32(0)
	for partition, size := range next[:1<<r.bits] {
		next[partition], total = total, total+size
		r.ends.Values[partition*r.blocks+block] = uint16(total)
	}
	places = places[:len(partitions)]
	for i, partition := range partitions {
		at := next[partition]
		next[partition], places[i] = at+1, uint16(at)
	}
	// Apart, because a store whose address waits for a load holds up the loads after it.
	for i, at := range places {
		origins[at] = uint16(i)
	}
}

// stretch is the rows that a partition has in one block.
type stretch struct{ lo, hi, blockStart int }

// Visitor is shown some rows: their ascending positions in the sequence, and their values in each column.
type Visitor func(s *vec.Scratch, positions []int64, vectors []vec.Vector)

// Scan visits the rows of a partition in their order, about a chunk at a time.
func (r *Rows) Scan(ctx *exec.Context, partition int, visit Visitor) error {
	s := vec.NewScratch(ctx)
	defer s.Close()
	var stretches []stretch
	vectors, n := make([]vec.Vector, len(r.columns)), 0
	for block := 0; block < r.blocks && s.Err() == nil; block++ {
		start := block * r.blockRows
		next := stretch{start, start + int(r.ends.Values[partition*r.blocks+block]), start}
		if partition > 0 {
			next.lo += int(r.ends.Values[(partition-1)*r.blocks+block])
		}
		if stretches, n = append(stretches, next), n+next.hi-next.lo; n == 0 || 2*n < ctx.ChunkRows && block+1 < r.blocks {
			continue
		}
		for i, column := range r.columns {
			vectors[i] = column.collect(s, stretches, n)
		}
		visit(s, r.positions(s, stretches, n), vectors)
		s.Fail(ctx.Err())
		s.Reset()
		stretches, n = stretches[:0], 0
	}
	return s.Err()
}

func (r *Rows) positions(s *vec.Scratch, stretches []stretch, n int) []int64 {
	positions := vec.Take[int64](s, n)
	rest := positions
	for _, st := range stretches {
		origins := r.origins.Values[st.lo:st.hi]
		for i := range rest[:len(origins)] {
			rest[i] = int64(st.blockStart) + int64(origins[i])
		}
		rest = rest[len(origins):]
	}
	return positions
}

// Free returns the memory.
func (r *Rows) Free() {
	r.origins.Free()
	r.ends.Free()
	for _, c := range r.columns {
		c.free()
	}
}
