// Package framing checks what the headers of Arrow's IPC messages claim, before the library acts on it.
package framing

import (
	flatbuffers "github.com/google/flatbuffers/go"
)

// Flat reads a FlatBuffers table by slot number. Its zero value is an absent table, whose fields are all absent.
// Reading a malformed one panics, so readers run under arrowio.Guarded.
type Flat struct{ table flatbuffers.Table }

// Root returns the buffer's root table.
func Root(buffer []byte) Flat {
	return Flat{flatbuffers.Table{Bytes: buffer[:len(buffer):len(buffer)], Pos: flatbuffers.GetUOffsetT(buffer)}}
}

func (f Flat) offset(slot int) flatbuffers.UOffsetT {
	if f.table.Bytes == nil {
		return 0
	}
	return flatbuffers.UOffsetT(f.table.Offset(flatbuffers.VOffsetT(4 + 2*slot)))
}

// Has reports whether the slot is set.
func (f Flat) Has(slot int) bool { return f.offset(slot) != 0 }

// Int reads a signed integer or a flag of that many bytes. An absent one is 0.
func (f Flat) Int(slot, width int) int64 {
	at := f.offset(slot)
	if at == 0 {
		return 0
	}
	return Signed(f.table.Bytes[at+f.table.Pos:][:width])
}

// Signed reads a little-endian number of up to eight bytes.
func Signed(bytes []byte) int64 {
	var value uint64
	for i, b := range bytes {
		value |= uint64(b) << (8 * i)
	}
	unused := 64 - 8*len(bytes)
	return int64(value<<unused) >> unused
}

// Bytes views a string or a vector of bytes. An absent one is nil.
func (f Flat) Bytes(slot int) []byte {
	at := f.offset(slot)
	if at == 0 {
		return nil
	}
	return f.table.Bytes[f.table.Vector(at):][:f.Len(slot)]
}

// Len is the length that a vector claims.
func (f Flat) Len(slot int) int {
	if at := f.offset(slot); at != 0 {
		return f.table.VectorLen(at)
	}
	return 0
}

// Table returns a nested table.
func (f Flat) Table(slot int) Flat {
	at := f.offset(slot)
	if at == 0 {
		return Flat{}
	}
	return Flat{flatbuffers.Table{Bytes: f.table.Bytes, Pos: f.table.Indirect(at + f.table.Pos)}}
}

// Element returns a table from a vector of tables.
func (f Flat) Element(slot, i int) Flat {
	at := f.table.Vector(f.offset(slot)) + flatbuffers.UOffsetT(4*i)
	return Flat{flatbuffers.Table{Bytes: f.table.Bytes, Pos: f.table.Indirect(at)}}
}
