// Package updateby adds columns whose value at a row depends on the neighbouring rows of its group.
//
// An output is either running or windowed. A running output steps a small state from row to row. A windowed one slides
// over its group's inputs, laid side by side. Each has one kernel, which static tables, appends and changes in the
// middle of a group all share.
package updateby

import (
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/ops"
	"deephavengo/engine/table"
)

// UpdateBy adds or replaces the columns of Ops, computed within the groups of By. All read the parent's columns.
type UpdateBy struct {
	Ops []Operation `json:"ops"`
	By  []string    `json:"by"`
}

// output is one result column. It has either running or window.
type output struct {
	name    string
	typ     *dtype.Type
	inputs  []input
	running *running
	window  *window
	// foreign is set when the kernel or an input calls code that must not run beside other work.
	foreign bool
}

// reads returns the parent's columns that the inputs depend on.
func (o *output) reads() (columns table.ColumnSet) {
	for _, in := range o.inputs {
		columns = columns.Union(in.columns)
	}
	return columns
}

// pass is the outputs that see the same groups. Windows by time leave out the rows without a time, so each of their
// time columns has a pass.
type pass struct {
	parent *table.Table
	by     []int
	// time is a column's position, or noTime.
	time    int
	outputs []*output
}

const noTime = -1

// Apply implements ops.Spec.
func (u UpdateBy) Apply(ctx *exec.Context, env ops.Env, inputs ...*table.Table) (*table.Table, error) {
	if len(inputs) != 1 || len(u.Ops) == 0 {
		return nil, fault.Input("update_by needs one table and at least one operation")
	}
	parent := inputs[0]
	by, err := parent.Find(u.By...)
	if err != nil {
		return nil, err
	}
	var held []func()
	release := func() {
		for _, release := range held {
			release()
		}
	}
	outputs, names, err := u.plan(planner{parent: parent, by: by, scope: env.Scope, ctx: ctx, held: &held})
	if err != nil {
		release()
		return nil, err
	}
	plan := table.Describe("update_by", names...)
	if len(u.By) > 0 {
		plan.Notes = []string{table.Describe("by", u.By...).Label}
	}
	if parent.Live() {
		return follow(ctx, parent, outputs, passesOf(parent, by, outputs), plan, release)
	}
	defer release()
	computed := map[*output]column.Column{}
	for _, p := range passesOf(parent, by, outputs) {
		if err := p.compute(ctx, computed); err != nil {
			for _, c := range computed {
				c.Release()
			}
			return nil, err
		}
	}
	return table.Static(shapeOf(parent, outputs, computed), plan, parent), nil
}

func (u UpdateBy) plan(p planner) (outputs []*output, names []string, err error) {
	for _, p.Operation = range u.Ops {
		planned, err := p.plan()
		if err != nil {
			return nil, nil, err
		}
		for _, o := range planned {
			outputs, names = append(outputs, o), append(names, o.name)
		}
	}
	return outputs, names, table.CheckNames(names...)
}

func passesOf(parent *table.Table, by []int, outputs []*output) (passes []*pass) {
	for _, o := range outputs {
		time := noTime
		if o.window != nil {
			time = o.window.time
		}
		at := slices.IndexFunc(passes, func(p *pass) bool { return p.time == time })
		if at < 0 {
			at, passes = len(passes), append(passes, &pass{parent: parent, by: by, time: time})
		}
		passes[at].outputs = append(passes[at].outputs, o)
	}
	return passes
}

// shapeOf takes over a reference to each computed column.
func shapeOf(parent *table.Table, outputs []*output, computed map[*output]column.Column) table.Shape {
	shape := parent.Share()
	for _, o := range outputs {
		if at, replaces := parent.Lookup(o.name); replaces {
			shape.Columns[at].Release()
			shape.Columns[at] = computed[o]
		} else {
			shape.Names, shape.Columns = append(shape.Names, o.name), append(shape.Columns, computed[o])
		}
	}
	return shape
}
