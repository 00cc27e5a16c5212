package main

// #include "bridge.h"
import "C"

import (
	"strings"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// convertedRows is how many Python values are converted for one taking of the GIL.
const convertedRows = 32 << 10

func init() {
	register("new_column", newColumn)
	register("new_table", newTable)
	register("common_type", commonType)
}

// columnType finds a type by its name and, for a vector, that of its elements.
func columnType(name, element string) *dtype.Type {
	if strings.HasPrefix(name, "io.deephaven.vector.") && element != "" {
		return dtype.VectorOf(columnType(element, ""))
	}
	if inner, isArray := strings.CutSuffix(name, "[]"); isArray {
		return dtype.ArrayOf(columnType(inner, ""))
	}
	return dtype.Opaque(name) // the existing type, if one has that name
}

// newColumn copies a list or an array that can be sliced into a table of one column.
func newColumn(c *call) (any, error) {
	t, values, n := columnType(c.text(0), c.text(1)), c.object(2), int(c.integer(3))
	convert := func(s *vec.Scratch, chunk scan.Chunk) (v vec.Vector) {
		s.Fail(withGIL(s.Ctx, func() error {
			part, err := checked(C.PySequence_GetSlice(values, C.Py_ssize_t(chunk.Start), C.Py_ssize_t(chunk.End())))
			if err != nil {
				return err
			}
			defer decref(part)
			if v, err = arrayFromPython(s, part, t); err == nil && (v.Len() != chunk.Keys.Len() || v.Type != t) {
				err = fault.Input("expected %d values of the type %v, not %d of %v", chunk.Keys.Len(), t, v.Len(), v.Type)
			}
			return err
		}))
		return v
	}
	return compute(c, func(ctx *exec.Context) (*table.Table, error) {
		packed, err := column.Collect(ctx.WithChunkRows(convertedRows), t, rowset.Run(0, n), scan.Serial, convert)
		if err != nil {
			return nil, err
		}
		return table.Flat(n, []string{"Values"}, []column.Column{packed}, table.Describe("new_table")), nil
	})
}

// newTable puts the results of newColumn side by side.
func newTable(c *call) (any, error) {
	names, parts := c.texts(0), c.tables(1)
	if c.err != nil {
		return nil, c.err
	}
	if err := table.CheckNames(names...); err != nil {
		return nil, err
	}
	size, columns := 0, make([]column.Column, len(names))
	for i, name := range names {
		if size = parts[0].Size(); parts[i].Size() != size {
			return nil, fault.Input("column %s has %d rows, but %s has %d", name, parts[i].Size(), names[0], size)
		}
	}
	for i := range columns {
		columns[i] = mem.Retained(parts[i].Columns[0])
	}
	return table.Flat(size, names, columns, table.Describe("new_table")), nil
}

// commonType names the type that holds all items of a list.
func commonType(c *call) (any, error) {
	t, err := typeOfItems(c.object(0), false)
	if err != nil || t == formula.Null {
		return dtype.PyObject.Name, err
	}
	return t.Name, nil
}
