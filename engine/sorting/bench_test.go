package sorting

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

const benchmarkRows = 10_000_000

func generate[T any](b *testing.B, t *dtype.Type, value func() T) Key {
	values := make([]T, benchmarkRows)
	for i := range values {
		values[i] = value()
	}
	c, err := column.FromVector(exec.New(nil), vec.Of(t, values))
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(c.Release)
	return Key{Column: c}
}

func BenchmarkSort(b *testing.B) {
	uniform := func(b *testing.B) Key { return generate(b, dtype.Double, rand.Float64) }
	texts := func(b *testing.B, n int) Key {
		return generate(b, dtype.String, func() string { return fmt.Sprint("name", rand.IntN(n)) })
	}
	for name, keys := range map[string]func(*testing.B) []Key{
		"uniform": func(b *testing.B) []Key { return []Key{uniform(b)} },
		"normal":  func(b *testing.B) []Key { return []Key{generate(b, dtype.Double, rand.NormFloat64)} },
		"longs": func(b *testing.B) []Key {
			return []Key{generate(b, dtype.Long, func() int64 { return rand.Int64N(1e6) })}
		},
		"strings":       func(b *testing.B) []Key { return []Key{texts(b, 1e6)} },
		"symbol+double": func(b *testing.B) []Key { return []Key{texts(b, 1e3), uniform(b)} },
	} {
		b.Run(name, func(b *testing.B) {
			by := keys(b)
			for b.Loop() {
				sorted, err := Sort(exec.New(nil), by, rowset.Run(0, benchmarkRows))
				if err != nil {
					b.Fatal(err)
				}
				sorted.Free()
			}
		})
	}
}
