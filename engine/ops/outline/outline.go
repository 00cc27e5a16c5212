// Package outline puts the rows of a hierarchy in depth-first order, as trees and rollups show them. The result shares
// its parent's rows and columns, and a change costs as much as the subtrees that it moves.
package outline

import (
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/keys"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// Outline lists each row before its children, and siblings in the input's order. Rows that no root leads to are left out.
type Outline struct {
	// IDs identify a row, unless the first is null. Parents have the IDs of its parent, or for a root a null first.
	IDs     []string `json:"ids"`
	Parents []string `json:"parents"`
	// Depth names the new first column, which is 1 for a root.
	Depth string `json:"depth"`
	// PromoteOrphans makes a root of a row whose parent does not exist.
	PromoteOrphans bool `json:"promote_orphans"`
	// A row that fails Prune is left out with its descendants. One that fails Match stays only for their sake.
	Prune []bind.Filter `json:"prune"`
	Match []bind.Filter `json:"match"`
}

type operator struct {
	*forest
	ids, parents []column.Column
	prune, match *bind.Condition
	reads        table.ColumnSet
	// shifted has, for each of the result's columns, the parent's that it repeats.
	shifted []table.ColumnSet
	depths  *column.Store
}

// Apply implements ops.Spec.
func (o Outline) Apply(ctx *exec.Context, env ops.Env, inputs ...*table.Table) (*table.Table, error) {
	parent := inputs[0]
	names := append([]string{o.Depth}, parent.Names...)
	if err := table.CheckNames(names...); err != nil {
		return nil, err
	}
	op := &operator{forest: newForest(parent, o.PromoteOrphans), depths: column.NewStore(dtype.Int), shifted: []table.ColumnSet{{}}}
	live := table.Operator{Update: op.update, Stores: []*column.Store{op.depths}, Close: op.close}
	err := op.bind(ctx, env, o)
	if err == nil {
		err = scan.Serial(ctx, parent.Rows, op.enter)
	}
	if err == nil {
		_, err = op.publish(ctx, table.Delta{})
	}
	if err != nil {
		live.Release()
		return nil, err
	}
	shape := table.Shape{Rows: &op.shown, Order: mem.Retained(op.forest), Names: names, Columns: slices.Concat([]column.Column{op.depths}, parent.Columns)}
	for _, c := range shape.Columns {
		c.Retain()
	}
	live.Alone = op.prune.Foreign || op.match.Foreign
	return table.Derive(shape, table.Describe("outline", slices.Concat(o.IDs, o.Parents)...), live, parent), nil
}

func (op *operator) bind(ctx *exec.Context, env ops.Env, o Outline) error {
	positions, err := op.parent.Find(slices.Concat(o.IDs, o.Parents)...)
	if err != nil {
		return err
	}
	if len(o.IDs) == 0 || len(o.IDs) != len(o.Parents) {
		return fault.Input("a hierarchy needs identifiers, and a parent column for each")
	}
	op.ids, op.parents = op.parent.At(positions[:len(o.IDs)]), op.parent.At(positions[len(o.IDs):])
	for i, id := range op.ids {
		if t := op.parents[i].Type(); t != id.Type() {
			return fault.Input("the identifier %s is %s, but the parent %s is %s", o.IDs[i], id.Type(), o.Parents[i], t)
		}
	}
	if op.index, err = keys.For(op.ids); err != nil {
		return err
	}
	if op.prune, err = bind.Where(ctx, op.parent, env.Scope, o.Prune); err != nil {
		return err
	}
	if op.match, err = bind.Where(ctx, op.parent, env.Scope, o.Match); err != nil {
		return err
	}
	op.reads = table.ColumnsAt(positions...).Union(op.prune.Reads).Union(op.match.Reads)
	for i := range op.parent.Columns {
		op.shifted = append(op.shifted, table.ColumnsAt(i))
	}
	return nil
}

func (op *operator) close() {
	for _, condition := range []*bind.Condition{op.prune, op.match} {
		if condition != nil {
			condition.Release()
		}
	}
	op.Release()
}

func (op *operator) update(ctx *exec.Context) (table.Delta, error) {
	d := op.parent.Delta()
	changed, err := op.relinked(ctx, d.ModifiedIn(op.reads))
	if err != nil {
		return table.Delta{}, err
	}
	for gone, i := rowset.Union(d.Removed, changed), 0; i < gone.Len(); i++ {
		op.detach(op.nodes.Get(gone.At(i)))
	}
	for i := range d.Reordered.Len() {
		op.uproot(op.nodes.Get(d.Reordered.At(i)))
	}
	op.nodes.Delete(d.Removed)
	if err := scan.Serial(ctx, rowset.Union(d.Added, changed), op.enter); err != nil {
		return table.Delta{}, err
	}
	return op.publish(ctx, d)
}

// relinked returns the modified rows whose links really changed, since each costs as much as its subtree. The others
// only take in whether they match.
func (op *operator) relinked(ctx *exec.Context, modified rowset.Keys) (rowset.Keys, error) {
	var changed []int64
	err := scan.Serial(ctx, modified, func(s *vec.Scratch, c scan.Chunk) error {
		l := op.linksOf(s, c.Keys)
		for i := 0; i < c.Keys.Len() && s.Err() == nil; i++ {
			if n := op.nodes.Get(c.Keys.At(i)); n.own != l.own[i] || n.above != l.above[i] || n.open != passes(l.open, i) {
				changed = append(changed, n.row)
			} else {
				op.rematch(n, passes(l.matches, i))
			}
		}
		return nil
	})
	return rowset.Sorted(changed), err
}

// links is what a chunk of rows says about their nodes.
type links struct {
	ids           []vec.Vector
	own, above    []*family
	open, matches []uint64
}

func (op *operator) linksOf(s *vec.Scratch, rows rowset.Keys) links {
	ids, parents := column.ReadAll(s, op.ids, rows, column.Current), column.ReadAll(s, op.parents, rows, column.Current)
	open, matches := op.prune.Mask(s, rows, column.Current), op.match.Mask(s, rows, column.Current)
	return links{ids, op.familiesOf(s, ids), op.familiesOf(s, parents), open, matches}
}

func passes(mask []uint64, i int) bool { return mask[i>>6]>>(i&63)&1 != 0 }

func (op *operator) enter(s *vec.Scratch, c scan.Chunk) error {
	l := op.linksOf(s, c.Keys)
	for i := 0; i < c.Keys.Len() && s.Err() == nil; i++ {
		n := op.nodes.Get(c.Keys.At(i))
		if n == nil {
			n = &node{row: c.Keys.At(i)}
			s.Fail(op.nodes.AddOne(n.row, n))
		}
		if l.own[i] != nil && l.own[i].head != nil {
			return fault.Input("two rows have the identifier %v", l.ids[0].Get(i))
		}
		n.open, n.matches = passes(l.open, i), passes(l.matches, i)
		op.attach(n, l.own[i], l.above[i])
	}
	return nil
}

// publish places the nodes that were uprooted, and returns what that and the parent's delta do to the result.
func (op *operator) publish(ctx *exec.Context, parent table.Delta) (table.Delta, error) {
	var added, removed, deepened, moved []int64
	for _, n := range op.replant() {
		switch isShown := n.wanted > 0; {
		case isShown && n.shownAt == 0:
			added = append(added, n.row)
		case !isShown && n.shownAt > 0:
			removed = append(removed, n.row)
		case isShown && n.shownAt != n.depth:
			deepened, moved = append(deepened, n.row), append(moved, n.row)
		case isShown && n.uprooted:
			moved = append(moved, n.row)
		}
		if n.shownAt, n.touched, n.uprooted = 0, false, false; n.wanted > 0 {
			n.shownAt = n.depth
		}
	}
	d := table.Delta{Added: setOf(added), Removed: setOf(removed), Reordered: setOf(moved), Columns: parent.Columns.Affected(op.shifted)}
	op.shown.Remove(d.Removed)
	d.Modified = rowset.Union(rowset.Intersect(parent.Modified, &op.shown), setOf(deepened))
	op.shown.Insert(d.Added)
	if len(deepened) > 0 {
		d.Columns = d.Columns.Union(table.ColumnsAt(0))
	}
	if err := op.storeDepths(ctx, d.Added, op.depths.Add); err != nil {
		return d, err
	}
	return d, op.storeDepths(ctx, setOf(deepened), op.depths.Set)
}

func setOf(rows []int64) rowset.Keys {
	slices.Sort(rows)
	return rowset.Sorted(rows)
}

func (op *operator) storeDepths(ctx *exec.Context, rows rowset.Keys, write func(*vec.Scratch, rowset.Keys, vec.Vector)) error {
	return scan.Serial(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		depths := vec.Take[int32](s, c.Keys.Len())
		for i := range depths {
			depths[i] = op.nodes.Get(c.Keys.At(i)).depth
		}
		write(s, c.Keys, vec.Of(dtype.Int, depths))
		return nil
	})
}
