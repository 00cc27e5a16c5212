package requests

import (
	"strconv"
	"strings"

	"deephavengo/engine/dtype"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/aggregate"
	"deephavengo/engine/ops/aggregate/parts"
	"deephavengo/server/wire"
)

func (o *Operation) aggregate(r *wire.Aggregate) ops.Spec {
	if r.InitialGroups != nil {
		o.Sources = append(o.Sources, r.InitialGroups)
	}
	return parts.By{Aggregations: o.aggregations(r.Aggregations), By: r.By, PreserveEmpty: r.PreserveEmpty}
}

func (o *Operation) aggregations(requested []*wire.Aggregation) []aggregate.Aggregation {
	all := make([]aggregate.Aggregation, len(requested))
	for i, a := range requested {
		switch kind, message := chosen(a); r := message.(type) {
		case *wire.Statistics:
			all[i] = o.statistic(r.Statistic, r.Pairs)
		case *wire.Named:
			all[i] = aggregate.Aggregation{Kind: kind, Columns: []string{r.Name}}
		case *wire.CountWhere:
			all[i] = aggregate.Aggregation{Kind: kind, Columns: []string{r.Name}, Filters: filtersOf(r.Filters)}
		case *wire.Partition:
			all[i] = aggregate.Aggregation{Kind: kind, Columns: []string{r.Name}, DropKeys: !r.KeepKeys}
		case *wire.Formula:
			all[i] = aggregate.Aggregation{Kind: kind, Formula: r.Formula.GetName()}
		default:
			o.fail("this server does not have that aggregation")
		}
	}
	return all
}

func (o *Operation) statistic(statistic *wire.Statistic, pairs []string) aggregate.Aggregation {
	kind, message := chosen(statistic)
	a := aggregate.Aggregation{Kind: kind, Columns: pairs}
	switch r := message.(type) {
	case *wire.Nothing:
	case *wire.Estimate: // answered exactly
		a.Kind, a.Percentile = "pct", r.Percentile
	case *wire.Median:
		a.Kind, a.Percentile, a.Average = "pct", 0.5, r.Average
	case *wire.Percentile:
		a.Percentile, a.Average = r.Percentile, r.Average
	case *wire.Template:
		a.Formula, a.Parameter = r.Formula, r.Parameter
	case *wire.Named:
		a.Other = r.Name
	case *wire.Sorted:
		names := make([]string, len(r.Columns))
		for i, column := range r.Columns {
			names[i] = column.Name
		}
		a.Other = strings.Join(names, ",")
	case *wire.Distinct:
		a.Nulls, a.Sentinel = r.Nulls, o.sentinel(r.Sentinel)
	default:
		o.fail("this server does not have that aggregation")
	}
	return a
}

func (o *Operation) sentinel(s *wire.Sentinel) string {
	switch {
	case s == nil:
	case s.Text != nil:
		return o.literal(dtype.String, *s.Text)
	case s.Int != nil:
		return o.literal(dtype.Int, *s.Int)
	case s.Long != nil:
		return o.literal(dtype.Long, *s.Long)
	case s.Float != nil:
		return o.literal(dtype.Float, *s.Float)
	case s.Double != nil:
		return o.literal(dtype.Double, *s.Double)
	case s.Bool != nil:
		return strconv.FormatBool(*s.Bool)
	case s.Byte != nil:
		return o.literal(dtype.Byte, int8(*s.Byte))
	case s.Short != nil:
		return o.literal(dtype.Short, int16(*s.Short))
	case s.Char != nil:
		return o.literal(dtype.Char, uint16(*s.Char))
	}
	return ""
}

// combo is the older request that the Go and C++ clients make. A lone part without columns applies to all of them.
func (o *Operation) combo(r *wire.Combo) ops.Spec {
	spec := aggregate.By{By: r.By}
	for _, part := range r.Parts {
		a := aggregate.Aggregation{Columns: part.Pairs, Kind: pick(o, "aggregation", part.Kind,
			"sum", "abs_sum", "group", "avg", "count", "first", "last", "min", "max", "median", "pct", "std", "var", "weighted_avg")}
		switch a.Kind {
		case "count":
			a.Columns = []string{part.Column}
		case "median":
			a.Kind, a.Percentile, a.Average = "pct", 0.5, true
		case "pct":
			a.Percentile, a.Average = part.Percentile, part.Average
		case "weighted_avg":
			a.Other = part.Column
		}
		if len(r.Parts) == 1 && len(a.Columns) == 0 {
			return aggregate.AllBy{Aggregation: a, By: r.By}
		}
		spec.Aggregations = append(spec.Aggregations, a)
	}
	return spec
}
