package keys_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/keys"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

const benchRows = 10_000_000

func randomColumn[T any](b *testing.B, t *dtype.Type, distinct int, value func(int) T) column.Column {
	values := make([]T, distinct)
	for i := range values {
		values[i] = value(i)
	}
	c, err := column.Collect(exec.New(nil), t, rowset.Run(0, benchRows), scan.Parallel, func(s *vec.Scratch, c scan.Chunk) vec.Vector {
		picks := vec.Take[int32](s, c.Keys.Len())
		for i := range picks {
			picks[i] = rand.Int32N(int32(distinct))
		}
		return vec.Gather(s, vec.Of(t, values), picks)
	})
	must(b, err)
	return c
}

func BenchmarkAssign(b *testing.B) {
	for _, shape := range [][]string{{"sym"}, {"venue"}, {"sym", "venue"}, {"dense"}, {"id"}, {"name"}, {"uuid"}} {
		b.Run(fmt.Sprint(shape), func(b *testing.B) {
			var columns []column.Column
			for _, name := range shape {
				columns = append(columns, benchColumn(b, name))
			}
			defer mem.ReleaseAll(columns)
			for b.Loop() {
				table, err := keys.For(columns)
				must(b, err)
				slots, err := table.Assign(exec.New(nil), columns, rowset.Run(0, benchRows))
				must(b, err)
				slots.Free()
				table.Free()
			}
		})
	}
}

func benchColumn(b *testing.B, name string) column.Column {
	const many = benchRows / 10
	switch name {
	case "sym":
		return randomColumn(b, dtype.String, 1000, func(i int) string { return fmt.Sprint("S", i) })
	case "venue":
		return randomColumn(b, dtype.Int, 100, func(i int) int32 { return int32(i) })
	case "dense":
		return randomColumn(b, dtype.Long, many, func(i int) int64 { return int64(i) })
	case "id":
		return randomColumn(b, dtype.Long, many, func(int) int64 { return rand.Int64() })
	case "name":
		return randomColumn(b, dtype.String, many, func(i int) string { return fmt.Sprint("order-", i) })
	default:
		return randomColumn(b, dtype.String, many, func(int) string { return fmt.Sprintf("%032x", rand.Int64()) })
	}
}
