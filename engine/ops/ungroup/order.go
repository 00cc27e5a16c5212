package ungroup

import (
	"cmp"
	"slices"

	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/order"
	"deephavengo/engine/paged"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// families ties the result's rows to the parent's, and orders them: as their parent rows are, and then by key.
type families struct {
	mem.Ref
	parent   *table.Table
	rows     rowset.Live
	parentOf *paged.Map[int64]
	// children has the ascending keys of the rows that each of the parent's rows has become.
	children *paged.Map[*[]int64]
}

func newFamilies(parent *table.Table) *families {
	f := &families{parent: parent, parentOf: paged.New(rowset.NoKey), children: paged.New[*[]int64](nil)}
	f.OnFree(func() {
		f.parentOf.Free()
		f.children.Free()
	})
	return f
}

// childrenOf appends the children of the parent's rows to list.
func (f *families) childrenOf(list []int64, rows rowset.Keys) []int64 {
	for i := range rows.Len() {
		list = append(list, *f.children.Get(rows.At(i))...)
	}
	return list
}

// Comparator implements order.Order.
func (f *families) Comparator(ctx *exec.Context) (order.Comparator, error) {
	compare, err := order.ComparatorOf(ctx, f.parent.Order)
	return func(a, b int64) int {
		if x, y := f.parentOf.Get(a), f.parentOf.Get(b); x != y {
			return compare(x, y)
		}
		return cmp.Compare(a, b)
	}, err
}

// Arrange implements order.Order.
func (f *families) Arrange(ctx *exec.Context, keys []int64) error {
	compare, err := f.Comparator(ctx)
	if err == nil {
		slices.SortFunc(keys, compare)
	}
	return err
}

// Listed implements order.Order.
func (f *families) Listed(ctx *exec.Context, rows rowset.Set) (rowset.Sequence, error) {
	if rows != rowset.Set(&f.rows) {
		return nil, nil
	}
	parents, err := f.parent.InOrder(ctx)
	if err == nil {
		err = mem.Check(rows.Len(), 8)
	}
	if err != nil {
		return nil, err
	}
	keys := make([]int64, 0, rows.Len())
	err = scan.Serial(ctx, parents, func(_ *vec.Scratch, c scan.Chunk) error {
		keys = f.childrenOf(keys, c.Keys)
		return nil
	})
	return rowset.List(keys), err
}
