//go:build !(goexperiment.simd && amd64)

package exact

var useAVX2 = false

func scatterAVX2([]fixed, []int32, []float64, *window, float64) (done int, nearOverflow bool) {
	return 0, false
}

func totalAVX2([]float64, *window, uint64) (done, skipped int, high, low int64) { return 0, 0, 0, 0 }
