package cells

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"
)

func checkNumber(t *testing.T, text string) {
	p := plain{declared: true}
	if got, ok := p.double(text); ok {
		if want, err := strconv.ParseFloat(text, 64); err != nil || math.Float64bits(got) != math.Float64bits(want) {
			t.Errorf("%q is the double %v, not %v", text, want, got)
		}
	}
	got, ok := p.integer(text)
	if want, err := strconv.ParseInt(text, 10, 64); ok != (err == nil) || ok && got != want {
		t.Errorf("%q is the integer %v (%v), not %v (%v)", text, want, err, got, ok)
	}
}

func TestNumbersAgreeWithStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300_000 {
		digits := strconv.FormatUint(random.Uint64()>>random.IntN(64), 10)
		point := random.IntN(len(digits) + 1)
		text := digits[:point] + "." + digits[point:]
		if _, ok := (plain{declared: true}).double(text); !ok {
			t.Fatalf("%q was refused", text)
		}
		checkNumber(t, text)
		checkNumber(t, "-"+digits)
	}
	// These lie halfway between two doubles, or just beside that.
	for _, text := range []string{"9007199254740993.0", "9007199254740993.01", "4503599627370496.5", "4503599627370497.5", "4503599627370497.499"} {
		checkNumber(t, text)
	}
}

func FuzzNumber(f *testing.F) {
	for _, seed := range []string{"-0.0", "1e5", "0x10", "1_0", "+", ".", "9223372036854775808", "0.1234567890123456789", "1234567:"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if text != "" {
			checkNumber(t, text)
		}
	})
}

func FuzzInstant(f *testing.F) {
	for _, seed := range []string{"2024-02-29T23:59:59.123456789+05:30", "2023-02-29T00:00:00Z", "1700-03-01T00:00:00Z", "2300-01-01T00:00:00Z"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, ok := calendar{}.instant(text)
		if want, err := time.Parse(time.RFC3339Nano, text); ok && err == nil && !want.Equal(time.Unix(0, got)) {
			t.Errorf("%q is %v, not %v", text, want, time.Unix(0, got))
		}
	})
}
