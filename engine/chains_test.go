package engine

import (
	"strings"
	"testing"

	"deephavengo/engine/enginetest"
	"deephavengo/engine/exec"
	"deephavengo/engine/ops"
	"deephavengo/engine/table"
)

// A link makes a table with the columns Sym, Key and V of one or two others. Each line is an operation.
type link struct {
	inputs int
	// unordered is set where the order of groups depends on history.
	unordered bool
	script    string
}

const (
	same     = "\nview {\"formulas\": [\"Sym\", \"Key\", \"V = (int)(V % 50)\"]}"
	joined   = "\nview {\"formulas\": [\"Sym\", \"Key\", \"V = isNull(W) ? V : (int)((V + W) % 50)\"]}"
	mergeAll = `merge_constituents {"column": "T"}`
	capped   = "\nhead {\"num_rows\": 150}"
)

var links = []link{
	{1, false, `where {"filters": ["V % 3 != 0"]}`},
	{1, false, `update {"formulas": ["V = V + Key", "Sym = V > 20 ? Sym + 1 : Sym"]}`},
	{1, false, `update_view {"formulas": ["V = V_[i - 1]"]}`},
	{1, false, `lazy_update {"formulas": ["Key = V % 4"]}`},
	{1, false, `select {"formulas": ["Sym", "Key", "V"]}`},
	{1, false, `sort {"order_by": ["V"], "descending": [true]}`},
	{1, false, `sort {"order_by": ["Sym", "Key"]}`},
	{1, false, `reverse {}`},
	{1, false, `tail {"num_rows": 25}`},
	{1, false, `slice {"start": 2, "stop": -2}`},
	{1, true, `agg_by {"by": ["Sym", "Key"], "aggregations": [{"kind": "sum", "columns": ["V"]}]}` + same},
	{1, true, `agg_by {"by": ["Sym", "Key"], "aggregations": [{"kind": "last", "columns": ["V"]}]}` + same},
	{1, true, `agg_by {"by": ["Sym"], "aggregations": [{"kind": "max", "columns": ["V"]}, {"kind": "first", "columns": ["Key"]}]}` + same},
	{1, true, `agg_by {"by": ["Key"], "aggregations": [{"kind": "group", "columns": ["Sym", "V"]}]}` + "\nungroup {}" + same},
	{1, true, `tail_by {"by": ["Sym"], "num_rows": 3}` + same},
	{1, true, `select_distinct {"formulas": ["Sym", "Key", "V = V % 2"]}`},
	{1, false, `update_by {"by": ["Sym"], "ops": [{"kind": "cum_sum", "cols": ["V"]}]}` + same},
	{1, false, `update_by {"by": ["Key"], "ops": [{"kind": "rolling_max", "cols": ["V"], "rev": 3, "fwd": 1}]}` + same},
	{2, false, `natural_join {"on": ["Sym", "Key"], "joins": ["W = V"], "type": "last_match"}` + joined},
	{2, false, `aj {"on": ["Sym", "V"], "joins": ["W = Key"]}` + joined},
	{2, false, `aj {"on": ["V"], "joins": ["W = Key"], "reverse": true}` + joined},
	{2, false, `join {"on": ["Sym", "Key"], "joins": ["W = V"]}` + joined + capped},
	{2, false, `join {"on": ["Key", "V"], "joins": ["W = V"], "keep_left": true}` + joined + capped},
	{2, false, `join {"on": ["Key", "V"], "joins": ["W = V"], "keep_left": true, "keep_right": true}` + joined + capped},
	{2, false, `range_join {"on": ["Sym", "<- Key <= V <= V"], "aggs": [{"kind": "group", "columns": ["W = V"]}]}` +
		"\nupdate {\"formulas\": [\"W = (int)sum(W)\"]}" + joined},
	{2, false, `merge {}` + capped},
	{1, false, `flatten {}`},
	{1, true, `partition_by {"by": ["Sym"], "column": "T", "drop_empty": true}` + "\n" + mergeAll},
	{2, false, `where_in {"cols": ["V"]}`},
	{2, false, `where_in {"cols": ["Key", "V"], "inverted": true}`},
}

type withSecondInput struct {
	ops.Spec
	second *table.Table
}

func (s withSecondInput) Apply(ctx *exec.Context, env ops.Env, inputs ...*table.Table) (*table.Table, error) {
	return s.Spec.Apply(ctx, env, inputs[0], s.second)
}

func (l link) check(w *enginetest.World, inputs ...*table.Table) *table.Table {
	query := enginetest.Query{Inputs: inputs, Unordered: l.unordered}
	for line := range strings.Lines(l.script) {
		name, arguments, _ := strings.Cut(line, " ")
		spec, err := Decode(name, []byte(arguments))
		w.Must(err)
		if line == mergeAll {
			spec = withSecondInput{spec, inputs[0]}
		}
		query.Specs = append(query.Specs, spec)
	}
	return w.Check(query)
}

// Inputs are drawn from all earlier tables, which gives diamonds and self-joins.
func TestRandomGraphs(t *testing.T) {
	enginetest.Run(t, 40, func(w *enginetest.World) {
		start := link{script: `view {"formulas": ["Sym", "Key", "V = I"]}`}
		tables := []*table.Table{start.check(w, w.AnySource()), start.check(w, w.AnySource())}
		for range 7 {
			next := enginetest.Pick(w, links...)
			inputs := []*table.Table{enginetest.Pick(w, tables[max(0, len(tables)-2):]...), enginetest.Pick(w, tables...)}
			tables = append(tables, next.check(w, inputs[:next.inputs]...))
		}
		w.Step(6)
	})
}
