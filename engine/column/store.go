package column

import (
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// Store is a column of a live table. Only the operator that owns it writes, and it keeps the values that a cycle
// replaces until Commit. Writes report failure through the scratch.
type Store struct {
	mem.Ref
	typ      *dtype.Type
	cells    cells
	sawNulls bool

	// For strings, cells holds the codes of this encoder's dictionary.
	strings encoder
	// compactSize and mostRows are the dictionary's size at the last compaction, and the most rows since.
	compactSize, mostRows int
	mayHoldGarbage        bool
}

// NewStore returns an empty store.
func NewStore(t *dtype.Type) *Store {
	st := &Store{typ: t, cells: newCells[t.Kind]()}
	if t.Kind == dtype.Text {
		st.strings.dict = vec.NewDictionary()
	}
	st.OnFree(func() {
		st.cells.free()
		st.reportOrphans()
		if st.strings.dict != nil {
			st.strings.dict.Release()
		}
	})
	return st
}

// Type implements Column.
func (st *Store) Type() *dtype.Type { return st.typ }

// Bytes is the memory of the values, apart from what cells of the kind Any point to.
func (st *Store) Bytes() int64 {
	if st.strings.dict == nil {
		return st.cells.bytes()
	}
	return st.cells.bytes() + int64(st.strings.dict.Size())
}

// Read implements Column.
func (st *Store) Read(s *vec.Scratch, keys rowset.Keys, when When) vec.Vector {
	v := st.cells.read(s, st.typ, st.strings.dict, keys, when)
	v.NoNulls = !st.sawNulls && (keys.Ascending() || !HasNulls(v))
	return v
}

// Add stores the values of new rows.
func (st *Store) Add(s *vec.Scratch, keys rowset.Keys, values vec.Vector) {
	if held := st.encode(s, values); s.Err() == nil {
		s.Fail(st.cells.add(keys, held))
	}
}

// Set replaces the values of existing rows. The keys are distinct, and values does not view this store.
func (st *Store) Set(s *vec.Scratch, keys rowset.Keys, values vec.Vector) {
	if held := st.encode(s, values); s.Err() == nil {
		st.mayHoldGarbage = true
		s.Fail(st.cells.set(keys, held))
	}
}

// AddAll is Add for a sequence of any length, with one value per position.
func (st *Store) AddAll(ctx *exec.Context, rows rowset.Sequence, values vec.Vector) error {
	return writeAll(ctx, rows, values, st.Add)
}

// SetAll is Set for a sequence of any length, with one value per position.
func (st *Store) SetAll(ctx *exec.Context, rows rowset.Sequence, values vec.Vector) error {
	return writeAll(ctx, rows, values, st.Set)
}

func writeAll(ctx *exec.Context, rows rowset.Sequence, values vec.Vector, write func(*vec.Scratch, rowset.Keys, vec.Vector)) error {
	// A page at a time, so that it is allocated once instead of grown.
	return scan.Serial(ctx.WithChunkRows(ctx.ChunkRows*16), rows, func(s *vec.Scratch, c scan.Chunk) error {
		write(s, c.Keys, values.Slice(c.Start, c.End()))
		return nil
	})
}

func (st *Store) encode(s *vec.Scratch, values vec.Vector) vec.Vector {
	if s.Err() != nil {
		return values
	}
	if st.typ.Kind == dtype.Any {
		s.Fail(mem.CheckHeap())
	}
	st.sawNulls = st.sawNulls || HasNulls(values)
	if st.strings.dict == nil {
		return values
	}
	codes := vec.Take[int32](s, values.Len())
	s.Fail(st.strings.encode(s, codes, values))
	return vec.Of(dtype.Int, codes)
}

// Commit ends a cycle: it forgets the previous values, and drops the rows that the cycle removed.
func (st *Store) Commit(removed rowset.Keys) {
	st.mostRows = max(st.mostRows, st.cells.count())
	st.cells.commit(removed)
	if st.mayHoldGarbage || !removed.Empty() {
		st.reportOrphans()
	}
	if st.strings.dict == nil {
		return
	}
	st.strings.dict.Trim()
	st.mayHoldGarbage = st.mayHoldGarbage || !removed.Empty()
	// Compaction visits every row, so it waits until growth or shrinkage has paid for that.
	const slack = 1 << 20
	size, rows := st.strings.dict.Size(), st.cells.count()
	if st.mayHoldGarbage && size > slack && (size > 2*st.compactSize+4*rows+slack || rows < st.mostRows/4) {
		st.compact()
	}
}

func (st *Store) reportOrphans() {
	if st.typ == dtype.PyObject || st.typ == dtype.Object || st.typ.Elem == dtype.PyObject {
		mem.Orphan()
	}
}

// compact moves the strings that rows still use to a new dictionary. Without memory for that, the old one stays.
func (st *Store) compact() {
	old, fresh, pages := st.strings.dict, vec.NewDictionary(), st.cells.(*typedCells[int32]).values
	moved, err := mem.Make[int32](old.Len())
	defer moved.Free()
	mem.Fill(moved.Values, unknownCode)
	pages.EachPage(func(codes []int32) {
		for _, code := range codes {
			if err == nil && code >= 0 && moved.Values[code] == unknownCode {
				moved.Values[code], err = fresh.Add(old.At(code))
			}
		}
	})
	if err != nil {
		fresh.Release()
		return
	}
	pages.EachPage(func(codes []int32) { vec.GatherValues(codes, moved.Values, codes, 0) })
	old.Release()
	fresh.Trim()
	st.strings, st.compactSize, st.mostRows, st.mayHoldGarbage = encoder{dict: fresh}, fresh.Size(), pages.Len(), false
}
