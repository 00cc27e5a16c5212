package exact

import (
	"math"

	"deephavengo/engine/mem"
)

// pairs is a sum of any doubles for each slot. Two doubles hold most sums exactly, and the others get a Sum besides.
type pairs struct {
	mem.Array[pair]
	rests map[int32]*Sum
	spare *Sum
}

type pair struct{ high, low float64 }

func (p *pairs) add(slot int32, x float64, sign int64) {
	held := &p.Values[slot]
	high, lost := Split(held.high, x*float64(sign))
	// Neither test holds if x or the result is not finite.
	if low := held.low + lost; low-held.low == lost && low-lost == held.low {
		*held = pair{high, low}
		return
	}
	rest := p.restOf(slot)
	rest.Add(x, sign)
	if math.Abs(x) < enormous {
		// Emptying the low double leaves it room for what later additions lose.
		rest.Add(held.high, 1)
		rest.Add(held.low, 1)
		*held = pair{}
		if n := len(rest.parts); n > 0 {
			held.high, rest.parts = rest.parts[n-1], rest.parts[:n-1]
		}
	}
	if rest.IsZero() {
		p.spare = rest
		delete(p.rests, slot)
	}
}

func (p *pairs) restOf(slot int32) *Sum {
	rest := p.rests[slot]
	if rest != nil {
		return rest
	}
	if rest, p.spare = p.spare, nil; rest == nil {
		rest = new(Sum)
	}
	if p.rests == nil {
		p.rests = map[int32]*Sum{}
	}
	p.rests[slot] = rest
	return rest
}

func (p *pairs) has(slot int32) bool {
	return int(slot) < len(p.Values) && (p.Values[slot] != pair{} || p.rests[slot] != nil)
}

func (p *pairs) clear(slot int32) {
	if int(slot) < len(p.Values) {
		p.Values[slot] = pair{}
		delete(p.rests, slot)
	}
}

func (p *pairs) addTo(total *Sum, slot int32) {
	if !p.has(slot) {
		return
	}
	total.Add(p.Values[slot].high, 1)
	total.Add(p.Values[slot].low, 1)
	if rest := p.rests[slot]; rest != nil {
		total.AddSum(rest)
	}
}
