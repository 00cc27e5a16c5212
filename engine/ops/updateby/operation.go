package updateby

import (
	"slices"
	"strings"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/table"
)

// Operation is one calculation, on any number of columns.
type Operation struct {
	// Kind is the name of the Python function without _tick or _time, such as "ema" or "rolling_sum".
	Kind string `json:"kind"`
	// Cols are "Result = Source" pairs, or bare names to replace. None means all columns that the kind accepts.
	Cols []string `json:"cols"`
	// Time names a column of instants or of nanoseconds. With it Decay, Rev and Fwd are nanoseconds, else rows.
	Time  string  `json:"time"`
	Decay float64 `json:"decay"`
	// Rev and Fwd are the reach of a window. In rows, Rev counts the row itself.
	Rev int64 `json:"rev"`
	Fwd int64 `json:"fwd"`

	// OnNull and OnNaN are for the exponential kinds.
	OnNull BadData `json:"on_null"`
	OnNaN  BadData `json:"on_nan"`
	// Precision is the digits that the exponential kinds keep of big numbers: 34 if it is 0, or Unlimited.
	Precision int `json:"precision"`
	// AfterNull is for delta.
	AfterNull AfterNull `json:"after_null"`
	// Weight is the column of weights for rolling_wavg.
	Weight string `json:"weight"`
	// Filters are the conditions of the count_where kinds, whose one result Cols names.
	Filters []bind.Filter `json:"filters"`
	// Formula is "Result = expression", or with Param an expression in which Param stands for each of Cols.
	Formula string `json:"formula"`
	Param   string `json:"param"`
	// Step is for the kind custom, unless the function Custom made the operation.
	Step Step `json:"step"`

	native *kind
}

// Unlimited is the Precision that never rounds.
const Unlimited = -1

// BadData is what an exponential kind does at a null or a NaN. Its zero value is Skip.
type BadData string

// The choices of BadData. Poison makes all later results NaN; for a null it is Skip.
const (
	Skip   BadData = "skip"
	Reset  BadData = "reset"
	Throw  BadData = "throw"
	Poison BadData = "poison"
)

// AfterNull is what delta gives for a value that follows a null, or no row. Its zero value is GiveNull.
type AfterNull string

// The choices of AfterNull.
const (
	GiveNull  AfterNull = "null"
	GiveValue AfterNull = "value"
	GiveZero  AfterNull = "zero"
)

// kind plans an operation on one column.
type kind struct {
	accepts func(t *dtype.Type) bool
	// implied, if set, narrows the columns that an operation without Cols takes.
	implied func(t *dtype.Type) bool
	plan    func(p planner, source input) (*output, error)
}

var kinds = map[string]kind{
	"cum_sum":      {summable, nil, planCumSum},
	"cum_prod":     {number, nil, planCumProd},
	"cum_min":      {ordered, number, planCumExtreme},
	"cum_max":      {ordered, number, planCumExtreme},
	"cum_count":    {anything, nil, planCumCount},
	"cum_avg":      {summable, nil, planCumAvg},
	"cum_std":      {summable, nil, planCumStd},
	"forward_fill": {anything, nil, planForwardFill},
	"custom":       {anything, number, planStep},
	"delta":        {subtractable, number, planDelta},

	"ema":   {number, nil, planExponential},
	"ems":   {number, nil, planExponential},
	"emmin": {number, nil, planExponential},
	"emmax": {number, nil, planExponential},
	"emstd": {number, nil, planExponential},

	"rolling_sum":    {summable, nil, planRollingSum},
	"rolling_avg":    {summable, nil, planRollingAvg},
	"rolling_count":  {anything, nil, planRollingCount},
	"rolling_min":    {ordered, number, planRollingExtreme},
	"rolling_max":    {ordered, number, planRollingExtreme},
	"rolling_prod":   {number, nil, planRollingProd},
	"rolling_std":    {summable, nil, planRollingStd},
	"rolling_wavg":   {number, nil, planRollingWavg},
	"rolling_median": {primitive, nil, planRollingMedian},
	"rolling_group":  {anything, nil, planRollingGroup},
}

