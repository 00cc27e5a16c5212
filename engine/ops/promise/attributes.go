// Package promise attaches claims to a table: attributes, and conditions that fail it when they stop holding.
package promise

import (
	"encoding/json"
	"maps"
	"slices"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/ops"
	"deephavengo/engine/order"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
)

// Attributes sets and drops attributes. Those that stand for traits are checked at every tick.
type Attributes struct {
	Set  map[string]json.RawMessage `json:"set"`
	Drop []string                   `json:"drop"`
}

func traitsByName(t *table.Traits) map[string]*bool {
	return map[string]*bool{"AddOnly": &t.AddOnly, "AppendOnly": &t.AppendOnly, "BlinkTable": &t.Blink}
}

// AttributesOf returns a table's attributes, with the traits of a live one among them.
func AttributesOf(t *table.Table) map[string]any {
	all := map[string]any{}
	maps.Copy(all, t.Attributes)
	for name, holds := range traitsByName(&t.Traits) {
		if *holds && t.Live() {
			all[name] = true
		}
	}
	return all
}

// Apply implements ops.Spec.
func (a Attributes) Apply(ctx *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	parent, attributes := inputs[0], map[string]any{}
	maps.Copy(attributes, parent.Attributes)
	traits := parent.Traits
	set := maps.Clone(a.Set)
	for name, holds := range traitsByName(&traits) {
		if value, given := set[name]; parent.Live() && (given || slices.Contains(a.Drop, name)) {
			*holds = string(value) == "true"
			delete(set, name)
		}
	}
	traits.AddOnly = traits.AddOnly || traits.AppendOnly
	for name, value := range set {
		var text string
		if attributes[name] = value; value[0] == '"' && json.Unmarshal(value, &text) == nil {
			attributes[name] = text
		}
	}
	for _, name := range a.Drop {
		delete(attributes, name)
	}
	w := &watcher{parent: parent, claimed: traits, last: rowset.NoKey}
	if err := w.start(ctx); err != nil {
		return nil, err
	}
	shape := parent.Share()
	shape.Traits, shape.Attributes = traits, attributes
	plan := table.Describe("attributes", append(slices.Sorted(maps.Keys(a.Set)), a.Drop...)...)
	return table.Derive(shape, plan, table.Operator{Update: w.update}, parent), nil
}

// watcher checks the traits that a table claims and its parent does not have.
type watcher struct {
	parent  *table.Table
	claimed table.Traits
	compare order.Comparator // set if the order of new rows needs checking
	last    int64
}

func (w *watcher) start(ctx *exec.Context) (err error) {
	if w.claimed.Blink && w.claimed.AddOnly && w.parent.Live() {
		return fault.Input("a table cannot be both blink and add-only")
	}
	if !w.claimed.AppendOnly || w.parent.AppendOnly {
		return nil
	}
	if n := w.parent.Size(); n > 0 {
		last, err := w.parent.Between(ctx, n-1, n)
		if err != nil {
			return err
		}
		w.last = last[0]
	}
	w.compare, err = order.ComparatorOf(ctx, w.parent.Order)
	return err
}

func (w *watcher) update(ctx *exec.Context) (table.Delta, error) {
	d := w.parent.Delta()
	if w.claimed.AddOnly && d.Size() > d.Added.Len() {
		return d, fault.Input("the table is marked as add-only or append-only, but rows left, changed or moved")
	}
	if w.claimed.Blink && w.parent.Size() > d.Added.Len() {
		return d, fault.Input("the table is marked as blink, but rows stayed after a tick")
	}
	if w.compare == nil {
		return d, nil
	}
	added, err := w.parent.Arranged(ctx, d.Added)
	if err != nil {
		return d, err
	}
	if w.last != rowset.NoKey && w.compare(added.At(0), w.last) < 0 {
		return d, fault.Input("the table is marked as append-only, but a row came before its end")
	}
	w.last = added.At(added.Len() - 1)
	return d, nil
}
