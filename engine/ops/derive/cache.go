package derive

import (
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/formula"
	"deephavengo/engine/keys"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

// lookUpCost is about the nanoseconds that finding a row's inputs in the cache takes.
const lookUpCost = 10

// cache evaluates a formula once for each distinct set of inputs, unless repeating it is as cheap and the same.
func cache(ctx *exec.Context, frame *bind.Frame, f *bind.Formula) (int, error) {
	p := f.Program
	if p.Pure && !p.Foreign && p.Cost <= lookUpCost || p.Uses(formula.WholeColumn) {
		return view(ctx, frame, f)
	}
	slots, err := keys.For(f.Inputs)
	if err != nil { // these inputs cannot be compared, so each row is a case of its own
		return view(ctx, frame, f)
	}
	c := &cached{formula: mem.Retained(f), slots: slots, turn: exec.NewTurn()}
	c.OnFree(func() {
		f.Release()
		slots.Free()
	})
	if p.Type != formula.Dynamic {
		c.results = vec.Make(f.Type(), 0)
		return frame.Add(c, follow(f)), nil
	}
	c.results = vec.Make(formula.Null, 0)
	frame.Add(c, nil)
	return storeFrom(ctx, frame, f, c)
}

// cached keeps each result for as long as the column lives, so previous values need nothing more.
type cached struct {
	mem.Ref
	formula *bind.Formula

	turn  *exec.Turn
	slots *keys.Table
	// results are by slot, on Go's heap. A Dynamic formula's type widens as they come.
	results vec.Vector
	known   []bool
}

func (c *cached) Holds() []mem.Counted { return []mem.Counted{c.formula} }

func (c *cached) Type() *dtype.Type { return c.formula.Type() }

func (c *cached) Read(s *vec.Scratch, rows rowset.Keys, when column.When) vec.Vector {
	return column.SkipMissing(s, rows, func(present rowset.Keys) vec.Vector {
		inputs := column.ReadAll(s, c.formula.Inputs, present, when)
		if s.Err() == nil {
			s.Fail(c.turn.Take(s.Ctx))
		}
		if s.Err() != nil {
			return s.Nulls(c.Type(), present.Len())
		}
		defer c.turn.Give(s.Ctx)
		slots := c.slots.Insert(s, inputs, present.Len())
		if c.learn(s, inputs, slots); s.Err() != nil {
			return s.Nulls(c.results.Type, present.Len())
		}
		return vec.Gather(s, c.results, slots)
	})
}

// learn evaluates the formula on the first row of each slot that has no result.
func (c *cached) learn(s *vec.Scratch, inputs []vec.Vector, slots []int32) {
	if s.Fail(mem.Check(2*c.slots.Slots(), c.results.Kind().Width())); s.Err() != nil {
		return
	}
	c.known = append(c.known, make([]bool, c.slots.Slots()-len(c.known))...)
	var rows, fresh []int32
	for row, slot := range slots {
		if !c.known[slot] {
			c.known[slot], rows, fresh = true, append(rows, int32(row)), append(fresh, slot)
		}
	}
	if len(rows) == 0 {
		return
	}
	values := c.formula.Program.Eval(s, someRows{inputs, rows})
	if s.Err() != nil {
		for _, slot := range fresh {
			c.known[slot] = false
		}
		return
	}
	t, needed := c.results.Type, int(slices.Max(fresh))+1
	if c.Type() == formula.Dynamic {
		t = formula.Widen(t, values.Type)
	}
	if t != c.results.Type || needed > c.results.Len() {
		grown := vec.Make(t, 2*len(c.known))
		vec.Copy(grown, formula.Convert(s, c.results, t).Clone())
		c.results = grown
	}
	vec.Scatter(s, c.results, formula.Convert(s, values, t).Clone(), fresh)
}

type someRows struct {
	inputs []vec.Vector
	rows   []int32
}

func (r someRows) Len() int { return len(r.rows) }

func (r someRows) Input(s *vec.Scratch, index int) vec.Vector {
	return vec.Gather(s, r.inputs[index], r.rows)
}
