// Package vmath computes elementary functions over chunks of float64. Null gives null, and dst may be x.
package vmath

import "math"

const null = -math.MaxFloat64

func each(dst, x []float64, f func(float64) float64) {
	for i, v := range x[:len(dst)] {
		if v != null {
			v = f(v)
		}
		dst[i] = v
	}
}

// Pow sets dst[i] to x[i] raised to y[i]. An operand of length one stands for every row.
func Pow(dst, x, y []float64) {
	for i := range dst {
		a, b := x[min(i, len(x)-1)], y[min(i, len(y)-1)]
		dst[i] = null
		if a != null && b != null {
			dst[i] = math.Pow(a, b)
		}
	}
}

// Sin applies math.Sin.
func Sin(dst, x []float64) { each(dst, x, math.Sin) }

// Cos applies math.Cos.
func Cos(dst, x []float64) { each(dst, x, math.Cos) }

// Tan applies math.Tan.
func Tan(dst, x []float64) { each(dst, x, math.Tan) }

// Exp applies math.Exp.
func Exp(dst, x []float64) { each(dst, x, math.Exp) }

// Log applies math.Log.
func Log(dst, x []float64) { each(dst, x, math.Log) }

// Log10 applies math.Log10.
func Log10(dst, x []float64) { each(dst, x, math.Log10) }

// Sqrt applies math.Sqrt.
func Sqrt(dst, x []float64) { each(dst, x, math.Sqrt) }

// Floor applies math.Floor.
func Floor(dst, x []float64) { each(dst, x, math.Floor) }

// Ceil applies math.Ceil.
func Ceil(dst, x []float64) { each(dst, x, math.Ceil) }

// Rint applies math.RoundToEven.
func Rint(dst, x []float64) { each(dst, x, math.RoundToEven) }
