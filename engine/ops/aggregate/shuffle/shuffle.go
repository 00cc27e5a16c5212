// Package shuffle copies rows into partitions by the hashes of their keys, so that all rows of a key are in one.
// Within a partition they keep their order.
package shuffle

import (
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// MostBits is the log of the most partitions. More would write to more places at once than the cache can hold.
const MostBits = 8

const mostPartitions = 1 << MostBits

// Rows is the copied rows, partition after partition.
type Rows struct {
	rows      rowset.Sequence
	keyCount  int
	bits      int
	partition mem.Array[uint8]
	positions mem.Array[int32]
	columns   []moved
	starts    []int
}

// moved is a copy of one column.
type moved struct {
	source column.Column
	// values has numbers or the codes of a small dictionary, unless the column is held as texts.
	values vec.Vector
	free   func()
	texts  *texts
}

// cursors is where one stripe of the rows writes next in each partition. At first it is how much it will write.
type cursors struct {
	rows  [mostPartitions]int
	bytes [][mostPartitions]int // by column
}

// New copies up to MaxInt32 rows of the columns, which hold no objects. The first keyCount of them are the key.
// Free the result.
func New(ctx *exec.Context, rows rowset.Sequence, columns []column.Column, keyCount, bits int) (*Rows, error) {
	r := &Rows{rows: rows, keyCount: keyCount, bits: bits}
	stripes := make([]cursors, min(4*ctx.Workers, rows.Len()))
	err := r.allocate(columns)
	if err == nil {
		err = r.eachStripe(ctx, stripes, r.count)
	}
	if err == nil {
		err = r.reserve(stripes)
	}
	if err == nil {
		err = r.eachStripe(ctx, stripes, r.move)
	}
	if r.partition.Free(); err != nil {
		r.Free()
		return nil, err
	}
	return r, nil
}

func (r *Rows) allocate(columns []column.Column) (err error) {
	n := r.rows.Len()
	if r.partition, err = mem.Make[uint8](n); err == nil {
		r.positions, err = mem.Make[int32](n)
	}
	for i := 0; i < len(columns) && err == nil; i++ {
		m := moved{source: columns[i]}
		switch packed, isPacked := m.source.(*column.Packed); {
		case m.source.Type() != dtype.String:
			m.values, m.free, err = vec.Allocate(m.source.Type(), n)
		case isPacked && packed.Vector().Dict.Distinct():
			m.values, m.free, err = vec.Allocate(dtype.Int, n)
			m.values = vec.OfCodes(packed.Vector().Dict, vec.Values[int32](m.values))
		default:
			m.texts = new(texts)
			m.free = m.texts.free
		}
		if packed, isPacked := m.source.(*column.Packed); isPacked {
			m.values.NoNulls = packed.Vector().NoNulls
		}
		r.columns = append(r.columns, m)
	}
	return err
}

func (r *Rows) eachStripe(ctx *exec.Context, stripes []cursors, visit func(*vec.Scratch, scan.Chunk, *cursors)) error {
	return exec.For(ctx, len(stripes), func(ctx *exec.Context, _, i int) error {
		if stripes[i].bytes == nil {
			stripes[i].bytes = make([][mostPartitions]int, len(r.columns))
		}
		lo, hi := r.rows.Len()*i/len(stripes), r.rows.Len()*(i+1)/len(stripes)
		return scan.Range(ctx, r.rows, lo, hi, 0, func(s *vec.Scratch, c scan.Chunk) error {
			visit(s, c, &stripes[i])
			return nil
		})
	})
}

func (r *Rows) count(s *vec.Scratch, c scan.Chunk, sizes *cursors) {
	hashes, vectors := vec.Take[uint64](s, c.Keys.Len()), make([]vec.Vector, len(r.columns))
	clear(hashes)
	for i, m := range r.columns {
		if i < r.keyCount || m.texts != nil {
			if vectors[i] = m.source.Read(s, c.Keys, column.Current); s.Err() != nil {
				return
			}
		}
		if m.texts != nil {
			vectors[i] = vectors[i].Flat(s)
		}
		if i < r.keyCount {
			mix(s, hashes, vectors[i])
		}
	}
	partitions, shift := r.partition.Values[c.Start:c.End()], uint(64-r.bits)&63
	for i, hash := range hashes[:len(partitions)] {
		partition := uint8(hash >> shift)
		partitions[i] = partition
		sizes.rows[partition]++
	}
	for i, m := range r.columns {
		if m.texts != nil {
			measure(&sizes.bytes[i], partitions, vec.Values[string](vectors[i]))
		}
	}
}

// reserve turns the sizes into cursors.
func (r *Rows) reserve(stripes []cursors) error {
	accumulate(stripes, func(c *cursors) *[mostPartitions]int { return &c.rows })
	r.starts = append(append(r.starts, stripes[0].rows[:]...), r.rows.Len())
	for i, m := range r.columns {
		if m.texts != nil {
			size := accumulate(stripes, func(c *cursors) *[mostPartitions]int { return &c.bytes[i] })
			if err := m.texts.allocate(r.rows.Len(), size); err != nil {
				return err
			}
		}
	}
	return nil
}

func accumulate(stripes []cursors, field func(*cursors) *[mostPartitions]int) (total int) {
	for partition := range mostPartitions {
		for i := range stripes {
			at := &field(&stripes[i])[partition]
			*at, total = total, total+*at
		}
	}
	return total
}

func (r *Rows) move(s *vec.Scratch, c scan.Chunk, next *cursors) {
	partitions, places, positions := r.partition.Values[c.Start:c.End()], vec.Take[int32](s, c.Keys.Len()), r.positions.Values
	places = places[:len(partitions)]
	for i, partition := range partitions {
		place := next.rows[partition]
		next.rows[partition], places[i], positions[place] = place+1, int32(place), int32(c.Start+i)
	}
	for i, m := range r.columns {
		switch v := m.source.Read(s, c.Keys, column.Current); {
		case s.Err() != nil:
		case m.texts != nil:
			m.texts.move(&next.bytes[i], partitions, places, v.Strings(s))
		default:
			vec.Scatter(s, m.values, v, places)
		}
	}
}

// Bounds returns where a partition starts and ends.
func (r *Rows) Bounds(partition int) (lo, hi int) { return r.starts[partition], r.starts[partition+1] }

// Read returns, for the rows from lo up to hi, the positions that they came from and their values in each column.
func (r *Rows) Read(s *vec.Scratch, lo, hi int) (positions []int32, vectors []vec.Vector) {
	for _, m := range r.columns {
		if m.texts != nil {
			vectors = append(vectors, m.texts.read(s, lo, hi))
		} else {
			vectors = append(vectors, m.values.Slice(lo, hi))
		}
	}
	return r.positions.Values[lo:hi], vectors
}

// Free returns the memory. It may be called again.
func (r *Rows) Free() {
	r.positions.Free()
	for _, m := range r.columns {
		if m.free != nil {
			m.free()
		}
	}
	r.columns = nil
}