func anything(*dtype.Type) bool       { return true }
func primitive(t *dtype.Type) bool    { return t.IsNumeric() || t == dtype.Char }
func number(t *dtype.Type) bool       { return primitive(t) || t.IsBig() }
func summable(t *dtype.Type) bool     { return number(t) || t == dtype.Bool }
func subtractable(t *dtype.Type) bool { return number(t) || t == dtype.Instant }

func ordered(t *dtype.Type) bool {
	return t.Kind != dtype.Any || t.IsBig() || t == dtype.ZonedDateTime
}

// planner turns an operation into outputs.
type planner struct {
	Operation
	parent *table.Table
	by     []int
	scope  formula.Scope
	ctx    *exec.Context
	// held has the functions that release what the outputs hold.
	held *[]func()
}

func (p planner) plan() ([]*output, error) {
	if err := p.checkChoices(); err != nil {
		return nil, err
	}
	if p.native != nil {
		return p.planEach(*p.native)
	}
	switch p.Kind {
	case "cum_count_where":
		return p.planCountWhere(planCumCount)
	case "rolling_count_where":
		return p.planCountWhere(planRollingCount)
	case "rolling_formula":
		return p.planFormula()
	}
	k, known := kinds[p.Kind]
	if !known {
		return nil, fault.Input("update_by has no operation %q", p.Kind)
	}
	return p.planEach(k)
}

func (p planner) checkChoices() error {
	behaviours := []BadData{"", Skip, Reset, Throw, Poison}
	if !slices.Contains(behaviours, p.OnNull) || !slices.Contains(behaviours, p.OnNaN) {
		return fault.Input("on_null and on_nan must be one of %q", behaviours[1:])
	}
	if choices := []AfterNull{"", GiveNull, GiveValue, GiveZero}; !slices.Contains(choices, p.AfterNull) {
		return fault.Input("after_null must be one of %q", choices[1:])
	}
	return nil
}

func (p planner) planEach(k kind) ([]*output, error) {
	pairs, err := table.ParsePairs(p.Cols)
	if err != nil {
		return nil, err
	}
	if len(pairs) == 0 {
		pairs = p.impliedPairs(k)
	}
	outputs := make([]*output, len(pairs))
	for i, pair := range pairs {
		source, err := p.source(pair.Right, k.accepts)
		if err != nil {
			return nil, err
		}
		if outputs[i], err = k.plan(p, source); err != nil {
			return nil, err
		}
		outputs[i].name = pair.Left
	}
	return outputs, nil
}

func (p planner) impliedPairs(k kind) (pairs []table.Pair) {
	for at, name := range p.parent.Names {
		t := p.parent.Columns[at].Type()
		if k.accepts(t) && (k.implied == nil || k.implied(t)) && name != p.Time && !slices.Contains(p.by, at) {
			pairs = append(pairs, table.Pair{Left: name, Right: name})
		}
	}
	return pairs
}

// source returns a column as an input, if it has an acceptable type.
func (p planner) source(name string, accepts func(*dtype.Type) bool) (input, error) {
	at, err := p.parent.Find(name)
	if err != nil {
		return input{}, err
	}
	if t := p.parent.Columns[at[0]].Type(); !accepts(t) {
		return input{}, fault.Input("%s cannot take the column %s, which has the type %s", p.Kind, name, t)
	}
	return columnInput(p.parent, at[0]), nil
}

// timeColumn returns the position of the Time column, or noTime for an operation by ticks.
func (p planner) timeColumn() (int, error) {
	if p.Time == "" {
		return noTime, nil
	}
	at, err := p.parent.Find(p.Time)
	if err != nil {
		return 0, err
	}
	if t := p.parent.Columns[at[0]].Type(); t != dtype.Instant && t != dtype.Long {
		return 0, fault.Input("the time column %s must hold instants or nanoseconds in a long, but has the type %s", p.Time, t)
	}
	return at[0], nil
}

// wantsMax tells the kinds that end in max from those that end in min.
func (p planner) wantsMax() bool { return strings.HasSuffix(p.Kind, "max") }

func timeDecreases(name string) error {
	return fault.Input("the times in %s must not decrease within a group: sort by %s first", name, name)
}
