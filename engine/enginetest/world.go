// Package enginetest checks operations on random live tables: against a recomputation, against a naive model, and by
// replaying their deltas onto a shadow copy. Chunk size and worker count vary with the seed.
package enginetest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"deephavengo/engine/exec"
	"deephavengo/engine/graph"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops"
	"deephavengo/engine/table"
)

// World is one seeded run, with a graph that ticks only in Step.
type World struct {
	T    *testing.T
	Rand *rand.Rand
	Ctx  *exec.Context
	Env  ops.Env

	sources []*source
	checks  []func()
}

// Run runs body once per seed, as the subtest "seed=N", and fails if memory is left over. The environment variable
// SEEDS multiplies the count. Tests that use it must not be parallel.
func Run(t *testing.T, seeds int, body func(w *World)) {
	t.Helper()
	if factor, err := strconv.Atoi(os.Getenv("SEEDS")); err == nil {
		seeds *= factor
	}
	for seed := range seeds {
		if !t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) { body(NewWorld(t, seed)) }) {
			return
		}
	}
}

// NewWorld returns the world of one seed.
func NewWorld(t *testing.T, seed int) *World {
	w := &World{T: t, Rand: rand.New(rand.NewPCG(uint64(seed), 1)), Ctx: exec.New(nil), Env: ops.Env{Graph: graph.New()}}
	w.Ctx.Tuning = exec.Tuning{ChunkRows: Pick(w, 3, 16, 64, 100, 4096), Workers: Pick(w, 1, 2, 4)}
	g, before := w.Env.Graph, mem.InUse()
	g.Tuning, g.OnFailure = w.Ctx.Tuning, func(string, error) {}
	g.SetManual(true)
	t.Cleanup(func() {
		w.Must(g.Step(w.Ctx))
		w.Must(g.Stop(w.Ctx))
		if leaked := mem.InUse() - before; leaked != 0 && !t.Failed() {
			t.Errorf("%d bytes were never freed", leaked)
		}
	})
	return w
}

// Pick returns one of the choices.
func Pick[T any](w *World, choices ...T) T { return choices[w.Rand.IntN(len(choices))] }

// Must fails the test on an error.
func (w *World) Must(err error) {
	w.T.Helper()
	if err != nil {
		w.T.Fatal(err)
	}
}

// Keep fails the test on an error, and releases the table when the test ends.
func (w *World) Keep(t *table.Table, err error) *table.Table {
	w.T.Helper()
	w.Must(err)
	w.T.Cleanup(t.Release)
	return t
}

// Apply runs an operation and keeps its result.
func (w *World) Apply(spec ops.Spec, inputs ...*table.Table) *table.Table {
	w.T.Helper()
	return w.Keep(ops.Run(w.Ctx, w.Env, spec, inputs...))
}

// Query is something to check.
type Query struct {
	// Specs are applied in turn, the first to Inputs.
	Specs  []ops.Spec
	Inputs []*table.Table
	// Model, if set, computes the result naively from the inputs' rows.
	Model func(inputs ...Frame) Frame
	// Unordered is for results whose order depends on history, such as groups. The model's order is still checked
	// against the recomputation.
	Unordered bool
}

// Check builds the query, and verifies it now and after every Step. It returns the result, for building on.
func (w *World) Check(q Query) *table.Table {
	w.T.Helper()
	result := w.Keep(ops.Chain(w.Ctx, w.Env, q.Specs, q.Inputs...))
	w.Shadow(result)
	w.AfterEachStep(func() {
		snapshots, frames := make([]*table.Table, len(q.Inputs)), make([]Frame, len(q.Inputs))
		for i, input := range q.Inputs {
			snapshot, err := input.Snapshot(w.Ctx)
			w.Must(err)
			defer snapshot.Release()
			snapshots[i], frames[i] = snapshot, w.Read(snapshot)
		}
		recomputed, err := ops.Chain(w.Ctx, w.Env, q.Specs, snapshots...)
		w.Must(err)
		defer recomputed.Release()
		got, want := w.Read(result), w.Read(recomputed)
		if q.Model != nil {
			w.Equal("the static result against the model", result, want, q.Model(frames...))
		}
		if q.Unordered {
			got, want = got.Canonical(), want.Canonical()
		}
		w.Equal("the result against its recomputation", result, got, want)
	})
	return result
}

// Equal fails the test if the frames differ. t is the table to blame.
func (w *World) Equal(what string, t *table.Table, got, want Frame) {
	w.T.Helper()
	if difference := got.Diff(want); difference != "" {
		w.T.Fatalf("cycle %d, %+v: %s: %s\n%v", w.Env.Graph.Cycles(), w.Ctx.Tuning, what, difference, t.Plan)
	}
}

// AfterEachStep runs check now and after every Step.
func (w *World) AfterEachStep(check func()) {
	check()
	w.checks = append(w.checks, check)
}

// Step runs that many cycles, in each of which most sources change at random, and verifies everything after each.
func (w *World) Step(cycles int) {
	for range cycles {
		for _, s := range w.sources {
			if w.Rand.IntN(5) > 0 {
				s.table.Node().Wake()
			}
		}
		w.Must(w.Env.Graph.Step(w.Ctx))
		for _, check := range w.checks {
			check()
		}
	}
}
