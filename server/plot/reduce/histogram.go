package reduce

import "math"

const (
	// roundBins is the most bins that are shown, and fineBins the most of which they are made.
	roundBins = 80
	fineBins  = 2000
)

// RoundBins counts the one column's values in bins whose width is 1, 2 or 5 times a power of ten. It keeps finer bins,
// ten of which make one of the next size, so the counts stay exact as the range grows.
type RoundBins struct {
	shown, span Range
	// A fine bin is 10^exponent wide, and counts starts with the one numbered first.
	exponent int
	first    float64
	counts   [][]float64
}

// NewRoundBins returns a reducer that has seen no rows. Whole numbers get no bins narrower than 1.
func NewRoundBins(view View, whole bool) *RoundBins {
	r := &RoundBins{shown: view.X.orEverything(), span: nothing, exponent: -300}
	if whole {
		r.exponent = 0
	}
	return r
}

// Add implements Reducer.
func (r *RoundBins) Add(series []int32, columns [][]float64) {
	r.counts = grown(r.counts, series, func() []float64 { return make([]float64, fineBins+1) })
	xs, shown, span := columns[0][:len(series)], r.shown, r.span
	for _, x := range xs {
		if shown.has(x) {
			span = span.with(x)
		}
	}
	if span != r.span {
		r.cover(span)
	}
	bin, first, counts := binOf(r.exponent), r.first, r.counts
	for i, number := range series {
		if x := xs[i]; shown.has(x) {
			counts[number][min(max(int(bin.of(x)-first), 0), fineBins)]++
		}
	}
}

// decimalBin multiplies or divides by a whole power of ten, which is exact where its inverse is not.
type decimalBin struct {
	power float64
	below bool
}

func binOf(exponent int) decimalBin {
	return decimalBin{math.Pow10(max(exponent, -exponent)), exponent < 0}
}

func (b decimalBin) of(x float64) float64 {
	if b.below {
		const rounding = 1e-15 // 0.29 * 100 is just under 29
		x *= b.power
		return math.Floor(x + math.Abs(x)*rounding)
	}
	return math.Floor(x / b.power)
}

func (b decimalBin) start(number float64) float64 {
	if b.below {
		return number / b.power
	}
	return number * b.power
}

func (r *RoundBins) cover(span Range) {
	const exactNumbers = 1e13
	exponent := r.exponent
	for ; ; exponent++ {
		if lo, hi := binOf(exponent).of(span.Lo), binOf(exponent).of(span.Hi); hi-lo < fineBins && max(-lo, hi) < exactNumbers {
			break
		}
	}
	first, merged := binOf(exponent).of(span.Lo), math.Pow10(min(exponent-r.exponent, 20))
	if first != r.first || exponent != r.exponent {
		for s, old := range r.counts {
			r.counts[s] = make([]float64, fineBins+1)
			for i, count := range old {
				if count > 0 {
					r.counts[s][min(max(int(math.Floor((r.first+float64(i))/merged)-first), 0), fineBins)] += count
				}
			}
		}
	}
	r.span, r.exponent, r.first = span, exponent, first
}

// Series implements Reducer: the start, the end and the count of each bin.
func (r *RoundBins) Series(number int) [][]float64 {
	columns := make([][]float64, 3)
	if r.span == nothing || number >= len(r.counts) {
		return columns
	}
	bin := binOf(r.exponent)
	last := bin.of(r.span.Hi)
	var step float64
	for _, step = range []float64{1, 2, 5, 10, 20, 50} {
		if math.Floor(last/step)-math.Floor(r.first/step) < roundBins {
			break
		}
	}
	if r.span.Lo == r.span.Hi && r.exponent < 0 { // one value has no scale of its own
		total := 0.0
		for _, count := range r.counts[number] {
			total += count
		}
		return [][]float64{{math.Floor(r.span.Lo)}, {math.Floor(r.span.Lo) + 1}, {total}}
	}
	for start := math.Floor(r.first/step) * step; start <= last; start += step {
		count := 0.0
		for _, fine := range r.counts[number][int(max(start-r.first, 0)):int(min(start+step-r.first, fineBins+1))] {
			count += fine
		}
		for i, value := range []float64{bin.start(start), bin.start(start + step), count} {
			columns[i] = append(columns[i], value)
		}
	}
	return columns
}

// EvenBins counts the one column's values in a given number of bins over a given range. The last bin has both its ends.
type EvenBins struct {
	bins   int
	over   Range
	seen   Range
	counts [][]float64
}

// NewEvenBins returns a reducer that has seen no rows. With no range it only finds out what Seen returns.
func NewEvenBins(bins int, over *Range) *EvenBins {
	r := &EvenBins{bins: bins, over: nothing, seen: nothing}
	if over != nil {
		r.over = *over
	}
	if r.over.Lo == r.over.Hi {
		r.over = Range{r.over.Lo - 0.5, r.over.Hi + 0.5}
	}
	return r
}

// Seen returns the range of all values, counted or not, or nil if there were none.
func (r *EvenBins) Seen() *Range {
	if r.seen == nothing {
		return nil
	}
	return new(r.seen)
}

// Add implements Reducer.
func (r *EvenBins) Add(series []int32, columns [][]float64) {
	r.counts = grown(r.counts, series, func() []float64 { return make([]float64, r.bins) })
	lo, half, bins, seen := r.over.Lo/2, r.over.Hi/2-r.over.Lo/2, float64(r.bins), r.seen // halves cannot overflow
	for i, number := range series {
		x := columns[0][i]
		if seen = seen.with(x); r.over.has(x) {
			r.counts[number][min(max(int((x/2-lo)*bins/half), 0), r.bins-1)]++
		}
	}
	r.seen = seen
}

// Series implements Reducer: the start, the end and the count of each bin.
func (r *EvenBins) Series(number int) [][]float64 {
	if r.over == nothing || number >= len(r.counts) {
		return make([][]float64, 3)
	}
	edges := make([]float64, r.bins+1)
	for i := range edges {
		edges[i] = r.over.Lo + (r.over.Hi/float64(r.bins)-r.over.Lo/float64(r.bins))*float64(i)
	}
	return [][]float64{edges[:r.bins], edges[1:], append([]float64(nil), r.counts[number]...)}
}
