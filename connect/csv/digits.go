package csv

import (
	"encoding/binary"
	"math"
	"math/bits"

	"deephavengo/connect/cells"
)

// eightDigits spells a number below 10^8, with its first digit in the lowest byte.
func eightDigits(n uint64) uint64 {
	fours := n/1e4 | n%1e4<<32
	hundreds := fours * 10486 >> 20 & 0x0000007F0000007F
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * 103 >> 10 & 0x000F000F000F000F
	return tens | (twos-10*tens)<<8 | 0x3030303030303030
}

// appendDigits writes n with count digits, which are enough for it and at least one.
func appendDigits(text []byte, n uint64, count int) []byte {
	if count > 8 {
		return binary.LittleEndian.AppendUint64(appendDigits(text, n/1e8, count-8), eightDigits(n%1e8))
	}
	return binary.LittleEndian.AppendUint64(text, eightDigits(n)>>(8*uint(8-count)&63))[:len(text)+count]
}

func appendInteger(text []byte, n int64) []byte {
	size := uint64(n)
	if n < 0 {
		text, size = append(text, '-'), -size
	}
	count := bits.Len64(size|1) * 1233 >> 12 // the logarithm, which is one short for some
	if size|1 >= cells.PowersOfTen[count] {
		count++
	}
	return appendDigits(text, size, count)
}

// appendOrdinary writes the shortest digits that read back as x, if it is in the range that gets no exponent. There
// x times a power of ten is exact in 128 bits, which makes this four times as fast as strconv.
func appendOrdinary(text []byte, x float64) (_ []byte, ok bool) {
	size := math.Abs(x)
	if !(size >= 1e-3 && size < 1e7) {
		return text, false
	}
	mantissa, shift := math.Float64bits(size)&(1<<52-1)|1<<52, uint(1075-math.Float64bits(size)>>52)&63
	// So many places make a step of the last digit just smaller than the gap between two doubles.
	places := int(shift*78913>>18) + 1
	scale := cells.PowersOfTen[places]
	hi, lo := bits.Mul64(mantissa, scale)
	digits, fraction := hi<<(64-shift)|lo>>shift, lo&(1<<shift-1)
	// The numbers that read back as x are those above digits-down, up to digits+up.
	up, down := (fraction+scale/2)>>shift, (scale/2+1<<shift-1-fraction)>>shift
	if round := (digits + up) / 10 * 10; round > digits-down {
		for digits = round; places > 1 && digits%10 == 0; places-- {
			digits /= 10
		}
	} else if fraction+digits&1 > 1<<(shift-1) {
		digits++
	}
	if x < 0 {
		text = append(text, '-')
	}
	whole := int64(size)
	return appendDigits(append(appendInteger(text, whole), '.'), digits-uint64(whole)*cells.PowersOfTen[places], places), true
}
