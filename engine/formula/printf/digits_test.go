package printf

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"deephavengo/engine/dtype"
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

func TestBulkAgreesWithOneByOne(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	doubles, longs := []float64{dtype.NullDouble, 0, math.NaN(), 1e-3, 1e7, -2.2250738585072014e-308}, []int64{dtype.NullLong}
	for len(doubles) < 1000 {
		doubles = append(doubles, math.Pow(10, 14*random.Float64()-5)*float64(1-2*random.IntN(2)))
	}
	for len(longs) < len(doubles) {
		longs = append(longs, int64(random.Uint64())>>random.IntN(64))
	}
	ofDoubles, ofLongs := make([]string, len(doubles)), make([]string, len(longs))
	Doubles(ofDoubles, make([]byte, 0, RoomFor(len(doubles))), doubles)
	Longs(ofLongs, nil, longs)
	if ofDoubles[0] != "null" || ofLongs[0] != "null" {
		t.Errorf("null is spelled %s and %s", ofDoubles[0], ofLongs[0])
	}
	for i := 1; i < len(doubles); i++ {
		if ofDoubles[i] != string(AppendFloat(nil, doubles[i], 64)) || ofLongs[i] != strconv.FormatInt(longs[i], 10) {
			t.Fatalf("%v and %d are spelled %s and %s", doubles[i], longs[i], ofDoubles[i], ofLongs[i])
		}
	}
}

func TestFixedPlacesRoundTheShortestDigitsHalfUp(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 20_000 {
		d := Directive{Verb: 'f', Precision: random.IntN(10)}
		half := (float64(random.Int64N(1<<random.IntN(55))) + 0.5) / math.Pow10(d.Precision)
		near := math.Float64frombits(math.Float64bits(half) + uint64(random.IntN(41)) - 20)
		for _, x := range []float64{half, -near, 2 * half * random.Float64()} {
			shortest, _ := new(big.Rat).SetString(strconv.FormatFloat(x, 'e', -1, 64))
			if got, want := string(d.Float(nil, x)), shortest.FloatString(d.Precision); got != want {
				t.Fatalf("%v to %d places is %s, not %s", x, d.Precision, want, got)
			}
		}
	}
}
