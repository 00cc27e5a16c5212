package requests

import (
	"strconv"
	"time"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/derive"
	"deephavengo/engine/ops/merge"
	"deephavengo/engine/ops/ordering"
	"deephavengo/engine/ops/source"
	"deephavengo/engine/ops/ungroup"
	"deephavengo/engine/table"
	"deephavengo/server/wire"
)

type snapshot struct{}

func (snapshot) Apply(ctx *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	return inputs[0].Snapshot(ctx)
}

// nanos reads a time of that type from the text, if there is one.
func (o *Operation) nanos(t *dtype.Type, text string, otherwise int64) int64 {
	if text == "" {
		return otherwise
	}
	value, err := library.ParseTimeLiteral(text)
	if err != nil || value.Type != t {
		o.fail("%.100q is not a %s", text, t)
		return 0
	}
	nanos, _ := value.Get(0).(int64)
	return nanos
}

func (o *Operation) clock(r *wire.Clock) ops.Spec {
	spec := source.Time{Period: time.Duration(o.nanos(dtype.Duration, r.PeriodText, r.Period)), Blink: r.Blink}
	if start := o.nanos(dtype.Instant, r.StartText, r.Start); start > 0 || r.StartText != "" {
		spec.Start = &start
	}
	return spec
}

func (o *Operation) ungroup(r *wire.Ungroup) ops.Spec {
	return ungroup.Ungroup{Columns: r.Columns, NullFill: r.NullFill}
}

func (o *Operation) merge(r *wire.Merge) ops.Spec {
	if o.Sources = r.Sources; len(r.Sources) == 0 {
		o.fail("a merge needs tables")
	}
	if r.Key == "" {
		return merge.Merge{}
	}
	o.Specs = append(o.Specs, merge.Merge{})
	return ordering.Sort{By: []string{r.Key}}
}

func (o *Operation) sort(keys []*wire.SortKey) ops.Spec {
	const descending, ascending, reverse = -1, 1, 2
	if len(keys) == 1 && keys[0].Direction == reverse {
		return ordering.Reverse{}
	}
	var spec ordering.Sort
	var magnitudes derive.UpdateView
	var added derive.DropColumns
	for i, key := range keys {
		name := key.Column
		if key.Direction != descending && key.Direction != ascending {
			o.fail("a sort by %q needs a direction", name)
		}
		if key.Absolute {
			name = "__magnitude" + strconv.Itoa(i)
			magnitudes.Formulas = append(magnitudes.Formulas, name+" = abs("+o.column(key.Column)+")")
			added.Columns = append(added.Columns, name)
		}
		spec.By, spec.Descending = append(spec.By, name), append(spec.Descending, key.Direction == descending)
	}
	if len(added.Columns) == 0 {
		return spec
	}
	o.Specs = append(o.Specs, magnitudes, spec)
	return added
}
