// Package derive adds, drops, renames and moves columns. A result has its parent's rows, in the same order.
package derive

import (
	"maps"
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/formula"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/order"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
)

// Formulas are texts of the form "Name = expression". Each sees the columns that earlier ones define.
type Formulas struct {
	Formulas []string `json:"formulas"`
	// Serial has the positions of the formulas that must be evaluated in row order, on one thread.
	Serial []int `json:"serial"`
}

type (
	// Update adds columns, and stores them.
	Update Formulas
	// Select keeps only the listed columns, or all if none is listed, and stores them.
	Select Formulas
	// UpdateView adds columns that are computed when they are read.
	UpdateView Formulas
	// View keeps only the listed columns, which are computed when they are read.
	View Formulas
	// LazyUpdate adds columns that are computed when they are read, once for each distinct set of inputs.
	LazyUpdate Formulas
)

// Apply implements ops.Spec.
func (u Update) Apply(ctx *exec.Context, env ops.Env, inputs ...*table.Table) (*table.Table, error) {
	return method{name: "update", keepsOthers: true, stores: true, define: store}.apply(ctx, env, Formulas(u), inputs[0])
}

// Apply implements ops.Spec.
func (s Select) Apply(ctx *exec.Context, env ops.Env, inputs ...*table.Table) (*table.Table, error) {
	return method{name: "select", packs: true, stores: true, define: store}.apply(ctx, env, Formulas(s), inputs[0])
}

// Apply implements ops.Spec.
func (u UpdateView) Apply(ctx *exec.Context, env ops.Env, inputs ...*table.Table) (*table.Table, error) {
	return method{name: "update_view", keepsOthers: true, define: view}.apply(ctx, env, Formulas(u), inputs[0])
}

// Apply implements ops.Spec.
func (v View) Apply(ctx *exec.Context, env ops.Env, inputs ...*table.Table) (*table.Table, error) {
	return method{name: "view", define: view}.apply(ctx, env, Formulas(v), inputs[0])
}

// Apply implements ops.Spec.
func (l LazyUpdate) Apply(ctx *exec.Context, env ops.Env, inputs ...*table.Table) (*table.Table, error) {
	return method{name: "lazy_update", keepsOthers: true, define: cache}.apply(ctx, env, Formulas(l), inputs[0])
}

type method struct {
	name string
	// keepsOthers keeps the parent's columns, stores copies a computed one, and packs makes a static result flat.
	keepsOthers, stores, packs bool
	// define adds a formula's column to the frame and returns its position.
	define func(ctx *exec.Context, frame *bind.Frame, f *bind.Formula) (int, error)
}

func (m method) apply(ctx *exec.Context, env ops.Env, spec Formulas, parent *table.Table) (result *table.Table, err error) {
	frame, plan := bind.NewFrame(parent, env.Scope), table.Describe(m.name, spec.Formulas...)
	defer func() {
		if result == nil {
			frame.Release()
		}
	}()
	names, err := m.defineAll(ctx, frame, spec, plan)
	if err != nil {
		return nil, err
	}
	columns, sources := make([]column.Column, len(names)), make([]table.ColumnSet, len(names))
	origins := make([]string, len(names))
	for i, name := range names {
		position, _ := frame.Lookup(name)
		if position < len(parent.Names) {
			origins[i] = parent.Names[position]
		}
		columns[i], sources[i] = frame.Column(position), table.ColumnsAt(position)
	}
	attributes := parent.SortableAfter(names, origins)
	if m.keepsOthers && !m.stores {
		sortable := attributes
		attributes = parent.AttributesInAnyOrder() // a formula may replace a sorted column
		maps.Copy(attributes, sortable)
	}
	if m.packs && !parent.Live() {
		defer frame.Release()
		return pack(ctx, parent, table.Shape{Names: names, Columns: columns, Attributes: attributes}, plan)
	}
	shape := reshaped(parent, names, columns)
	shape.Traits, shape.Attributes = frame.Traits, attributes
	return table.Derive(shape, plan, frame.Operator(func(_ *exec.Context, d table.Delta) (table.Delta, error) {
		d.Columns = d.Columns.Affected(sources)
		return d, nil
	}), parent), nil
}

// defineAll returns the names of the result's columns.
func (m method) defineAll(ctx *exec.Context, frame *bind.Frame, spec Formulas, plan *table.Plan) (names []string, err error) {
	parent, listed := frame.Table, map[string]bool{}
	switch {
	case m.packs && len(spec.Formulas) == 0 && parent.Live():
		spec.Formulas = parent.Names
	case m.keepsOthers || len(spec.Formulas) == 0:
		names = slices.Clone(parent.Names)
	}
	for i, text := range spec.Formulas {
		name, f, err := compile(ctx, frame, text)
		if err != nil {
			return nil, err
		}
		f.Program.Serial = f.Program.Serial || slices.Contains(spec.Serial, i)
		position, err := m.place(ctx, frame, f)
		if err != nil {
			return nil, err
		}
		if _, inherited := parent.Lookup(name); !listed[name] && (!inherited || !m.keepsOthers) {
			names = append(names, name)
		}
		frame.Name(name, position)
		listed[name] = true
		for _, note := range f.Program.Explain() {
			if !slices.Contains(plan.Notes, note) {
				plan.Notes = append(plan.Notes, note)
			}
		}
	}
	return names, nil
}

func compile(ctx *exec.Context, frame *bind.Frame, text string) (string, *bind.Formula, error) {
	name, expression, err := formula.Split(text)
	if err == nil {
		err = table.CheckNames(name)
	}
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		return "", nil, err
	}
	f, err := frame.Compile(ctx, expression)
	return name, f, err
}

// place shares the column that a formula only repeats, unless the method is there to store it.
func (m method) place(ctx *exec.Context, frame *bind.Frame, f *bind.Formula) (int, error) {
	name, bare := f.Program.BareColumn()
	packedLater := m.packs && !frame.Table.Live()
	if bare && (!m.stores || packedLater || bind.Stored(f.Inputs[0])) {
		position, _ := frame.Lookup(name)
		return position, nil
	}
	return m.define(ctx, frame, f)
}

// reshaped returns the parent's rows with other columns, which it retains.
func reshaped(parent *table.Table, names []string, columns []column.Column) table.Shape {
	for _, c := range columns {
		c.Retain()
	}
	return table.Shape{Rows: parent.Rows, Order: order.Retained(parent.Order), Names: names, Columns: columns, Traits: parent.Traits, Flattened: parent.Flattened}
}

func pack(ctx *exec.Context, parent *table.Table, shape table.Shape, plan *table.Plan) (*table.Table, error) {
	rows, err := parent.InOrder(ctx)
	if err != nil {
		return nil, err
	}
	if shape.Columns, err = column.Pack(ctx, shape.Columns, rows, column.Current); err != nil {
		return nil, err
	}
	shape.Rows = rowset.Run(0, rows.Len())
	return table.Static(shape, plan, parent), nil
}
