package parquet

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/arrow"
	format "github.com/apache/arrow-go/v18/parquet"

	"deephavengo/engine/dtype"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

// storeNumbers moves floats as integers of their width.
func storeNumbers[T int32 | int64](s *vec.Scratch, d *pageDecoder, valid []uint64, present, rows int) {
	values, sound := vec.Take[T](s, present), true
	switch size := len(arrow.GetBytes(values)); d.encoding {
	case format.Encodings.RLEDict:
		indices := vec.Take[int32](s, present)
		sound = d.indices.read(indices) && vec.GatherValues(values, arrow.GetData[T](d.numbers), indices, 0)
	case format.Encodings.DeltaBinaryPacked:
		sound = readDeltas(s, &d.deltas, values)
	case format.Encodings.ByteStreamSplit:
		sound = joinStreams(values, d.plain, d.joined)
		d.joined += present
	default:
		values, d.plain = arrow.GetData[T](d.plain[:size:len(d.plain)]), d.plain[size:]
	}
	if !sound {
		s.Fail(errDamaged)
		return
	}
	values = spread(s, values, valid, rows)
	s.Fail(d.sink.Array(viewAs(d.as, rows, arrow.GetBytes(values), arrow.GetBytes(valid), rows-present)))
}

// storeBools takes plain ones as a bit-packed run.
func storeBools(s *vec.Scratch, d *pageDecoder, valid []uint64, present, rows int) {
	bits, values := vec.Take[uint64](s, kernel.Words(present)), vec.Take[int8](s, present)
	if !d.indices.readBits(bits, present) {
		s.Fail(errDamaged)
		return
	}
	kernel.ToBools(values, bits)
	d.sink.Vector(s, withPromise(vec.Of(dtype.Bool, spread(s, values, valid, rows)), valid))
}

// spread puts the values in the valid rows, and null in the others.
func spread[T int8 | int32 | int64](s *vec.Scratch, values []T, valid []uint64, rows int) []T {
	if valid == nil {
		return values
	}
	all := vec.Take[T](s, rows)
	kernel.Fill(all, dtype.Null[T]())
	kernel.Expand(all, valid, values)
	return all
}

// joinStreams reads values, from a position on, of a page that has all their first bytes, then all second ones, and so on.
func joinStreams[T int32 | int64](values []T, page []byte, from int) bool {
	var one [1]T
	width := len(arrow.GetBytes(one[:]))
	stride, out := len(page)/width, arrow.GetBytes(values)
	if from+len(values) > stride {
		return false
	}
	for half := 0; half < width; half += 4 {
		stream := func(b int) []byte { return page[(half+b)*stride+from:][:len(values)] }
		a, b, c, d := stream(0), stream(1), stream(2), stream(3)
		for i := range a {
			binary.LittleEndian.PutUint32(out[i*width+half:], uint32(a[i])|uint32(b[i])<<8|uint32(c[i])<<16|uint32(d[i])<<24)
		}
	}
	return true
}
