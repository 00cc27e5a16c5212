package parquet

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
)

// runs decodes Parquet's hybrid of repeated and bit-packed values. Its readers report whether the data sufficed,
// and never give a negative value.
type runs struct {
	data  []byte
	width int
	// left counts the values of the current run. They equal value, or if packed is not nil lie in it from bit on.
	left, bit int
	value     int32
	packed    []byte
}

// next returns how many of the wanted values the current run has, after starting one if need be, or 0.
func (r *runs) next(wanted int) int {
	for r.left == 0 {
		header, size := binary.Uvarint(r.data)
		if size <= 0 || header >= 1<<32 || r.width > 32 {
			return 0
		}
		count, body := int(header>>1), r.data[size:]
		if header&1 == 0 {
			var value [4]byte
			size = copy(value[:(r.width+7)/8], body)
			r.left, r.packed, r.value = count, nil, int32(binary.LittleEndian.Uint32(value[:])&math.MaxInt32)
			if size < (r.width+7)/8 {
				return 0
			}
		} else if r.left, r.packed, r.value, size = 8*count, nil, 0, 0; r.width > 0 {
			size = min(count*r.width, len(body)) // some writers leave out the padding of the last run
			r.left, r.packed, r.bit = 8*size/r.width, body, 0
		}
		r.data = body[size:]
	}
	n := min(wanted, r.left)
	r.left -= n
	return n
}

func (r *runs) read(values []int32) bool {
	for len(values) > 0 {
		n := r.next(len(values))
		if n == 0 {
			return false
		}
		if r.packed == nil {
			mem.Fill(values[:n], r.value)
		} else {
			kernel.Unpack(values[:n], r.packed, r.bit, r.width)
			r.bit += n * r.width
		}
		values = values[n:]
	}
	return true
}

// readBits is read for values of one bit, into a mask.
func (r *runs) readBits(mask []uint64, rows int) bool {
	clear(mask)
	bits := arrow.GetBytes(mask)
	for done := 0; done < rows; {
		n := r.next(rows - done)
		switch {
		case n == 0:
			return false
		case r.packed != nil && n <= 56 && r.bit>>3+8 <= len(r.packed):
			setBits(mask, done, binary.LittleEndian.Uint64(r.packed[r.bit>>3:])>>(r.bit&7)&(1<<n-1))
		case r.packed != nil:
			bitutil.CopyBitmap(r.packed, r.bit, n, bits, done)
		case r.value != 0 && n < 64:
			setBits(mask, done, 1<<n-1)
		case r.value != 0:
			bitutil.SetBitsTo(bits, int64(done), int64(n), true)
		}
		r.bit, done = r.bit+n, done+n
	}
	return true
}

func setBits(mask []uint64, at int, bits uint64) {
	mask[at>>6] |= bits << (at & 63)
	if over := bits >> (64 - at&63); over != 0 {
		mask[at>>6+1] |= over
	}
}

// appendPacked writes the values as one bit-packed run.
func appendPacked(data []byte, values []int32, width int) []byte {
	if len(values) == 0 {
		return data
	}
	groups := (len(values) + 7) / 8
	data = binary.AppendUvarint(data, uint64(groups)<<1|1)
	end, pending, filled := len(data)+groups*width, uint64(0), 0
	for _, value := range values {
		pending |= uint64(value) << (filled & 63)
		if filled += width; filled >= 32 {
			data, pending, filled = binary.LittleEndian.AppendUint32(data, uint32(pending)), pending>>32, filled-32
		}
	}
	return append(binary.LittleEndian.AppendUint64(data, pending), make([]byte, width)...)[:end]
}
