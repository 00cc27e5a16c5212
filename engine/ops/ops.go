// Package ops says what an operation is. Each family of operations is a package below it, and describes its
// operations as plain structs that the bridge and the server decode.
package ops

import (
	"deephavengo/engine/exec"
	"deephavengo/engine/formula/typing"
	"deephavengo/engine/graph"
	"deephavengo/engine/table"
)

// Env is what an operation may use besides its inputs.
type Env struct {
	// Graph is where new sources tick.
	Graph *graph.Graph
	// Scope has the caller's variables and functions, and may be nil.
	Scope typing.Scope
}

// Spec is an operation with its arguments.
type Spec interface {
	// Apply returns a table that the caller releases. The inputs are entered, and only borrowed.
	Apply(ctx *exec.Context, env Env, inputs ...*table.Table) (*table.Table, error)
}

// Run enters the inputs and applies the operation.
func Run(ctx *exec.Context, env Env, spec Spec, inputs ...*table.Table) (*table.Table, error) {
	leave, err := table.Enter(ctx, inputs...)
	if err != nil {
		return nil, err
	}
	defer leave()
	return spec.Apply(ctx, env, inputs...)
}

// Chain applies the operations in turn, the first to the inputs and each other to the result before it.
func Chain(ctx *exec.Context, env Env, specs []Spec, inputs ...*table.Table) (*table.Table, error) {
	result, err := Run(ctx, env, specs[0], inputs...)
	if err != nil || len(specs) == 1 {
		return result, err
	}
	defer result.Release()
	return Chain(ctx, env, specs[1:], result)
}
