package aggregate

import (
	"cmp"
	"slices"

	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/order"
	"deephavengo/engine/paged"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// ranking keeps the rows of each group of a live table in a counted tree: by the values of a column if it has one,
// and then by row order.
type ranking struct {
	trees  perSlot[order.Tree]
	forest *order.Forest
	parent *table.Table
	by     input
	// stable is set if ties follow the parent's order. Otherwise any order will do, and it is that of the keys.
	stable bool
	tie    order.Comparator
	// objects has each row's value if the codes are only rough.
	objects *paged.Map[any]
	// passed counts the rows of a blink table, and gives them keys that are never reused.
	passed int64
	// waiting has the rows of the first load, which are sorted group by group rather than inserted one by one.
	waiting mem.Array[waitingRow]
	loaded  bool
}

type waitingRow struct {
	order.Entry
	slot int32
}

func (g *groups) ranking(by input, stable bool) (*ranking, *part) {
	kind := "values in order"
	if stable {
		kind = "rows in order"
	}
	r, p := share(g, stateKey{kind, by.position, -1}, func() *ranking {
		r := &ranking{parent: g.parent, by: by, stable: stable}
		r.forest = order.NewForest(r.compare)
		if by.Column != nil && !by.Type().Kind.Fixed() {
			r.objects = paged.New[any](nil)
		}
		return r
	})
	p.ordered = stable
	return r, p
}

// members returns the rows of each group in row order.
func (g *groups) members() (*ranking, *part) { return g.ranking(input{position: -1}, true) }

func (r *ranking) grow(slots int) error { return r.trees.grow(slots) }
func (r *ranking) clear(int32)          {}

func (r *ranking) free() {
	r.trees.free()
	r.waiting.Free()
	r.forest.Free()
	if r.objects != nil {
		r.objects.Free()
	}
}

func (r *ranking) compare(a, b int64) int {
	if r.objects != nil {
		if x := r.objects.Get(a); x != nil { // the codes are equal, so both are null or neither is
			if order := compareBoxed(x, r.objects.Get(b)); order != 0 {
				return order
			}
		}
	}
	return r.tie(a, b)
}

// unsigned turns a code into one of a tree.
func unsigned(code int64) uint64 { return uint64(code) ^ 1<<63 }

func (r *ranking) fold(s *vec.Scratch, b *batch) {
	if b.sign > 0 {
		s.Fail(r.insert(s, b))
		return
	}
	for i, row := range b.rows.Values(s) {
		s.Fail(r.forest.Remove(&r.trees.Values[b.slots[i]], row))
		if s.Err() != nil {
			return
		}
	}
	if r.objects != nil {
		r.objects.Delete(b.rows)
	}
}

func (r *ranking) insert(s *vec.Scratch, b *batch) (err error) {
	if r.tie == nil {
		if r.tie = cmp.Compare[int64]; r.stable {
			if r.tie, err = order.ComparatorOf(s.Ctx, r.parent.Order); err != nil {
				return err
			}
		}
	}
	rows := b.rows
	if r.parent.Blink {
		rows = rowset.Run(r.passed, rows.Len())
		r.passed += int64(rows.Len())
	}
	keys, values := keysOf(s, rows), vec.Vector{}
	codes := keys
	switch {
	case r.by.Column != nil && r.stable:
		values = b.read(s, r.by.Column)
		codes = sortCodes(s, values)
	case r.by.Column != nil:
		values = b.read(s, r.by.Column)
		codes = encode(s, values, false)
	case r.parent.Order != nil:
		codes = vec.Take[int64](s, len(keys))
		clear(codes)
	}
	for i := 0; i < len(keys) && err == nil; i++ {
		if r.objects != nil {
			err = r.objects.AddOne(keys[i], values.Get(i))
		}
		switch entry, tree := (order.Entry{Code: unsigned(codes[i]), Key: keys[i]}), &r.trees.Values[b.slots[i]]; {
		case err != nil:
		case r.loaded:
			err = r.forest.Insert(tree, entry)
		case r.by.Column == nil:
			err = r.forest.Append(tree, entry)
		default:
			err = r.waiting.Append(waitingRow{entry, b.slots[i]})
		}
	}
	return err
}

func (r *ranking) settle(ctx *exec.Context) error {
	if r.loaded = true; len(r.waiting.Values) == 0 {
		return nil
	}
	defer r.waiting.Free()
	entries, err := mem.Make[order.Entry](len(r.waiting.Values))
	if err != nil {
		return err
	}
	defer entries.Free()
	groups, sizes, start := make([][]order.Entry, len(r.trees.Values)), make([]int, len(r.trees.Values)), 0
	for _, row := range r.waiting.Values {
		sizes[row.slot]++
	}
	for slot, size := range sizes {
		groups[slot], start = entries.Values[start:start], start+size
	}
	for _, row := range r.waiting.Values {
		groups[row.slot] = append(groups[row.slot], row.Entry)
	}
	err = exec.For(ctx, len(groups), func(_ *exec.Context, _, slot int) error {
		slices.SortFunc(groups[slot], func(a, b order.Entry) int {
			if a.Code == b.Code {
				return r.compare(a.Key, b.Key)
			}
			return cmp.Compare(a.Code, b.Code)
		})
		return nil
	})
	for slot := 0; slot < len(groups) && err == nil; slot++ {
		err = cmp.Or(ctx.Err(), r.forest.Append(&r.trees.Values[slot], groups[slot]...))
	}
	return err
}

// end picks the first or last row of a ranking.
type end struct {
	*ranking
	last bool
}

func (e end) picked(s *vec.Scratch, slots []int32) []int64 {
	rows := vec.Take[int64](s, len(slots))
	for i, slot := range slots {
		switch tree := &e.trees.Values[slot]; {
		case tree.Len() == 0:
			rows[i] = rowset.NoKey
		case e.last:
			rows[i] = tree.At(tree.Len() - 1)
		default:
			rows[i] = tree.At(0)
		}
	}
	return rows
}
