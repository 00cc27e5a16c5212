package join

import (
	"fmt"
	"slices"
	"strings"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/keys"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// Multi has a row for each key of any input, in order of first appearance, with the columns of each input's one row
// for that key. In the On of each input, the left names are the result's.
type Multi struct {
	Inputs []Columns `json:"inputs"`
}

type multiInput struct {
	*table.Table
	number     int
	key, added []int
	// rowOf has the input's row for each slot, or NoKey.
	rowOf mem.Array[int64]
}

type multiJoin struct {
	inputs []*multiInput
	names  []string
	types  []*dtype.Type
	slots  *keys.Table
}

// Apply implements ops.Spec.
func (m Multi) Apply(ctx *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	j, err := m.resolve(inputs)
	if err != nil {
		return nil, err
	}
	if j.slots, err = keys.New(j.types); err != nil {
		return nil, err
	}
	plan := table.Describe("multi_join", "on "+strings.Join(j.names[:len(j.types)], ", "))
	if err := j.load(ctx); err != nil {
		j.free()
		return nil, err
	}
	if slices.ContainsFunc(inputs, (*table.Table).Live) {
		return j.follow(ctx, plan, inputs)
	}
	defer j.free()
	columns, err := j.keyColumns(ctx)
	if err != nil {
		return nil, err
	}
	for _, in := range j.inputs {
		index := adoptIndex(in.rowOf)
		in.rowOf, columns = mem.Array[int64]{}, in.appendColumns(columns, index)
		index.Release()
	}
	return table.Flat(j.slots.Len(), j.names, columns, plan, inputs...), nil
}

func (m Multi) resolve(inputs []*table.Table) (*multiJoin, error) {
	if len(inputs) == 0 || len(inputs) != len(m.Inputs) {
		return nil, fault.Input("multi_join needs at least one table, and the columns of each")
	}
	j := new(multiJoin)
	for i, t := range inputs {
		if err := j.add(t, m.Inputs[i]); err != nil {
			return nil, fmt.Errorf("in table %d of multi_join, %w", i, err)
		}
	}
	return j, table.CheckNames(j.names...)
}

func (j *multiJoin) add(t *table.Table, c Columns) error {
	on, err := parsePairs(c.On)
	if err != nil {
		return err
	}
	found, err := findRight(t, on)
	if err != nil {
		return err
	}
	in, names := &multiInput{Table: t, number: len(j.inputs)}, leftNames(on)
	if in.number == 0 {
		j.names = slices.Clone(names)
		for _, c := range t.At(found) {
			j.types = append(j.types, c.Type())
		}
	}
	for i, name := range j.names[:len(j.types)] {
		at := slices.Index(names, name)
		if at < 0 || len(names) != len(j.types) {
			break
		}
		if got := t.Columns[found[at]].Type(); got != j.types[i] {
			return fault.Input("the key %s has the type %v, but %v in table 0: cast one of them first", name, got, j.types[i])
		}
		in.key = append(in.key, found[at])
	}
	if len(in.key) != len(j.types) || len(names) != len(j.types) {
		return fault.Input("the key columns are %v, but %v in table 0", names, j.names[:len(j.types)])
	}
	for _, position := range found {
		names = append(names, t.Names[position])
	}
	joins, err := joinsOrRest(c.Joins, t, names[len(on):])
	if err == nil {
		in.added, err = findRight(t, joins)
	}
	j.inputs, j.names = append(j.inputs, in), append(j.names, leftNames(joins)...)
	return err
}

func (in *multiInput) appendColumns(columns []column.Column, index column.Column) []column.Column {
	for _, c := range in.At(in.added) {
		columns = append(columns, column.Redirect(index, c))
	}
	return columns
}

func (j *multiJoin) free() {
	j.slots.Free()
	for _, in := range j.inputs {
		in.rowOf.Free()
	}
}

func (j *multiJoin) load(ctx *exec.Context) error {
	for _, in := range j.inputs {
		rows, err := in.InOrder(ctx)
		if err != nil {
			return err
		}
		slots, err := j.slots.Assign(ctx, in.At(in.key), rows)
		if err == nil {
			err = scan.Serial(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
				return j.place(s, in, c.Keys, slots.Values[c.Start:c.End()])
			})
		}
		if slots.Free(); err != nil {
			return err
		}
	}
	return nil
}

// place records an input's rows in their slots.
func (j *multiJoin) place(s *vec.Scratch, in *multiInput, rows rowset.Keys, slots []int32) error {
	for _, each := range j.inputs {
		if err := each.rowOf.Grow(j.slots.Slots(), rowset.NoKey); err != nil {
			return err
		}
	}
	for i, slot := range slots {
		if in.rowOf.Values[slot] != rowset.NoKey {
			return fault.Input("duplicate key: table %d of multi_join has several rows%s", in.number, spellKey(in.Table, in.key, j.slots.Keys(s, slots[i:i+1]), 0))
		}
		in.rowOf.Values[slot] = rows.At(i)
	}
	return nil
}

// keyColumns returns the keys of all slots, none of which is free.
func (j *multiJoin) keyColumns(ctx *exec.Context) (columns []column.Column, err error) {
	for i, t := range j.types {
		c, err := column.Collect(ctx, t, rowset.Run(0, j.slots.Len()), scan.Parallel, func(s *vec.Scratch, c scan.Chunk) vec.Vector {
			return j.slots.Keys(s, slotsOf(s, c.Keys))[i]
		})
		if err != nil {
			mem.ReleaseAll(columns)
			return nil, err
		}
		columns = append(columns, c)
	}
	return columns, nil
}

func slotsOf(s *vec.Scratch, numbers rowset.Keys) []int32 {
	slots := vec.Take[int32](s, numbers.Len())
	for i := range slots {
		slots[i] = int32(numbers.At(i))
	}
	return slots
}
