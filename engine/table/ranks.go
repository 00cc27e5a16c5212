package table

import (
	"deephavengo/engine/exec"
	"deephavengo/engine/order"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// Ranks gives an operator its parent's rows by position. It borrows the ranking that the parent's rows or order
// already keep, and otherwise keeps a tree of its own.
type Ranks struct {
	order.Ranking
	table *Table
	own   *order.Kept
}

// NewRanks ranks the rows of an entered table. Close it when done.
func NewRanks(ctx *exec.Context, t *Table) (*Ranks, error) {
	if kept := order.RankingOf(t.Order, t.Rows); kept != nil {
		return &Ranks{table: t, Ranking: kept}, nil
	}
	return NewOwnRanks(ctx, t)
}

// NewOwnRanks is NewRanks for a table with an order, and never borrows: until Update it has the last cycle's positions.
func NewOwnRanks(ctx *exec.Context, t *Table) (*Ranks, error) {
	r := &Ranks{table: t}
	compare, err := t.Order.Comparator(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := t.InOrder(ctx)
	if err != nil {
		return nil, err
	}
	r.own = order.NewKept(t.Rows, compare)
	r.Ranking = r.own
	err = scan.Serial(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		entries := vec.Take[order.Entry](s, c.Keys.Len())
		for i := range entries {
			entries[i] = order.Entry{Key: c.Keys.At(i)}
		}
		return r.own.Append(&r.own.Tree, entries...)
	})
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Update takes in the table's delta. Call it in every cycle, before any other method.
func (r *Ranks) Update() error {
	if r.own == nil {
		return nil
	}
	d := r.table.Delta()
	if err := r.own.RemoveAll(rowset.Union(d.Removed, d.Reordered)); err != nil {
		return err
	}
	// InsertAll wants row order and can be interrupted, which would leave the tree behind its table.
	for come, i := rowset.Union(d.Added, d.Reordered), 0; i < come.Len(); i++ {
		if err := r.own.Insert(&r.own.Tree, order.Entry{Key: come.At(i)}); err != nil {
			return err
		}
	}
	return nil
}

// Close frees the tree.
func (r *Ranks) Close() {
	if r.own != nil {
		r.own.Free()
	}
}
