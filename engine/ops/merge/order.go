package merge

import (
	"maps"
	"slices"

	"deephavengo/engine/exec"
	"deephavengo/engine/order"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// A union orders its rows by the places of their inputs, and then as the input does.

func (u *union) placeOrder() order.Order {
	if u.list == nil {
		return nil
	}
	return u.list.Order
}

// Comparator implements order.Order.
func (u *union) Comparator(ctx *exec.Context) (_ order.Comparator, err error) {
	u.preparing.Lock()
	defer u.preparing.Unlock()
	if u.comparePlace != nil {
		return u.compare, nil
	}
	for _, in := range u.byPlace {
		if in.compare, err = order.ComparatorOf(ctx, in.Order); err != nil {
			return nil, err
		}
	}
	compare, err := order.ComparatorOf(ctx, u.placeOrder())
	if err != nil {
		return nil, err
	}
	u.comparePlace = compare
	return u.compare, nil
}

func (u *union) compare(a, b int64) int {
	x, y := u.origins.Get(a), u.origins.Get(b)
	if x.input == y.input {
		return u.inputs[x.input].compare(x.key, y.key)
	}
	return u.comparePlace(u.inputs[x.input].place, u.inputs[y.input].place)
}

// Arrange implements order.Order.
func (u *union) Arrange(ctx *exec.Context, keys []int64) error {
	rowsByPlace, rows, in := map[int64][]int64{}, []int64{}, (*input)(nil)
	for i, key := range keys {
		o := u.origins.Get(key)
		if in != u.inputs[o.input] {
			in = u.inputs[o.input]
			rows = rowsByPlace[in.place]
		}
		if rows = append(rows, o.key); i+1 == len(keys) || u.origins.Get(keys[i+1]).input != o.input {
			rowsByPlace[in.place] = rows
		}
	}
	places, err := order.Arranged(ctx, u.placeOrder(), rowset.Sorted(slices.Sorted(maps.Keys(rowsByPlace))))
	for i := 0; i < places.Len() && err == nil; i++ {
		in := u.byPlace[places.At(i)]
		var arranged rowset.Keys
		if arranged, err = in.Arranged(ctx, asSet(rowsByPlace[in.place])); err == nil {
			in.merged.Gather(arranged, keys)
			keys, err = keys[arranged.Len():], ctx.Err()
		}
	}
	return err
}

// Listed implements order.Order.
func (u *union) Listed(ctx *exec.Context, rows rowset.Set) (rowset.Sequence, error) {
	if rows != rowset.Set(u.rows) || u.traits.Blink {
		return nil, nil
	}
	places, err := order.Arranged(ctx, u.placeOrder(), rowset.Sorted(slices.Sorted(maps.Keys(u.byPlace))))
	keys := make([]int64, 0, rows.Len())
	for i := 0; i < places.Len() && err == nil; i++ {
		in := u.byPlace[places.At(i)]
		var listed rowset.Sequence
		if listed, err = in.InOrder(ctx); err == nil {
			err = scan.Serial(ctx, listed, func(_ *vec.Scratch, c scan.Chunk) error {
				keys = in.translate(keys, c.Keys)
				return nil
			})
		}
	}
	return rowset.List(keys), err
}
