package exact

import "math"

// fixed is a number in a window, as a high and a low limb. Each limb has bias added, so that one which is about to
// overflow shows in its top two bits.
type fixed [2]int64

const (
	limbBits = 48
	bias     = 1 << 61
	// mostTerms is how many terms may be added before the limbs must be looked at.
	mostTerms = 4096
)

var fixedZero = fixed{bias, bias}

func (f fixed) nearOverflow() bool { return uint64(f[0]|f[1])>>62 != 0 }

// window is the range of 2×limbBits bits in which numbers are added as integers.
type window struct {
	// units are what 1 stands for in each limb. Adding a rounder to a double rounds it to that unit.
	units, rounders [2]float64
}

// windowFor returns a window with room for values a few hundred times the largest of these, and for every bit of
// those down to 2^-32 times it. Similar values get the same one.
func windowFor(values []float64) (w window, ok bool) {
	const headroom, step, limit = 8, 4, 0x1p800
	largest := 0.0
	for _, x := range values {
		if size := math.Abs(x); size > largest && size < limit {
			largest = size
		}
	}
	_, exponent := math.Frexp(largest)
	for limb := range w.units {
		w.units[limb] = math.Ldexp(1, (exponent+step-1)&-step+headroom-limbBits*(limb+1))
		w.rounders[limb] = 0x1.8p52 * w.units[limb]
	}
	return w, largest > 1/limit
}

// split returns the limbs of x, if it lies in the window.
func (w *window) split(x float64) (high, low int64, ok bool) {
	upper := x + w.rounders[0]
	rest := x - (upper - w.rounders[0])
	lower := rest + w.rounders[1]
	high = int64(math.Float64bits(upper) - math.Float64bits(w.rounders[0]))
	low = int64(math.Float64bits(lower) - math.Float64bits(w.rounders[1]))
	return high, low, uint64(high+1<<limbBits) < 2<<limbBits && lower-w.rounders[1] == rest
}

// carried returns the limbs without bias, with the low one from 0 up to one high unit.
func (f fixed) carried() (high, low int64) {
	high, low = f[0]-bias, f[1]-bias
	return high + low>>limbBits, low & (1<<limbBits - 1)
}

// spareBits is how many more bits a limb may have than a double.
const spareBits = 11

// terms returns doubles that add up to f.
func (w *window) terms(f fixed) [3]float64 {
	high, low := f.carried()
	spare := high & (1<<spareBits - 1)
	if high == high<<spareBits>>spareBits {
		spare = 0
	}
	return [3]float64{float64(high-spare) * w.units[0], float64(spare) * w.units[0], float64(low) * w.units[1]}
}

// value returns the double nearest to f.
func (w *window) value(f fixed) float64 {
	high, low := f.carried()
	if high != high<<spareBits>>spareBits {
		// The last bits are far below the result's, so it matters only whether any is set.
		low += high & (1<<spareBits - 1) << limbBits
		if high &^= 1<<spareBits - 1; low&(1<<spareBits-1) != 0 {
			low = low&^(1<<spareBits-1) | 1<<spareBits
		}
	}
	return float64(high)*w.units[0] + float64(low)*w.units[1]
}
