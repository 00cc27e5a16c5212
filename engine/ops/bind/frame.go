package bind

import (
	"maps"
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula"
	"deephavengo/engine/mem"
	"deephavengo/engine/order"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
)

// Step keeps one of a frame's columns up to date. It may add to the delta's modified rows, and reports whether its
// column changed in them.
type Step func(ctx *exec.Context, d *table.Delta) (modified bool, err error)

// Frame is a table's columns followed by those that an operation adds for the same rows. A position never changes
// its column: a name that is defined again gets a new one.
type Frame struct {
	Table *table.Table
	// Traits are the table's, less what the added columns break.
	Traits table.Traits
	// Foreign is set once a formula calls the scope's functions.
	Foreign bool

	scope   formula.Scope
	added   []column.Column
	steps   []Step // by added column; nil for one that never changes
	defined map[string]int
	inputs  map[input]int
	owned   []mem.Counted
	stores  []*column.Store

	ranking order.Ranking // of a table whose rows keep their positions
	ranks   *table.Ranks  // of any other
}

// input is a formula.Input with the column's position in place of its name.
type input struct {
	formula.Input
	source int
}

// NewFrame starts from an entered table. End with Release, or hand the frame to Operator.
func NewFrame(t *table.Table, scope formula.Scope) *Frame {
	return &Frame{Table: t, Traits: t.Traits, scope: scope, defined: map[string]int{}}
}

// Release frees what the frame holds. Calling it again does nothing.
func (f *Frame) Release() {
	mem.ReleaseAll(f.added)
	mem.ReleaseAll(f.owned)
	mem.ReleaseAll(f.stores)
	if f.ranks != nil {
		f.ranks.Close()
	}
	f.added, f.owned, f.stores, f.ranks = nil, nil, nil, nil
}

// Lookup returns the position that a name has now.
func (f *Frame) Lookup(name string) (position int, ok bool) {
	if position, ok = f.defined[name]; ok {
		return position, true
	}
	return f.Table.Lookup(name)
}

// Column borrows the column at a position.
func (f *Frame) Column(position int) column.Column {
	if n := len(f.Table.Columns); position >= n {
		return f.added[position-n]
	}
	return f.Table.Columns[position]
}

// ColumnType implements formula.Columns.
func (f *Frame) ColumnType(name string) *dtype.Type {
	if position, ok := f.Lookup(name); ok {
		return f.Column(position).Type()
	}
	return nil
}

// ColumnNames implements formula.Columns.
func (f *Frame) ColumnNames() []string {
	return append(slices.Sorted(maps.Keys(f.defined)), f.Table.Names...)
}

// Add takes over a column and returns its position. step may be nil.
func (f *Frame) Add(c column.Column, step Step) int {
	f.added, f.steps = append(f.added, c), append(f.steps, step)
	return len(f.Table.Columns) + len(f.added) - 1
}

// Name makes later formulas find a position by that name.
func (f *Frame) Name(name string, position int) { f.defined[name] = position }

// NewStore returns a store by the table's rows, which the frame commits and releases.
func (f *Frame) NewStore(t *dtype.Type) *column.Store {
	f.stores = append(f.stores, column.NewStore(t))
	return f.stores[len(f.stores)-1]
}

// Compile binds an expression to the columns so far. The result is borrowed from the frame.
func (f *Frame) Compile(ctx *exec.Context, text string) (*Formula, error) {
	program, err := formula.Compile(text, formula.Env{Columns: f, Scope: f.scope})
	if err != nil {
		return nil, err
	}
	return f.bind(ctx, program)
}

