package requests

import (
	"fmt"
	"slices"

	"deephavengo/engine/ops"
	"deephavengo/engine/ops/join"
	"deephavengo/engine/table"
	"deephavengo/server/wire"
)

func (o *Operation) join(name string, message any) ops.Spec {
	switch r := message.(type) {
	case *wire.Join:
		return o.pairwise(name, r)
	case *wire.AsOf:
		return join.AsOf{Columns: join.Columns{On: append(r.On, r.Stamp), Joins: r.Joins}, Reverse: name == "raj"}
	case *wire.WhereIn:
		return join.WhereIn{Cols: r.On, Inverted: r.Inverted}
	case *wire.RangeJoin:
		return join.Range{On: append(r.On, o.rangeOf(r)), Aggregations: o.aggregations(r.Aggregations)}
	case *wire.MultiJoin:
		var spec join.Multi
		for _, input := range r.Inputs {
			o.Sources, spec.Inputs = append(o.Sources, input.Source), append(spec.Inputs, join.Columns{On: input.On, Joins: input.Joins})
		}
		return spec
	}
	o.fail("this server does not have that table operation")
	return nil
}

func (o *Operation) pairwise(name string, r *wire.Join) ops.Spec {
	columns := join.Columns{On: r.On, Joins: r.Joins}
	switch name {
	case "cross_join", "left_join":
		return join.Cross{Columns: columns, KeepLeft: name == "left_join"}
	case "exact_join":
		return join.Natural{Columns: columns, Type: join.ExactlyOne}
	case "natural_join":
		choice := pick(o, "join type", r.Choice, join.ErrorOnDuplicate, join.ErrorOnDuplicate, join.First, join.Last, join.ExactlyOne)
		return join.Natural{Columns: columns, Type: choice}
	}
	// The rule compares the right stamp with the left one.
	comparison := pick(o, "as-of rule", r.Rule, ">=", ">", "<=", "<")
	if pairs, err := table.ParsePairs(r.On); err == nil && len(pairs) > 0 && len(pairs) == len(r.On) {
		stamps := pairs[len(pairs)-1]
		columns.On = append(slices.Clone(r.On[:len(pairs)-1]), stamps.Left+comparison+stamps.Right)
	}
	return join.AsOf{Columns: columns, Reverse: r.Rule >= 2}
}

func (o *Operation) rangeOf(r *wire.RangeJoin) string {
	if r.Range != "" {
		return r.Range
	}
	start := pick(o, "range rule", r.StartRule-1, "%s < ", "%s <= ", "<- %s <= ")
	end := pick(o, "range rule", r.EndRule-1, " < %s", " <= %s", " <= %s ->")
	return fmt.Sprintf(start+"%s"+end, r.Start, r.Stamp, r.End)
}
