package enginetest

import (
	"errors"
	"fmt"
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
)

// shadow is a copy of a table that only the table's deltas may explain changes to.
type shadow struct {
	table *table.Table
	keys  []int64
	rows  map[int64]Row
}

// Shadow verifies after every Step that t's deltas, previous values and traits tell the truth.
func (w *World) Shadow(t *table.Table) {
	if !t.Live() {
		return
	}
	leave, err := table.Enter(w.Ctx, t)
	w.Must(err)
	defer leave()
	copied, err := capture(w.Ctx, t)
	w.Must(err)
	var failure error
	told := false
	w.T.Cleanup(table.Listen(table.Listener{
		OnUpdate: func(ctx *exec.Context) error {
			told = true
			return copied.follow(ctx, t.Delta())
		},
		OnError: func(_ *exec.Context, err error) { failure = err },
	}, t))
	w.checks = append(w.checks, func() {
		if failure == nil && !told { // a table may also change without saying so
			failure = copied.follow(w.Ctx, table.Delta{})
		}
		if told = false; failure != nil {
			w.T.Fatalf("cycle %d, %+v: shadow: %v\n%v", w.Env.Graph.Cycles(), w.Ctx.Tuning, failure, t.Plan)
		}
	})
}

func capture(ctx *exec.Context, t *table.Table) (*shadow, error) {
	keys, err := t.Between(ctx, 0, t.Size())
	if err != nil {
		return nil, err
	}
	rows, err := readRows(ctx, t, rowset.List(keys), column.Current)
	s := &shadow{table: t, keys: keys, rows: map[int64]Row{}}
	for i, row := range rows {
		s.rows[keys[i]] = row
	}
	return s, err
}

func (s *shadow) follow(ctx *exec.Context, d table.Delta) error {
	next, err := capture(ctx, s.table)
	if err != nil {
		return err
	}
	err = s.checkKeys(ctx, next, d)
	if err == nil {
		err = errors.Join(s.checkValues(ctx, next, d), s.checkOrder(ctx, next, d))
	}
	*s = *next
	return err
}

func (s *shadow) checkKeys(ctx *exec.Context, next *shadow, d table.Delta) error {
	for _, part := range []struct {
		name          string
		keys          rowset.Keys
		before, after bool
	}{
		{"added", d.Added, false, true}, {"removed", d.Removed, true, false},
		{"modified", d.Modified, true, true}, {"reordered", d.Reordered, true, true},
	} {
		for i := range part.keys.Len() {
			key := part.keys.At(i)
			if !part.keys.Ascending() || i > 0 && key <= part.keys.At(i-1) {
				return fmt.Errorf("the %s keys do not ascend", part.name)
			}
			if (s.rows[key] != nil) != part.before || (next.rows[key] != nil) != part.after {
				return fmt.Errorf("key %d cannot have been %s", key, part.name)
			}
		}
	}
	if want := len(s.keys) + d.Added.Len() - d.Removed.Len(); len(next.keys) != want || len(next.rows) != want {
		return fmt.Errorf("the table has %d rows and %d keys, but its deltas give %d", len(next.keys), len(next.rows), want)
	}
	set, err := scan.Keys(ctx, s.table.Rows, 0, s.table.Size())
	if err == nil && !slices.Equal(set, slices.Sorted(slices.Values(next.keys))) {
		return errors.New("the order lists other keys than the row set has")
	}
	return err
}

func (s *shadow) checkValues(ctx *exec.Context, next *shadow, d table.Delta) error {
	previous, err := readRows(ctx, s.table, rowset.List(s.keys), column.Previous)
	if err != nil {
		return err
	}
	for i, key := range s.keys {
		before, now, removed, modified := s.rows[key], next.rows[key], d.Removed.Contains(key), d.Modified.Contains(key)
		for j, name := range s.table.Names {
			if !same(previous[i][j], before[j]) {
				return fmt.Errorf("key %d: the previous %s reads %v, but was %v", key, name, previous[i][j], before[j])
			}
			if declared := removed || modified && d.Columns.Has(j); !declared && (now == nil || !same(now[j], before[j])) {
				return fmt.Errorf("key %d: %s changed from %v, to the row %v, and the delta does not say so", key, name, before[j], now)
			}
		}
	}
	return nil
}

func (s *shadow) checkOrder(ctx *exec.Context, next *shadow, d table.Delta) error {
	moved := func(key int64) bool {
		return d.Added.Contains(key) || d.Removed.Contains(key) || d.Reordered.Contains(key)
	}
	t := s.table
	switch {
	case !slices.Equal(slices.DeleteFunc(slices.Clone(s.keys), moved), slices.DeleteFunc(slices.Clone(next.keys), moved)):
		return errors.New("rows changed places, and the delta does not say so")
	case t.AddOnly && d.Size() != d.Added.Len():
		return errors.New("an add-only table did more than add")
	case t.AppendOnly && (!t.AddOnly || !slices.Equal(s.keys, next.keys[:len(s.keys)])):
		return errors.New("an append-only table did more than append")
	case t.Blink && d.Size() > 0 && d.Removed.Len() != len(s.keys):
		return errors.New("a blink table kept rows")
	case t.Order == nil:
		return nil
	}
	compare, err := t.Order.Comparator(ctx)
	if err != nil {
		return err
	}
	for i := 1; i < len(next.keys); i++ {
		if compare(next.keys[i-1], next.keys[i]) >= 0 || compare(next.keys[i], next.keys[i-1]) <= 0 {
			return fmt.Errorf("the comparator disagrees with the listed order at position %d", i)
		}
	}
	arranged := slices.Sorted(slices.Values(next.keys))
	if err := t.Order.Arrange(ctx, arranged); err != nil || slices.Equal(arranged, next.keys) {
		return err
	}
	return errors.New("arranging the keys disagrees with the listed order")
}
