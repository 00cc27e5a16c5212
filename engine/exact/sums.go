package exact

import (
	"math"

	"deephavengo/engine/dtype"
	"deephavengo/engine/mem"
	"deephavengo/engine/prefetch"
)

// Sums is a sum for each slot. Terms of the usual size are added as integers, in a window that all slots share, and
// the others as pairs of doubles. Its zero value is empty. After an error it can only be freed.
type Sums struct {
	fixed  mem.Array[fixed]
	window window
	// outliers takes no memory until there is one.
	outliers pairs
	// misses counts the terms outside the window. When they have paid for it, another window is chosen.
	misses, patience int
	err              error
}

// Grow makes room for that many slots.
func (s *Sums) Grow(slots int) error { return s.fixed.Grow(slots, fixedZero) }

// Reserve sets memory aside for that many slots.
func (s *Sums) Reserve(slots int) error { return s.fixed.Reserve(slots - len(s.fixed.Values)) }

// Free returns the memory.
func (s *Sums) Free() {
	s.fixed.Free()
	s.outliers.Free()
}

// Add adds each value to the sum of its slot if sign is 1, and takes it back if sign is -1.
func (s *Sums) Add(slots []int32, values []float64, sign int64) error {
	for len(values) > 0 {
		n := min(len(values), mostTerms)
		s.adapt(values[:n])
		prefetch.Scattered(s.fixed.Values, slots[:n], 0)
		s.addSome(slots[:n], values[:n], sign)
		slots, values = slots[n:], values[n:]
	}
	return s.err
}

// lanes is how many values the vector loops take or refuse together.
const lanes = 4

func (s *Sums) addSome(slots []int32, values []float64, sign int64) {
	overflowing := false
	// Each refusal doubles the stretch that is then added one by one, in case outliers are common.
	for at, stretch := 0, lanes; at < len(values); stretch = min(2*stretch, 16*lanes) {
		if useAVX2 && s.patience > 0 {
			done, near := scatterAVX2(s.fixed.Values, slots[at:], values[at:], &s.window, float64(sign))
			at, overflowing = at+done, overflowing || near
		}
		for end := min(at+stretch, len(values)); at < end; at++ {
			s.addOne(slots[at], values[at], sign)
		}
	}
	for i := 0; overflowing && i < len(slots); i++ {
		s.addLimbs(slots[i], 0, 0)
	}
}

// blockValues is how many values of a run the vector loop takes or refuses together.
const blockValues = 16 * lanes

// AddRun is Add for values that all go to one slot. If they may be null, it leaves out those that are, and counts them.
func (s *Sums) AddRun(slot int32, values []float64, sign int64, nullable bool) (nulls int, err error) {
	var skip uint64 // leaving out zeros changes nothing
	if nullable {
		skip = math.Float64bits(dtype.NullDouble)
	}
	for len(values) > 0 {
		some := values[:min(len(values), mostTerms)]
		s.adapt(some)
		done, end := 0, len(some)
		if useAVX2 && s.patience > 0 {
			var high, low int64
			var skipped int
			done, skipped, high, low = totalAVX2(some, &s.window, skip)
			s.addLimbs(slot, high*sign, low*sign)
			nulls, end = nulls+skipped, min(done+blockValues, end)
		}
		for _, x := range some[done:end] {
			if math.Float64bits(x) == skip {
				nulls++
			} else {
				s.addOne(slot, x, sign)
			}
		}
		values = values[end:]
	}
	if !nullable {
		nulls = 0
	}
	return nulls, s.err
}

// adapt chooses the first window, or a better one, by the values to come.
func (s *Sums) adapt(values []float64) {
	if s.patience > 0 && s.misses < s.patience+len(s.fixed.Values) {
		return
	}
	w, ok := windowFor(values)
	if !ok {
		return
	}
	for slot := 0; s.patience > 0 && w != s.window && slot < len(s.fixed.Values); slot++ {
		s.evict(int32(slot))
	}
	s.window, s.misses, s.patience = w, 0, max(2*s.patience, mostTerms)
}

func (s *Sums) addOne(slot int32, x float64, sign int64) {
	if x == 0 {
		return
	}
	if high, low, ok := s.window.split(x); ok && s.patience > 0 {
		s.addLimbs(slot, high*sign, low*sign)
		return
	}
	s.misses++
	s.addOutlier(slot, x, sign)
}

func (s *Sums) addLimbs(slot int32, high, low int64) {
	f := &s.fixed.Values[slot]
	if f[0], f[1] = f[0]+high, f[1]+low; f.nearOverflow() {
		s.evict(slot)
	}
}

// evict moves a sum out of the window.
func (s *Sums) evict(slot int32) {
	for _, term := range s.window.terms(s.fixed.Values[slot]) {
		if term != 0 {
			s.addOutlier(slot, term, 1)
		}
	}
	s.fixed.Values[slot] = fixedZero
}

func (s *Sums) addOutlier(slot int32, x float64, sign int64) {
	if s.reach(slot) {
		s.outliers.add(slot, x, sign)
	}
}

func (s *Sums) reach(slot int32) bool {
	if int(slot) >= len(s.outliers.Values) && s.err == nil {
		s.err = s.outliers.Grow(len(s.fixed.Values), pair{})
	}
	return s.err == nil
}

// Merge adds other's sum i to the sum into[i].
func (s *Sums) Merge(other *Sums, into []int32) error {
	if s.patience == 0 {
		s.window, s.patience = other.window, other.patience
	}
	theirs := other.fixed.Values[:len(into)]
	if s.window == other.window {
		for i, slot := range into {
			s.addLimbs(slot, theirs[i][0]-bias, theirs[i][1]-bias)
		}
	} else {
		for i, slot := range into {
			for _, term := range other.window.terms(theirs[i]) {
				s.addOne(slot, term, 1)
			}
		}
	}
	for i, p := range other.outliers.Values {
		s.addOne(into[i], p.high, 1)
		s.addOne(into[i], p.low, 1)
	}
	for i, rest := range other.outliers.rests {
		if s.reach(into[i]) {
			s.outliers.restOf(into[i]).AddSum(rest)
		}
	}
	return s.err
}

// Clear makes a sum zero.
func (s *Sums) Clear(slot int32) {
	s.fixed.Values[slot] = fixedZero
	s.outliers.clear(slot)
}

// AddTo adds the sum of a slot to total.
func (s *Sums) AddTo(total *Sum, slot int32) {
	for _, term := range s.window.terms(s.fixed.Values[slot]) {
		total.Add(term, 1)
	}
	s.outliers.addTo(total, slot)
}

// Values sets values to the doubles nearest to the sums of the slots.
func (s *Sums) Values(values []float64, slots []int32) {
	for i, slot := range slots {
		values[i] = s.window.value(s.fixed.Values[slot])
	}
	var total Sum
	for i := 0; i < len(slots) && len(s.outliers.Values) > 0; i++ {
		if s.outliers.has(slots[i]) {
			total.Reset()
			s.AddTo(&total, slots[i])
			values[i] = total.Value()
		}
	}
}
