package main

import (
	"deephavengo/engine/exec"
	"deephavengo/engine/preview"
)

func init() { register("preview", previewRows) }

// previewRows returns the table's size, and the name, type and cells of each column.
func previewRows(c *call) (any, error) {
	t, columns, first, last := c.table(0), c.texts(1), c.integer(2), c.integer(3)
	return compute(c, func(ctx *exec.Context) (tuple, error) {
		size, shown, err := preview.Ends(ctx, t, columns, int(first), int(last))
		described := make([]any, len(shown))
		for i, column := range shown {
			described[i] = tuple{column.Name, column.Type.Name, column.Cells}
		}
		return tuple{size, described}, err
	})
}