func (f *Frame) bind(ctx *exec.Context, program *formula.Program) (*Formula, error) {
	columns, positions := make([]column.Column, len(program.Inputs)), make([]int, len(program.Inputs))
	for i, wanted := range program.Inputs {
		if wanted.Kind == formula.Key && f.Table.Flattened && f.Table.Blink {
			wanted.Kind = formula.Position
		}
		if err := f.checkStable(wanted, program.Text); err != nil {
			return nil, err
		}
		var err error
		if positions[i], err = f.Input(ctx, wanted); err != nil {
			return nil, err
		}
		columns[i] = f.Column(positions[i])
	}
	bound := newFormula(program, columns, table.ColumnsAt(positions...))
	f.owned, f.Foreign = append(f.owned, bound), f.Foreign || program.Foreign
	return bound, nil
}

// checkStable refuses an input that one tick could change for every row.
func (f *Frame) checkStable(wanted formula.Input, text string) error {
	const offsetsWork = "A constant offset, such as X_[i - 1], works on every table"
	switch t := f.Table; {
	case !t.Live() || t.Blink:
	case wanted.Kind == formula.Position && !t.AppendOnly:
		return fault.Input("%q uses i or ii, but this live table is neither append-only nor blink, so a row's position can change. %s",
			text, offsetsWork)
	case wanted.Kind == formula.Key && !t.AddOnly:
		return fault.Input("%q uses k, but this live table is neither add-only nor blink, so a key can pass to another row", text)
	case wanted.Kind == formula.WholeColumn:
		return fault.Input("%q uses all of %s_, which changes for every row whenever this live table ticks. %s; "+
			"for a total, aggregate and join", text, wanted.Name, offsetsWork)
	}
	return nil
}

// Input returns the position of the column that holds an input, and adds that column if it is new.
func (f *Frame) Input(ctx *exec.Context, wanted formula.Input) (position int, err error) {
	source, _ := f.Lookup(wanted.Name)
	if wanted.Kind == formula.Column && wanted.Offset == 0 {
		return source, nil
	}
	position, known := f.inputs[input{wanted, source}]
	if known {
		return position, nil
	}
	switch wanted.Kind {
	case formula.Column:
		position, err = f.addShifted(ctx, source, wanted.Offset)
	case formula.WholeColumn:
		position, err = f.addWhole(ctx, source)
	case formula.Position:
		position, err = f.addPositions(ctx)
	default:
		position = f.Add(new(keyColumn), nil)
	}
	if f.inputs == nil {
		f.inputs = map[input]int{}
	}
	f.inputs[input{wanted, source}] = position
	return position, err
}

// refuseState is for operators that do not call Update.
func (f *Frame) refuseState(text string) error {
	if f.Table.Live() && slices.ContainsFunc(f.steps, func(step Step) bool { return step != nil }) {
		return fault.Input("%q reads other rows of a live table, which cannot be done here: compute it with update first", text)
	}
	return nil
}

// Operator hands the frame to an operator. Its update gets the table's delta after the added columns are up to date,
// with Columns as positions in the frame.
func (f *Frame) Operator(update func(ctx *exec.Context, d table.Delta) (table.Delta, error)) table.Operator {
	var removed rowset.Keys
	return table.Operator{
		Alone: f.Foreign,
		Close: f.Release,
		Update: func(ctx *exec.Context) (table.Delta, error) {
			d := f.Table.Delta()
			removed = d.Removed
			if err := f.update(ctx, &d); err != nil {
				return d, err
			}
			return update(ctx, d)
		},
		// The stores have the rows of the frame's table, of which the operator's result may have only some.
		Commit: func() {
			for _, store := range f.stores {
				store.Commit(removed)
			}
			removed = rowset.Keys{}
		},
	}
}

func (f *Frame) update(ctx *exec.Context, d *table.Delta) error {
	if f.ranks != nil {
		if err := f.ranks.Update(); err != nil {
			return err
		}
	}
	for i, step := range f.steps {
		if step == nil {
			continue
		}
		modified, err := step(ctx, d)
		if err != nil {
			return err
		}
		if modified {
			d.Columns = d.Columns.Union(table.ColumnsAt(len(f.Table.Columns) + i))
		}
	}
	return nil
}
