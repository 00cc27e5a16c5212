// Package vec holds one chunk of one column. A vector is a view: it borrows its memory from a column or a Scratch,
// and whoever receives one must not write to it or keep it past the chunk. Clone makes a copy that may be kept.
package vec

import (
	"strings"
	"unsafe"

	"deephavengo/engine/dtype"
	"deephavengo/engine/invariants"
	"deephavengo/engine/mem"
	"deephavengo/engine/prefetch"
)

// Vector is a run of values of one type. It is also the value of an array or grouped cell, then always a clone.
type Vector struct {
	Type *dtype.Type
	// Dict is set when a string vector holds int32 codes, with dtype.NullInt for null, instead of strings.
	Dict *Dictionary
	// NoNulls promises that no value is null. False promises nothing.
	NoNulls bool

	data unsafe.Pointer
	n    int
}

// Of views values as a vector. T is the Go type of t's kind.
func Of[T any](t *dtype.Type, values []T) Vector {
	v := Vector{Type: t, data: unsafe.Pointer(unsafe.SliceData(values)), n: len(values)}
	checkWidth[T](v)
	return v
}

// OfCodes views dictionary codes as a string vector.
func OfCodes(dict *Dictionary, codes []int32) Vector {
	return Vector{Type: dtype.String, Dict: dict, data: unsafe.Pointer(unsafe.SliceData(codes)), n: len(codes)}
}

// At views n values of a fixed kind that start at data.
func At(t *dtype.Type, data unsafe.Pointer, n int) Vector { return Vector{Type: t, data: data, n: n} }

// Values views v as a slice. T is the Go type of v.Kind(), or a number of the same width.
func Values[T any](v Vector) []T {
	checkWidth[T](v)
	return unsafe.Slice((*T)(v.data), v.n)
}

func checkWidth[T any](v Vector) {
	var zero T
	if invariants.Enabled && int(unsafe.Sizeof(zero)) != v.Kind().Width() {
		panic("vec: wrong element type for " + v.Type.Name)
	}
}

// Len is the number of values.
func (v Vector) Len() int { return v.n }

// Kind is the kind of what v holds: Int32 for dictionary codes, else its type's.
func (v Vector) Kind() dtype.Kind {
	if v.Dict != nil {
		return dtype.Int32
	}
	return v.Type.Kind
}

// Bytes views the memory of a vector of a fixed kind.
func (v Vector) Bytes() []byte { return unsafe.Slice((*byte)(v.data), v.n*v.Kind().Width()) }

// Slice views the values from lo up to hi.
func (v Vector) Slice(lo, hi int) Vector {
	if lo < 0 || lo > hi || hi > v.n {
		panic("vec: slice out of range")
	}
	if lo < v.n { // a pointer past the end would keep the next object alive
		v.data = unsafe.Add(v.data, lo*v.Kind().Width())
	}
	v.n = hi - lo
	return v
}

// Strings returns the values of a string vector in either form. They point into borrowed memory.
func (v Vector) Strings(s *Scratch) []string { return Values[string](v.Flat(s)) }

// Flat returns v without dictionary codes.
func (v Vector) Flat(s *Scratch) Vector {
	if v.Dict == nil {
		return v
	}
	texts := Take[string](s, v.n)
	flat := Of(v.Type, texts)
	flat.NoNulls = v.Dict.Decode(texts, Values[int32](v))
	return flat
}

// Get boxes one value as the Go type of its kind, or nil for null. The result may be kept.
func (v Vector) Get(i int) any {
	if v.Dict != nil {
		return boxString(v.Dict.At(Values[int32](v)[i]))
	}
	return loopsOf[v.Type.Kind].box(v, i)
}

func boxString(s string) any {
	if dtype.IsNullString(s) {
		return nil
	}
	return strings.Clone(s)
}

// Set stores a value in the form that Get returns. It is for the maker of a vector without codes.
func (v Vector) Set(i int, value any) { loopsOf[v.Type.Kind].unbox(v, i, value) }

// Make returns a vector of n nulls on Go's heap.
func Make(t *dtype.Type, n int) Vector {
	v := loopsOf[t.Kind].allocate(t, n)
	v.FillNull()
	return v
}

// Allocate returns a writable vector of any size with arbitrary contents, and the function that frees it.
func Allocate(t *dtype.Type, n int) (v Vector, free func(), err error) {
	return loopsOf[t.Kind].allocateLarge(t, n)
}

