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
	return uint64(fourDigits[upper]) | uint64(fourDigits[n-1e4*upper])<<32
}

// fourDigits is spellEight for the numbers below 10^4. Looking them up takes a third of the time of computing them.
var fourDigits = func() (all [1e4]uint32) {
	for n := range uint32(len(all)) {
		all[n] = n/1000 | n/100%10<<8 | n/10%10<<16 | n%10<<24
	}
	return all
}()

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

func (r *room) putInteger(at int, n uint64) int {
	switch {
	case n < 1e8:
		return r.putShort(at, spellEight(n))
	case n < 1e16:
		return r.put(r.putShort(at, spellEight(n/1e8)), spellEight(n%1e8))
	}
	return r.put(r.put(r.putShort(at, spellEight(n/1e16)), spellEight(n/1e8%1e8)), spellEight(n%1e8))
}

// AppendInteger writes n in decimal. It may overwrite the spare capacity of text.
func AppendInteger(text []byte, n int64) []byte {
	text, r := roomAfter(text)
	r[0] = '-'
	return text[:len(text)+r.putInteger(int(uint64(n)>>63), uint64(n^n>>63-n>>63))]
}

// isOrdinary reports whether x is in the range that gets no exponent.
func isOrdinary(x float64) bool {
	const lowest, tooLarge = 0x3F50624DD2F1A9FC, 0x416312D000000000 // the bits of 1e-3 and 1e7
	return math.Float64bits(x)&(1<<63-1)-lowest < tooLarge-lowest
}

// appendOrdinary writes the shortest digits that read back as x, if it is ordinary.
func appendOrdinary(text []byte, x float64) (_ []byte, ok bool) {
	if !isOrdinary(x) {
		return text, false
	}
	var d digitGroups
	d.split(x)
	d.spell()
	return d.appendTo(text, x), true
}

// digitGroups is an ordinary number's whole part, and then eight, eight and three digits after the point.
type digitGroups struct{ whole, first, second, last uint64 }

// split finds the shortest digits. An ordinary x times a power of ten is exact in 128 bits, which makes this several
// times as fast as strconv. It chooses with arithmetic, since no branch on the digits can be predicted.
func (d *digitGroups) split(x float64) {
	size := math.Abs(x)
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
	d.whole, d.first = whole, rest
}

// spell turns the numbers that split left, the whole part and all 19 places, into digits.
func (d *digitGroups) spell() {
	first, upper := d.first/1e11, d.first/1e3
	d.last = uint64(fourDigits[d.first-1e3*upper] >> 8)
	d.whole, d.first, d.second = spellEight(d.whole), spellEight(first), spellEight(upper-1e8*first)
}

// appendTo writes spelled groups with the sign of x.
func (d *digitGroups) appendTo(text []byte, x float64) []byte {
	text, r := roomAfter(text)
	r[0] = '-'
	at := r.putShort(int(math.Float64bits(x)>>63), d.whole)
	r[at&31] = '.'
	r.put(r.put(r.put(at+1, d.first), d.second), d.last)
	final, before := d.first|1, 0
	if second := d.second; second != 0 {
		final, before = second, 8
	}
	if last := d.last; last != 0 {
		final, before = last, 16
	}
	return text[:len(text)+at+1+before+(bits.Len64(final)+7)>>3]
}

// rounded is a number's whole part and its places, or has a negative whole part if it is unknown.
type rounded struct{ whole, places int64 }

// roundHalfUp keeps as many places as scale has zeros. It refuses a large x, and one so near a half that its shortest
// digits could be on the other side.
func roundHalfUp(x float64, scale int64) rounded {
	size := math.Abs(x)
	scaled := float64(size * float64(scale))
	floor := int64(scaled)
	beyondHalf := scaled - float64(floor) - 0.5
	if !(scaled < 1e14) || math.Abs(beyondHalf) <= scaled*0x1p-50 {
		return rounded{whole: -1}
	}
	whole := int64(size)
	places := floor + 1 - int64(math.Float64bits(beyondHalf)>>63) - whole*scale
	if places == scale {
		return rounded{whole: whole + 1}
	}
	return rounded{whole, places}
}

// appendTo writes the number with one to eight places, and the sign of x.
func (n rounded) appendTo(text []byte, x float64, places int) []byte {
	text, r := roomAfter(text)
	r[0] = '-'
	at := r.putInteger(int(math.Float64bits(x)>>63), uint64(n.whole))
	r[at&31] = '.'
	r.put(at+1, spellEight(uint64(n.places))>>(8*(8-places)&63))
	return text[:len(text)+at+1+places]
}

// AppendThree writes a number below 1000 as three digits.
func AppendThree(text []byte, n uint32) []byte {
	return binary.LittleEndian.AppendUint32(text, fourDigits[n]>>8|0x303030)[:len(text)+3]
}
