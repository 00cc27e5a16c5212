package main

// #include "bridge.h"
import "C"

import (
	"slices"
	"unsafe"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// The parts of a delta, numbered as in _table_update.py.
const (
	addedRows = iota
	removedRows
	modifiedRows
	modifiedRowsBefore
)

func init() {
	register("read_rows", readRows)
	register("read_changes", readChanges)
	register("frozen", frozen)
	register("modified_columns", modifiedColumns)
}

func readRows(c *call) (any, error) {
	lo, hi := int(c.integer(3)), int(c.integer(4))
	return readColumns(c, func(ctx *exec.Context, t *table.Table) (rowset.Sequence, column.When, error) {
		rows, err := t.InOrder(ctx)
		if err != nil || lo <= 0 && hi >= t.Size() {
			return rows, column.Current, err
		}
		keys, err := scan.Keys(ctx, rows, min(lo, t.Size()), min(hi, t.Size()))
		return rowset.List(keys), column.Current, err
	})
}

func readChanges(c *call) (any, error) {
	part := c.integer(3)
	return readColumns(c, func(ctx *exec.Context, t *table.Table) (rowset.Sequence, column.When, error) {
		keys := t.Delta().Modified
		switch part {
		case removedRows:
			return t.Delta().Removed, column.Previous, nil
		case addedRows:
			keys = t.Delta().Added
		}
		keys, err := t.Arranged(ctx, keys)
		return keys, part == modifiedRowsBefore, err
	})
}

// readColumns returns the name, the type and the values of each column, for the rows that choose picks.
func readColumns(c *call, choose func(*exec.Context, *table.Table) (rowset.Sequence, column.When, error)) (any, error) {
	t, names, rawInstants := c.table(0), c.texts(1), c.flag(2)
	packed, err := compute(c, func(ctx *exec.Context) ([]column.Column, error) {
		leave, err := t.Observe(ctx)
		if err != nil {
			return nil, err
		}
		defer leave()
		var positions []int
		if names, positions, err = inTableOrder(t, names); err != nil {
			return nil, err
		}
		rows, when, err := choose(ctx, t)
		if err != nil {
			return nil, err
		}
		return column.Pack(ctx, t.At(positions), rows, when)
	})
	if err != nil {
		return nil, err
	}
	defer mem.ReleaseAll(packed)
	s := vec.NewScratch(exec.New(nil))
	defer s.Close()
	described := make([]any, len(packed))
	for i, col := range packed {
		values, err := valuesToPython(s, col.(*column.Packed).Vector(), rawInstants)
		if err != nil {
			_ = discard(toPython(described))
			return nil, err
		}
		described[i] = tuple{names[i], col.Type().Name, values}
		s.Reset()
	}
	return described, nil
}

// inTableOrder finds the wanted columns, or all if none is named.
func inTableOrder(t *table.Table, wanted []string) (names []string, positions []int, err error) {
	if len(wanted) == 0 {
		wanted = t.Names
	}
	if positions, err = t.Find(wanted...); err != nil {
		return nil, nil, err
	}
	slices.Sort(positions)
	positions = slices.Compact(positions)
	for _, position := range positions {
		names = append(names, t.Names[position])
	}
	return names, positions, nil
}

// valuesToPython returns a bytearray of primitive values, with their null sentinels, and a list of any others.
func valuesToPython(s *vec.Scratch, v vec.Vector, rawInstants bool) (object, error) {
	if t := v.Type; !t.IsNumeric() && t != dtype.Char && (t != dtype.Instant || !rawInstants) {
		return vectorToPython(s, v)
	}
	bytes := v.Bytes()
	if err := mem.Check(len(bytes), 1); err != nil {
		return nil, err
	}
	return checked(C.PyByteArray_FromStringAndSize((*C.char)(unsafe.Pointer(unsafe.SliceData(bytes))), C.Py_ssize_t(len(bytes))))
}

// frozen returns a static table that has at least the named columns, or all, as they are now.
func frozen(c *call) (any, error) {
	t, names := c.table(0), c.texts(1)
	return compute(c, func(ctx *exec.Context) (*table.Table, error) {
		names, positions, err := inTableOrder(t, names)
		if err != nil {
			return nil, err
		}
		if !t.Live() {
			return mem.Retained(t), nil
		}
		leave, err := t.Observe(ctx)
		if err != nil {
			return nil, err
		}
		defer leave()
		rows, err := t.InOrder(ctx)
		if err != nil {
			return nil, err
		}
		columns, err := column.Pack(ctx, t.At(positions), rows, column.Current)
		if err != nil {
			return nil, err
		}
		return table.Flat(rows.Len(), names, columns, table.Describe("snapshot"), t), nil
	})
}

func modifiedColumns(c *call) (any, error) {
	t := c.table(0)
	return compute(c, func(ctx *exec.Context) (names []string, err error) {
		leave, err := table.Enter(ctx, t)
		if err != nil {
			return nil, err
		}
		defer leave()
		for i, name := range t.Names {
			if t.Delta().Columns.Has(i) {
				names = append(names, name)
			}
		}
		return names, nil
	})
}
