package aggregate

import (
	"slices"
	"strconv"
	"strings"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/formula"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/derive"
	"deephavengo/engine/table"
)

// staging turns an aggregation with formulas into three steps: aggregate, with the formulas' inputs grouped; compute
// the formulas; and show the results. Until the last, results have names that no formula can mean.
type staging struct {
	*request
	prefix       string
	aggregations []Aggregation
	grouped      []string
	// plain formulas come before those with a parameter, whose name may hide a column.
	plain, parameterized []string
	names, shown         []string
}

// unusedPrefix returns a legal name that no column's name starts with.
func unusedPrefix(t *table.Table) string {
	prefix := "__agg"
	for slices.ContainsFunc(t.Names, func(name string) bool { return strings.HasPrefix(name, prefix) }) {
		prefix += "_"
	}
	return prefix
}

func (r *request) runWithFormulas(ctx *exec.Context) (*table.Table, error) {
	st := &staging{request: r, prefix: unusedPrefix(r.parent)}
	for _, key := range r.keyNames {
		st.plain = append(st.plain, st.result(key)+" = "+key)
	}
	for _, a := range r.aggregations {
		if err := st.add(a); err != nil {
			return nil, err
		}
	}
	if err := table.CheckNames(st.names...); err != nil {
		return nil, err
	}
	if len(st.grouped) > 0 {
		st.aggregations = append(st.aggregations, Aggregation{Kind: "group", Columns: st.grouped})
	}
	r.aggregations = st.aggregations
	aggregated, err := r.run(ctx)
	if err != nil {
		return nil, err
	}
	defer aggregated.Release()
	steps := []ops.Spec{derive.Update{Formulas: slices.Concat(st.plain, st.parameterized)}, derive.View{Formulas: st.shown}}
	return ops.Chain(ctx, r.env, steps, aggregated)
}

// result adds a column to the result, and returns the name that it has until then.
func (st *staging) result(name string) string {
	hidden := st.prefix + strconv.Itoa(len(st.names))
	st.names, st.shown = append(st.names, name), append(st.shown, name+" = "+hidden)
	return hidden
}

func (st *staging) add(a Aggregation) error {
	if a.Kind == "formula" && a.Parameter == "" {
		return st.addFormula(a.Formula)
	}
	pairs, err := a.pairs()
	for _, pair := range pairs {
		if st.repeatsKey(a, pair) {
			continue
		}
		hidden := st.result(pair.Left)
		switch {
		case a.Kind == "formula":
			st.grouped = append(st.grouped, hidden+"_input = "+pair.Right)
			st.parameterized = append(st.parameterized, a.Parameter+" = "+hidden+"_input", hidden+" = "+a.Formula)
		case a.hasInput():
			a.Columns = []string{hidden + " = " + pair.Right}
			st.aggregations = append(st.aggregations, a)
		default:
			a.Columns = []string{hidden}
			st.aggregations = append(st.aggregations, a)
		}
	}
	if err == nil && a.Kind == "formula" {
		return table.CheckNames(a.Parameter)
	}
	return err
}

func (st *staging) addFormula(text string) error {
	name, expression, err := formula.Split(text)
	if err != nil {
		return err
	}
	program, err := formula.Compile(expression, formula.Env{Columns: st, Scope: st.env.Scope})
	if err != nil {
		return err
	}
	for _, in := range program.Inputs {
		if in.Name != "" && !slices.Contains(st.keyNames, in.Name) && !slices.Contains(st.grouped, in.Name) {
			st.grouped = append(st.grouped, in.Name)
		}
	}
	st.plain = append(st.plain, st.result(name)+" = "+expression)
	return nil
}

// ColumnType implements formula.Columns: a key is one value, and any other column is the group's vector.
func (st *staging) ColumnType(name string) *dtype.Type {
	position, ok := st.parent.Lookup(name)
	if !ok {
		return nil
	}
	if t := st.parent.Columns[position].Type(); !slices.Contains(st.keyNames, name) {
		return dtype.VectorOf(t)
	}
	return st.parent.Columns[position].Type()
}

// ColumnNames implements formula.Columns.
func (st *staging) ColumnNames() []string { return st.parent.Names }
