// Package exact adds doubles without rounding. A sum therefore does not depend on the order of its terms, and taking
// a term back restores it.
package exact

import (
	"math"
	"math/big"
)

const (
	// enormous is the size from which a term is kept apart, since a sum of such terms could overflow.
	enormous = 0x1p950
	// allBits spans every double, with room for carries.
	allBits = 2200
)

// Sum is a sum of any doubles. Its zero value is zero.
type Sum struct {
	// parts ascend in magnitude and share no bits (Shewchuk's expansion).
	parts              []float64
	large              *big.Float
	nans, above, below int64
}

// Split returns a+b rounded, and what the rounding lost.
func Split(a, b float64) (sum, lost float64) {
	sum = a + b
	fromB := sum - a
	return sum, (a - (sum - fromB)) + (b - fromB)
}

// Add adds x if sign is 1, and takes it back if sign is -1.
func (s *Sum) Add(x float64, sign int64) {
	switch {
	case x == 0:
	case math.Abs(x) < enormous:
		s.addPart(x * float64(sign))
	case math.IsNaN(x):
		s.nans += sign
	case math.IsInf(x, 1):
		s.above += sign
	case math.IsInf(x, -1):
		s.below += sign
	default:
		s.addLarge(big.NewFloat(x * float64(sign)))
	}
}

func (s *Sum) addPart(x float64) {
	kept := s.parts[:0]
	for _, part := range s.parts {
		var lost float64
		if x, lost = Split(x, part); lost != 0 {
			kept = append(kept, lost)
		}
	}
	if x != 0 {
		kept = append(kept, x)
	}
	s.parts = kept
}

func (s *Sum) addLarge(x *big.Float) {
	if s.large == nil {
		s.large = new(big.Float).SetPrec(allBits)
	}
	if s.large.Add(s.large, x).Sign() == 0 {
		s.large = nil
	}
}

// AddSum adds another sum.
func (s *Sum) AddSum(other *Sum) {
	for _, part := range other.parts {
		s.addPart(part)
	}
	if other.large != nil {
		s.addLarge(other.large)
	}
	s.nans, s.above, s.below = s.nans+other.nans, s.above+other.above, s.below+other.below
}

// AddProduct adds a×b, which is exact unless it overflows or underflows.
func (s *Sum) AddProduct(a, b float64) {
	rounded := float64(a * b)
	s.Add(rounded, 1)
	s.Add(math.FMA(a, b, -rounded), 1)
}

// Reset makes the sum zero.
func (s *Sum) Reset() { *s = Sum{parts: s.parts[:0]} }

// IsZero reports whether nothing is left of the terms.
func (s *Sum) IsZero() bool { return len(s.parts) == 0 && s.large == nil && s.finite() }

func (s *Sum) finite() bool { return s.nans|s.above|s.below == 0 }

// Parts returns a few doubles that add up to the sum, unless it has terms that are enormous or not finite.
func (s *Sum) Parts() (parts []float64, ok bool) { return s.parts, s.large == nil && s.finite() }

// Big returns the sum, or nil if it is not finite.
func (s *Sum) Big() *big.Float {
	if !s.finite() {
		return nil
	}
	total := new(big.Float).SetPrec(allBits)
	for _, part := range s.parts {
		total.Add(total, big.NewFloat(part))
	}
	if s.large != nil {
		total.Add(total, s.large)
	}
	return total
}

// Value returns the double nearest to the sum.
func (s *Sum) Value() float64 {
	switch {
	case s.nans != 0 || s.above != 0 && s.below != 0:
		return math.NaN()
	case s.above != 0:
		return math.Inf(1)
	case s.below != 0:
		return math.Inf(-1)
	case s.large != nil:
		value, _ := s.Big().Float64()
		return value
	}
	var value, lost float64
	rest := len(s.parts)
	for rest > 0 && lost == 0 {
		rest--
		value, lost = Split(value, s.parts[rest])
	}
	// A tie was rounded to even, but the smaller parts break it.
	if rest > 0 && (lost < 0) == (s.parts[rest-1] < 0) {
		if further := value + 2*lost; further-value == 2*lost {
			return further
		}
	}
	return value
}
