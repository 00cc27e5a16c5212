// Package vmath computes elementary functions over chunks of float64, with Java's special cases.
//
// Null gives null, and dst may be the very slice that an argument is. A result depends on its arguments alone: the
// AVX2 and portable paths take the same steps, so they give the same bits (NaN payloads aside) on every machine.
//
// Sqrt, Floor, Ceil, Rint and Round are exact. The others are within 1 ULP of the true value over the whole range, huge
// angles and subnormals included. The worst errors in TestAccuracy and TestPowAccuracy with -samples 40000 are,
// in ULP: Sin 0.69, Cos 0.73, Tan 0.81, Exp 0.75, Log 0.62, Log10 0.59, Pow 0.75.
package vmath

import (
	"math"

	"deephavengo/engine/dtype"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
)

const null = dtype.NullDouble

type function uint8

const (
	fnSin function = iota
	fnCos
	fnTan
	fnExp
	fnLog
	fnLog10
	fnSqrt
	fnFloor
	fnCeil
	fnRint
	fnRound
)

// Sin sets dst[i] to the sine of x[i].
func Sin(dst, x []float64) { apply(fnSin, dst, x, sin) }

// Cos sets dst[i] to the cosine of x[i].
func Cos(dst, x []float64) { apply(fnCos, dst, x, cos) }

// Tan sets dst[i] to the tangent of x[i].
func Tan(dst, x []float64) { apply(fnTan, dst, x, tan) }

// Exp sets dst[i] to e raised to x[i].
func Exp(dst, x []float64) { apply(fnExp, dst, x, exp) }

// Log sets dst[i] to the natural logarithm of x[i].
func Log(dst, x []float64) { apply(fnLog, dst, x, log) }

// Log10 sets dst[i] to the decimal logarithm of x[i].
func Log10(dst, x []float64) { apply(fnLog10, dst, x, log10) }

// Sqrt sets dst[i] to the square root of x[i].
func Sqrt(dst, x []float64) { apply(fnSqrt, dst, x, math.Sqrt) }

// Floor rounds down.
func Floor(dst, x []float64) { apply(fnFloor, dst, x, math.Floor) }

// Ceil rounds up.
func Ceil(dst, x []float64) { apply(fnCeil, dst, x, math.Ceil) }

// Rint rounds to the nearest whole number, and ties to the even one.
func Rint(dst, x []float64) { apply(fnRint, dst, x, math.RoundToEven) }

// Round rounds to the nearest long, and ties up. NaN gives 0, and the lowest long is null.
func Round(dst, x []float64) { apply(fnRound, dst, x, round) }

// round does not add a half first, which would misround the double just below it.
func round(x float64) float64 {
	switch {
	case math.IsNaN(x):
		return 0
	case x <= -0x1p63:
		return null
	}
	floor, up := min(math.Floor(x), 0x1p63), 0.0
	if x-floor >= 0.5 {
		up = 1
	}
	return floor + up
}

// lanes is the width of a vector. A vector loop stops at the first one that holds a rare argument, such as a
// subnormal; the portable code does that one, and the loop resumes.
const lanes = 4

func apply(fn function, dst, x []float64, portable func(float64) float64) {
	x = x[:len(dst):len(x)]
	for i := 0; i < len(dst); {
		end := len(dst)
		if useAVX2 {
			i += applyAVX2(fn, dst[i:], x[i:])
			end = min(end, i+lanes)
		}
		for ; i < end; i++ {
			v := x[i]
			if v != null {
				v = portable(v)
			}
			dst[i] = v
		}
	}
}

// powRows is the length of the two passes, logarithm then exponential, that Pow makes.
const powRows = 128

// Pow sets dst[i] to x[i] raised to y[i]. An operand of length one stands for every row.
func Pow(dst, x, y []float64) {
	if len(y) == 1 && y[0] == 2 {
		kernel.Arith(kernel.Mul, dst, x, x, true)
		return
	}
	var roomX, roomY [powRows]float64
	for from := 0; from < len(dst); from += powRows {
		out := dst[from:min(from+powRows, len(dst))]
		xs, ys := rows(x, from, roomX[:len(out)]), rows(y, from, roomY[:len(out)])
		if useAVX2 {
			powAVX2(out, xs, ys)
		} else {
			powPortable(out, xs, ys)
		}
	}
}

// rows returns len(room) values of an operand. A scalar is spread over room once, for the first block.
func rows(operand []float64, from int, room []float64) []float64 {
	if len(operand) != 1 {
		return operand[from : from+len(room) : len(operand)]
	}
	if from == 0 {
		mem.Fill(room, operand[0])
	}
	return room
}

func powPortable(dst, x, y []float64) {
	for i := range dst {
		r := null
		if x[i] != null && y[i] != null {
			r = pow(x[i], y[i])
		}
		dst[i] = r
	}
}
