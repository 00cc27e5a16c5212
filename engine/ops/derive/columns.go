package derive

import (
	"slices"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/ops"
	"deephavengo/engine/table"
)

// DropColumns leaves columns out.
type DropColumns struct {
	Columns []string `json:"columns"`
}

// RenameColumns applies pairs "New = Old" all at once. A column whose name is taken by another is dropped.
type RenameColumns struct {
	Columns []string `json:"columns"`
}

// MoveColumns puts columns, which pairs "New = Old" may rename, side by side from a position on.
type MoveColumns struct {
	Index   int      `json:"index"`
	Columns []string `json:"columns"`
}

// pick is a column of a result: its name, and its position in the parent.
type pick struct {
	name     string
	position int
}

// Apply implements ops.Spec.
func (d DropColumns) Apply(_ *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	parent := inputs[0]
	dropped, err := parent.Find(d.Columns...)
	if err != nil {
		return nil, err
	}
	return project(parent, others(parent, dropped), table.Describe("drop_columns", d.Columns...)), nil
}

// Apply implements ops.Spec.
func (r RenameColumns) Apply(_ *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	renamed, rest, err := rename(inputs[0], r.Columns)
	if err != nil {
		return nil, err
	}
	picks := slices.Concat(renamed, rest)
	slices.SortFunc(picks, func(a, b pick) int { return a.position - b.position })
	return project(inputs[0], picks, table.Describe("rename_columns", r.Columns...)), nil
}

// Apply implements ops.Spec.
func (m MoveColumns) Apply(_ *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	moved, rest, err := rename(inputs[0], m.Columns)
	if err != nil {
		return nil, err
	}
	picks := slices.Insert(rest, min(max(m.Index, 0), len(rest)), moved...)
	return project(inputs[0], picks, table.Describe("move_columns", m.Columns...)), nil
}

// rename returns the columns that the pairs name, and those that they neither name nor replace.
func rename(parent *table.Table, texts []string) (renamed, rest []pick, err error) {
	pairs, err := table.ParsePairs(texts)
	if err != nil {
		return nil, nil, err
	}
	names, gone, sources := make([]string, len(pairs)), []int{}, map[string]bool{}
	for i, pair := range pairs {
		found, err := parent.Find(pair.Right)
		if err != nil {
			return nil, nil, err
		}
		if sources[pair.Right] {
			return nil, nil, fault.Input("the column %q is listed twice; to copy it, use update_view", pair.Right)
		}
		names[i], sources[pair.Right] = pair.Left, true
		renamed, gone = append(renamed, pick{pair.Left, found[0]}), append(gone, found[0])
		if replaced, ok := parent.Lookup(pair.Left); ok {
			gone = append(gone, replaced)
		}
	}
	return renamed, others(parent, gone), table.CheckNames(names...)
}

func others(parent *table.Table, positions []int) (picks []pick) {
	gone := table.ColumnsAt(positions...)
	for position, name := range parent.Names {
		if !gone.Has(position) {
			picks = append(picks, pick{name, position})
		}
	}
	return picks
}

func project(parent *table.Table, picks []pick, plan *table.Plan) *table.Table {
	names, positions, sources := make([]string, len(picks)), make([]int, len(picks)), make([]table.ColumnSet, len(picks))
	origins := make([]string, len(picks))
	for i, p := range picks {
		origins[i] = parent.Names[p.position]
		names[i], positions[i], sources[i] = p.name, p.position, table.ColumnsAt(p.position)
	}
	shape := reshaped(parent, names, parent.At(positions))
	shape.Attributes = parent.SortableAfter(names, origins)
	return table.Follow(shape, plan, parent, sources)
}
