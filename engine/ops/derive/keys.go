package derive

import (
	"slices"

	"deephavengo/engine/exec"
	"deephavengo/engine/formula"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/table"
)

// RowKeys adds a column of row keys. Unlike k it works on every live table, so a key may pass to another row.
type RowKeys struct {
	Name string `json:"name"`
}

// Apply implements ops.Spec.
func (r RowKeys) Apply(ctx *exec.Context, env ops.Env, inputs ...*table.Table) (*table.Table, error) {
	parent := inputs[0]
	names := append(slices.Clone(parent.Names), r.Name)
	if err := table.CheckNames(names...); err != nil {
		return nil, err
	}
	frame := bind.NewFrame(parent, env.Scope)
	position, err := frame.Input(ctx, formula.Input{Kind: formula.Key})
	if err != nil {
		frame.Release()
		return nil, err
	}
	shape := reshaped(parent, names, append(slices.Clone(parent.Columns), frame.Column(position)))
	return table.Derive(shape, table.Describe("row_keys", r.Name), frame.Operator(func(_ *exec.Context, d table.Delta) (table.Delta, error) {
		return d, nil
	}), parent), nil
}
