package requests

import (
	"math"

	"deephavengo/engine/dtype"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/updateby"
	"deephavengo/server/wire"
)

func (o *Operation) updateBy(r *wire.UpdateBy) ops.Spec {
	spec := updateby.UpdateBy{By: r.By}
	for _, step := range r.Steps {
		kind, message := chosen(step.Columns.GetKind())
		op := updateby.Operation{Kind: kind, Cols: step.Columns.GetPairs()}
		switch r := message.(type) {
		case *wire.Nothing:
		case *wire.CountWhere:
			op.Cols, op.Filters = []string{r.Name}, filtersOf(r.Filters)
		case *wire.Delta:
			op.AfterNull = pick(o, "null behaviour", r.Options.GetAfterNull(), "", updateby.GiveNull, updateby.GiveValue, updateby.GiveZero)
		case *wire.Decay:
			o.decay(&op, r)
		case *wire.Window:
			o.window(&op, r)
		default:
			o.fail("this server does not have that update_by operation")
		}
		spec.Ops = append(spec.Ops, op)
	}
	return spec
}

// reach returns a whole number of rows or nanoseconds.
func (o *Operation) reach(r *wire.Reach) int64 {
	if period := r.GetTime(); period != nil {
		return o.nanos(dtype.Duration, period.Text, period.Nanos)
	}
	ticks := r.GetTicks().GetTicks()
	if ticks != math.Trunc(ticks) || math.Abs(ticks) > 1<<53 {
		o.fail("a window cannot have %v rows", ticks)
	}
	return int64(ticks)
}

func (o *Operation) decay(op *updateby.Operation, r *wire.Decay) {
	if op.Time, op.Decay = r.Reach.GetTime().GetColumn(), r.Reach.GetTicks().GetTicks(); r.Reach.GetTime() != nil {
		op.Decay = float64(o.reach(r.Reach))
	}
	choices := []updateby.BadData{"", updateby.Throw, updateby.Reset, updateby.Skip, updateby.Poison}
	op.OnNull = pick(o, "treatment of nulls", r.Options.GetOnNull(), choices...)
	op.OnNaN = pick(o, "treatment of NaN", r.Options.GetOnNan(), choices...)
	if precision := r.Options.GetPrecision(); precision != nil {
		if op.Precision = int(precision.Digits); op.Precision == 0 {
			op.Precision = updateby.Unlimited
		}
	}
}

func (o *Operation) window(op *updateby.Operation, r *wire.Window) {
	op.Time, op.Rev, op.Fwd = r.Reverse.GetTime().GetColumn(), o.reach(r.Reverse), o.reach(r.Forward)
	switch op.Kind {
	case "rolling_wavg":
		op.Weight = r.Text
	case "rolling_count_where":
		op.Cols, op.Filters = []string{r.Text}, filtersOf(r.More)
	case "rolling_formula":
		if op.Formula = r.Text; len(r.More) > 0 {
			op.Param = r.More[0]
		}
	}
}
