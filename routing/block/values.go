package block

import (
	"slices"
	"unsafe"

	"deephavengo/engine/dtype"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

func appendValues(s *vec.Scratch, out []byte, v vec.Vector) []byte {
	switch v.Type.Kind {
	case dtype.Text:
		return appendStrings(s, out, v)
	case dtype.Any:
		return appendCells(s, out, v)
	default:
		return append(out, v.Bytes()...)
	}
}

// appendStrings writes a code for each row, and then the strings in the order of their codes.
func appendStrings(s *vec.Scratch, out []byte, v vec.Vector) []byte {
	const worthMapping = 8 // entries of the dictionary per row
	defer s.Rewind(s.Mark())
	start := len(out)
	out = slices.Grow(out, 4*v.Len())[:start+4*v.Len()]
	codes, entries := vec.Take[int32](s, v.Len()), int32(0)
	if v.Dict != nil && v.Dict.Len() <= worthMapping*v.Len() {
		own := vec.Take[int32](s, v.Dict.Len())
		mem.Fill(own, dtype.NullInt)
		for i, code := range vec.Values[int32](v) {
			if codes[i] = dtype.NullInt; code >= 0 {
				if own[code] < 0 {
					out, own[code], entries = appendText(out, v.Dict.At(code)), entries, entries+1
				}
				if codes[i] = own[code]; len(out) > MostBytes {
					break
				}
			}
		}
	} else {
		for i, text := range v.Strings(s) {
			if codes[i] = dtype.NullInt; !dtype.IsNullString(text) && len(out) <= MostBytes {
				out, codes[i], entries = appendText(out, text), entries, entries+1
			}
		}
	}
	copy(out[start:], vec.Of(dtype.Int, codes).Bytes())
	return out
}

// readValues returns n values that may point into data. It fails through the scratch.
func readValues(s *vec.Scratch, t *dtype.Type, data []byte, n int) vec.Vector {
	switch {
	case t.Kind == dtype.Text && len(data) >= 4*n:
		return readStrings(s, data, n)
	case t.Kind == dtype.Any && len(data) >= n:
		return readCells(s, t, data, n)
	case t.Kind.Fixed() && len(data) == n*t.Kind.Width():
		return vec.At(t, unsafe.Pointer(unsafe.SliceData(data)), n)
	}
	s.Fail(errMalformed)
	return s.Nulls(t, n)
}

func readStrings(s *vec.Scratch, data []byte, n int) vec.Vector {
	codes := vec.Values[int32](readValues(s, dtype.Int, data[:4*n], n))
	entries, in := vec.Take[string](s, n)[:0], cursor{rest: data[4*n:]}
	for len(in.rest) > 0 && !in.failed && len(entries) < n {
		if text := in.sized(); len(text) > 0 {
			entries = append(entries, unsafe.String(&text[0], len(text)))
		} else {
			entries = append(entries, "")
		}
	}
	if len(in.rest) > 0 || in.failed || n > 0 && int(slices.Max(codes)) >= len(entries) {
		s.Fail(errMalformed)
		return s.Nulls(dtype.String, n)
	}
	if 2*len(entries) >= n {
		return vec.Gather(s, vec.Of(dtype.String, entries), codes)
	}
	dictionary, own := vec.NewDictionary(), vec.Take[int32](s, len(entries))
	s.Hold(dictionary)
	if s.Fail(dictionary.Encode(own, entries)); s.Err() != nil {
		return s.Nulls(dtype.String, n)
	}
	return vec.OfCodes(dictionary, vec.Values[int32](vec.Gather(s, vec.Of(dtype.Int, own), codes)))
}
