package aggregate

import (
	"slices"
	"strings"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// output is a column of the result. It has one of read, picker and build.
type output struct {
	name string
	typ  *dtype.Type
	// from is the state that the output is read from, or nil if only the sizes of the groups matter.
	from *part

	// read computes the values of some groups. Several goroutines may call it at once, for different slots.
	read func(s *vec.Scratch, slots []int32) vec.Vector
	// picker chooses the row of each group whose value in the parent's column at source is the output.
	picker picker
	source int
	// build makes a static column with the slots as keys.
	build func(ctx *exec.Context) (column.Column, error)
}

// input is a column of the parent.
type input struct {
	column.Column
	name     string
	position int
}

// planner adds the states that an aggregation of one column needs, and says how to read the result.
type planner func(g *groups, a Aggregation, in input) (output, error)

var planners = map[string]planner{
	"count": planCount, "sum": planSum, "abs_sum": planSum, "avg": planAverage, "var": planVariance, "std": planVariance,
	"weighted_sum": planWeightedSum, "weighted_avg": planWeightedAverage,
	"min": planExtreme, "max": planExtreme, "pct": planPercentile,
	"first": planEnd, "last": planEnd, "sorted_first": planSortedEnd, "sorted_last": planSortedEnd,
	"count_distinct": planCountDistinct, "distinct": planDistinct, "unique": planUnique,
	"group": planGroup, "custom": planCustom, "count_where": planCountWhere,
}

func (a Aggregation) check() error {
	if planners[a.Kind] == nil && a.Kind != "formula" {
		return fault.Input("there is no aggregation %q", a.Kind)
	}
	return nil
}

func (a Aggregation) hasInput() bool {
	return a.Kind != "count" && a.Kind != "count_where" && (a.Kind != "formula" || a.Parameter != "")
}

func (a Aggregation) pairs() ([]table.Pair, error) {
	if len(a.Columns) == 0 {
		return nil, fault.Input("the aggregation %s names no column; only agg_all_by takes it so", a.Kind)
	}
	if a.hasInput() {
		return table.ParsePairs(a.Columns)
	}
	return []table.Pair{{Left: strings.TrimSpace(a.Columns[0])}}, nil
}

func (g *groups) planOutputs() error {
	for _, a := range g.aggregations {
		pairs, err := a.pairs()
		if err != nil {
			return err
		}
		for _, pair := range pairs {
			if err := g.planOutput(a, pair); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g *groups) planOutput(a Aggregation, pair table.Pair) (err error) {
	var in input
	if a.hasInput() {
		if in, err = g.input(pair.Right); err != nil {
			return err
		}
	}
	if g.repeatsKey(a, pair) {
		return nil
	}
	switch a.Kind {
	case "min", "max", "first", "last", "sorted_first", "sorted_last", "count_where", "count_distinct", "unique":
	case "sum", "abs_sum":
		g.sized = g.sized || !neverNull(in.Column)
	default:
		g.sized = true
	}
	out, err := planners[a.Kind](g, a, in)
	out.name = pair.Left
	g.outputs = append(g.outputs, out)
	return err
}

// repeatsKey reports whether an output is a key under its own name, which the result has already.
func (r *request) repeatsKey(a Aggregation, pair table.Pair) bool {
	return pair.Left == pair.Right && slices.Contains(r.keyNames, pair.Left) && (a.Kind == "first" || a.Kind == "last")
}

func (g *groups) input(name string) (input, error) {
	positions, err := g.parent.Find(strings.TrimSpace(name))
	if err != nil {
		return input{}, err
	}
	return input{g.parent.Columns[positions[0]], name, positions[0]}, nil
}

func (g *groups) names() []string {
	names := slices.Clone(g.keyNames)
	for _, out := range g.outputs {
		names = append(names, out.name)
	}
	return names
}

func unsuitable(a Aggregation, in input) error {
	return fault.Input("%s cannot be taken of the column %s, whose type is %s", a.Kind, in.name, in.Type())
}

func neverNull(c column.Column) bool {
	packed, ok := c.(*column.Packed)
	return ok && packed.Vector().NoNulls
}
