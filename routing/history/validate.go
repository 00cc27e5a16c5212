package history

import (
	"deephavengo/connect/parquet"
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/native"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/compare"
	"deephavengo/engine/ops/derive"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
	"deephavengo/routing/block"
)

var errDiffers = fault.Input("the Parquet file does not give back the rows, so nothing was stored")

// validate compares every value of a file with the rows. It loads one column at a time.
func validate(ctx *exec.Context, file parquet.Indexed, rows *table.Table) error {
	columns, err := block.ColumnsOf(rows)
	for c := 0; c < len(columns) && err == nil; c++ {
		err = validateColumn(ctx, file, rows, columns[c])
	}
	return err
}

func validateColumn(ctx *exec.Context, file parquet.Indexed, rows *table.Table, c block.Column) error {
	written, err := parquet.ReadIndexed(ctx, []parquet.Indexed{file}, typed([]block.Column{c}), new(table.Plan))
	if err != nil {
		return err
	}
	defer written.Release()
	wanted, err := ops.Run(ctx, ops.Env{}, derive.View{Formulas: []string{c.Name}}, rows)
	if err != nil {
		return err
	}
	defer wanted.Release()
	if c.Type == dtype.BigDecimal && written.Size() == wanted.Size() {
		return compareDecimals(ctx, written, wanted)
	}
	differences, err := ops.Run(ctx, ops.Env{}, compare.Diff{MaxDiffs: 1, Floating: "exact"}, written, wanted)
	if err != nil {
		return err
	}
	defer differences.Release()
	lines, err := native.Read[string](ctx, differences, differences.Names[0])
	if err == nil && len(lines) > 0 {
		return fault.Input("%w: %s", errDiffers, lines[0])
	}
	return err
}

// compareDecimals goes by value, since a file has one scale for a column.
func compareDecimals(ctx *exec.Context, written, wanted *table.Table) error {
	return scan.Parallel(ctx, wanted.Rows, func(s *vec.Scratch, c scan.Chunk) error {
		got := vec.Values[any](written.Columns[0].Read(s, c.Keys, column.Current))
		for i, cell := range vec.Values[any](wanted.Columns[0].Read(s, c.Keys, column.Current)) {
			if order, ordered := vec.CompareObjects(got[i], cell); order != 0 || !ordered {
				s.Fail(fault.Input("%w: column %s differs at row %d", errDiffers, wanted.Names[0], c.Start+i))
			}
		}
		return nil
	})
}
