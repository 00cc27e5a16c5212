package ordering

import (
	"fmt"
	"math"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/stream"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
)

// Head is the first rows. Of a blink table, it is the first that ever pass.
type Head struct {
	Rows int `json:"num_rows"`
}

// Apply implements ops.Spec.
func (h Head) Apply(ctx *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	plan := table.Describe("head", fmt.Sprint(h.Rows))
	if h.Rows < 0 {
		return nil, fault.Input("%s: the number of rows cannot be negative", plan.Label)
	}
	if inputs[0].Blink {
		return stream.First(ctx, inputs[0], h.Rows, plan)
	}
	return window(ctx, inputs[0], plan, true, func(int) (lo, hi int) { return 0, h.Rows })
}

// Tail is the last rows. Of a blink table, it is the last that have passed.
type Tail struct {
	Rows int `json:"num_rows"`
}

// Apply implements ops.Spec.
func (t Tail) Apply(ctx *exec.Context, env ops.Env, inputs ...*table.Table) (*table.Table, error) {
	plan := table.Describe("tail", fmt.Sprint(t.Rows))
	switch {
	case t.Rows < 0:
		return nil, fault.Input("%s: the number of rows cannot be negative", plan.Label)
	case t.Rows == 0:
		return Head{}.Apply(ctx, env, inputs...)
	case inputs[0].Blink:
		return stream.Ring{Capacity: t.Rows, Initialize: true}.Apply(ctx, env, inputs...)
	}
	return window(ctx, inputs[0], plan, false, func(size int) (lo, hi int) { return size - t.Rows, size })
}

// Slice is the rows from Start up to Stop. A negative position counts from the end, as does a Stop of 0 after one.
type Slice struct {
	Start int `json:"start"`
	Stop  int `json:"stop"`
}

// Apply implements ops.Spec.
func (s Slice) Apply(ctx *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	plan := table.Describe("slice", fmt.Sprint(s.Start), fmt.Sprint(s.Stop))
	if s.Start < 0 == (s.Stop < 0) && s.Stop < s.Start {
		return nil, fault.Input("%s: the start is after the stop", plan.Label)
	}
	return window(ctx, inputs[0], plan, s.Start >= 0 && s.Stop >= 0, func(size int) (lo, hi int) {
		if lo, hi = s.Start, s.Stop; lo < 0 {
			lo += size
		}
		if s.Stop < 0 || s.Stop == 0 && s.Start < 0 {
			hi += size
		}
		return lo, hi
	})
}

// HeadShare is the first share of the rows, rounded up.
type HeadShare struct {
	Share float64 `json:"pct"`
}

// Apply implements ops.Spec.
func (h HeadShare) Apply(ctx *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	return shareWindow(ctx, inputs[0], "head_pct", func(size float64) (lo, hi float64) { return 0, math.Ceil(h.Share * size) }, h.Share)
}

// TailShare is the last share of the rows, rounded up.
type TailShare struct {
	Share float64 `json:"pct"`
}

// Apply implements ops.Spec.
func (t TailShare) Apply(ctx *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	return shareWindow(ctx, inputs[0], "tail_pct", func(size float64) (lo, hi float64) { return size - math.Ceil(t.Share*size), size }, t.Share)
}

// SliceShare is the rows between two shares of the table, each rounded down.
type SliceShare struct {
	Start float64 `json:"start_pct"`
	End   float64 `json:"end_pct"`
}

// Apply implements ops.Spec.
func (s SliceShare) Apply(ctx *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	return shareWindow(ctx, inputs[0], "slice_pct", func(size float64) (lo, hi float64) { return s.Start * size, s.End * size }, s.Start, s.End)
}

func shareWindow(ctx *exec.Context, parent *table.Table, name string, ends func(size float64) (lo, hi float64), shares ...float64) (*table.Table, error) {
	var labels []string
	for _, share := range shares {
		if labels = append(labels, fmt.Sprint(share)); !(share >= 0 && share <= 1) {
			return nil, fault.Input("%s takes shares from 0 to 1, not %v", name, share)
		}
	}
	return window(ctx, parent, table.Describe(name, labels...), false, func(size int) (int, int) {
		lo, hi := ends(float64(size))
		return int(lo), int(hi)
	})
}

// bounds gives the positions to keep of a table of some size. They may lie outside it.
type bounds func(size int) (lo, hi int)

func (b bounds) within(size int) (lo, hi int) {
	lo, hi = b(size)
	lo = min(max(lo, 0), size)
	return lo, min(max(hi, lo), size)
}

// window keeps the rows within the bounds, which are fixed if they do not depend on the size.
func window(ctx *exec.Context, parent *table.Table, plan *table.Plan, fixed bool, b bounds) (*table.Table, error) {
	if parent.Blink {
		return nil, fault.Input("%s is not defined on a blink table; use head, tail or remove_blink", plan.Label)
	}
	if parent.Live() {
		return liveWindow(ctx, parent, plan, fixed, b)
	}
	lo, hi := b.within(parent.Size())
	if hi-lo == parent.Size() {
		return mem.Retained(parent), nil
	}
	rows, isKeys := parent.Rows.(rowset.Keys)
	if isKeys && parent.Order == nil {
		rows = rows.Slice(lo, hi)
	} else {
		keys, err := parent.Between(ctx, lo, hi)
		if err != nil {
			return nil, err
		}
		if rows, err = ascending(ctx, keys); err != nil {
			return nil, err
		}
	}
	shape := parent.Share()
	shape.Rows = rows
	return table.Static(shape, plan, parent), nil
}

func ascending(ctx *exec.Context, keys []int64) (rowset.Keys, error) {
	if err := rowset.Sort(ctx, keys); err != nil {
		return rowset.Keys{}, err
	}
	return rowset.Sorted(keys), nil
}
