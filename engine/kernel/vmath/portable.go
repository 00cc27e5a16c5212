//go:build !(goexperiment.simd && amd64)

package vmath

var useAVX2 = false

func applyAVX2(function, []float64, []float64) int { return 0 }

func powAVX2(dst, x, y []float64) { powPortable(dst, x, y) }
