package orderbook

import "slices"

// Keyed is a fill or a reject with its symbol.
type Keyed[T any] struct {
	Symbol string
	Value  T
}

// Sorter puts the results of one Match in the order of the orders that caused them, as a single thread would have
// made them. Each list is valid until the next of its kind. The zero value is ready.
type Sorter struct {
	next    []int32
	fills   []Keyed[Fill]
	rejects []Keyed[Reject]
}

// Fills returns the outcomes' fills.
func (s *Sorter) Fills(outcomes []*Outcome) []Keyed[Fill] {
	s.fills = byTag(s, s.fills, outcomes, func(o *Outcome) []Fill { return o.Fills }, func(f *Fill) int64 { return f.Tag })
	return s.fills
}

// Rejects returns the outcomes' rejects.
func (s *Sorter) Rejects(outcomes []*Outcome) []Keyed[Reject] {
	s.rejects = byTag(s, s.rejects, outcomes, func(o *Outcome) []Reject { return o.Rejects }, func(r *Reject) int64 { return r.Tag })
	return s.rejects
}

// byTag is a counting sort. Tags are positions in the batch, and ascend within an outcome.
func byTag[T any](s *Sorter, sorted []Keyed[T], outcomes []*Outcome, list func(*Outcome) []T, tag func(*T) int64) []Keyed[T] {
	tags := 0
	for _, o := range outcomes {
		if values := list(o); len(values) > 0 {
			tags = max(tags, int(tag(&values[len(values)-1]))+1)
		}
	}
	s.next = slices.Grow(s.next[:0], tags)[:tags]
	clear(s.next)
	for _, o := range outcomes {
		for i, values := 0, list(o); i < len(values); i++ {
			s.next[tag(&values[i])]++
		}
	}
	total := int32(0)
	for i, count := range s.next {
		s.next[i], total = total, total+count
	}
	sorted = slices.Grow(sorted[:0], int(total))[:total]
	for _, o := range outcomes {
		for i, values := 0, list(o); i < len(values); i++ {
			at := &s.next[tag(&values[i])]
			sorted[*at] = Keyed[T]{o.Symbol, values[i]}
			*at++
		}
	}
	return sorted
}
