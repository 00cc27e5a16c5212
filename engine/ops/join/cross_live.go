package join

import (
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/keys"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops/join/grouped"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// liveCross keeps a cross join up to date.
type liveCross struct {
	*crossJoin
	pairs *pairs
	rows  *rowset.Live
	// numbers gives each pair its row key. It is nil when rows only arrive, and none is ever looked up.
	numbers *keys.Table
	removed rowset.Keys
}

// follow takes over the join and the pairs.
func (j *crossJoin) follow(ctx *exec.Context, p *pairs, plan *table.Plan) (t *table.Table, err error) {
	left, right := j.left, j.right
	p.hold(left.Order, right.Order)
	l := &liveCross{crossJoin: j, pairs: p, rows: new(rowset.Live)}
	l.rows.Insert(rowset.Run(0, len(p.lefts.Values)))
	op := table.Operator{Update: l.update, Commit: l.commit, Close: l.close}
	losesLoneRows := j.keepLeft && right.Live() || j.keepRight && left.Live()
	traits := table.Traits{AddOnly: left.AddOnly && right.AddOnly && !losesLoneRows}
	traits.AppendOnly = traits.AddOnly && left.AppendOnly && left.Order == nil && !right.Live()
	if right.Live() || j.keepRight {
		j.leftRows, err = grouped.New(ctx, left, j.slots, grouped.Layout{Key: j.leftKey})
	}
	if err == nil && !traits.AddOnly {
		err = l.numberPairs(ctx)
	}
	if err != nil {
		op.Release()
		return nil, err
	}
	shape := j.shape(pairSide{p, &p.lefts}, pairSide{p, &p.rights})
	if shape.Rows, shape.Traits = l.rows, traits; !traits.AppendOnly {
		shape.Order = mem.Retained(p)
	}
	return table.Derive(shape, plan, op, left, right), nil
}

func (l *liveCross) numberPairs(ctx *exec.Context) (err error) {
	sides := []column.Column{pairSide{l.pairs, &l.pairs.lefts}, pairSide{l.pairs, &l.pairs.rights}}
	if l.numbers, err = keys.For(sides); err != nil {
		return err
	}
	slots, err := l.numbers.Assign(ctx, sides, l.rows)
	slots.Free()
	return err
}

func (l *liveCross) close() {
	l.free()
	l.pairs.Release()
	if l.numbers != nil {
		l.numbers.Free()
	}
}

// commit frees row keys only now, since their previous values were read through them.
func (l *liveCross) commit() {
	for i := range l.removed.Len() {
		l.numbers.Remove(int32(l.removed.At(i)))
	}
	l.removed = rowset.Keys{}
}

func (l *liveCross) update(ctx *exec.Context) (d table.Delta, err error) {
	left, right := l.left.Delta(), l.right.Delta()
	leftMoved, rightMoved := left.ModifiedIn(table.ColumnsAt(l.leftKey...)), right.ModifiedIn(table.ColumnsAt(l.rightKey...))
	for _, rows := range l.sides() {
		if rows != nil && err == nil {
			err = rows.Prepare(ctx)
		}
	}
	list := pairList{crossJoin: l.crossJoin, ctx: ctx, err: err}
	list.addLeft(rowset.Union(left.Removed, leftMoved), column.Previous)
	list.addRight(rowset.Union(right.Removed, rightMoved), column.Previous)
	outer := list.addUnmatched()
	gone := l.number(&list)
	for _, rows := range l.sides() {
		if rows != nil && list.err == nil {
			list.err = rows.Apply(ctx)
		}
	}
	list.addArrivals(rowset.Union(left.Added, leftMoved), rowset.Union(right.Added, rightMoved))
	list.restoreUnmatched(outer)
	come := l.number(&list)
	d.Removed, d.Added = rowset.Minus(gone, come), rowset.Minus(come, gone)
	d.Columns = l.changedColumns(left.Columns, right.Columns)
	if right.Columns.Intersects(table.ColumnsAt(l.added...)) || l.keepRight {
		list.addRight(right.Modified, column.Current)
	}
	list.addLeft(left.Modified, column.Current)
	d.Modified = rowset.Minus(l.number(&list), d.Added)
	list.addLeft(left.Reordered, column.Current)
	list.addRight(right.Reordered, column.Current)
	d.Reordered = rowset.Minus(l.number(&list), d.Added)
	if list.err != nil {
		return d, list.err
	}
	l.sides().Settle()
	l.rows.Remove(d.Removed)
	l.rows.Insert(d.Added)
	l.removed = d.Removed
	return d, nil
}

func (l *liveCross) changedColumns(left, right table.ColumnSet) table.ColumnSet {
	changed := left.Union(changedColumns(right, l.added, len(l.left.Names)))
	for _, position := range l.leftKey {
		if from, shared := l.sharedKey(position); shared && right.Has(from) {
			changed = changed.Union(table.ColumnsAt(position))
		}
	}
	return changed
}

// number empties the list, and returns the row keys of its pairs. New pairs get new keys.
func (l *liveCross) number(list *pairList) rowset.Keys {
	defer list.lefts.Free()
	defer list.rights.Free()
	p, lefts, rights := l.pairs, list.lefts.Values, list.rights.Values
	if list.err != nil || len(lefts) == 0 {
		return rowset.Keys{}
	}
	if l.numbers == nil {
		added := rowset.Run(int64(len(p.lefts.Values)), len(lefts))
		if list.err = p.lefts.Append(lefts...); list.err == nil {
			list.err = p.rights.Append(rights...)
		}
		return added
	}
	if list.err = mem.Check(len(lefts), 8); list.err != nil {
		return rowset.Keys{}
	}
	rows := make([]int64, len(lefts))
	list.err = scan.Serial(list.ctx, rowset.Run(0, len(lefts)), func(s *vec.Scratch, c scan.Chunk) error {
		key := []vec.Vector{vec.Of(dtype.Long, lefts[c.Start:c.End()]), vec.Of(dtype.Long, rights[c.Start:c.End()])}
		slots := l.numbers.Insert(s, key, c.Keys.Len())
		s.Fail(p.lefts.Grow(l.numbers.Slots(), rowset.NoKey))
		if s.Fail(p.rights.Grow(l.numbers.Slots(), rowset.NoKey)); s.Err() == nil {
			for i, slot := range slots {
				rows[c.Start+i], p.lefts.Values[slot], p.rights.Values[slot] = int64(slot), lefts[c.Start+i], rights[c.Start+i]
			}
		}
		return nil
	})
	return ascending(rows)
}
