package updateby

import (
	"math"

	"deephavengo/engine/dtype"
	"deephavengo/engine/vec"
)

// The extremes of all fixed kinds are found as the greatest of long scores, which takes no branch. Null scores least,
// and NaN next, so that it wins only where there is no number.
const (
	nullScore = dtype.NullLong
	nanScore  = nullScore + 1
)

func planRollingExtreme(p planner, source input) (*output, error) {
	switch source.typ.Kind {
	case dtype.Text:
		return p.windowOutput(source.typ, reducing(dtype.IsNullString, extremeBy(dtype.CompareStrings, p.wantsMax())), source)
	case dtype.Any:
		return p.windowOutput(source.typ, reducingObjects(extremeBy(compareObjects, p.wantsMax())), source)
	}
	scale := scoring{floating: source.typ.IsFloating(), sign: int64(2*count(p.wantsMax()) - 1)}
	newSlider := func() slider { return &extremes{scoring: scale} }
	return p.windowOutput(source.typ, newSlider, source.as(widest(source.typ)).mapped(dtype.Long, scale.score))
}

type scoring struct {
	floating bool
	sign     int64
}

// sortable turns the bits of a double into a long that sorts as it does, and back.
func sortable(bits int64) int64 { return bits ^ int64(uint64(bits>>63)>>1) }

func (sc scoring) score(_ *vec.Scratch, out, v vec.Vector) {
	scores := vec.Values[int64](out)
	if !sc.floating {
		for i, x := range vec.Values[int64](v) {
			scores[i] = x * sc.sign // null is its own negative
		}
		return
	}
	for i, x := range vec.Values[float64](v) {
		switch {
		case x == dtype.NullDouble:
			scores[i] = nullScore
		case math.IsNaN(x):
			scores[i] = nanScore
		default:
			scores[i] = sortable(int64(math.Float64bits(x))) * sc.sign
		}
	}
}

// unscore overwrites the scores.
func (sc scoring) unscore(out, scored vec.Vector) {
	scores := vec.Values[int64](scored)
	if !sc.floating {
		sc.score(nil, scored, scored)
		narrow(out, scores)
		return
	}
	values := vec.Values[float64](scored)
	for i, score := range scores {
		switch score {
		case nullScore:
			values[i] = dtype.NullDouble
		case nanScore:
			values[i] = math.NaN()
		default:
			values[i] = math.Float64frombits(uint64(sortable(score * sc.sign)))
		}
	}
	narrow(out, values)
}

// extremes summarises scores with their sign bit flipped, which makes null the zero value.
type extremes struct {
	pivot[uint64]
	scoring
}

const signBit = 1 << 63

func (e *extremes) slide(s *vec.Scratch, c windows, out vec.Vector) {
	scores, results := vec.Values[uint64](c.inputs[0]), vec.Take[uint64](s, len(c.spans))
	for i, w := range c.spans {
		if !e.covers(w) {
			if !e.move(s, w) {
				return
			}
			var best uint64
			for k, window, suffixes := int(w.hi-w.lo)-1, scores[w.lo:w.hi], e.suffixes; k >= 0; k-- {
				best = max(best, window[k]^signBit)
				suffixes[k] = best
			}
		}
		for ; e.end < int(w.hi); e.end++ {
			e.prefix = max(e.prefix, scores[e.end]^signBit)
		}
		results[i] = max(e.suffixes[int(w.lo)-e.base], e.prefix) ^ signBit
	}
	e.unscore(out, vec.Of(dtype.Long, results))
}
