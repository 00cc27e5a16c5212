package exact

import (
	"math"

	"deephavengo/engine/mem"
)

// Sums is a sum for each slot. Two doubles hold most sums exactly, and the few that need more get a Sum besides.
// Its zero value is empty.
type Sums struct {
	pairs mem.Array[pair]
	rests map[int32]*Sum
	spare *Sum
}

type pair struct{ high, low float64 }

// plus returns the pair with x added, and whether that was exact. It is not when x or the result is not finite.
func (p pair) plus(x float64) (pair, bool) {
	high, lost := Split(p.high, x)
	low := p.low + lost
	return pair{high, low}, low-p.low == lost && low-lost == p.low
}

// Grow makes room for that many slots.
func (s *Sums) Grow(slots int) error { return s.pairs.Grow(slots, pair{}) }

// Free returns the memory.
func (s *Sums) Free() { s.pairs.Free() }

// Add adds each value to the sum of its slot if sign is 1, and takes it back if sign is -1.
func (s *Sums) Add(slots []int32, values []float64, sign int64) {
	for at := 0; at < len(slots); at++ {
		if at += scatter(s.pairs.Values, slots[at:], values[at:], float64(sign)); at < len(slots) {
			s.addSlowly(slots[at], values[at], sign)
		}
	}
}

// scatter stops at the first value that a pair cannot take. It has no call, so that its loop stays in registers.
//
//go:noinline
func scatter(pairs []pair, slots []int32, values []float64, sign float64) int {
	values = values[:len(slots)]
	for i, slot := range slots {
		p := &pairs[slot]
		x := values[i] * sign
		high, lost := Split(p.high, x)
		low := p.low + lost
		if low-p.low != lost || low-lost != p.low {
			return i
		}
		*p = pair{high, low}
	}
	return len(slots)
}

// AddRun is Add for values that all go to one slot.
func (s *Sums) AddRun(slot int32, values []float64, sign int64) {
	for _, x := range values {
		s.addOne(slot, x, sign)
	}
}

func (s *Sums) addOne(slot int32, x float64, sign int64) {
	if sum, ok := s.pairs.Values[slot].plus(x * float64(sign)); ok {
		s.pairs.Values[slot] = sum
	} else {
		s.addSlowly(slot, x, sign)
	}
}

func (s *Sums) addSlowly(slot int32, x float64, sign int64) {
	rest := s.takeRest(slot)
	rest.Add(x, sign)
	if math.Abs(x) < enormous {
		// Emptying the low double leaves it room for what later additions lose.
		p := &s.pairs.Values[slot]
		rest.Add(p.high, 1)
		rest.Add(p.low, 1)
		*p = pair{}
		if n := len(rest.parts); n > 0 {
			p.high, rest.parts = rest.parts[n-1], rest.parts[:n-1]
		}
	}
	if rest.IsZero() {
		s.spare = rest
		delete(s.rests, slot)
	}
}

func (s *Sums) takeRest(slot int32) *Sum {
	rest := s.rests[slot]
	if rest != nil {
		return rest
	}
	if rest, s.spare = s.spare, nil; rest == nil {
		rest = new(Sum)
	}
	if s.rests == nil {
		s.rests = map[int32]*Sum{}
	}
	s.rests[slot] = rest
	return rest
}

// Merge adds other's sum i to the sum into[i].
func (s *Sums) Merge(other *Sums, into []int32) {
	for i, slot := range into {
		p := other.pairs.Values[i]
		s.addOne(slot, p.high, 1)
		s.addOne(slot, p.low, 1)
	}
	for i, rest := range other.rests {
		s.takeRest(into[i]).AddSum(rest)
	}
}

// Clear makes a sum zero.
func (s *Sums) Clear(slot int32) {
	s.pairs.Values[slot] = pair{}
	delete(s.rests, slot)
}

// AddTo adds the sum of a slot to total.
func (s *Sums) AddTo(total *Sum, slot int32) {
	total.Add(s.pairs.Values[slot].high, 1)
	total.Add(s.pairs.Values[slot].low, 1)
	if rest := s.rests[slot]; rest != nil {
		total.AddSum(rest)
	}
}

// Values sets values to the doubles nearest to the sums of the slots.
func (s *Sums) Values(values []float64, slots []int32) {
	pairs := s.pairs.Values
	for i, slot := range slots {
		values[i] = pairs[slot].high + pairs[slot].low
	}
	if len(s.rests) == 0 {
		return
	}
	var total Sum
	for i, slot := range slots {
		if s.rests[slot] != nil {
			total.Reset()
			s.AddTo(&total, slot)
			values[i] = total.Value()
		}
	}
}
