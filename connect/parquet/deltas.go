package parquet

import (
	"encoding/binary"

	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

// deltas decodes Parquet's DELTA_BINARY_PACKED: blocks of differences, in miniblocks that each have a bit width.
// Its methods report whether the data is sound.
type deltas struct {
	data                 []byte
	miniblocks, miniSize int
	// unread counts the values that no miniblock has yet offered, and first says that last is still to be given.
	unread      int
	first       bool
	last, least int64
	widths      []byte
	// left counts the values of the current miniblock, which lie in packed from bit on.
	left, bit, width int
	packed           []byte
}

func (d *deltas) unsigned() (n uint64, ok bool) {
	n, size := binary.Uvarint(d.data)
	d.data = d.data[max(size, 0):]
	return n, size > 0
}

func (d *deltas) signed() (int64, bool) {
	n, ok := d.unsigned()
	return int64(n>>1) ^ -int64(n&1), ok
}

func (d *deltas) open(data []byte) (ok bool) {
	*d = deltas{data: data}
	var header [3]int
	for i := range header {
		n, ok := d.unsigned()
		if header[i] = int(n); !ok || n >= 1<<31 {
			return false
		}
	}
	d.miniblocks, d.miniSize, d.unread, d.first = header[1], header[0]/max(header[1], 1), max(header[2]-1, 0), header[2] > 0
	d.last, ok = d.signed()
	return ok && d.miniblocks > 0 && d.miniSize > 0 && d.miniSize%8 == 0
}

func (d *deltas) nextMiniblock() (ok bool) {
	if len(d.widths) == 0 {
		if d.least, ok = d.signed(); !ok || len(d.data) < d.miniblocks {
			return false
		}
		d.widths, d.data = d.data[:d.miniblocks], d.data[d.miniblocks:]
	}
	d.width, d.widths, d.left, d.bit, d.packed = int(d.widths[0]), d.widths[1:], min(d.miniSize, d.unread), 0, d.data
	d.unread, d.data = d.unread-d.left, d.data[min(len(d.data), d.miniSize*d.width/8):]
	return d.left > 0 && d.width <= 64 && d.left*d.width <= 8*len(d.packed)
}

// rest returns what follows the values.
func (d deltas) rest() (_ []byte, ok bool) {
	for d.unread > 0 {
		if !d.nextMiniblock() {
			return nil, false
		}
	}
	return d.data, true
}

func readDeltas[T int32 | int64](s *vec.Scratch, d *deltas, values []T) bool {
	if d.first && len(values) > 0 {
		values[0], values, d.first = T(d.last), values[1:], false
	}
	narrow := vec.Take[int32](s, len(values))
	for len(values) > 0 {
		if d.left == 0 && !d.nextMiniblock() {
			return false
		}
		n, last, least := min(d.left, len(values)), d.last, d.least
		if d.width < 32 {
			kernel.Unpack(narrow[:n], d.packed, d.bit, d.width)
			for i, step := range narrow[:n] {
				last += least + int64(step)
				values[i] = T(last)
			}
		} else {
			for i := range n {
				last += least + int64(wideAt(d.packed, d.bit+i*d.width)<<((64-d.width)&63)>>((64-d.width)&63))
				values[i] = T(last)
			}
		}
		values, d.left, d.bit, d.last = values[n:], d.left-n, d.bit+n*d.width, last
	}
	return true
}

// wideAt returns the 64 bits from a position on.
func wideAt(packed []byte, bit int) uint64 {
	var padded [9]byte
	from := packed[bit>>3:]
	if len(from) < len(padded) {
		copy(padded[:], from)
		from = padded[:]
	}
	return binary.LittleEndian.Uint64(from)>>(bit&7) | uint64(from[8])<<1<<(63-bit&7)
}
