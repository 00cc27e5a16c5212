package main

import (
	"cmp"
	"slices"

	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

// sharedArrayBytes is the size from which the arrays of a chunk's rows share one copy of the memory that they cover.
const sharedArrayBytes = 16 << 10

func isLargeArray(cell any) bool {
	v, isArray := cell.(vec.Vector)
	return isArray && v.Type.Kind.Fixed() && len(v.Bytes()) >= sharedArrayBytes
}

// detachLargeArrays returns the cells with their large arrays moved out of the table's memory, since np.add.at and
// native code write to read-only arrays. Cells that overlap, as windows and joined groups do, still overlap.
func detachLargeArrays(cells []any) ([]any, error) {
	type span struct {
		vec.Vector
		row        int
		start, end uintptr
	}
	var spans []span
	for row, cell := range cells {
		if isLargeArray(cell) {
			v := cell.(vec.Vector)
			start := uintptr(startOf(v.Bytes()))
			spans = append(spans, span{v, row, start, start + uintptr(len(v.Bytes()))})
		}
	}
	if spans == nil {
		return cells, nil
	}
	cells = slices.Clone(cells)
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	for len(spans) > 0 {
		start, end, n := spans[0].start, spans[0].end, 1
		for ; n < len(spans) && spans[n].start < end; n++ {
			end = max(end, spans[n].end)
		}
		if err := mem.Check(int(end-start), 1); err != nil {
			return nil, err
		}
		copied := make([]byte, 0, end-start)
		for _, s := range spans[:n] {
			offset := int(s.start - start)
			copied = append(copied, s.Bytes()[min(len(copied)-offset, len(s.Bytes())):]...)
			moved := vec.At(s.Type, startOf(copied[offset:]), s.Len())
			moved.NoNulls = s.NoNulls
			cells[s.row] = moved
		}
		spans = spans[n:]
	}
	return cells, nil
}
