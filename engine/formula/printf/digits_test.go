package printf

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func checkDigits(t *testing.T, bits uint64) {
	x := math.Float64frombits(bits)
	if got, ok := appendOrdinary(nil, x); ok && strings.TrimSuffix(string(got), ".0") != strconv.FormatFloat(x, 'f', -1, 64) {
		t.Fatalf("%v was written as %s", x, got)
	}
	if n := int64(bits) >> (bits % 64); string(AppendInteger(nil, n)) != strconv.FormatInt(n, 10) {
		t.Fatalf("%d was written as %s", n, AppendInteger(nil, n))
	}
}

func TestDigitsAgreeWithStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		x := math.Pow(10, 10*random.Float64()-3)
		scale := math.Pow10(random.IntN(12))
		for _, bits := range []uint64{math.Float64bits(x), math.Float64bits(-math.Round(x*scale) / scale), math.Float64bits(x) &^ (1<<random.IntN(53) - 1)} {
			checkDigits(t, bits)
			checkDigits(t, bits-1)
		}
	}
}

func FuzzDigits(f *testing.F) {
	f.Add(math.Float64bits(0.1))
	f.Fuzz(checkDigits)
}
