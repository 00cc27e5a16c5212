//go:build !(goexperiment.simd && amd64)

package kernel

import "unsafe"

var useAVX2 = false

func arithAVX2(kind, Op, unsafe.Pointer, operand, operand, int, bool) int { return 0 }

func divideAVX2(kind, Op, unsafe.Pointer, unsafe.Pointer, divisor, int, bool) int { return 0 }

func compareAVX2(kind, Cmp, []uint64, operand, operand, int) int { return 0 }

func lookupAVX2([]uint64, []int32, []int8, bool) (done int, known bool) { return 0, true }

func blendAVX2(int, unsafe.Pointer, []uint64, operand, operand, int) int { return 0 }

func blendNullsAVX2(_ kind, _ unsafe.Pointer, _, _, _ operand, _ int) (done int, anyNull bool) {
	return 0, false
}

func compressAVX2(int, unsafe.Pointer, int, []uint64, unsafe.Pointer) (words, n int) { return 0, 0 }

func indicesAVX2(int, unsafe.Pointer, int, []uint64, int64) (words, n int) { return 0, 0 }

func castAVX2(_, _ kind, _, _ unsafe.Pointer, _ int, _ bool) int { return 0 }

func iotaAVX2(int, unsafe.Pointer, int64, int) int { return 0 }

func chainAVX2(unsafe.Pointer, []Link, int) (done int, anyNull bool) { return 0, false }

func anyEqualAVX2(int, operand, operand, int) (done int, found bool) { return 0, false }

func findAVX2(string, string) (at int, found bool) { return 0, false }

func doubleCodesAVX2(_, _ unsafe.Pointer, _ int, _ int64) int { return 0 }

func unpackAVX2([]int32, []byte, int, int) int { return 0 }

func expandAVX2(int, unsafe.Pointer, []uint64, unsafe.Pointer, int) (words, n int) { return 0, 0 }
