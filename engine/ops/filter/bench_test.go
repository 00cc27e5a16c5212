package filter_test

import (
	"testing"

	"deephavengo/engine/exec"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/ops/derive"
	"deephavengo/engine/ops/filter"
	"deephavengo/engine/table"
)

func BenchmarkStatic(b *testing.B) {
	ctx, empty := exec.New(nil), table.Flat(10_000_000, nil, nil, table.Describe("rows"))
	source, err := ops.Run(ctx, ops.Env{}, derive.Select{Formulas: []string{
		"Id = ii", "X = random() * 100", "Y = random()", "Size = Y < 0.05 ? null : (int) (X * 10)",
		"Sym = `S` + randomInt(1000, 2000)", "Name = `order-` + randomInt(0, 1000000)",
	}}, empty)
	if err != nil {
		b.Fatal(err)
	}
	defer source.Release()
	computed := func(text string) []ops.Spec { return []ops.Spec{derive.Select{Formulas: []string{"R = " + text}}} }
	filtered := func(text string) []ops.Spec {
		return []ops.Spec{filter.Where{Filters: bind.Filters(text)}, derive.Select{Formulas: []string{"Id", "X"}}}
	}
	for _, c := range []struct {
		name  string
		specs []ops.Spec
	}{
		{"sum", computed("X + Y")},
		{"arithmetic", computed("(X + Y) * (X - Y) / 3")},
		{"ternary", computed("isNull(Size) ? 0 : Size * 2")},
		{"conditions", filtered("X > 50 && Y > 0.8")},
		{"match", filtered("Sym == `S1123`")},
		{"few", filtered("Sym.contains(`12`)")},
		{"many", filtered("Name.contains(`123`)")},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				result, err := ops.Chain(ctx, ops.Env{}, c.specs, source)
				if err != nil {
					b.Fatal(err)
				}
				result.Release()
			}
		})
	}
}
