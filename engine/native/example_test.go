package native_test

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"deephavengo/engine/exec"
	"deephavengo/engine/graph"
	"deephavengo/engine/native"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/aggregate"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/ops/derive"
	"deephavengo/engine/ops/filter"
	"deephavengo/engine/ops/source"
	"deephavengo/engine/ops/updateby"
	"deephavengo/engine/table"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func Example() {
	ctx := exec.From(context.Background())
	trades := must(native.NewTable(ctx, native.Col("Sym", "a", "b", "a", "c"), native.Col("Price", 10.0, 20, 30, 40)))
	defer trades.Release()

	rates := map[string]float64{"a": 2, "b": 0.5}
	scope := native.Scope{
		"wanted":  native.Var([]string{"a", "b"}),
		"upper":   native.Func1(strings.ToUpper, native.Pure),
		"convert": native.Func2(func(sym string, price float64) float64 { return price * rates[sym] }, native.Pure),
	}
	totals := must(ops.Chain(ctx, ops.Env{Scope: scope}, []ops.Spec{
		filter.Where{Filters: bind.Filters("Sym in wanted")},
		derive.Update{Formulas: []string{"Value = convert(Sym, Price)", "Sym = upper(Sym)"}},
		aggregate.By{Aggregations: []aggregate.Aggregation{{Kind: "sum", Columns: []string{"Value"}}}, By: []string{"Sym"}},
	}, trades))
	defer totals.Release()

	fmt.Println(must(native.Read[string](ctx, totals, "Sym")), must(native.Read[float64](ctx, totals, "Value")))
	// Output: [A B] [80 10]
}

func Example_window() {
	ctx := exec.From(context.Background())
	prices := must(native.NewTable(ctx, native.Col("Price", 3.0, 1, 4, 1, 6)))
	defer prices.Release()

	spread := func(window []float64) float64 { return slices.Max(window) - slices.Min(window) }
	env := ops.Env{Scope: native.Scope{"spread": native.Func1(spread, native.Pure)}}
	rolling := updateby.Operation{Kind: "rolling_formula", Formula: "Spread = spread(Price)", Rev: 3}
	result := must(ops.Run(ctx, env, updateby.UpdateBy{Ops: []updateby.Operation{rolling}}, prices))
	defer result.Release()

	fmt.Println(must(native.Read[float64](ctx, result, "Spread")))
	// Output: [0 2 3 3 5]
}

func Example_live() {
	ctx, g := exec.From(context.Background()), graph.New()
	defer func() { check(g.Stop(ctx)) }()
	first := must(native.NewTable(ctx, native.Col("Sym", "a", "b"), native.Col("Price", 10.0, 200)))
	defer first.Release()
	quotes := must(source.NewInputFrom(ctx, g, first, []string{"Sym"}))
	defer quotes.Table.Release()

	env := ops.Env{Graph: g, Scope: native.Scope{"limit": native.Var(100)}}
	high := must(ops.Run(ctx, env, filter.Where{Filters: bind.Filters("Price > limit")}, quotes.Table))
	defer high.Release()

	leave := must(table.Enter(ctx, high))
	stop := table.Listen(table.Listener{OnUpdate: func(ctx *exec.Context) error {
		symbols, err := native.Read[string](ctx, high, "Sym")
		fmt.Println("added", high.Delta().Added.Len(), "and now has", symbols)
		return err
	}}, high)
	leave()
	defer stop()

	change := must(native.NewTable(ctx, native.Col("Sym", "a"), native.Col("Price", 150.0)))
	defer change.Release()
	check(quotes.Add(ctx, change))
	check(g.Flush(ctx))
	// Output: added 1 and now has [a b]
}
