package enginetest

import (
	"testing"

	"deephavengo/engine/exec"
	"deephavengo/engine/table"
)

func TestSourcesKeepTheirShadows(t *testing.T) {
	Run(t, 40, func(w *World) {
		for kind := Static; kind <= Blink; kind++ {
			w.Shadow(w.Source(kind))
		}
		w.Step(12)
	})
}

func TestShadowCatchesAnUndeclaredChange(t *testing.T) {
	w := NewWorld(t, 1)
	parent := w.Source(General)
	liar := w.Keep(table.Derive(parent.Share(), table.Describe("liar"), table.Operator{Update: func(*exec.Context) (table.Delta, error) {
		return table.Delta{}, nil
	}}, parent), nil)
	copied, err := capture(w.Ctx, liar)
	w.Must(err)
	w.Step(10)
	if copied.follow(w.Ctx, table.Delta{}) == nil {
		t.Fatal("the shadow accepted changes that no delta declared")
	}
}
