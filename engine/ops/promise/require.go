package promise

import (
	"strings"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/ops"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// RequireNone is its first input for as long as the second has no rows. Then it fails, and shows one of them.
type RequireNone struct {
	Message string `json:"message"`
}

// Apply implements ops.Spec.
func (r RequireNone) Apply(ctx *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	parent, violations := inputs[0], inputs[1]
	if err := r.check(ctx, violations); err != nil {
		return nil, err
	}
	shape := parent.Share()
	shape.Attributes = parent.Attributes
	return table.Derive(shape, table.Describe("check"), table.Operator{Update: func(ctx *exec.Context) (table.Delta, error) {
		return parent.Delta(), r.check(ctx, violations)
	}}, parent, violations), nil
}

func (r RequireNone) check(ctx *exec.Context, violations *table.Table) error {
	if violations.Size() == 0 {
		return nil
	}
	s := vec.NewScratch(ctx)
	defer s.Close()
	var cells []string
	for i, v := range column.ReadAll(s, violations.Columns, violations.Rows.Chunk(s, 0, 1), column.Current) {
		cells = append(cells, violations.Names[i]+" = "+library.Format(v, 0))
	}
	return fault.Input("%s: %s", r.Message, strings.Join(cells, ", "))
}
