package shuffle

import (
	"encoding/binary"
	"hash/maphash"
	"math"
	"unsafe"

	"deephavengo/engine/dtype"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

// mix takes a key column into the hashes, of which only the top bits count. Equal keys mix alike.
func mix(s *vec.Scratch, hashes []uint64, v vec.Vector) {
	switch v.Kind() {
	case dtype.Int8:
		mixIntegers(hashes, vec.Values[int8](v))
	case dtype.Uint16, dtype.Int16:
		mixIntegers(hashes, vec.Values[int16](v))
	case dtype.Int32:
		mixIntegers(hashes, vec.Values[int32](v))
	case dtype.Int64:
		mixIntegers(hashes, vec.Values[int64](v))
	case dtype.Float32:
		mixFloats(hashes, vec.Values[float32](v))
	case dtype.Float64:
		mixFloats(hashes, vec.Values[float64](v))
	default:
		for i, text := range v.Strings(s) {
			hashes[i] = mixed(hashes[i], hashOf(text))
		}
	}
}

func mixed(hash, word uint64) uint64 { return (hash>>29 ^ hash ^ word) * 0x9FB21C651E98DF25 }

func mixIntegers[T int8 | int16 | int32 | int64](hashes []uint64, values []T) {
	for i, value := range values[:len(hashes)] {
		hashes[i] = mixed(hashes[i], uint64(value))
	}
}

func mixFloats[T float32 | float64](hashes []uint64, values []T) {
	for i, value := range values[:len(hashes)] {
		if x := float64(value) + 0; !math.IsNaN(x) { // adding 0 turns -0 into 0
			hashes[i] = mixed(hashes[i], math.Float64bits(x)>>32^math.Float64bits(x))
		}
	}
}

var seed = maphash.MakeSeed()

func bytesOf(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

func hashOf(text string) uint64 {
	if n := len(text); n >= 8 && n <= 16 {
		return mixed(mixed(0, binary.LittleEndian.Uint64(bytesOf(text))), binary.LittleEndian.Uint64(bytesOf(text)[n-8:])) >> 24
	}
	return maphash.String(seed, text)
}

// texts is copied strings, each of which starts where the one before ends.
type texts struct {
	// ends has the complement of the end for a null.
	ends  mem.Array[int]
	bytes mem.Array[byte]
}

func measure(sizes *[mostPartitions]int, partitions []uint8, values []string) {
	for i, text := range values[:len(partitions)] {
		sizes[partitions[i]] += len(text)
	}
}

func (t *texts) allocate(rows, bytes int) (err error) {
	if t.ends, err = mem.Make[int](rows); err == nil {
		t.bytes, err = mem.Make[byte](bytes)
	}
	return err
}

func (t *texts) free() {
	t.ends.Free()
	t.bytes.Free()
}

func (t *texts) move(next *[mostPartitions]int, partitions []uint8, places []int32, values []string) {
	ends, bytes := t.ends.Values, t.bytes.Values
	for i, text := range values[:len(partitions)] {
		start, n := next[partitions[i]], len(text)
		end := start + n
		next[partitions[i]] = end
		switch from, to := bytesOf(text), bytes[start:end]; {
		case n >= 8 && n <= 16:
			*(*[8]byte)(to), *(*[8]byte)(to[n-8:]) = [8]byte(from), [8]byte(from[n-8:])
		case dtype.IsNullString(text):
			end = ^end
		default:
			copy(to, from)
		}
		ends[places[i]] = end
	}
}

func (t *texts) read(s *vec.Scratch, lo, hi int) vec.Vector {
	values, start := vec.Take[string](s, hi-lo), 0
	if lo > 0 {
		start = max(t.ends.Values[lo-1], ^t.ends.Values[lo-1])
	}
	for i, end := range t.ends.Values[lo:hi] {
		switch {
		case end < 0:
			values[i] = dtype.NullString
		case end == start:
			values[i] = ""
		default:
			values[i], start = unsafe.String(&t.bytes.Values[start], end-start), end
		}
	}
	return vec.Of(dtype.String, values)
}
