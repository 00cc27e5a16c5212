package csv

import (
	"math"
	"sync"

	"deephavengo/connect/cells"
	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/vec"
)

// rivalry follows whether a column could also be read in the opposite style.
type rivalry struct {
	sync.Mutex
	// ruledOut is set once a cell does not fit the rival.
	ruledOut bool
	// differs is set once the rival reads a cell otherwise. The rest describes the first such cell.
	differs            bool
	at                 int
	cell, ours, theirs string
}

func (r *rivalry) compare(s *vec.Scratch, rival *cells.Reading, ours vec.Vector, texts []string, starts []int) {
	r.Lock()
	settled := r.ruledOut
	r.Unlock()
	if settled {
		return
	}
	theirs, bad := rival.Parse(s, texts)
	r.Lock()
	defer r.Unlock()
	r.ruledOut = r.ruledOut || bad >= 0
	for i := 0; i < len(texts) && !r.ruledOut && (!r.differs || starts[i] < r.at); i++ {
		if !sameValue(ours, theirs, i) {
			r.differs, r.at, r.cell, r.ours, r.theirs = true, starts[i], texts[i], library.Format(ours, i), library.Format(theirs, i)
		}
	}
}

func sameValue(a, b vec.Vector, i int) bool {
	if a.Type == dtype.Double && b.Type == dtype.Double {
		return math.Float64bits(vec.Values[float64](a)[i]) == math.Float64bits(vec.Values[float64](b)[i])
	}
	order, _ := vec.CompareObjects(a.Get(i), b.Get(i))
	return order == 0
}

// settle deals with the columns that fit two styles. If other columns show which one the file has it returns that
// choice, and otherwise the question to ask. It returns neither if no column is in doubt.
func (f *file) settle(guesses []guess) (cells.Choice, error) {
	shown := map[cells.Choice]bool{}
	for c := range guesses {
		if g := &guesses[c]; g.rivalry.ruledOut {
			shown[g.readings[g.tried].Assumes] = true
		}
	}
	for c := range guesses {
		r, assumed := guesses[c].rivalry, guesses[c].readings[guesses[c].tried].Assumes
		switch {
		case r.ruledOut || !r.differs:
		case shown[assumed.Opposite()] && !shown[assumed]:
			return assumed.Opposite(), nil
		case shown[assumed] == shown[assumed.Opposite()]:
			advice := `decimal="." or decimal="," to name the decimal mark`
			if assumed >= cells.MonthFirst {
				advice = "day_first=True or day_first=False"
			}
			return 0, f.errorAt(r.at, "%.60q in column %q could be %s or %s; pass %s", r.cell, f.names[c], r.ours, r.theirs, advice)
		}
	}
	return 0, nil
}
