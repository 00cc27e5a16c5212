package outline_test

import (
	"errors"
	"slices"
	"testing"

	et "deephavengo/engine/enginetest"
	"deephavengo/engine/fault"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/ops/derive"
	"deephavengo/engine/ops/filter"
	"deephavengo/engine/ops/outline"
	"deephavengo/engine/table"
)

// model takes rows of an identifier, a parent, whether to keep the subtree, and whether the row matches.
func model(o outline.Outline) func(...et.Frame) et.Frame {
	return func(inputs ...et.Frame) et.Frame {
		all := inputs[0].Rows
		var below func(parent any, depth int32) []et.Row
		below = func(parent any, depth int32) (rows []et.Row) {
			for _, row := range all {
				orphan := !slices.ContainsFunc(all, func(other et.Row) bool { return other[0] == row[1] })
				if row[1] != parent && (parent != nil || !orphan || !o.PromoteOrphans) || o.Prune != nil && row[2] != int8(1) {
					continue
				}
				if descendants := below(row[0], depth+1); descendants != nil || o.Match == nil || row[3] == int8(1) {
					rows = append(append(rows, append(et.Row{depth}, row...)), descendants...)
				}
			}
			return rows
		}
		return et.Frame{Names: append([]string{"Depth"}, inputs[0].Names...), Rows: below(nil, 1)}
	}
}

func TestOutlineMatchesItsModel(t *testing.T) {
	et.Run(t, 60, func(w *et.World) {
		// Parents lie on both sides of a row, so there are orphans and cycles.
		rows := w.Apply(derive.View{Formulas: []string{"Id", "Parent = Id - Key", "Open = I > -45", "Wanted = S > 50"}}, w.AnySource())
		o := outline.Outline{
			IDs: []string{"Id"}, Parents: []string{"Parent"}, Depth: "Depth", PromoteOrphans: et.Pick(w, false, true),
			Prune: et.Pick(w, nil, bind.Filters("Open")), Match: et.Pick(w, nil, bind.Filters("Wanted")),
		}
		result := w.Check(et.Query{Specs: []ops.Spec{o}, Inputs: []*table.Table{rows}, Model: model(o)})
		w.Check(et.Query{Specs: []ops.Spec{filter.Where{Filters: bind.Filters("Depth == 3")}}, Inputs: []*table.Table{result}})
		w.Step(7)
	})
}

func TestOutlineRefusesRepeatedIdentifiersAndMixedTypes(t *testing.T) {
	w := et.NewWorld(t, 0)
	rows := w.Apply(derive.View{Formulas: []string{"Id = 1", "Parent = 2", "Text = `a`"}}, w.Table(nil, nil, et.Row{}, et.Row{}))
	for _, parent := range []string{"Parent", "Text", "Missing"} {
		_, err := ops.Run(w.Ctx, w.Env, outline.Outline{IDs: []string{"Id"}, Parents: []string{parent}, Depth: "Depth"}, rows)
		if !errors.Is(err, fault.ErrInput) {
			t.Errorf("the parent %s gave %v", parent, err)
		}
	}
}
