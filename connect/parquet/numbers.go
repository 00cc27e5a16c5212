package parquet

import (
	"encoding/binary"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	format "github.com/apache/arrow-go/v18/parquet"

	"deephavengo/engine/dtype"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

// storeNumbers moves floats as integers of their width.
func storeNumbers[T int32 | int64](s *vec.Scratch, d *pageDecoder, valid []uint64, present, rows int) {
	values, sound := vec.Take[T](s, present), true
	switch size := len(arrow.GetBytes(values)); d.encoding {
	case format.Encodings.RLEDict:
		indices := vec.Take[int32](s, present)
		sound = d.indices.read(indices) && lookUp(s, values, arrow.GetData[T](d.numbers), indices)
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
	switch t := d.sink.Type; {
	case !d.native:
		d.sink.Vector(s, d.sink.Convert(s, viewAs(d.as, rows, arrow.GetBytes(spread(s, values, valid, rows)), arrow.GetBytes(valid), rows-present)))
	case t == dtype.Double:
		d.sink.Native(s, vec.Of(t, spread(s, arrow.GetData[float64](arrow.GetBytes(values)), valid, rows)), present)
	case t == dtype.Float:
		d.sink.Native(s, vec.Of(t, spread(s, arrow.GetData[float32](arrow.GetBytes(values)), valid, rows)), present)
	default:
		d.sink.Native(s, vec.Of(t, spread(s, values, valid, rows)), present)
	}
}

// lookUp checks all indices at once, which leaves its loop half as long as vec.GatherValues'.
func lookUp[T int32 | int64](s *vec.Scratch, values, entries []T, indices []int32) bool {
	if len(indices) > 0 && anyAtLeast(s, indices, int32(len(entries))) {
		return false
	}
	first := unsafe.Pointer(unsafe.SliceData(entries))
	at := func(index int32) T { return *(*T)(unsafe.Add(first, uintptr(index)*unsafe.Sizeof(values[0]))) }
	for ; len(indices) >= 4 && len(values) >= 4; values, indices = values[4:], indices[4:] {
		values[0], values[1], values[2], values[3] = at(indices[0]), at(indices[1]), at(indices[2]), at(indices[3])
	}
	return vec.GatherValues(values, entries, indices, 0)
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
func spread[T dtype.Number](s *vec.Scratch, values []T, valid []uint64, rows int) []T {
	if valid == nil {
		return values
	}
	all := vec.Take[T](s, rows)
	mem.Fill(all, dtype.Null[T]())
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