// FillNull sets every value to null.
func (v Vector) FillNull() { loopsOf[v.Kind()].fillNull(v) }

// Clone copies v, with the bytes of its strings, to Go's heap. The copy has no codes.
func (v Vector) Clone() Vector {
	clone := loopsOf[v.Type.Kind].allocate(v.Type, v.n)
	clone.NoNulls = v.NoNulls
	Copy(clone, v)
	if v.Type.Kind != dtype.Text {
		return clone
	}
	texts, size := Values[string](clone), 0
	for _, text := range texts {
		size += len(text)
	}
	bytes := make([]byte, size)
	for i, text := range texts {
		if text != "" {
			texts[i] = unsafe.String(&bytes[0], copy(bytes, text))
			bytes = bytes[len(text):]
		} else if !dtype.IsNullString(text) {
			texts[i] = ""
		}
	}
	return clone
}

// SameMemory reports whether two vectors start at the same value in memory.
func SameMemory(a, b Vector) bool { return a.data == b.data }

// Copy copies src to the start of dst. Codes are decoded when dst holds strings.
func Copy(dst, src Vector) {
	if src.Dict != nil && dst.Dict == nil {
		src.Dict.Decode(Values[string](dst)[:src.n], Values[int32](src))
		return
	}
	loopsOf[src.Kind()].copyAll(dst, src)
}

// Gather returns the values of v at the indices. A negative index gives null.
func Gather(s *Scratch, v Vector, indices []int32) Vector {
	out := s.Like(v, len(indices))
	out.NoNulls = loopsOf[v.Kind()].gather(out, v, indices) && v.NoNulls
	return out
}

// GatherInto is Gather into dst, which has v's form.
func GatherInto(dst, v Vector, indices []int32) { loopsOf[v.Kind()].gather(dst, v, indices) }

// GatherFrom is Gather at the indices keys[i]-base. One outside v gives null.
func GatherFrom(s *Scratch, v Vector, keys []int64, base int64) Vector {
	out := s.Like(v, len(keys))
	out.NoNulls = loopsOf[v.Kind()].gatherFrom(out, v, keys, base) && v.NoNulls
	return out
}

// Scatter sets dst[indices[i]] to src[i]. Codes are decoded when dst holds strings.
func Scatter(s *Scratch, dst, src Vector, indices []int32) {
	if dst.Dict == nil {
		src = src.Flat(s)
	}
	loopsOf[src.Kind()].scatter(dst, src, indices)
}

// Repeat returns n copies of v's first value.
func Repeat(s *Scratch, v Vector, n int) Vector {
	out := s.Like(v, n)
	out.NoNulls = v.NoNulls
	loopsOf[v.Kind()].repeat(out, v)
	return out
}

// GatherValues sets dst[i] to src[indices[i]-base], or to null where that is outside src, and reports whether
// all were inside.
func GatherValues[T any, I int32 | int64](dst, src []T, indices []I, base I) bool {
	prefetch.Scattered(src, indices, base)
	dst = dst[:len(indices)]
	i, size, first := 0, uint(len(src)), int(base)
	for ; i < len(indices)-3; i += 4 { // unrolled, since in the cache the loop's own steps are much of the time
		a, b := uint(int(indices[i])-first), uint(int(indices[i+1])-first)
		c, d := uint(int(indices[i+2])-first), uint(int(indices[i+3])-first)
		if a >= size || b >= size || c >= size || d >= size {
			break
		}
		dst[i], dst[i+1], dst[i+2], dst[i+3] = src[a], src[b], src[c], src[d]
	}
	for ; i < len(indices); i++ {
		at := uint(int(indices[i]) - first)
		if at >= size {
			gatherAmidNulls(dst[i:], src, indices[i:], base)
			return false
		}
		dst[i] = src[at]
	}
	return true
}

// gatherAmidNulls reads a value for every index, so that integers need no branch.
func gatherAmidNulls[T any, I int32 | int64](dst, src []T, indices []I, base I) {
	null := dtype.Null[T]()
	if len(src) == 0 {
		mem.Fill(dst, null)
		return
	}
	for i, index := range indices[:len(dst)] {
		at := int(index - base)
		inside := (at - len(src)) &^ at >> 63
		value := src[at&inside]
		if inside == 0 {
			value = null
		}
		dst[i] = value
	}
}
