package aggregate

import (
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// reducer is the user's part of a custom aggregation: a state per slot.
type reducer interface {
	grow(slots int) error
	clear(slot int32)
	free()
	// step adds rows in order if sign is 1, and removes them if it is -1.
	step(s *vec.Scratch, slots []int32, values []vec.Vector, sign int64)
	results(s *vec.Scratch, slots []int32) vec.Vector
	describe() (result *dtype.Type, removes bool)
}

// custom feeds a reducer. If that cannot remove rows, a group that changes other than at its end is folded anew.
type custom struct {
	reducer
	inputs     []column.Column
	takesNulls bool
	progress   perSlot[progress]
	// members is set if groups may have to be folded anew, and stale lists those.
	members *ranking
	stale   []int32
}

// progress counts a group's rows that were folded, and those of them that the reducer got.
type progress struct {
	rows, taken int64
}

// outdated stands in progress.rows for a group that must be folded anew.
const outdated = -1

func planCustom(g *groups, a Aggregation, in input) (output, error) {
	c, reads := &custom{inputs: []column.Column{in.Column}, takesNulls: a.Nulls}, table.ColumnsAt(in.position)
	for _, name := range a.Extra {
		extra, err := g.input(name)
		if err != nil {
			return output{}, err
		}
		c.inputs, reads = append(c.inputs, extra.Column), reads.Union(table.ColumnsAt(extra.position))
	}
	var err error
	switch {
	case a.native != nil:
		c.reducer, err = a.native(in)
	case a.Add != "":
		c.reducer, err = g.bindFunctions(a.Functions, c.inputs)
	default:
		err = fault.Input("a custom aggregation needs a function that adds a row")
	}
	if err != nil {
		return output{}, err
	}
	t, removes := c.describe()
	if !removes && !g.appends() {
		c.members, _ = g.members()
	}
	p := g.add(c)
	p.inputs, p.ordered, g.serial = reads, c.members != nil, true
	return output{typ: t, from: p, read: func(s *vec.Scratch, slots []int32) vec.Vector { return c.read(s, t, slots) }}, nil
}

func (c *custom) grow(slots int) error {
	if err := c.progress.grow(slots); err != nil {
		return err
	}
	return c.reducer.grow(slots)
}

func (c *custom) clear(slot int32) {
	c.progress.clear(slot)
	c.reducer.clear(slot)
}

func (c *custom) free() {
	c.progress.free()
	c.reducer.free()
}

func (c *custom) fold(s *vec.Scratch, b *batch) {
	positions := vec.Take[int32](s, len(b.slots))[:0]
	for i, slot := range b.slots {
		switch p := &c.progress.Values[slot]; {
		case p.rows == outdated:
		case c.members != nil && (b.sign < 0 || int64(c.members.forest.Rank(b.rows.At(i))) != p.rows):
			p.rows, c.stale = outdated, append(c.stale, slot)
		default:
			p.rows, positions = p.rows+b.sign, append(positions, int32(i))
		}
	}
	if len(positions) == 0 {
		return
	}
	values := make([]vec.Vector, len(c.inputs))
	for i, in := range c.inputs {
		values[i] = b.read(s, in)
	}
	c.feed(s, b.slots, values, positions, b.sign)
}

// feed gives the reducer the rows at the positions, apart from those that it skips.
func (c *custom) feed(s *vec.Scratch, slots []int32, values []vec.Vector, positions []int32, sign int64) {
	for _, v := range values {
		if !c.takesNulls && column.HasNulls(v) {
			codes, kept := encode(s, v, false), positions[:0]
			for _, at := range positions {
				if codes[at] != nullCode {
					kept = append(kept, at)
				}
			}
			positions = kept
		}
	}
	if len(positions) == 0 || s.Err() != nil {
		return
	}
	if len(positions) < len(slots) {
		slots = vec.Values[int32](vec.Gather(s, vec.Of(dtype.Int, slots), positions))
		for i, v := range values {
			values[i] = vec.Gather(s, v, positions)
		}
	}
	c.step(s, slots, values, sign)
	for _, slot := range slots {
		if c.progress.Values[slot].taken += sign; c.progress.Values[slot].taken == 0 {
			c.reducer.clear(slot)
		}
	}
}

func (c *custom) settle(ctx *exec.Context) (err error) {
	for i := 0; i < len(c.stale) && err == nil; i++ {
		slot := c.stale[i]
		tree := &c.members.trees.Values[slot]
		c.clear(slot)
		c.progress.Values[slot].rows = int64(tree.Len())
		err = scan.Serial(ctx, tree, func(s *vec.Scratch, chunk scan.Chunk) error {
			slots := vec.Values[int32](vec.Repeat(s, vec.Of(dtype.Int, []int32{slot}), chunk.Keys.Len()))
			if values := column.ReadAll(s, c.inputs, chunk.Keys, column.Current); s.Err() == nil {
				c.feed(s, slots, values, slotsOf(s, scan.Chunk{Keys: chunk.Keys}), 1)
			}
			return nil
		})
	}
	c.stale = c.stale[:0]
	return err
}

// read gives null for a group of which the reducer has no row.
func (c *custom) read(s *vec.Scratch, t *dtype.Type, slots []int32) vec.Vector {
	filled, sources := vec.Take[int32](s, len(slots))[:0], vec.Take[int32](s, len(slots))
	for i, slot := range slots {
		if sources[i] = -1; c.progress.Values[slot].taken > 0 {
			sources[i], filled = int32(len(filled)), append(filled, slot)
		}
	}
	if len(filled) == 0 {
		return s.Nulls(t, len(slots))
	}
	return vec.Gather(s, c.results(s, filled), sources)
}
