package printf

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

const zeros = 0x3030303030303030

// PowersOfTen has all that fit in 64 bits.
var PowersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}

// spellEight gives the digits of a number below 10^8 as bytes from 0 to 9, the first one lowest.
func spellEight(n uint64) uint64 {
	upper := n * 109951163 >> 40
	fours := upper | (n-1e4*upper)<<32
	hundreds := fours * 10486 >> 20 & 0x0000007F0000007F
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * 103 >> 10 & 0x000F000F000F000F
	return tens | (twos-10*tens)<<8
}

// room is where a number is spelled, in whole words of which the last may be partly spare.
type room [48]byte

func roomAfter(text []byte) ([]byte, *room) {
	text = slices.Grow(text, len(room{}))
	return text, (*room)(text[len(text):cap(text)])
}

func (r *room) put(at int, digits uint64) int {
	binary.LittleEndian.PutUint64(r[at&31:], digits|zeros)
	return at + 8
}

// putShort leaves out the leading zeros.
func (r *room) putShort(at int, digits uint64) int {
	spare := bits.TrailingZeros64(digits|1<<56) &^ 7
	return r.put(at, digits>>(spare&63)) - spare>>3
}

// AppendInteger writes n in decimal. It may overwrite the spare capacity of text.
func AppendInteger(text []byte, n int64) []byte {
	text, r := roomAfter(text)
	r[0] = '-'
	at, size := int(uint64(n)>>63), uint64(n^n>>63-n>>63)
	switch {
	case size < 1e8:
		at = r.putShort(at, spellEight(size))
	case size < 1e16:
		at = r.put(r.putShort(at, spellEight(size/1e8)), spellEight(size%1e8))
	default:
		at = r.put(r.put(r.putShort(at, spellEight(size/1e16)), spellEight(size/1e8%1e8)), spellEight(size%1e8))
	}
	return text[:len(text)+at]
}

// appendOrdinary writes the shortest digits that read back as x, if it is in the range that gets no exponent. There
// x times a power of ten is exact in 128 bits, which makes this several times as fast as strconv. It chooses with
// arithmetic, since no branch on the digits can be predicted.
func appendOrdinary(text []byte, x float64) (_ []byte, ok bool) {
	size := math.Abs(x)
	if !(size >= 1e-3 && size < 1e7) {
		return text, false
	}
	mantissa, shift := math.Float64bits(size)&(1<<52-1)|1<<52, uint(1075-math.Float64bits(size)>>52)&63
	// So many places make a step of the last digit just smaller than the gap between two doubles.
	places := int(shift*78913>>18) + 1
	scale := PowersOfTen[places]
	hi, lo := bits.Mul64(mantissa, scale)
	digits, fraction := hi<<((64-shift)&63)|lo>>shift, lo&(1<<shift-1)
	// The numbers that read back as x are those above digits-down, up to digits+up.
	up, down := (fraction+scale/2)>>shift, (scale/2+1<<shift-1-fraction)>>shift
	round, nearest := (digits+up)/10*10, digits+(1<<((shift-1)&63)-fraction-digits&1)>>63
	digits = nearest + (round-nearest)&uint64(int64(digits-down-round)>>63)

	const mostPlaces = 19
	whole := uint64(int64(size))
	rest := (digits - whole*scale) * PowersOfTen[mostPlaces-places]
	upper := rest / 1e3
	first, second, last := spellEight(upper/1e8), spellEight(upper%1e8), uint64(threeDigits[rest%1e3])
	text, r := roomAfter(text)
	r[0] = '-'
	at := r.putShort(int(math.Float64bits(x)>>63), spellEight(whole))
	r[at&31] = '.'
	r.put(r.put(r.put(at+1, first), second), last)
	used := bits.Len64(first | 1)
	if longer := 64 + bits.Len64(second); second != 0 {
		used = longer
	}
	if longer := 128 + bits.Len64(last); last != 0 {
		used = longer
	}
	return text[:len(text)+at+1+(used+7)>>3], true
}

// AppendThree writes a number below 1000 as three digits.
func AppendThree(text []byte, n uint32) []byte {
	return binary.LittleEndian.AppendUint32(text, threeDigits[n]|0x303030)[:len(text)+3]
}

var threeDigits = func() (all [1000]uint32) {
	for n := range all {
		all[n] = uint32(spellEight(uint64(n)) >> 40)
	}
	return all
}()
