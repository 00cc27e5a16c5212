package booktables

import (
	"slices"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
	"deephavengo/queue/orderbook"
)

const depthSize, depthOrders = 3, 4

// depth is a table with a row for each level. It gathers a cycle's changes, and its update applies their sum.
type depth struct {
	*journal
	symbols map[string]map[place]*levelRow
	changed []*levelRow
}

type place struct{ price, side int64 }

type levelRow struct {
	orderbook.Level
	symbol  string
	key     int64
	changed bool
}

func newDepth() *depth {
	return &depth{
		journal: newJournal([]string{"Symbol", "Side", "Price", "Size", "Orders"}, dtype.String, dtype.String, dtype.Long, dtype.Long, dtype.Long),
		symbols: map[string]map[place]*levelRow{},
	}
}

func (d *depth) gather(outcome *orderbook.Outcome) {
	rows := d.symbols[outcome.Symbol]
	if rows == nil {
		rows = map[place]*levelRow{}
		d.symbols[outcome.Symbol] = rows
	}
	for _, level := range outcome.Levels {
		at := place{level.Price, int64(level.Side)}
		row := rows[at]
		if row == nil && level.Size == 0 {
			continue
		}
		if row == nil {
			row = &levelRow{symbol: outcome.Symbol, key: rowset.NoKey}
			rows[at] = row
		}
		if row.Level = level; !row.changed {
			row.changed, d.changed = true, append(d.changed, row)
		}
	}
}

func (d *depth) operator() table.Operator {
	op := d.journal.operator()
	op.Update = d.update
	return op
}

func (d *depth) update(ctx *exec.Context) (table.Delta, error) {
	var added, modified []levelRow
	var removedKeys, modifiedKeys []int64
	first := d.stored.Next
	for _, row := range d.changed {
		switch row.changed = false; {
		case row.Size == 0:
			if delete(d.symbols[row.symbol], place{row.Price, int64(row.Side)}); row.key != rowset.NoKey {
				removedKeys = append(removedKeys, row.key)
			}
		case row.key == rowset.NoKey:
			row.key = first + int64(len(added))
			added = append(added, *row)
		default:
			modified, modifiedKeys = append(modified, *row), append(modifiedKeys, row.key)
		}
	}
	d.changed = nil
	if err := d.set(ctx, modified, modifiedKeys); err != nil {
		return table.Delta{}, err
	}
	slices.Sort(removedKeys)
	slices.Sort(modifiedKeys)
	d.stored.Rows.Remove(rowset.Sorted(removedKeys))
	err := d.add(ctx, len(added), func(s *vec.Scratch, position int) vec.Vector { return d.column(s, added, position) })
	return table.Delta{
		Added: d.stored.Since(first), Removed: rowset.Sorted(removedKeys),
		Modified: rowset.Sorted(modifiedKeys), Columns: table.ColumnsAt(depthSize, depthOrders),
	}, err
}

func (d *depth) set(ctx *exec.Context, rows []levelRow, keys []int64) error {
	s := vec.NewScratch(ctx)
	defer s.Close()
	for position := depthSize; position <= depthOrders && len(rows) > 0; position++ {
		s.Fail(d.stored.Stores[position].SetAll(ctx, rowset.List(keys), d.column(s, rows, position)))
	}
	return s.Err()
}

func (d *depth) column(s *vec.Scratch, rows []levelRow, position int) vec.Vector {
	switch d.names[position] {
	case "Symbol":
		return texts(s, rows, func(r *levelRow) string { return r.symbol })
	case "Side":
		return texts(s, rows, func(r *levelRow) string { return sideNames[r.Side] })
	case "Price":
		return longs(s, rows, func(r *levelRow) int64 { return r.Price })
	case "Size":
		return longs(s, rows, func(r *levelRow) int64 { return r.Size })
	}
	return longs(s, rows, func(r *levelRow) int64 { return int64(r.Orders) })
}
