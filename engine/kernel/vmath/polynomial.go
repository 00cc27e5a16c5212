package vmath

import "math"

// Chebyshev fits, lowest power first, of what is left of each function after its leading terms.
var (
	// (sin r - r) / r^3 in r^2, for |r| up to a little over pi/4.
	sinTerms = [7]float64{
		-0.16666666666666666, 0.008333333333333331, -0.0001984126984126505, 2.7557319219327618e-06,
		-2.5052106228436533e-08, 1.6058530983418723e-10, -7.586659663866729e-13,
	}
	// (cos r - 1 + r^2/2) / r^4 in r^2, likewise.
	cosTerms = [6]float64{
		0.041666666666666664, -0.0013888888888887393, 2.4801587298758672e-05, -2.755731726809259e-07,
		2.0876145510582723e-09, -1.1382577844116575e-11,
	}
	// (exp r - 1 - r) / r^2 in r, for |r| up to ln(2)/2.
	expTerms = [11]float64{
		0.5, 0.1666666666666667, 0.04166666666666667, 0.008333333333326119, 0.0013888888888883653,
		0.00019841269874876956, 2.4801587325811654e-05, 2.7557255328775363e-06, 2.755727335284493e-07,
		2.5105246725855422e-08, 2.091479665457699e-09,
	}
	// (2 atanh s - 2s) / s^3 in s^2, for |s| up to 3 - 2 sqrt(2).
	logTerms = [7]float64{
		0.666666666666667, 0.39999999999899444, 0.2857142862600327, 0.22222211130259878, 0.18182889455674947,
		0.15331710618210773, 0.14616585424888623,
	}
	// (2 atanh s - 2s - 2s^3/3 - 2s^5/5) / s^7 in s^2, likewise.
	powTerms = [7]float64{
		0.285714285714286, 0.22222222222140664, 0.1818181822608058, 0.15384606389061298, 0.13334202049145272,
		0.1172181199054696, 0.11566360418810476,
	}
)

// rounder, added to a float below 2^51, leaves the nearest integer in the sum's low bits.
const rounder = 0x1.8p52

func fma(x, y, z float64) float64 { return math.FMA(x, y, z) }

// mul rounds its product: the conversion forbids the compiler to fuse it with a later sum, as it would on arm64.
func mul(x, y float64) float64 { return float64(x * y) }

// cubic and quintic take x and its square, and pair their terms so that fewer steps wait on one another.
func cubic(x, xx float64, c *[4]float64) float64 {
	return math.FMA(math.FMA(x, c[3], c[2]), xx, math.FMA(x, c[1], c[0]))
}

func quintic(x, xx float64, c *[6]float64) float64 {
	return math.FMA(math.FMA(math.FMA(x, c[5], c[4]), xx, math.FMA(x, c[3], c[2])), xx, math.FMA(x, c[1], c[0]))
}
