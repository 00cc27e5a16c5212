package wire

import "deephavengo/engine/arrowio/framing"

// Flat reads a FlatBuffers table by slot number.
type Flat = framing.Flat

// Root returns the buffer's root table.
func Root(buffer []byte) Flat { return framing.Root(buffer) }

// Signed reads a little-endian number of up to eight bytes.
func Signed(bytes []byte) int64 { return framing.Signed(bytes) }
